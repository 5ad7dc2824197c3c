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

  void time_solve(const std::string& storage, lattice::Method method) {
    const std::string name = std::string("lattice solve, ") +
                             (method == lattice::Method::cg ? "CG " : "BiCGStab ") + storage;
    // A CPU would take minutes, so there the solves must be asked for.
    if (!wants(name) || (!detail::has_device && only_.empty())) {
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
    rows.push_back({name,
                    size_text(g_) + ", " + std::to_string(result.iterations) + " iterations" +
                        (result.converged ? "" : ", not converged"),
                    seconds});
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
  }
  for (const lattice::Method method : {lattice::Method::bicgstab, lattice::Method::cg}) {
    for (const std::string& storage : storages) {
      bench.time_solve(storage, method);
    }
  }
  return bench.rows;
}

} // namespace tercet::cli
