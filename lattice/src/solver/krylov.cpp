// SPDX-License-Identifier: BSD-3-Clause

#include "solver/krylov.hpp"

#include "dirac/dirac_data.hpp"
#include "solver/krylov_steps.hpp"

#include <tercet/core/detail/arch/strict_math.hpp>
#include <tercet/lattice/blas.hpp>

#include <cmath>
#include <limits>

namespace tercet::lattice::detail {

struct Iteration::Lists : Closing {
  SourceList shadow;
  SourceList odd;

  template <class KrylovMethod>
  explicit Lists(const std::vector<KrylovMethod*>& batch) {
    for (const Iteration* each : batch) {
      correction.add(each->fields_.correction);
      r.add(each->fields_.r);
      p.add(each->fields_.p);
      scratch[0].add(each->source_.scratch[0]);
      scratch[1].add(each->source_.scratch[1]);
      shadow.add(each->source_.shadow);
      odd.add(each->source_.sloppy_odd);
    }
  }
};

Iteration::Iteration(const ExecutionSpace& exec, const SolverData& data, const EvenSystem& system,
                     const KrylovFields& fields)
    : exec_(exec), data_(data), lattice_(data.exact.partition()), source_(system.fields),
      fields_(fields), goal_(system.goal), progress_(system.progress) {
  start_from_zero();
}

void Iteration::start_from_zero() {
  combine(exec_, {}, fields_.x);
  combine(exec_, {}, fields_.correction);
  true_norm_ =
      std::sqrt(lattice_.sum(combine_and_norm(exec_, {{1, source_.even_source}}, fields_.r)));
  start_norm_ = best_norm_ = peak_ = norm_ = true_norm_;
  lowest_.assign(1, true_norm_);
}

void Iteration::take_over_from(const Iteration& other) {
  const bool with_correction = other.norm_ < other.true_norm_;
  if ((with_correction ? other.norm_ : other.true_norm_) < 0.1 * start_norm_) {
    combine(exec_, {{1, other.fields_.x}, {with_correction ? 1 : 0, other.fields_.correction}},
            fields_.x);
    update_reliably({this}, false);
    best_norm_ = lowest_.back() = true_norm_;
  }
}

bool Iteration::is_running() const {
  // Reliable updates in a row that may deny the progress which the iteration claims.
  constexpr int most_stalls = 8;
  return true_norm_ > goal_.norm && !broken_down_ && stalls_ < most_stalls &&
         progress_.iterations < data_.options.max_iterations;
}

double Iteration::remaining_steps() const {
  if (steps() < 2) {
    return 0;
  }
  const int half = steps() / 2;
  const double pace = std::log(lowest_[half] / lowest_.back()) / (steps() - half);
  return pace > 0 ? std::log(lowest_.back() / goal_.norm) / pace
                  : std::numeric_limits<double>::max();
}

bool Iteration::goes_on_with(Complex factor) {
  broken_down_ = !is_usable(factor);
  return !broken_down_;
}

template <class KrylovMethod>
std::vector<KrylovMethod*> Iteration::count_steps(const std::vector<KrylovMethod*>& batch,
                                                  bool with_shadow) {
  std::vector<KrylovMethod*> due;
  std::vector<double> estimates;
  for (KrylovMethod* each : batch) {
    if (each->is_due(each->norm_)) {
      due.push_back(each);
      estimates.push_back(each->norm_);
    }
    ++each->progress_.iterations;
    each->pending_ = true;
    each->peak_ = std::max(each->peak_, each->norm_);
  }
  if (!due.empty()) {
    update_reliably({due.begin(), due.end()}, with_shadow);
  }
  for (std::size_t j = 0; j < due.size(); ++j) {
    due[j]->judge_update(estimates[j]);
  }
  for (Iteration* each : batch) {
    each->lowest_.push_back(std::min(each->lowest_.back(), each->norm_));
    if (const auto& report = each->data_.options.on_iteration) {
      report(each->progress_.iterations, each->norm_ * each->goal_.report_factor);
    }
  }
  return due;
}

void Iteration::judge_update(double estimate) {
  if (true_norm_ < 0.9 * best_norm_) {
    best_norm_ = true_norm_;
    stalls_ = 0;
  } else if (estimate < std::max(best_norm_ / 2, goal_.norm)) {
    ++stalls_;
  }
}

void Iteration::update_reliably(const std::vector<Iteration*>& batch, bool with_shadow) {
  const ExecutionSpace& exec = batch.front()->exec_;
  const SolverData& data = batch.front()->data_;
  const Field& shape = data.fields.even_source;
  const auto count = static_cast<int>(batch.size());
  Absorb absorb;
  TrueResidual residual;
  SourceList odd;
  for (const Iteration* each : batch) {
    absorb.x.add(each->fields_.x);
    absorb.correction.add(each->fields_.correction);
    odd.add(each->source_.exact_odd);
    residual.b.add(each->source_.even_source);
    residual.product.add(each->source_.product.subset(Sites::even));
    residual.r.add(each->fields_.r);
    if (with_shadow) {
      residual.shadow.add(each->source_.shadow);
    }
  }
  data.sums.run("tercet::lattice::solver::absorb", exec, shape, count, absorb);
  apply_even_odd(exec, data.exact, absorb.x, residual.product, odd);
  data.sums.run("tercet::lattice::solver::true_residual", exec, shape, count, residual);
  exec.fence("tercet::lattice::solver::reliable_update");
  for (int j = 0; j < count; ++j) {
    Iteration& each = *batch[j];
    each.peak_ = each.norm_ = each.true_norm_ = std::sqrt(data.sums.real(j, 2));
    each.pending_ = false;
    ++each.progress_.updates;
  }
}

EvenSolution Iteration::finish() {
  if (pending_) {
    update_reliably({this}, false);
  }
  if (is_nan(true_norm_) || true_norm_ > start_norm_) {
    start_from_zero();
  }
  return {fields_.x, has_reached_goal()};
}

void Bicgstab::restart() {
  // With r itself as the shadow, a point source would give rho = 0 after one step.
  apply_even_odd(exec_, data_.sloppy, fields_.r, source_.shadow);
  copy(exec_, fields_.r, fields_.p);
  rho_ = lattice_.sum(dot(exec_, source_.shadow, fields_.r));
}

Kokkos::complex<double> Bicgstab::beta_for(Complex next_rho) {
  const Complex beta = next_rho / rho_ * alpha_over_omega_;
  rho_ = is_usable(beta) ? next_rho : Complex(0);
  return is_usable(beta) ? beta : Complex(0);
}

template <class Storage>
void Bicgstab::step_in(const std::vector<Bicgstab*>& batch) {
  using Slot = typename StabilisingSums<Storage>::Slot;
  const ExecutionSpace& exec = batch.front()->exec_;
  const SolverData& data = batch.front()->data_;
  const SourceSums& sums = data.sums;
  const Field& shape = data.fields.shadow;
  const auto count = static_cast<int>(batch.size());
  const Lists all(batch);
  const auto& [v, t] = all.scratch;
  Descend<Storage> descend{all.r, v, sums.totals(), false};
  for (int j = 0; j < count; ++j) {
    if (batch[j]->rho_ == 0.0) {
      batch[j]->restart();
    }
    descend.numerators[j] = batch[j]->rho_;
  }
  constexpr int later = 2; // the first slot after that of alpha's denominator
  apply_even_odd(exec, data.sloppy, all.p, v, all.odd);
  sums.run("tercet::lattice::solver::overlap", exec, shape, count,
           Overlap<Storage>{{}, all.shadow, v});
  sums.run("tercet::lattice::solver::descend", exec, shape, count, descend, SourceSums::unused);
  apply_even_odd(exec, data.sloppy, all.r, t, all.odd);
  sums.run("tercet::lattice::solver::stabilising_sums", exec, shape, count,
           StabilisingSums<Storage>{{}, all.r, t, all.shadow}, later);
  exec.fence("tercet::lattice::solver::bicgstab");

  std::vector<Bicgstab*> going;
  ClosingFactors factors[most_sources];
  for (int j = 0; j < count; ++j) {
    Bicgstab& each = *batch[j];
    const Complex alpha = each.rho_ / sums.complex(j, 0);
    const Complex overlap = sums.complex(j, later + Slot::t_s);
    const double t_square = sums.real(j, later + Slot::t_t);
    const Complex omega = t_square == 0 ? Complex(0) : overlap / t_square;
    if (!each.goes_on_with(alpha) || !each.goes_on_with(omega)) {
      continue;
    }
    // These are the sums of r = s - omega t. Only an exact solution cancels to the last digit.
    each.norm_ = std::sqrt(
        std::max(sums.real(j, later + Slot::s_s) - (Kokkos::conj(omega) * overlap).real(), 0.0));
    const Complex next_rho =
        sums.complex(j, later + Slot::shadow_s) - omega * sums.complex(j, later + Slot::shadow_t);
    each.alpha_over_omega_ = alpha / omega;
    factors[going.size()] = each.is_due(each.norm_)
                                ? ClosingFactors{alpha, omega, 1, 0}
                                : ClosingFactors{alpha, omega, each.beta_for(next_rho), 1};
    going.push_back(&each);
  }
  CloseBicgstab<Storage> close{{Lists(going)}};
  std::copy_n(factors, going.size(), close.of_source);
  sums.run("tercet::lattice::solver::close_bicgstab", exec, shape, close.r.size(), close);
  const std::vector<Bicgstab*> updated = count_steps(going, true);
  for (int j = 0; j < std::ssize(updated); ++j) {
    const KrylovFields& fields = updated[j]->fields_;
    combine(exec, {{1, fields.r}, {updated[j]->beta_for(sums.complex(j, 0)), fields.p}}, fields.p);
  }
}

void Bicgstab::step(const std::vector<Bicgstab*>& batch) {
  const Precision precision = batch.front()->data_.options.precision;
  (precision == Precision::float64   ? step_in<double>
   : precision == Precision::float32 ? step_in<float>
                                     : step_in<Half>)(batch);
}

void Cg::start() {
  apply_even_odd(exec_, data_.sloppy, fields_.r, source_.scratch[0], Dagger::yes);
  gradient_ = lattice_.sum(combine_and_norm(exec_, {{1, source_.scratch[0]}}, fields_.p));
}

// The new gradient is no longer orthogonal to p after a reliable update, so p is made so.
void Cg::renew_direction() {
  const Field& p = fields_.p;
  const Field& z = source_.scratch[0];
  apply_even_odd(exec_, data_.sloppy, fields_.r, z, Dagger::yes);
  const DotAndNorm next = lattice_.sum(dot_and_norm(exec_, p, z));
  const double beta = next.norm_squared / gradient_;
  const Complex weight = 1.0 - Kokkos::conj(next.dot) / gradient_;
  if (!goes_on_with(beta) || !goes_on_with(weight)) {
    return;
  }
  if (true_norm_ > 2 * estimate_) {
    copy(exec_, z, p); // r is mostly new, and the old direction would jam the iteration
  } else {
    combine(exec_, {{weight, z}, {beta, p}}, p);
  }
  gradient_ = next.norm_squared;
}

template <class Storage>
void Cg::step_in(const std::vector<Cg*>& batch) {
  const ExecutionSpace& exec = batch.front()->exec_;
  const SolverData& data = batch.front()->data_;
  const SourceSums& sums = data.sums;
  const Field& shape = data.fields.shadow;
  const auto count = static_cast<int>(batch.size());
  const Lists all(batch);
  const auto& [z, q] = all.scratch;
  Descend<Storage> descend{all.r, q, sums.totals(), true};
  for (int j = 0; j < count; ++j) {
    if (batch[j]->steps() == 0) {
      batch[j]->start();
    }
    descend.numerators[j] = batch[j]->gradient_;
  }
  constexpr int r_square = 2; // the slots after that of |q|^2
  constexpr int z_square = 3;
  apply_even_odd(exec, data.sloppy, all.p, q, all.odd);
  sums.run("tercet::lattice::solver::overlap", exec, shape, count, Overlap<Storage>{{}, q, q});
  sums.run("tercet::lattice::solver::descend", exec, shape, count, descend, r_square);
  apply_even_odd(exec, data.sloppy, all.r, z, all.odd, Dagger::yes);
  sums.run("tercet::lattice::solver::overlap", exec, shape, count, Overlap<Storage>{{}, z, z},
           z_square);
  exec.fence("tercet::lattice::solver::cg");

  std::vector<Cg*> going;
  ClosingFactors factors[most_sources];
  for (int j = 0; j < count; ++j) {
    Cg& each = *batch[j];
    const double alpha = each.gradient_ / sums.real(j, 0);
    if (!each.goes_on_with(alpha)) {
      continue;
    }
    each.estimate_ = each.norm_ = std::sqrt(sums.real(j, r_square));
    const double beta = sums.real(j, z_square) / each.gradient_;
    const bool keeps_p = each.is_due(each.norm_) || !each.goes_on_with(beta);
    factors[going.size()] =
        keeps_p ? ClosingFactors{alpha, 0, 1, 0} : ClosingFactors{alpha, 0, beta, 1};
    each.gradient_ = keeps_p ? each.gradient_ : sums.real(j, z_square);
    going.push_back(&each);
  }
  CloseCg<Storage> close{{Lists(going)}};
  std::copy_n(factors, going.size(), close.of_source);
  sums.run("tercet::lattice::solver::close_cg", exec, shape, close.r.size(), close);
  for (Cg* each : count_steps(going, false)) {
    each->renew_direction();
  }
}

void Cg::step(const std::vector<Cg*>& batch) {
  const Precision precision = batch.front()->data_.options.precision;
  (precision == Precision::float64   ? step_in<double>
   : precision == Precision::float32 ? step_in<float>
                                     : step_in<Half>)(batch);
}

} // namespace tercet::lattice::detail
