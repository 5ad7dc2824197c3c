// SPDX-License-Identifier: BSD-3-Clause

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

#include <deque>

namespace tercet::lattice::detail {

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

/// The methods of one source.
class MethodChoice {
public:
  MethodChoice(const ExecutionSpace& exec, const SolverData& data, const EvenSystem& system)
      : exec_(exec), data_(data), system_(system) {
    if (data.options.method == Method::cg || system.progress.cg_is_faster) {
      cg_.emplace(exec, data, system);
    } else {
      bicgstab_.emplace(exec, data, system);
    }
  }

  /// Adds the method whose turn it is to its list, unless the source is done.
  void enlist(std::vector<Bicgstab*>& bicgstabs, std::vector<Cg*>& cgs) {
    if (bicgstab_ && !cg_ && needs_race(*bicgstab_)) {
      cg_.emplace(exec_, data_, system_).take_over_from(*bicgstab_);
    }
    if (bicgstab_ && cg_ && (bicgstab_->has_reached_goal() || cg_->has_reached_goal())) {
      return;
    }
    if (cg_ && cg_->is_running() && (!bicgstab_ || is_turn_of_cg(*bicgstab_, *cg_))) {
      cgs.push_back(&*cg_);
    } else if (bicgstab_ && bicgstab_->is_running()) {
      bicgstabs.push_back(&*bicgstab_);
    }
  }

  EvenSolution finish() {
    std::vector<EvenSolution> solutions;
    if (bicgstab_) {
      solutions.push_back(bicgstab_->finish());
    }
    if (cg_) {
      solutions.push_back(cg_->finish());
    }
    if (bicgstab_ && cg_) {
      system_.progress.cg_is_faster = cg_->true_norm() < bicgstab_->true_norm();
    }
    return system_.progress.cg_is_faster ? solutions.back() : solutions.front();
  }

private:
  [[nodiscard]] bool needs_race(const Iteration& bicgstab) const {
    const bool looks_quick =
        bicgstab.is_running() && (bicgstab.steps() < trial_steps ||
                                  bicgstab.steps() + bicgstab.remaining_steps() < quick_solve);
    return data_.options.method == Method::automatic && !looks_quick &&
           !bicgstab.has_reached_goal();
  }

  const ExecutionSpace& exec_;
  const SolverData& data_;
  EvenSystem system_;
  std::optional<Bicgstab> bicgstab_;
  std::optional<Cg> cg_;
};

std::vector<EvenSolution> iterate(const ExecutionSpace& exec, const SolverData& data,
                                  const std::vector<EvenSystem>& systems) {
  std::deque<MethodChoice> choices;
  for (const EvenSystem& system : systems) {
    choices.emplace_back(exec, data, system);
  }
  for (bool running = true; running;) {
    std::vector<Bicgstab*> bicgstabs;
    std::vector<Cg*> cgs;
    for (MethodChoice& choice : choices) {
      choice.enlist(bicgstabs, cgs);
    }
    if (!bicgstabs.empty()) {
      Bicgstab::step(bicgstabs);
    }
    if (!cgs.empty()) {
      Cg::step(cgs);
    }
    running = !bicgstabs.empty() || !cgs.empty();
  }
  std::vector<EvenSolution> solutions;
  solutions.reserve(systems.size());
  for (MethodChoice& choice : choices) {
    solutions.push_back(choice.finish());
  }
  return solutions;
}

} // namespace tercet::lattice::detail
