// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/lattice/blas.hpp>
#include <tercet/lattice/convert.hpp>

#include "dirac/dirac_data.hpp"
#include "field/checks.hpp"
#include "solver/solver_data.hpp"

#include <tercet/core/detail/arch/strict_math.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace tercet::lattice {
namespace detail {

inline void check_solver_options(const SolverOptions& options) {
  require_enumerator("method", options.method, Method::cg, "automatic, bicgstab or cg");
  require_enumerator("precision", options.precision, Precision::half, "double, float or half");
  require(options.residual > 0 && options.residual < 1,
          "residual: expected a number between 0 and 1, got ", options.residual);
  require(options.max_iterations >= 1, "max_iterations: expected 1 or more, got ",
          options.max_iterations);
  const int batch_size = options.batch_size.value_or(1);
  require(batch_size >= 1 && batch_size <= most_sources, "batch_size: expected 1 to ", most_sources,
          ", got ", batch_size);
}

/// Scales a source by a power of two to a norm near 1, which every precision can iterate on.
/// Returns the exponent that undoes it, or nothing for a zero source.
inline std::optional<int> normalise(const ExecutionSpace& exec, const Partition& partition,
                                    const Field& b) {
  int exponent = 0;
  double square = partition.sum(norm_squared(exec, b));
  if (square < 1e-200 || square > 1e200) {
    exponent = square < 1 ? -600 : 600;
    square = partition.sum(combine_and_norm(exec, {{std::ldexp(1.0, -exponent), b}}, b));
  }
  require(is_finite(square), "b: expected finite numbers, got a norm of ", square);
  if (square == 0) {
    return std::nullopt;
  }
  const int rest = std::clamp(exponent + std::ilogb(square) / 2, -1022, 1023) - exponent;
  combine(exec, {{std::ldexp(1.0, -rest), b}}, b);
  return exponent + rest;
}

inline std::shared_ptr<const SolverData> make_solver(const ExecutionSpace& exec,
                                                     const ConstGaugeField& gauge,
                                                     const DiracParameters& parameters,
                                                     const SolverOptions& options) {
  check_solver_options(options);
  const double distance = distance_from_su3(exec, gauge);
  const auto operator_in = [&](Precision precision) {
    const bool unitary = distance <= two_row_tolerance(precision);
    return DiracOperator(exec, gauge, parameters, precision,
                         options.links.value_or(unitary ? LinkForm::two_rows : LinkForm::full));
  };
  const DiracOperator exact = operator_in(Precision::float64);
  const DiracOperator sloppy =
      options.precision == Precision::float64 ? exact : operator_in(options.precision);
  auto data = std::make_shared<const SolverData>(
      SolverData{options, exact, sloppy, make_source_fields(exec, exact, sloppy, options.method),
                 SourceSums(exec, gauge.partition()), SliceWorkspace(exec, gauge.partition())});
  exec.fence("tercet::lattice::Solver");
  return data;
}

/// Checks that no slice of a solution was lost, or will be when it is multiplied by 2^exponent and
/// stored. The sizes are those for a source of norm 1.
inline void require_in_range(std::vector<double> sizes, int exponent, Precision storage) {
  // Its residual and the next slice are smaller still, and must be normal numbers too.
  constexpr double least_size = 1e-260;
  for (std::size_t t = 0; t < sizes.size(); ++t) {
    if (sizes[t] > 0) {
      require(sizes[t] >= least_size, "x: expected time slices of at least ", least_size,
              " times the source, which double can resolve, got less at t = ", t,
              "; the quark is too heavy for this many slices");
      sizes[t] = std::clamp(std::ldexp(sizes[t], exponent), std::numeric_limits<double>::min(),
                            std::numeric_limits<double>::max());
    }
  }
  require_storable("x", sizes, storage);
}

/// Marks a solver as busy while it lives. The mutex keeps out other threads, but not
/// `on_iteration`.
class Solving {
public:
  explicit Solving(const SolverData& data) : solving_(data.solving) {
    require(!solving_, "solver: expected an idle one, got the one whose on_iteration is running");
    solving_ = true;
  }
  Solving(const Solving&) = delete;
  Solving& operator=(const Solving&) = delete;
  ~Solving() { solving_ = false; }

private:
  bool& solving_;
};

/// Stores a source's solution, multiplied by 2^exponent.
inline void write_solution(const ExecutionSpace& exec, const SolverData& data,
                           const SourceFields& fields, const SliceSolution& solution, int exponent,
                           const Field& x) {
  if (solution.result.converged && data.options.by_slice) {
    require_in_range(solution.sizes, exponent, x.precision());
  }
  combine(exec, {{std::ldexp(1.0, exponent), fields.solution}}, fields.solution);
  convert(exec, fields.solution, x);
}

inline std::vector<SolveResult> run_solver(const ExecutionSpace& exec, const SolverData& data,
                                           const ConstFieldBatch& b, const FieldBatch& x,
                                           OnFailure on_failure) {
  require_same_shape("the solver's fields", data.fields.source, "b", b[0]);
  require_same_shape("the solver's fields", data.fields.source, "x", x[0]);
  const Solving solving(data);
  const BatchFields batch(exec, data, b.size());
  std::vector<SolveResult> results;
  for (int first = 0; first < b.size(); first += batch.size()) {
    const int count = std::min(batch.size(), b.size() - first);
    std::vector<std::optional<int>> exponents;
    std::vector<const SourceFields*> not_zero;
    for (int j = 0; j < count; ++j) {
      convert(exec, b[first + j], batch[j].source);
      if (exponents.emplace_back(normalise(exec, data.exact.partition(), batch[j].source))) {
        not_zero.push_back(&batch[j]);
      }
    }
    const std::vector<SliceSolution> solutions = solve_by_slices(exec, data, not_zero);
    auto solution = solutions.begin();
    for (int j = 0; j < count; ++j) {
      if (const std::optional<int> exponent = exponents[j]) {
        write_solution(exec, data, batch[j], *solution, *exponent, x[first + j]);
        results.push_back((solution++)->result);
      } else {
        combine(exec, {}, x[first + j]);
        results.push_back({.converged = true});
      }
      if (!results.back().converged && on_failure == OnFailure::stop) {
        break;
      }
    }
    if (!results.back().converged && on_failure == OnFailure::stop) {
      break;
    }
  }
  exec.fence("tercet::lattice::solve");
  return results;
}

std::vector<SolveResult> solve_sources(const ExecutionSpace& exec, const Solver& solver,
                                       const ConstFieldBatch& b, const FieldBatch& x,
                                       OnFailure on_failure) {
  const Kokkos::Profiling::ScopedRegion region("tercet::lattice::solve");
  const SolverData& data = detail::state_of(solver);
  const WorkspaceLock lock(exec, *detail::state_of(data.exact).mutex);
  std::vector<SolveResult> results;
  data.exact.partition().ranks().together(
      [&] { results = run_solver(exec, data, b, x, on_failure); });
  lock.release();
  return results;
}

} // namespace detail

// A slice's error was measured at 2 to 8 times its residual, so the default keeps it below 1e-6.
double slice_aim(const SolverOptions& options) {
  return std::pow(options.residual, 0.6);
}

Solver::Solver(const ExecutionSpace& exec, const ConstGaugeField& gauge,
               const DiracParameters& parameters, const SolverOptions& options) {
  gauge.partition().ranks().together(
      [&] { state_ = detail::make_solver(exec, gauge, parameters, options); });
}

const DiracOperator& Solver::dirac_operator() const {
  return detail::state_of(*this).exact;
}

SolveResult solve(const ExecutionSpace& exec, const Solver& solver, const ConstField& b,
                  const Field& x) {
  return detail::solve_sources(exec, solver, ConstFieldBatch(std::vector{b}),
                               FieldBatch(std::vector{x}), detail::OnFailure::go_on)
      .front();
}

std::vector<SolveResult> solve(const ExecutionSpace& exec, const Solver& solver,
                               const ConstFieldBatch& b, const FieldBatch& x) {
  detail::require_apart("x", x, "b", b, true);
  return detail::solve_sources(exec, solver, b, x, detail::OnFailure::go_on);
}

} // namespace tercet::lattice
