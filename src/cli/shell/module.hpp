// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// A module joins the program through one function, which main.cpp lists:
//
//   Module md_module() {
//     struct Arguments { std::string input; double cutoff = 12; int atoms = 100000; };
//     const auto args = std::make_shared<Arguments>();
//     const Command schedule{
//         .name = "schedule",
//         .summary = "Schedule the computes of a structure",
//         .example = "tercet md schedule protein.pdb --cutoff 12",
//         .options = {{.name = "STRUCTURE", .help = "A PDB file", .value = &args->input,
//                      .required = true},
//                     {.name = "--cutoff", .help = "In Å", .value = &args->cutoff}},
//         .run = [args](Report& report) { report.set("atoms", count_atoms(args->input)); }};
//     return {.name = "md",
//             .summary = "Order of non-bonded work",
//             .commands = {schedule},
//             .demo = [] { return std::vector<DemoRow>{{.name = "md schedule", ...}}; },
//             .bench = {.example = "tercet bench md --atoms 1000000",
//                       .options = {{.name = "--atoms", .help = "Size", .value = &args->atoms}},
//                       .run = [args] { return std::vector<BenchRow>{{.name = "md order", ...}};
//                       }}};
//   }
//
// Kokkos runs only while `run` and `demo` do, so they must capture no View. To refuse bad input,
// throw; to report a failed check, call Report::fail. Time kernels with machine.hpp.

#include "cli/bench/machine.hpp"
#include "cli/shell/report.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tercet::cli {

/// An argument of a command.
struct Option {
  /// "--kind", "-o,--output", or "FILE" for one that is given by position.
  std::string name;
  std::string help;
  /// Receives the argument. What it holds beforehand is the default. A bool is a flag.
  std::variant<bool*, int*, std::int64_t*, double*, std::string*, std::optional<int>*,
               std::optional<double>*, std::vector<int>*, std::vector<double>*,
               std::vector<std::string>*>
      value;
  bool required = false;
  /// If not empty, the only words allowed.
  std::vector<std::string> choices{};
  /// Each use of a list of numbers must have a multiple of so many.
  int group = 1;
};

/// The variable of an option that names a file to read, or several.
using Input = std::variant<const std::string*, const std::vector<std::string>*>;

/// A file that a command writes, unless its path stays empty.
struct Output {
  const std::string* path;          ///< The variable of an option.
  std::vector<std::string> endings; ///< Those of the formats that it can have, such as ".npy".
};

/// `tercet MODULE NAME ...`. The shell adds --help and --json.
struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options{};
  /// The shell checks the inputs and outputs before `run`.
  std::vector<Input> inputs{};
  std::vector<Output> outputs{};
  std::function<void(Report&)> run;
  /// Whether all of `ranks()` run it, and the first writes its files. Otherwise it runs once.
  bool parallel = false;
};

/// A line of `tercet demo`. Its check passes if error <= tolerance.
struct DemoRow {
  std::string name;
  std::string size; ///< In words, such as "64 molecules".
  double seconds = 0;
  double error = 0;
  double tolerance = 0;
};

/// A line of `tercet bench`. Its limit is the time that the bytes take at the machine's copy
/// bandwidth or the flops at its FMA rate, whichever is longer.
struct BenchRow {
  std::string name;
  std::string size; ///< In words, such as "32^3x64".
  double seconds = 0;
  double bytes = 0;        ///< That must be read plus written; 0 if not counted.
  double flops = 0;        ///< In double precision, two per FMA; 0 if not counted.
  double peer_seconds = 0; ///< Another code's time for the same work; 0 if there is none.
};

/// `tercet bench MODULE ...`. Plain `tercet bench` runs it with its defaults.
struct Bench {
  std::string example;
  std::vector<Option> options{};
  std::function<std::vector<BenchRow>()> run;
};

/// All that a module adds to the program.
struct Module {
  std::string name;
  std::string summary;
  std::vector<Command> commands;
  std::function<std::vector<DemoRow>()> demo;
  Bench bench;
};

/// The modules of the program, each defined in its own files.
Module grid_module();
Module lattice_module();
Module md_module();

/// The library's messages name an option as `step`. This writes --step for each of these names.
std::string with_option_names(std::string text, const std::vector<std::string>& names);

/// Runs `work`, and rewords its errors in that way.
void naming_options(const std::vector<std::string>& names, const std::function<void()>& work);

/// A callback for a long read or write, which shows a bar with `progress`.
std::function<void(double share)> progress_bar(std::string what);

/// Says what is being done, on standard error and only on a terminal. Each text replaces the one
/// before it.
void progress(const std::string& text);

} // namespace tercet::cli
