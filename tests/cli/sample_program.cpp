// The shell around a module whose results the tests control, failed checks included.

#include "cli/shell.hpp"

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
  double bytes = 4e9;
};

void echo(const Arguments& args, Report& report) {
  progress("Echoing");
  report.set("word", args.word);
  report.set("the_count", args.count);
  report.set("scale", args.scale ? Value(*args.scale) : Value());
  report.set("loud", args.loud);
  report.set_table("rows", {{"name", {"seconds", "time"}}, {{"é", Seconds{0.0025}}}});
  if (args.outcome == "fail") {
    report.fail("as asked");
  } else if (args.outcome == "throw") {
    throw std::out_of_range("cannot take " + args.word);
  }
}

std::vector<DemoRow> demo() {
  const char* error = std::getenv("SAMPLE_ERROR");
  return {{"sample", "1 item", 2, error != nullptr ? std::stod(error) : 0, 1e-6}};
}

} // namespace

int main(int argc, char** argv) {
  Arguments args;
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
                  {.name = "--loud", .help = "A flag", .value = &args.loud}},
      .run = [&](Report& report) { echo(args, report); }};
  const Bench bench{.example = "tercet bench sample --bytes 1e9",
                    .options = {{.name = "--bytes", .help = "Traffic", .value = &args.bytes}},
                    .run = [&] {
                      return std::vector<BenchRow>{{"streams", "", 2, args.bytes, 1},
                                                   {"computes", "", 2, 1, 6e9},
                                                   {"uncounted", "", 2}};
                    }};
  return run_shell({{"sample", "A module for tests", {command}, demo, bench}}, argc, argv);
}
