// SPDX-License-Identifier: BSD-3-Clause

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
#include <deque>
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

/// The rounds of one source.
class Refinement {
public:
  Refinement(const ExecutionSpace& exec, const SolverData& data, const SourceFields& fields)
      : exec_(exec), data_(data), fields_(fields), source_norm_(norm_of(fields.source)),
        // The margin leaves room for the rounding in completing the solution.
        goal_{0.95 * data.options.residual * source_norm_, 1 / source_norm_} {
    even_source(exec, data.exact, fields.source, fields.even_source);
  }

  /// What the next round must solve.
  EvenSystem system() { return {fields_, goal_, progress_}; }

  /// Takes in a round's solution, and returns whether another round is needed.
  bool goes_on_after(const EvenSolution& step) {
    const SolverOptions& options = data_.options;
    SolveResult& result = solution_.result;
    result.residual = add_to_solution(step.x) / source_norm_;
    solution_.sizes = data_.slices.sizes(exec_, fields_.solution);
    const SliceErrors errors(options, state_of(data_.exact).parameters,
                             data_.slices.sizes(exec_, residual()), solution_.sizes);
    result.slice_residual = errors.largest();
    result.iterations = progress_.iterations;
    result.updates = progress_.updates;
    const bool whole_is_right = result.residual <= options.residual;
    result.converged =
        whole_is_right && (!options.by_slice || result.slice_residual <= slice_aim(options));
    return !result.converged && whole_is_right && step.reached && prepare_round(errors.unsettled());
  }

  [[nodiscard]] const SliceSolution& solution() const { return solution_; }

private:
  [[nodiscard]] double norm_of(const ConstField& field) const {
    return std::sqrt(data_.exact.partition().sum(norm_squared(exec_, field)));
  }

  /// The odd sites' residual is only rounding, and the even sites' is that of the Schur complement.
  [[nodiscard]] Field residual() const { return fields_.product.subset(Sites::even); }

  /// Adds a solution on the even sites, completes the odd ones, and leaves b - M x in `product`.
  /// Returns its norm.
  double add_to_solution(const ConstField& x) {
    const Field even = fields_.solution.subset(Sites::even);
    combine(exec_, {{rounds_++ == 0 ? 0 : 1, even}, {unit_, x}}, even);
    complete_solution(exec_, data_.exact, fields_.source, fields_.solution);
    apply(exec_, data_.exact, fields_.solution, fields_.product);
    return std::sqrt(data_.exact.partition().sum(
        combine_and_norm(exec_, {{1, fields_.source}, {-1, fields_.product}}, fields_.product)));
  }

  /// Makes the next source from the residual's slices with these sizes, unless they have stopped
  /// falling.
  bool prepare_round(std::vector<double> factors) {
    const double largest = std::ranges::max(factors);
    stalls_ = largest < lowest_ / 2 ? 0 : stalls_ + 1;
    lowest_ = std::min(lowest_, largest);
    if (stalls_ == 3 || largest == 0) {
      return false;
    }
    const auto reals = static_cast<double>(12 * data_.exact.partition().whole().slice_volume());
    unit_ = std::ldexp(1.0, std::ilogb(largest * std::sqrt(reals)));
    for (double& factor : factors) {
      factor = factor > 0 ? 1 / unit_ : 0;
    }
    data_.slices.scale(exec_, factors, residual(), fields_.even_source);
    // The residual keeps about its shape as it falls, so the worst slice tells how far it must. A
    // slice that is all error cannot tell, and then the round goes as far as it safely can.
    const double worst = solution_.result.slice_residual;
    const double fall =
        worst > 0.01 ? 1e-12 : std::max(0.25 * slice_aim(data_.options) / worst, 1e-12);
    goal_ = {fall * norm_of(fields_.even_source), unit_ / source_norm_};
    return true;
  }

  const ExecutionSpace& exec_;
  const SolverData& data_;
  const SourceFields& fields_;
  double source_norm_;
  Goal goal_;
  Progress progress_;
  SliceSolution solution_;
  double unit_ = 1; // of even_source
  double lowest_ = std::numeric_limits<double>::max();
  int rounds_ = 0;
  int stalls_ = 0;
};

std::vector<SliceSolution> solve_by_slices(const ExecutionSpace& exec, const SolverData& data,
                                           const std::vector<const SourceFields*>& sources) {
  std::deque<Refinement> refinements;
  std::vector<Refinement*> unfinished;
  unfinished.reserve(sources.size());
  for (const SourceFields* fields : sources) {
    unfinished.push_back(&refinements.emplace_back(exec, data, *fields));
  }
  while (!unfinished.empty()) {
    std::vector<EvenSystem> systems;
    systems.reserve(unfinished.size());
    for (Refinement* refinement : unfinished) {
      systems.push_back(refinement->system());
    }
    const std::vector<EvenSolution> steps = iterate(exec, data, systems);
    std::vector<Refinement*> going_on;
    for (std::size_t j = 0; j < steps.size(); ++j) {
      if (unfinished[j]->goes_on_after(steps[j])) {
        going_on.push_back(unfinished[j]);
      }
    }
    unfinished = going_on;
  }
  std::vector<SliceSolution> solutions;
  solutions.reserve(sources.size());
  for (const Refinement& refinement : refinements) {
    solutions.push_back(refinement.solution());
  }
  return solutions;
}

} // namespace tercet::lattice::detail
