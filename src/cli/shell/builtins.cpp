// SPDX-License-Identifier: BSD-3-Clause

#include "cli/shell/builtins.hpp"

#include <tercet/core/version.hpp>

#include <algorithm>
#include <sstream>

namespace tercet::cli {
namespace {

void run_info(Report& report) {
  const Info machine = info();
  report.set("version", std::string(version()));
  report.set("backend", machine.backend);
  report.set("device", machine.device);
  report.set("concurrency", machine.concurrency);
  report.set({"simd_width", "SIMD width"}, machine.simd_width);
  report.set({"kokkos_version", "Kokkos"}, machine.kokkos_version);
}

void run_demo(const std::vector<Module>& modules, Report& report) {
  const std::string backend = info().backend;
  Table table{{"name", "backend", "size", {"seconds", "time"}, "error", "tolerance", "passed"}};
  for (const Module& module : modules) {
    progress("Running the " + module.name + " demo");
    for (const DemoRow& row : module.demo()) {
      const bool passed = row.error <= row.tolerance; // false for NaN
      table.rows.push_back(
          {row.name, backend, row.size, Seconds{row.seconds}, row.error, row.tolerance, passed});
      if (!passed) {
        std::ostringstream reason;
        reason << row.name << ": expected an error of at most " << row.tolerance << ", got "
               << row.error;
        report.fail(reason.str());
      }
    }
  }
  report.set_table("results", std::move(table));
}

/// `value`, or nothing where the quantity behind it was not counted.
Value if_counted(double quantity, const Value& value) {
  return quantity > 0 ? value : Value{};
}

void run_bench(const std::vector<Module>& modules, Report& report) {
  // The kernels come first, so that bad input is refused without a wait.
  std::vector<BenchRow> rows;
  for (const Module& module : modules) {
    progress("Timing " + module.name);
    std::ranges::move(module.bench.run(), std::back_inserter(rows));
  }
  progress("Measuring the machine's limits");
  const double bandwidth = measure_copy_bandwidth();
  const double fma_rate = measure_fma_rate();

  Table table{{"name",
               "size",
               {"seconds", "time"},
               {"limit_seconds", "limit"},
               {"percent_of_limit", "% of limit"},
               {"gb_per_s", "GB/s"},
               {"gflop_per_s", "GFLOP/s"}}};
  const bool with_peer =
      std::ranges::any_of(rows, [](const BenchRow& row) { return row.peer_seconds > 0; });
  table.columns.emplace_back("peer_seconds", with_peer ? "peer" : "");
  table.columns.emplace_back("speedup", with_peer ? "speedup" : "");
  for (const BenchRow& row : rows) {
    const double limit = std::max(row.bytes / bandwidth, row.flops / fma_rate);
    table.rows.push_back({row.name, row.size, Seconds{row.seconds},
                          if_counted(limit, Seconds{limit}),
                          if_counted(limit, 100 * limit / row.seconds),
                          if_counted(row.bytes, row.bytes / row.seconds / 1e9),
                          if_counted(row.flops, row.flops / row.seconds / 1e9),
                          if_counted(row.peer_seconds, Seconds{row.peer_seconds}),
                          if_counted(row.peer_seconds, row.peer_seconds / row.seconds)});
  }
  const Info machine = info();
  report.set("backend", machine.backend);
  report.set("device", machine.device);
  report.set("concurrency", machine.concurrency);
  report.set("ranks", ranks().size());
  report.set({"copy_gb_per_s", "copy, GB/s"}, bandwidth / 1e9);
  report.set({"fma_gflop_per_s", "FP64 FMA, GFLOP/s"}, fma_rate / 1e9);
  report.set_table("results", std::move(table));
}

} // namespace

Command info_command() {
  return {.name = "info",
          .summary = "Show the version, backend, device and SIMD width",
          .example = "tercet info --json",
          .run = run_info};
}

Command demo_command(const std::vector<Module>& modules) {
  return {.name = "demo",
          .summary = "Run every module on generated input and check the results",
          .example = "tercet demo",
          .run = [modules](Report& report) { run_demo(modules, report); }};
}

Command bench_command(const std::vector<Module>& modules) {
  return {.name = "bench",
          .summary = "Time the kernels beside the machine's limits",
          .example = "tercet bench",
          .run = [modules](Report& report) { run_bench(modules, report); },
          .parallel = true};
}

Command module_bench_command(const Module& module) {
  return {.name = module.name,
          .summary = "Time only the " + module.name + " kernels",
          .example = module.bench.example,
          .options = module.bench.options,
          .run = [module](Report& report) { run_bench({module}, report); },
          .parallel = true};
}

} // namespace tercet::cli
