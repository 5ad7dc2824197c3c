#include "cli/lattice/spectrum.hpp"

#include "cli/lattice/commands.hpp"
#include "cli/lattice/masses.hpp"
#include "cli/lattice/parameters.hpp"
#include <tercet/io/file.hpp>

#include <tercet/lattice.hpp>

#include <cmath>
#include <filesystem>
#include <sstream>

namespace tercet::cli {
namespace {

/// Replaces each source by its solution, up to the first that does not converge.
std::vector<lattice::SolveResult> solve_columns(const ExecutionSpace& exec,
                                                const lattice::GaugeField& gauge,
                                                const Spectrum& spectrum,
                                                const lattice::Propagator& quark) {
  int column = 0;
  Kokkos::Timer shown;
  lattice::SolverOptions options = spectrum.solver;
  options.on_iteration = [&](int iteration, double residual) {
    column += iteration == 1 ? 1 : 0;
    if (iteration == 1 || shown.seconds() > 0.1) {
      std::ostringstream text;
      text.precision(2);
      text << "Solve " << column << " of 12: iteration " << iteration << ", residual " << residual;
      progress(text.str());
      shown.reset();
    }
  };
  progress("Building the operator");
  return solve(exec, lattice::Solver(exec, gauge, spectrum.parameters, options), quark, quark);
}

void report_solves(const std::vector<lattice::SolveResult>& results,
                   const lattice::SolverOptions& options, Report& report) {
  Table table{
      {"spin", "colour", "iterations", "updates", "residual", "slice_residual", "converged"}};
  double largest = 0;
  for (const lattice::SolveResult& result : results) {
    const std::size_t j = table.rows.size();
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

lattice::Propagator empty_propagator(const ExecutionSpace& exec, const lattice::Geometry& g) {
  return {exec, "tercet::cli::propagator", g, lattice::Precision::float64,
          lattice::Basis::degrand_rossi};
}

} // namespace

void run_spectrum(const std::string& gauge_file, const Spectrum& spectrum, Report& report) {
  const io::LatticeFile file(gauge_file);
  const lattice::Geometry g = geometry_of(file);
  const ExecutionSpace exec;
  const auto& at = spectrum.quark.source.at;
  const lattice::Partition partition = partition_of(g, spectrum.process_grid);
  const lattice::Plan plan =
      hadron_plan(exec, partition, spectrum.hadrons, {at[0], at[1], at[2], 0});
  const lattice::SourceTime time =
      source_time(spectrum.metadata, spectrum.metadata).value_or(lattice::SourceTime{});
  std::optional<io::LatticeWriter> writer;
  if (!spectrum.propagator.empty()) {
    const bool npy = io::ending_of(spectrum.propagator) == ".npy";
    writer = io::start_propagator_file(partition, spectrum.propagator, spectrum.metadata,
                                       {.format = npy ? "npy" : "scidac"});
  }
  const lattice::GaugeField gauge =
      read_gauge_field(exec, partition, file, progress_bar("gauge field"));
  const double mean_plaquette = plaquette(exec, gauge);

  const lattice::Propagator quark = empty_propagator(exec, partition.local());
  progress("Making the sources");
  make_sources(exec, gauge, spectrum.quark, quark);
  std::vector<lattice::SolveResult> results;
  const double seconds = seconds_of([&] { results = solve_columns(exec, gauge, spectrum, quark); });
  lattice::TwoPointFunctions hadrons;
  if (results.back().converged) {
    progress("Contracting");
    hadrons = two_point_functions(exec, plan, quark, quark);
    report_correlators(spectrum.hadrons, hadrons, time, report);
    if (writer) {
      write_propagator(exec, *writer, quark, progress_bar("saving the propagator"));
      report.set("propagator", spectrum.propagator);
    }
    if (!spectrum.plot.empty() && ranks().rank() == 0) {
      io::write_file(spectrum.plot,
                     {plot_masses(hadrons, time, std::filesystem::path(gauge_file).filename())});
      report.set("plot", spectrum.plot);
    }
  }

  report_solves(results, spectrum.solver, report);
  report.set("dims", std::vector<std::int64_t>{g.x, g.y, g.z, g.t});
  report_process_grid(partition, report);
  report.set("plaquette", mean_plaquette);
  report_metadata(spectrum.metadata, report);
  report.set("solve_seconds", Seconds{seconds});
  if (results.back().converged) {
    report.set("pion", hadrons.at_rest(lattice::pion_channel));
    report.set("nucleon", hadrons.at_rest(lattice::nucleon_channel));
    report_masses(hadrons, time, report);
  }
}

} // namespace tercet::cli
