// Chooses between BiCGStab and CG while they run.
//
// BiCGStab usually needs under half of CG's iterations, but it stalls where the spectrum of the
// operator surrounds zero, as on exceptional configurations. Early on, such a stall looks just like
// the plateaus from which it recovers. So once it looks slow, CG joins it and the two take turns,
// which costs twice the better method. One runs alone only while its pace shows it well ahead.
//
// The constants were fitted to both methods' residuals in some 130 solves on lattices up to 8^3x16,
// from heavy quarks to beyond the critical mass. There the choice costs up to twice the better
// method, and 5% more than BiCGStab on average where that is clearly the better. It can cost a
// little over twice right at the critical mass, if BiCGStab leads for long and then stalls.

#include "solver/krylov.hpp"

namespace tercet::lattice::detail {

template <class KrylovMethod>
EvenSolution run_to_end(KrylovMethod& method) {
  while (method.is_running()) {
    method.step();
  }
  return method.finish();
}

/// BiCGStab runs alone for this many iterations, which is fewer than CG needed wherever it won.
inline constexpr int trial_steps = 64;
/// It goes on alone while it promises to be done after this many in all.
inline constexpr double quick_solve = 130;

/// Whether the next iteration of a race is CG's.
inline bool is_turn_of_cg(const Iteration& bicgstab, const Iteration& cg) {
  if (!bicgstab.is_running() || !cg.is_running()) {
    return cg.is_running();
  }
  const double left = bicgstab.remaining_steps();
  const double cg_left = cg.remaining_steps();
  if (cg.steps() >= 4 && left < 0.55 * cg_left) {
    return false;
  }
  const bool cg_is_well_ahead = cg_left < bicgstab.steps() && left / 2 > cg_left;
  return cg.steps() < bicgstab.steps() || cg_is_well_ahead;
}

EvenSolution iterate(const ExecutionSpace& exec, const SolverData& data, const Goal& goal,
                     Progress& progress) {
  if (data.options.method == Method::cg || progress.cg_is_faster) {
    Cg cg(exec, data, goal, progress);
    return run_to_end(cg);
  }
  Bicgstab bicgstab(exec, data, goal, progress);
  if (data.options.method == Method::bicgstab) {
    return run_to_end(bicgstab);
  }
  while (bicgstab.is_running() && (bicgstab.steps() < trial_steps ||
                                   bicgstab.steps() + bicgstab.remaining_steps() < quick_solve)) {
    bicgstab.step();
  }
  if (bicgstab.has_reached_goal()) {
    return bicgstab.finish();
  }

  Cg cg(exec, data, goal, progress);
  cg.take_over_from(bicgstab);
  while (!bicgstab.has_reached_goal() && !cg.has_reached_goal() &&
         (bicgstab.is_running() || cg.is_running())) {
    if (is_turn_of_cg(bicgstab, cg)) {
      cg.step();
    } else {
      bicgstab.step();
    }
  }
  const EvenSolution solutions[] = {bicgstab.finish(), cg.finish()};
  progress.cg_is_faster = cg.true_norm() < bicgstab.true_norm();
  return solutions[progress.cg_is_faster ? 1 : 0];
}

} // namespace tercet::lattice::detail
