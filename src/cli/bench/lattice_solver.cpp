// SPDX-License-Identifier: BSD-3-Clause

// The operator and the solver in `tercet bench lattice`, on a seeded gauge field.

#include "cli/bench/lattice_seeded.hpp"
#include "cli/lattice/commands.hpp"

#include <tercet/lattice.hpp>

namespace tercet::cli {
namespace {

// With this roughness and mass, a solve on a large lattice takes several hundred iterations.
constexpr double link_spread = 0.3;
constexpr double light_mass = -0.23;
constexpr int iteration_limit = 3000;

class SolverBench {
public:
  SolverBench(const lattice::Partition& partition, std::string only)
      : partition_(partition), g_(partition.whole()), only_(std::move(only)) {}

  /// Bytes are those of perfect reuse: each spinor and link passes once.
  void time_operator(const std::string& storage, lattice::LinkForm form) {
    const bool full = form == lattice::LinkForm::full;
    const std::string hop_name = "lattice hop " + storage + (full ? "" : ", two rows");
    const std::string clover_name = "lattice even-odd clover " + storage + ", two rows";
    const bool with_clover = !full && wants(clover_name);
    if (!wants(hop_name) && !with_clover) {
      return;
    }
    const lattice::Precision precision = precision_named(storage);
    const lattice::DiracOperator op(
        exec_, gauge(), lattice::chroma_parameters(0, with_clover ? 1 : 0), precision, form);
    const lattice::Field in = op.make_field(exec_, "tercet::cli::in", lattice::Sites::even);
    const lattice::Field out = op.make_field(exec_, "tercet::cli::out");
    fill_with_noise(exec_, partition_, 2, in);
    const int real = lattice::detail::bytes_per_real(precision);
    const double spinor = spinor_bytes(precision);
    const double bytes = 2 * spinor + 8 * (full ? 18 : 12) * real;
    const auto time = [&](const std::string& name, double bytes_per_site, const auto& work) {
      if (wants(name)) {
        rows.push_back({name, size_text(g_), seconds_per_call(work),
                        bytes_per_site * static_cast<double>(g_.half_volume())});
      }
    };
    const lattice::Field odd = out.subset(lattice::Sites::odd);
    const lattice::Field even = out.subset(lattice::Sites::even);
    time(hop_name, bytes, [&] { hop(exec_, op, in, odd); });
    if (with_clover) {
      time(clover_name, 2 * (bytes + 72 * real) + spinor,
           [&] { apply_even_odd(exec_, op, in, even); });
    }
  }

  /// The time of a whole batch, with two rows. Each link passes once for all sources.
  void time_batch(const std::string& storage, int sources) {
    const std::string name =
        "lattice hop " + storage +
        (sources == 1 ? ", 1 tiled source" : ", " + std::to_string(sources) + " sources");
    // On a GPU, one tiled source is the row with two rows.
    if ((detail::has_device && sources == 1) || !wants(name)) {
      return;
    }
    const lattice::Precision precision = precision_named(storage);
    const lattice::DiracOperator op(exec_, gauge(), lattice::chroma_parameters(0), precision,
                                    lattice::LinkForm::two_rows);
    const lattice::FieldBatch in =
        op.make_batch(exec_, "tercet::cli::in", sources, lattice::Sites::even);
    const lattice::FieldBatch out =
        op.make_batch(exec_, "tercet::cli::out", sources, lattice::Sites::odd);
    for (int j = 0; j < sources; ++j) {
      fill_with_noise(exec_, partition_, j, in[j]);
    }
    const double bytes =
        2 * sources * spinor_bytes(precision) + 8 * 12 * lattice::detail::bytes_per_real(precision);
    rows.push_back({name, size_text(g_), seconds_per_call([&] { hop(exec_, op, in, out); }),
                    bytes * static_cast<double>(g_.half_volume())});
  }

  /// Twelve point sources with the default solver, in its default batches or else in turn.
  void time_propagator(const std::string& storage, bool in_turn) {
    const std::string name = "lattice propagator " + storage + (in_turn ? ", solves in turn" : "");
    if (!wants_solves(name) || (in_turn && only_.empty())) {
      return;
    }
    const lattice::GaugeField links = gauge();
    const lattice::Solver solver(exec_, links, lattice::chroma_parameters(light_mass),
                                 {.precision = precision_named(storage),
                                  .max_iterations = iteration_limit,
                                  .batch_size = in_turn ? std::optional(1) : std::nullopt});
    const lattice::Propagator quark(exec_, "tercet::cli::quark", partition_.local(),
                                    lattice::Precision::float64, lattice::Basis::degrand_rossi);
    make_sources(exec_, links, {}, quark);
    std::vector<lattice::SolveResult> results;
    const double seconds = seconds_of([&] { results = solve(exec_, solver, quark, quark); });
    add_solves(name, results, seconds);
  }

  void time_solve(const std::string& storage, lattice::Method method) {
    const std::string name = std::string("lattice solve, ") +
                             (method == lattice::Method::cg ? "CG " : "BiCGStab ") + storage;
    if (!wants_solves(name)) {
      return;
    }
    const lattice::Solver solver(exec_, gauge(), lattice::chroma_parameters(light_mass),
                                 {.method = method,
                                  .precision = precision_named(storage),
                                  .max_iterations = iteration_limit});
    const lattice::Field x = solver.dirac_operator().make_field(exec_, "tercet::cli::x");
    make_source(exec_, partition_, {}, 0, 0, x);
    lattice::SolveResult result;
    const double seconds = seconds_of([&] { result = solve(exec_, solver, x, x); });
    add_solves(name, {result}, seconds);
  }

  std::vector<BenchRow> rows;

private:
  bool wants(const std::string& name) const {
    const bool wanted = name.find(only_) != std::string::npos;
    if (wanted) {
      progress(name);
    }
    return wanted;
  }

  /// A CPU would take minutes, so there the solves must be asked for.
  bool wants_solves(const std::string& name) const {
    return (detail::has_device || !only_.empty()) && wants(name);
  }

  void add_solves(const std::string& name, const std::vector<lattice::SolveResult>& results,
                  double seconds) {
    int iterations = 0;
    for (const lattice::SolveResult& result : results) {
      iterations += result.iterations;
    }
    rows.push_back({name,
                    size_text(g_) + ", " + std::to_string(iterations) + " iterations" +
                        (results.back().converged ? "" : ", not converged"),
                    seconds});
  }

  lattice::GaugeField gauge() const {
    return random_gauge_field(exec_, partition_, link_spread, 1);
  }

  ExecutionSpace exec_;
  lattice::Partition partition_;
  lattice::Geometry g_;
  std::string only_;
};

} // namespace

std::vector<BenchRow> solver_bench(const lattice::Partition& partition, const std::string& only) {
  SolverBench bench(partition, only);
  const std::string storages[] = {"double", "float", "half"};
  for (const std::string& storage : storages) {
    bench.time_operator(storage, lattice::LinkForm::full);
    bench.time_operator(storage, lattice::LinkForm::two_rows);
    bench.time_batch(storage, 1);
    bench.time_batch(storage, 12);
  }
  for (const lattice::Method method : {lattice::Method::bicgstab, lattice::Method::cg}) {
    for (const std::string& storage : storages) {
      bench.time_solve(storage, method);
    }
  }
  for (const std::string& storage : storages) {
    bench.time_propagator(storage, false);
    bench.time_propagator(storage, true);
  }
  return bench.rows;
}

} // namespace tercet::cli
