#include "cli/lattice_spectrum.hpp"

#include "cli/lattice.hpp"
#include "cli/lattice_masses.hpp"
#include "cli/lattice_parameters.hpp"
#include "io/file.hpp"
#include "io/text_reader.hpp"

#include <tercet/lattice.hpp>
#include <tercet/lattice/reference.hpp>

#include <cmath>
#include <filesystem>
#include <sstream>

namespace tercet::cli {
namespace {

/// Fills a propagator with its twelve sources.
void make_sources(const ExecutionSpace& exec, const lattice::GaugeField& gauge,
                  const Spectrum& spectrum, const lattice::Propagator& quark) {
  const lattice::GaugeField links =
      spectrum.ape_factor ? ape_smear(exec, gauge, *spectrum.ape_factor, spectrum.ape_steps)
                          : gauge;
  for (int j = 0; j < 12; ++j) {
    progress("Source " + std::to_string(j + 1) + " of 12");
    make_source(exec, gauge.partition(), spectrum.source, j / 3, j % 3, quark.column(j / 3, j % 3));
    if (spectrum.smearing) {
      smear(exec, links, *spectrum.smearing, quark.column(j / 3, j % 3));
    }
  }
}

/// Replaces each source by its solution, up to the first that does not converge.
std::vector<lattice::SolveResult> solve_columns(const ExecutionSpace& exec,
                                                const lattice::GaugeField& gauge,
                                                const Spectrum& spectrum,
                                                const lattice::Propagator& quark) {
  std::vector<lattice::SolveResult> results;
  Kokkos::Timer shown;
  lattice::SolverOptions options = spectrum.solver;
  options.on_iteration = [&](int iteration, double residual) {
    if (iteration == 1 || shown.seconds() > 0.1) {
      std::ostringstream text;
      text.precision(2);
      text << "Solve " << results.size() + 1 << " of 12: iteration " << iteration << ", residual "
           << residual;
      progress(text.str());
      shown.reset();
    }
  };
  progress("Building the operator");
  const lattice::Solver solver(exec, gauge, spectrum.parameters, options);
  for (int j = 0; j < 12 && (j == 0 || results.back().converged); ++j) {
    const lattice::Field& column = quark.column(j / 3, j % 3);
    results.push_back(solve(exec, solver, column, column));
  }
  return results;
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
    const bool by_slice = last.residual <= options.residual;
    std::ostringstream reason;
    reason << "solve " << results.size() << " of 12 did not converge: its residual is "
           << (by_slice ? last.slice_residual : last.residual)
           << (by_slice ? " of the solution on one time slice" : "") << " after " << last.iterations
           << " iterations, and the aim was " << (by_slice ? slice_aim(options) : options.residual);
    report.fail(reason.str());
  }
}

void save_propagator(const ExecutionSpace& exec, const lattice::Propagator& quark,
                     io::LatticeWriter& writer) {
  const lattice::Geometry& g = quark.geometry();
  const Index sites = Index{g.x} * g.y;
  const auto piece =
      detail::allocate<Kokkos::complex<double>*>(exec, "tercet::cli::piece", 144 * sites);
  for (Index first = 0; first < g.volume(); first += sites) {
    progress("Saving the propagator: " + std::to_string(100 * first / g.volume()) + '%');
    export_propagator_sites(exec, quark, first, piece);
    const auto numbers = to_host(exec, piece);
    writer.append(std::vector<std::complex<double>>(numbers.begin(), numbers.end()));
  }
  writer.finish();
}

lattice::Propagator empty_propagator(const ExecutionSpace& exec, const lattice::Geometry& g) {
  return {exec, "tercet::cli::propagator", g, lattice::Precision::float64,
          lattice::Basis::degrand_rossi};
}

} // namespace

