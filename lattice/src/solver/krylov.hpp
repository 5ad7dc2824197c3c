// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// CG and BiCGStab with reliable updates (Sleijpen and van der Vorst, 1996): the iteration runs in
// low precision and keeps its search directions, while its residual is recomputed in double. Each
// method advances one iteration at a time, so that the two can take turns.
//
// A step takes the iterations of several sources, which share its kernels but decide all else for
// themselves. Its length alpha is found and applied on the device, so it fences only once.

#include "solver/solver_data.hpp"

namespace tercet::lattice::detail {

/// What both methods share: the solution, the residual r, and when to recompute it or to stop.
class Iteration {
public:
  /// Starts from zero.
  Iteration(const ExecutionSpace& exec, const SolverData& data, const EvenSystem& system,
            const KrylovFields& fields);

  /// Starts from another method's solution instead, if that is well ahead. Call it before a step.
  void take_over_from(const Iteration& other);

  /// Whether the goal is still ahead, and another step can and may be made.
  bool is_running() const;

  /// Whether the true residual has met the goal.
  bool has_reached_goal() const { return true_norm_ <= goal_.norm; }

  /// Takes in the last correction, and drops a solution that is worse than none.
  EvenSolution finish();

  /// The norm of the residual at the last reliable update.
  double true_norm() const { return true_norm_; }

  /// How many more iterations the goal needs, at the pace of the later half of those so far. It is
  /// 0 before there is a pace, and huge in a stall.
  double remaining_steps() const;

  /// The iterations on this right-hand side.
  int steps() const { return static_cast<int>(lowest_.size()) - 1; }

protected:
  using Complex = Kokkos::complex<double>;

  bool is_due(double norm) const { return norm <= goal_.norm || norm < 0.1 * peak_; }

  /// Counts an iteration of each that left its `norm_`. Returns those whose r was recomputed, in
  /// the order of the totals of TrueResidual.
  template <class KrylovMethod>
  static std::vector<KrylovMethod*> count_steps(const std::vector<KrylovMethod*>& batch,
                                                bool with_shadow);

  /// Recomputes the residual of each in double, and fences.
  static void update_reliably(const std::vector<Iteration*>& batch, bool with_shadow);

  /// The fields of a batch.
  struct Lists;

  /// Whether a factor can go into a field of floats. If not, the method has broken down.
  bool goes_on_with(Complex factor);

  const ExecutionSpace& exec_;
  const SolverData& data_;
  const Partition& lattice_;
  const SourceFields& source_;
  const KrylovFields& fields_;
  double true_norm_ = 0; // at the last reliable update
  double norm_ = 0;      // the latest estimate

private:
  void start_from_zero();
  void judge_update(double estimate);

  Goal goal_;
  Progress& progress_;
  double peak_ = 0; // since the last reliable update
  double start_norm_ = 0;
  double best_norm_ = 0;       // of any reliable update
  std::vector<double> lowest_; // estimate so far, at the start and after each iteration
  int stalls_ = 0;
  bool pending_ = false;
  bool broken_down_ = false;
};

/// Van der Vorst's BiCGStab (1992).
class Bicgstab : public Iteration {
public:
  Bicgstab(const ExecutionSpace& exec, const SolverData& data, const EvenSystem& system)
      : Iteration(exec, data, system, system.fields.methods.front()) {}

  /// Advances each by one iteration.
  static void step(const std::vector<Bicgstab*>& batch);

private:
  template <class Storage>
  static void step_in(const std::vector<Bicgstab*>& batch);

  void restart();

  /// Sets rho for the next iteration, and returns beta, or 0 if it must start afresh.
  Complex beta_for(Complex next_rho);

  Complex rho_ = 0; // 0 asks for a fresh start
  Complex alpha_over_omega_ = 0;
};

/// CG on the normal equations, in the form that keeps the residual r of S x = b itself, beside the
/// gradient z = S^+ r.
class Cg : public Iteration {
public:
  Cg(const ExecutionSpace& exec, const SolverData& data, const EvenSystem& system)
      : Iteration(exec, data, system, system.fields.methods.back()) {}

  /// Advances each by one iteration.
  static void step(const std::vector<Cg*>& batch);

private:
  template <class Storage>
  static void step_in(const std::vector<Cg*>& batch);

  void start();
  void renew_direction();

  double estimate_ = 0; // of |r|, before a reliable update
  double gradient_ = 0; // |z|^2
};

} // namespace tercet::lattice::detail
