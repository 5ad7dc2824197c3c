// Makes every time slice of a solution right relative to its own size.
//
// A heavy quark's propagator falls by many orders of magnitude between its source and the far
// slices. An iteration stops when the whole residual is small against the source, and by then knows
// nothing of the slices below that. Nor can it simply go on, for the rounding errors of the large
// slices keep the whole residual above 1e-16.
//
// So the solve is refined in rounds. Each takes the true residual, drops the slices where that is
// negligible against the solution on the same slice, scales the rest to a norm near 1, and solves
// for a correction. Each round thus resolves up to twelve more orders of magnitude. Unlike distance
// preconditioning (de Divitiis, Petronzio and Tantalo, 2010), this needs no guess of the mass or of
// where the source is, and leaves the operator as it is. A light quark needs little after the
// first.

#include <tercet/lattice/blas.hpp>

#include "dirac/dirac_data.hpp"
#include "solver/solver_data.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tercet::lattice::detail {

/// Compares each slice of the residual with the same slice of the solution.
class SliceErrors {
public:
  SliceErrors(const SolverOptions& options, const DiracParameters& parameters,
              std::vector<double> residual, const std::vector<double>& solution)
      : aim_(slice_aim(options)), residual_(std::move(residual)), scale_(solution.size()),
        rounding_(solution.size()) {
    const double diagonal = std::abs(parameters.diagonal);
    const double hop = 2 * std::abs(parameters.temporal_hop);
    const double within_slice =
        diagonal + 6 * std::abs(parameters.spatial_hop) +
        3 * (std::abs(parameters.spatial_clover) + std::abs(parameters.temporal_clover));
    const Index slices = std::ssize(solution);
    for (Index t = 0; t < slices; ++t) {
      const auto both_sides = [&](Index distance) {
        return solution[(t + distance) % slices] + solution[(t + slices - distance) % slices];
      };
      scale_[t] = std::max(diagonal, hop) * solution[t];
      // The terms of M x on a slice can cancel, but their rounding errors stay. The odd sites were
      // made from the even ones, so these reach two slices.
      const double terms = within_slice * solution[t] + hop * both_sides(1) +
                           hop * hop / std::max(diagonal, hop) * both_sides(2);
      rounding_[t] = std::max(4 * std::numeric_limits<double>::epsilon() * terms, least_residual);
    }
  }

  /// The largest residual relative to its slice. It is at most the aim where only rounding is left.
  double largest() const {
    double largest = 0;
    for (std::size_t t = 0; t < residual_.size(); ++t) {
      largest = std::max(largest, residual_[t] / std::max(scale_[t], rounding_[t] / aim_));
    }
    return largest;
  }

  /// The residual's slices that the next round works on, and zeros for the others. It takes in
  /// slices that meet the aim by a small margin, since their errors spread to the smaller ones.
  std::vector<double> unsettled() const {
    std::vector<double> sizes = residual_;
    for (std::size_t t = 0; t < sizes.size(); ++t) {
      if (sizes[t] <= std::max(1e-3 * aim_ * scale_[t], rounding_[t])) {
        sizes[t] = 0;
      }
    }
    return sizes;
  }

private:
  /// Rounding errors much below this would be subnormal.
  static constexpr double least_residual = 1e-290;

  double aim_;
  std::vector<double> residual_;
  std::vector<double> scale_;    // of M x, but for cancellation
  std::vector<double> rounding_; // the residual that double cannot resolve
};

/// Adds a solution on the even sites, completes the odd ones, and leaves b - M x in `product`.
/// Returns its norm.
inline double add_to_solution(const ExecutionSpace& exec, const SolverData& data, double old_factor,
                              double factor, const ConstField& x) {
  const Field even = data.solution.subset(Sites::even);
  combine(exec, {{old_factor, even}, {factor, x}}, even);
  complete_solution(exec, data.exact, data.source, data.solution);
  apply(exec, data.exact, data.solution, data.product);
  return std::sqrt(data.exact.partition().sum(
      combine_and_norm(exec, {{1, data.source}, {-1, data.product}}, data.product)));
}

std::vector<double> solve_by_slices(const ExecutionSpace& exec, const SolverData& data,
                                    SolveResult& result) {
  const SolverOptions& options = data.options;
  const Partition& partition = data.exact.partition();
  const double source_norm = std::sqrt(partition.sum(norm_squared(exec, data.source)));
  // The odd sites' residual is only rounding, and the even sites' is that of the Schur complement.
  const Field residual = data.product.subset(Sites::even);
  const double aim = slice_aim(options);
  Progress progress;
  even_source(exec, data.exact, data.source, data.even_source);
  // The margin leaves room for the rounding in completing the solution.
  Goal goal{0.95 * options.residual * source_norm, 1 / source_norm};
  double unit = 1; // of even_source
  double lowest = std::numeric_limits<double>::max();
  for (int round = 0, stalls = 0;; ++round) {
    const EvenSolution step = iterate(exec, data, goal, progress);
    result.residual = add_to_solution(exec, data, round == 0 ? 0 : 1, unit, step.x) / source_norm;
    std::vector<double> sizes = data.slices.sizes(exec, data.solution);
    const SliceErrors errors(options, state_of(data.exact).parameters,
                             data.slices.sizes(exec, residual), sizes);
    result.slice_residual = errors.largest();
    result.iterations = progress.iterations;
    result.updates = progress.updates;
    const bool whole_is_right = result.residual <= options.residual;
    result.converged = whole_is_right && (!options.by_slice || result.slice_residual <= aim);
    if (result.converged || !whole_is_right || !step.reached) {
      return sizes;
    }

    std::vector<double> factors = errors.unsettled();
    const double largest = std::ranges::max(factors);
    stalls = largest < lowest / 2 ? 0 : stalls + 1;
    lowest = std::min(lowest, largest);
    if (stalls == 3 || largest == 0) {
      return sizes;
    }
    const auto reals = static_cast<double>(12 * partition.whole().slice_volume());
    unit = std::ldexp(1.0, std::ilogb(largest * std::sqrt(reals)));
    for (double& factor : factors) {
      factor = factor > 0 ? 1 / unit : 0;
    }
    data.slices.scale(exec, factors, residual, data.even_source);
    // The residual keeps about its shape as it falls, so the worst slice tells how far it must. A
    // slice that is all error cannot tell, and then the round goes as far as it safely can.
    const double fall =
        result.slice_residual > 0.01 ? 1e-12 : std::max(0.25 * aim / result.slice_residual, 1e-12);
    goal = {fall * std::sqrt(partition.sum(norm_squared(exec, data.even_source))),
            unit / source_norm};
  }
}

} // namespace tercet::lattice::detail
