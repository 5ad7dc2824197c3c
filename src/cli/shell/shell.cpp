// SPDX-License-Identifier: BSD-3-Clause

#include "cli/shell/shell.hpp"

#include "cli/shell/builtins.hpp"
#include "cli/shell/inputs.hpp"
#include "cli/shell/outputs.hpp"
#include "cli/shell/print.hpp"

#include <tercet/core/error.hpp>
#include <tercet/core/version.hpp>

#include <CLI/CLI.hpp>

#include <iostream>
#include <map>

namespace tercet::cli {
namespace {

constexpr int success = 0;
constexpr int failed_check = 1;
constexpr int bad_input = 2;

void complain(const std::string& message) {
  progress("");
  std::cerr << "tercet: " << printable(message) << '\n';
}

template <class T>
constexpr bool holds_integers = std::is_integral_v<T> || std::is_same_v<T, std::optional<int>> ||
                                std::is_same_v<T, std::vector<int>>;

/// CLI11 would read "010" as octal, and `seq -w` pads numbers like that.
std::string without_leading_zeros(std::string word) {
  const std::size_t first = word.starts_with('-') ? 1 : 0;
  while (word.size() > first + 1 && word[first] == '0') {
    word.erase(first, 1);
  }
  return word;
}

bool is_number(const std::string& word) {
  char* end = nullptr;
  std::strtod(word.c_str(), &end);
  return *end == '\0';
}

/// Binds an option to the variable that receives it.
struct AddOption {
  CLI::App& app;
  const Option& option;

  CLI::Option* operator()(bool* flag) const {
    return app.add_flag(option.name, *flag, option.help);
  }
  template <class T>
  CLI::Option* operator()(T* value) const {
    CLI::Option* added = app.add_option(option.name, *value, option.help);
    // CLI11 would read an empty argument, such as an unset shell variable, as zero.
    added->check([](const std::string& word) { return word.empty() ? "expected a value" : ""; });
    if constexpr (holds_integers<T>) {
      added->transform(without_leading_zeros);
    }
    return option.required || *value == T{} ? added : added->capture_default_str();
  }
};

class Shell {
public:
  explicit Shell(const std::vector<Module>& modules) {
    app_.set_version_flag("--version", "tercet " + std::string(version()));
    describe(app_, "tercet demo");
    add(app_, demo_command(modules));
    add(app_, info_command());
    CLI::App& bench = add(app_, bench_command(modules));
    for (const Module& module : modules) {
      add(bench, module_bench_command(module));
      if (!module.commands.empty()) {
        CLI::App& group = *app_.add_subcommand(module.name, module.summary);
        describe(group, module.commands.front().example);
        for (const Command& command : module.commands) {
          add(group, command);
        }
      }
    }
  }

  /// Prints nothing, since it is not yet known which rank speaks.
  void parse(const std::vector<std::string>& arguments) {
    try {
      std::vector<std::string> words = with_lists_ended(arguments);
      std::ranges::reverse(words); // as CLI11 wants them
      app_.parse(words);
    } catch (const CLI::Success& help_or_version) {
      std::ostringstream text;
      app_.exit(help_or_version, text);
      help_ = text.str();
      return;
    } catch (const CLI::ParseError& error) {
      parse_error_ = error.what();
      return;
    }
    const CLI::App* chosen = &app_;
    while (!chosen->get_subcommands().empty()) {
      chosen = chosen->get_subcommands().front();
    }
    if (actions_.contains(chosen)) {
      command_ = &actions_.at(chosen);
    }
  }

  /// False for --help, --version, and commands such as `info` that take nothing and run once.
  [[nodiscard]] bool has_arguments() const {
    return help_.empty() &&
           (command_ == nullptr || command_->parallel || !command_->options.empty());
  }

