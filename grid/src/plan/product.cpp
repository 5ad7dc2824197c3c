// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/grid/product.hpp>

#include <tercet/core/detail/checks.hpp>
#include <tercet/core/views.hpp>
#include <tercet/grid/collocate.hpp>
#include <tercet/grid/integrate.hpp>

#include <algorithm>

namespace tercet::grid {
namespace {

/// A basis whose functions are the shell's monomials.
Basis monomial_basis(const char* name, const PrimitiveShell& shell) {
  require(shell.l_max >= 0 && shell.l_max <= max_angular_momentum, name, ".l_max: expected 0 to ",
          max_angular_momentum, ", got ", shell.l_max);
  const int count = cartesian_count(shell.l_max);
  std::vector<double> identity(static_cast<std::size_t>(count) * count);
  for (std::size_t i = 0; i < identity.size(); i += count + 1) {
    identity[i] = 1;
  }
  return {{shell.l_min, shell.l_max, count, {shell.exponent}, identity}};
}

Plan plan_of(const ExecutionSpace& exec, const Level& level, const PrimitivePair& pair) {
  const Task task{.a = {0, 0, 0},
                  .b = {1, 0, 0},
                  .border_mask = pair.border_mask,
                  .radius = pair.radius,
                  .separation = pair.separation};
  return {exec, TaskList{{monomial_basis("pair.a", pair.a), monomial_basis("pair.b", pair.b)},
                         {{pair.position, 0}, {displaced(pair.position, 1, pair.separation), 1}},
                         {level},
                         {task},
                         {0},
                         0,
                         pair.orthorhombic}};
}

/// A plan doubles the block of two different atoms.
View<double*> halved(const ExecutionSpace& exec, const Plan& plan,
                     std::span<const double> coefficients) {
  tercet::detail::require_size("coefficients", coefficients, plan.matrix_size());
  std::vector<double> values(coefficients.size());
  std::ranges::transform(coefficients, values.begin(), [](double value) { return value / 2; });
  return to_device(exec, "tercet::grid::product::coefficients", values);
}

} // namespace

void collocate_product(const ExecutionSpace& exec, const Level& level, const PrimitivePair& pair,
                       std::span<const double> coefficients, const AnyView<double*>& grid,
                       Func func) {
  const Plan plan = plan_of(exec, level, pair);
  const View<double*> matrix = halved(exec, plan, coefficients);
  collocate(exec, plan, matrix, grid, func);
  exec.fence("tercet::grid::collocate_product");
}

ProductIntegrals integrate_product(const ExecutionSpace& exec, const Level& level,
                                   const PrimitivePair& pair,
                                   const AnyView<const double*>& potential,
                                   std::span<const double> coefficients, Func func) {
  const Plan plan = plan_of(exec, level, pair);
  const auto matrix = allocate<double*>(exec, "tercet::grid::product::matrix", plan.matrix_size());
  ProductIntegrals result;
  if (coefficients.empty()) {
    integrate(exec, plan, potential, matrix, func);
  } else {
    const Derivatives out{allocate<double*>(exec, "tercet::grid::product::gradient", 6),
                          allocate<double*>(exec, "tercet::grid::product::virial", 9)};
    const View<double*> density = halved(exec, plan, coefficients);
    integrate(exec, plan, potential, density, matrix, out, func);
    const std::vector<double> gradient = to_host(exec, out.gradient);
    result.gradient_a = {gradient[0], gradient[1], gradient[2]};
    result.gradient_b = {gradient[3], gradient[4], gradient[5]};
    std::ranges::copy(to_host(exec, out.virial), result.virial.begin());
  }
  result.matrix = to_host(exec, matrix);
  return result;
}

} // namespace tercet::grid
