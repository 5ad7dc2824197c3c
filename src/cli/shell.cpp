#include "cli/shell.hpp"

#include "cli/builtins.hpp"
#include "cli/outputs.hpp"
#include "cli/print.hpp"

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

  int run(const Job& job, int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& help_or_version) {
      return app_.exit(help_or_version);
    } catch (const CLI::ParseError& error) {
      complain(error.what());
      std::cerr << "Run with --help for the options and an example.\n";
      return bad_input;
    }

    const CLI::App* chosen = &app_;
    while (!chosen->get_subcommands().empty()) {
      chosen = chosen->get_subcommands().front();
    }
    if (!actions_.contains(chosen)) {
      complain("expected a command");
      std::cerr << app_.help();
      return bad_input;
    }

    Report report;
    const Command& command = actions_.at(chosen);
    job.run(command.parallel, [&] {
      if (job.speaks()) {
        check_outputs(command);
      }
      command.run(report);
    });
    if (!job.speaks()) {
      return success;
    }
    progress("");
    std::cout << (json_ ? to_json(report) : to_text(report)) << std::flush;
    detail::require(std::cout.good(), "cannot write to standard output");
    for (const std::string& reason : report.failures()) {
      complain("check failed: " + reason);
    }
    return report.failures().empty() ? success : failed_check;
  }

private:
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
  bool json_ = false;
};

} // namespace

int run_shell(const std::vector<Module>& modules, int argc, const char* const* argv) {
  const Job job;
  clean_up_on_signals();
  if (!job.speaks()) {
    std::cout.rdbuf(nullptr);
    std::cerr.rdbuf(nullptr);
  }
  int status = bad_input;
  try {
    status = Shell(modules).run(job, argc, argv);
  } catch (const std::bad_alloc&) {
    complain("out of memory");
  } catch (const std::exception& error) {
    complain(error.what());
  }
  std::cout.flush();
  return job.speaks() ? status : success;
}

} // namespace tercet::cli