  int run(const Job& job) const {
    if (!help_.empty()) {
      std::cout << help_;
      return success;
    }
    if (!parse_error_.empty()) {
      complain(parse_error_);
      std::cerr << "Run with --help for the options and an example.\n";
      return bad_input;
    }
    if (command_ == nullptr) {
      complain("expected a command");
      std::cerr << app_.help();
      return bad_input;
    }

    Report report;
    const Command& command = *command_;
    job.run(command.parallel, [&] {
      if (job.speaks()) {
        check_outputs(command.outputs, input_paths(command));
      }
      check_inputs_are_shared(command);
      command.run(report);
    });
    if (!job.speaks()) {
      return success;
    }
    progress("");
    std::cout << (json_ ? to_json(report) : to_text(report)) << std::flush;
    require(std::cout.good(), "cannot write to standard output");
    for (const std::string& reason : report.failures()) {
      complain("check failed: " + reason);
    }
    return report.failures().empty() ? success : failed_check;
  }

private:
  /// Ends each list of numbers with "--" where another word follows. CLI11 would otherwise take the
  /// file in `--shape 8 8 8 FILE` for a fourth number.
  [[nodiscard]] std::vector<std::string>
  with_lists_ended(const std::vector<std::string>& arguments) const {
    std::vector<std::string> words;
    const CLI::App* app = &app_;
    const CLI::Option* list = nullptr;
    int numbers = -1; // of the list so far; negative outside one
    const auto check_groups = [&] {
      if (numbers > 0 && numbers % number_lists_.at(list) != 0) {
        throw CLI::ValidationError(list->get_name(),
                                   "expected " + std::to_string(number_lists_.at(list)) +
                                       " numbers at a time, got " + std::to_string(numbers));
      }
    };
    for (const std::string& word : arguments) {
      if (numbers >= 0 && is_number(word)) {
        ++numbers;
      } else {
        check_groups();
        if (numbers > 0 && !word.starts_with('-')) {
          words.emplace_back("--");
        }
        const std::size_t equals = word.find('=');
        list = word.starts_with('-') ? app->get_option_no_throw(word.substr(0, equals)) : nullptr;
        numbers = !number_lists_.contains(list) ? -1 : equals == std::string::npos ? 0 : 1;
        const auto named =
            app->get_subcommands([&](const CLI::App* a) { return a->check_name(word); });
        app = named.empty() ? app : named.front();
      }
      words.push_back(word);
    }
    check_groups();
    return words;
  }

  void describe(CLI::App& app, const std::string& example) {
    app.add_flag("--json", json_, "Print the result as JSON");
    app.footer("Example:\n  " + example);
    app.require_subcommand(0, 1);
  }

  CLI::App& add(CLI::App& parent, const Command& command) {
    CLI::App& app = *parent.add_subcommand(command.name, command.summary);
    for (const Option& option : command.options) {
      CLI::Option* added = std::visit(AddOption{app, option}, option.value);
      added->required(option.required);
      if (std::holds_alternative<std::vector<int>*>(option.value) ||
          std::holds_alternative<std::vector<double>*>(option.value)) {
        number_lists_[added] = option.group;
      }
      if (!option.choices.empty()) {
        added->check(CLI::IsMember(option.choices));
      }
    }
    describe(app, command.example);
    actions_[&app] = command;
    return app;
  }

  CLI::App app_{"Grid, lattice and MD scheduling kernels on Kokkos", "tercet"};
  std::map<const CLI::App*, Command> actions_;
  std::map<const CLI::Option*, int> number_lists_; // with their groups
  bool json_ = false;

  // What `parse` found: one of these, or none.
  std::string help_;
  std::string parse_error_;
  const Command* command_ = nullptr;
};

} // namespace

int run_shell(const std::vector<Module>& modules, int argc, const char* const* argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  Shell shell(modules);
  shell.parse(arguments);
  const Job job(shell.has_arguments());
  clean_up_on_signals();
  if (!job.speaks()) {
    std::cout.rdbuf(nullptr);
    std::cerr.rdbuf(nullptr);
  }
  int status = bad_input;
  try {
    job.require_same(arguments);
    status = shell.run(job);
  } catch (const std::bad_alloc&) {
    complain("out of memory");
  } catch (const std::exception& error) {
    complain(error.what());
  }
  std::cout.flush();
  return job.shared_status(status);
}

} // namespace tercet::cli