void run_spectrum(const std::string& gauge_file, const Spectrum& spectrum, Report& report) {
  const io::LatticeFile file(gauge_file);
  const io::Content content = file.header().fields.front().content;
  detail::require(content == io::Content::gauge, gauge_file,
                  ": expected a gauge field, got: ", io::name_of(content));
  const lattice::Geometry g = geometry_of(file);
  const ExecutionSpace exec;
  const auto& at = spectrum.source.at;
  const lattice::Partition partition = partition_of(g, spectrum.process_grid);
  Hadrons hadrons(exec, partition, spectrum.hadrons, {at[0], at[1], at[2], 0});
  const SourceTime time = source_time(spectrum.metadata, spectrum.metadata).value_or(SourceTime{});

  std::optional<io::LatticeWriter> writer;
  if (!spectrum.propagator.empty()) {
    const bool npy = io::lower_case(spectrum.propagator).ends_with(".npy");
    writer.emplace(spectrum.propagator,
                   io::LatticeOutput{npy ? "npy" : "scidac", file.header().dims,
                                     io::Content::propagator, 64, spectrum.metadata},
                   block_of(partition));
  }

  const auto links = detail::allocate<Kokkos::complex<double>*>(exec, "tercet::cli::links",
                                                                36 * partition.local().volume());
  const io::FieldSummary summary = read_with_progress(
      file, 0, [&](Index first, auto numbers) { upload(exec, numbers, links, 36 * first); },
      block_of(partition));
  const lattice::GaugeField gauge(partition, links);
  const double mean_plaquette = summary.links ? summary.links->plaquette() : plaquette(exec, gauge);
  io::verify_plaquette(gauge_file, file.header().fields.front(), mean_plaquette);
  const lattice::Propagator quark = empty_propagator(exec, partition.local());
  make_sources(exec, gauge, spectrum, quark);
  std::vector<lattice::SolveResult> results;
  const double seconds = seconds_of([&] { results = solve_columns(exec, gauge, spectrum, quark); });

  if (results.back().converged) {
    progress("Contracting");
    detail::require(hadrons.contract(exec, quark, quark), "the correlators overflow");
    hadrons.report(time, report);
    if (writer) {
      save_propagator(exec, quark, *writer);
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
    report.set("pion", hadrons.at_rest(pion_channel));
    report.set("nucleon", hadrons.at_rest(nucleon_channel));
    report_masses(hadrons, time, report);
  }
}

// Two checks: the serial M returns a source from its solution, and the pion is the sum of |S|^2.
DemoRow spectrum_demo() {
  const ExecutionSpace exec;
  const lattice::Geometry g{4, 4, 4, 8};
  const lattice::GaugeField gauge = random_gauge_field(exec, g, 0.3, 1);
  const Spectrum spectrum{lattice::chroma_parameters(0.1, 1),
                          {.precision = lattice::Precision::half}};
  const lattice::Propagator quark = empty_propagator(exec, g);
  Hadrons hadrons(exec, gauge.partition(), spectrum.hadrons, {});
  bool solved = false;
  const double seconds = seconds_of([&] {
    make_sources(exec, gauge, spectrum, quark);
    solved = solve_columns(exec, gauge, spectrum, quark).back().converged &&
             hadrons.contract(exec, quark, quark);
  });
  DemoRow row{"lattice spectrum", size_text(g) + " sites, clover", seconds, 1, 1e-11};
  if (!solved) {
    return row;
  }
  const auto room =
      detail::allocate<Kokkos::complex<double>*>(exec, "tercet::cli::column", 12 * g.volume());
  std::vector<double> pion(g.t);
  std::vector<Kokkos::complex<double>> column;
  for (int j = 0; j < 12; ++j) {
    export_field(exec, quark.column(j / 3, j % 3), room);
    column = to_host(exec, room);
    for (Index k = 0; k < std::ssize(column); ++k) {
      pion[k / (12 * g.slice_volume())] += std::norm(std::complex<double>(column[k]));
    }
  }
  auto residual =
      lattice::reference::dirac(g, to_host(exec, gauge.links()), spectrum.parameters, column);
  residual[11] -= 1;
  row.error = std::sqrt(lattice::reference::dot(residual, residual).real());
  const std::vector<double> contracted = hadrons.at_rest(pion_channel);
  for (int t = 0; t < g.t; ++t) {
    row.error += std::abs(contracted[t] / pion[t] - 1);
  }
  return row;
}

} // namespace tercet::cli
