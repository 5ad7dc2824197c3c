#include <tercet/lattice/blas.hpp>
#include <tercet/lattice/convert.hpp>

#include "detail/checks.hpp"
#include "detail/solver_data.hpp"

#include <tercet/core/strict_math.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <cmath>

namespace tercet::lattice {
namespace detail {

inline void check_solver_options(const SolverOptions& options) {
  require_enumerator("method", options.method, Method::cg, "automatic, bicgstab or cg");
  require_enumerator("precision", options.precision, Precision::half, "double, float or half");
  require(options.residual > 0 && options.residual < 1,
          "residual: expected a number between 0 and 1, got ", options.residual);
  require(options.max_iterations >= 1, "max_iterations: expected 1 or more, got ",
          options.max_iterations);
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
                                                     const GaugeField& gauge,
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
  const char* label = "tercet::lattice::solver";
  std::vector<Field> vectors;
  vectors.reserve(5);
  for (int k = 0; k < 5; ++k) {
    vectors.push_back(sloppy.make_field(exec, label, Sites::even));
  }
  FieldOptions even = vectors.front().options();
  even.vector_width.reset();
  auto data = std::make_shared<SolverData>(SolverData{
      options, exact, sloppy, exact.make_field(exec, label), exact.make_field(exec, label),
      exact.make_field(exec, label), exact.make_field(exec, label, Sites::even),
      Field(exec, label, gauge.geometry(), std::min(options.precision, Precision::float32), 4,
            even),
      std::move(vectors)});
  exec.fence("tercet::lattice::Solver");
  return data;
}

inline SolveResult run_solver(const ExecutionSpace& exec, const SolverData& data, const Field& b,
                              const Field& x) {
  const Partition& partition = data.exact.partition();
  require_same_shape("the solver's fields", data.source, "b", b);
  require_same_shape("the solver's fields", data.source, "x", x);
  convert(exec, b, data.source);
  const std::optional<int> exponent = normalise(exec, partition, data.source);
  if (!exponent) {
    combine(exec, {}, x);
    exec.fence("tercet::lattice::solve");
    return {.converged = true};
  }
  const double source_norm = std::sqrt(partition.sum(norm_squared(exec, data.source)));
  even_source(exec, data.exact, data.source, data.even_source);
  SolveResult result = iterate(exec, data, source_norm);
  complete_solution(exec, data.exact, data.source, data.solution);
  apply(exec, data.exact, data.solution, data.product);
  result.residual = std::sqrt(partition.sum(combine_and_norm(
                        exec, {{1, data.source}, {-1, data.product}}, data.product))) /
                    source_norm;
  result.converged = result.residual <= data.options.residual;
  combine(exec, {{std::ldexp(1.0, *exponent), data.solution}}, data.solution);
  convert(exec, data.solution, x);
  exec.fence("tercet::lattice::solve");
  return result;
}

} // namespace detail

Solver::Solver(const ExecutionSpace& exec, const GaugeField& gauge,
               const DiracParameters& parameters, const SolverOptions& options) {
  gauge.partition().ranks().together(
      [&] { data_ = detail::make_solver(exec, gauge, parameters, options); });
}

const DiracOperator& Solver::dirac_operator() const {
  return data_->exact;
}

SolveResult solve(const ExecutionSpace& exec, const Solver& solver, const Field& b,
                  const Field& x) {
  const Kokkos::Profiling::ScopedRegion region("tercet::lattice::solve");
  const detail::SolverData& data = solver.detail_data();
  SolveResult result;
  data.exact.partition().ranks().together([&] { result = detail::run_solver(exec, data, b, x); });
  return result;
}

} // namespace tercet::lattice
