// SPDX-License-Identifier: BSD-3-Clause

// The shell around a module whose results the tests control, failed checks included.

#include "cli/shell/shell.hpp"
#include <tercet/io/detail/output_file.hpp>
#include <tercet/io/file.hpp>

#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <stdexcept>

using namespace tercet::cli;

namespace {

struct Arguments {
  std::string word;
  std::string outcome = "pass";
  int count = 3;
  std::optional<double> scale;
  bool loud = false;
  std::vector<int> list;
  double bytes = 4e9;
};

void echo(const Arguments& args, Report& report) {
  progress("Echoing");
  report.set("word", args.word);
  report.set("the_count", args.count);
  report.set("scale", args.scale ? Value(*args.scale) : Value());
  report.set("loud", args.loud);
  if (!args.list.empty()) {
    report.set("last", args.list.back());
  }
  report.set_table("rows", {{"name", {"seconds", "time"}}, {{"é", Seconds{0.0025}}}});
  if (args.outcome == "fail") {
    report.fail("as asked");
  } else if (args.outcome == "throw") {
    throw std::out_of_range("cannot take " + args.word);
  }
}

struct CopyArguments {
  std::string input;
  std::string output;
  std::string plot;
  int signal = 0;
  std::int64_t size_limit = 0;
};

void copy(const CopyArguments& args) {
  if (const auto limit = static_cast<rlim_t>(args.size_limit); limit > 0) {
    const rlimit small{limit, limit};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  tercet::io::detail::OutputFile file(args.output);
  file.append(tercet::io::read_file(args.input));
  if (args.signal != 0) {
    std::raise(args.signal);
  }
  file.commit();
}

Command copy_command(CopyArguments& args) {
  return {.name = "copy",
          .summary = "Copy a file",
          .example = "tercet sample copy a b",
          .options = {{"IN", "Any file", &args.input, true},
                      {"OUT", "Its copy", &args.output, true},
                      {"--plot", "Another output", &args.plot},
                      {"--signal", "Is raised halfway", &args.signal},
                      {"--size-limit", "Of files, in bytes", &args.size_limit}},
          .inputs = {&args.input},
          .outputs = {{&args.output, {".npy"}}, {&args.plot, {".svg"}}},
          .run = [&](Report& report) {
            copy(args);
            report.set("copied", true);
          }};
}

std::vector<DemoRow> demo() {
  const char* error = std::getenv("SAMPLE_ERROR");
  return {{"sample", "1 item", 2, error != nullptr ? std::stod(error) : 0, 1e-6}};
}

} // namespace

int main(int argc, char** argv) {
  Arguments args;
  CopyArguments copy_args;
  const Command command{
      .name = "echo",
      .summary = "Repeat the arguments",
      .example = "tercet sample echo hello",
      .options = {{.name = "WORD", .help = "Any text", .value = &args.word, .required = true},
                  {.name = "--outcome",
                   .help = "How to end",
                   .value = &args.outcome,
                   .choices = {"pass", "fail", "throw"}},
                  {.name = "-n,--count", .help = "An integer", .value = &args.count},
                  {.name = "--scale", .help = "A real", .value = &args.scale},
                  {.name = "--list", .help = "Integers", .value = &args.list},
                  {.name = "--loud", .help = "A flag", .value = &args.loud}},
      .run = [&](Report& report) { echo(args, report); }};
  const Bench bench{.example = "tercet bench sample --bytes 1e9",
                    .options = {{.name = "--bytes", .help = "Traffic", .value = &args.bytes}},
                    .run = [&] {
                      return std::vector<BenchRow>{{"streams", "", 2, args.bytes, 1},
                                                   {"computes", "", 2, 1, 6e9},
                                                   {"uncounted", "", 2}};
                    }};
  return run_shell(
      {{"sample", "A module for tests", {command, copy_command(copy_args)}, demo, bench}}, argc,
      argv);
}
