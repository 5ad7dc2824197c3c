// SPDX-License-Identifier: BSD-3-Clause

// One gauge file, one source and one mass.

#include "cli/lattice/commands.hpp"
#include "cli/lattice/configuration.hpp"
#include "cli/lattice/currents.hpp"
#include "cli/lattice/masses.hpp"
#include "cli/lattice/parameters.hpp"
#include "cli/shell/print.hpp"
#include <tercet/io/file.hpp>

#include <filesystem>

namespace tercet::cli {
namespace {

void report_solves(const std::vector<lattice::SolveResult>& results,
                   const lattice::SolverOptions& options, Report& report) {
  Table table{
      {"spin", "colour", "iterations", "updates", "residual", "slice_residual", "converged"}};
  double largest = 0;
  for (const lattice::SolveResult& result : results) {
    const std::size_t j = table.rows.size() % 12;
    table.rows.push_back({j / 3, j % 3, result.iterations, result.updates, result.residual,
                          result.slice_residual, result.converged});
    largest = result.converged ? std::max(largest, result.residual) : result.residual;
  }
  const lattice::SolveResult& last = results.back();
  report.set_table("solves", std::move(table));
  report.set("converged", last.converged);
  report.set("residual", largest);
  if (!last.converged) {
    report.fail(describe_failure(results, options));
  }
}

Chart report_hadrons(const Correlators& correlators, const lattice::SourceTime& time,
                     const std::string& title, Report& report) {
  constexpr int per_sink = lattice::nucleon_channel + 1;
  std::vector<Series> all;
  for (int first = 0; first < correlators.channels; first += per_sink) {
    const lattice::TwoPointFunctions hadrons = correlators.at_rest(first, per_sink).hadrons();
    report.set(first == 0 ? "pion" : "pion_smeared", hadrons.at_rest(lattice::pion_channel));
    report.set(first == 0 ? "nucleon" : "nucleon_smeared",
               hadrons.at_rest(lattice::nucleon_channel));
    const std::vector<Series> series =
        mass_series({correlators}, time, first == 0 ? Sink::point : Sink::smeared);
    report_series(series, report);
    all.insert(all.end(), series.begin(), series.end());
  }
  return mass_chart(all, title);
}

} // namespace

void run_single(const Spectrum& spectrum, Report& report) {
  const io::LatticeFile file(spectrum.gauge_files.front());
  const Quark& quark = spectrum.quarks.front().front();
  const lattice::Geometry g = geometry_of(file);
  spectrum.validate(g);
  const ExecutionSpace exec;
  const lattice::Partition partition = partition_of(g, spectrum.process_grid);
  std::optional<io::LatticeWriter> writer;
  if (!spectrum.propagator.empty()) {
    const bool npy = io::ending_of(spectrum.propagator) == ".npy";
    writer = io::start_propagator_file(partition, spectrum.propagator, quark.metadata,
                                       {.format = npy ? "npy" : "scidac"});
  }
  const lattice::GaugeField gauge =
      read_gauge_field(exec, partition, file, progress_bar("gauge field"));
  const Measurement measured =
      Configuration(exec, spectrum, gauge)
          .measure(quark, "", [&](const lattice::ConstPropagator& propagator) {
            if (writer) {
              write_propagator(exec, *writer, propagator, progress_bar("saving the propagator"));
            }
          });

  if (measured.converged()) {
    report_correlators(spectrum.hadrons, measured.correlators, spectrum.tables(g.t), quark.time(),
                       report);
    if (writer) {
      report.set("propagator", spectrum.propagator);
    }
    if (!spectrum.plot.empty()) {
      report.set("plot", spectrum.plot);
    }
  }
  report_solves(measured.solves, spectrum.solver, report);
  report.set("dims", std::vector<std::int64_t>{g.x, g.y, g.z, g.t});
  report_process_grid(partition, report);
  report.set("plaquette", plaquette(exec, gauge));
  report_metadata(quark.metadata, report);
  spectrum.report_sink("sink_time", spectrum.sink ? spectrum.sink->t : 0, report);
  report.set("solve_seconds", Seconds{measured.solve_seconds});
  if (!measured.converged()) {
    return;
  }
  const std::string title = printable(std::filesystem::path(file.path()).filename());
  const int source_t = quark.source.at[3];
  const bool is_cut = quark.parameters.boundary[3] == 0;
  const Chart chart = spectrum.sink
                          ? report_currents({measured.correlators}, spectrum.sink->hadron,
                                            {"t", source_t, spectrum.sink->t,
                                             is_cut && spectrum.sink->t < source_t},
                                            title, report)
                          : report_hadrons(measured.correlators, quark.time(), title, report);
  if (!spectrum.plot.empty() && ranks().rank() == 0) {
    io::write_file(spectrum.plot, {format_svg({chart})});
  }
}

} // namespace tercet::cli
