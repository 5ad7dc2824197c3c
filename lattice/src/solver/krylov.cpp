#include "solver/krylov.hpp"

#include <tercet/core/detail/arch/strict_math.hpp>
#include <tercet/lattice/blas.hpp>

#include <cmath>
#include <limits>

namespace tercet::lattice::detail {

inline bool is_usable(Kokkos::complex<double> factor) {
  return std::abs(factor.real()) + std::abs(factor.imag()) < 1e30;
}

Iteration::Iteration(const ExecutionSpace& exec, const SolverData& data, const KrylovFields& fields,
                     const Goal& goal, Progress& progress)
    : exec_(exec), data_(data), lattice_(data.exact.partition()), fields_(fields), goal_(goal),
      progress_(progress) {
  start_from_zero();
}

void Iteration::start_from_zero() {
  combine(exec_, {}, fields_.x);
  combine(exec_, {}, fields_.correction);
  true_norm_ =
      std::sqrt(lattice_.sum(combine_and_norm(exec_, {{1, data_.even_source}}, fields_.r)));
  start_norm_ = best_norm_ = peak_ = norm_ = true_norm_;
  lowest_.assign(1, true_norm_);
}

void Iteration::take_over_from(const Iteration& other) {
  const bool with_correction = other.norm_ < other.true_norm_;
  if ((with_correction ? other.norm_ : other.true_norm_) < 0.1 * start_norm_) {
    combine(exec_, {{1, other.fields_.x}, {with_correction ? 1 : 0, other.fields_.correction}},
            fields_.x);
    update_reliably();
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

bool Iteration::step_to(double square) {
  const double estimate = std::sqrt(square);
  const bool due = is_due(estimate);
  ++progress_.iterations;
  pending_ = true;
  norm_ = estimate;
  peak_ = std::max(peak_, estimate);
  if (due) {
    update_reliably();
    if (true_norm_ < 0.9 * best_norm_) {
      best_norm_ = true_norm_;
      stalls_ = 0;
    } else if (estimate < std::max(best_norm_ / 2, goal_.norm)) {
      ++stalls_;
    }
  }
  lowest_.push_back(std::min(lowest_.back(), norm_));
  if (data_.options.on_iteration) {
    data_.options.on_iteration(progress_.iterations, norm_ * goal_.report_factor);
  }
  return due;
}

void Iteration::update_reliably() {
  const Field product = data_.product.subset(Sites::even);
  axpy(exec_, 1, fields_.correction, fields_.x);
  combine(exec_, {}, fields_.correction);
  apply_even_odd(exec_, data_.exact, fields_.x, product);
  true_norm_ = std::sqrt(
      lattice_.sum(combine_and_norm(exec_, {{1, data_.even_source}, {-1, product}}, fields_.r)));
  peak_ = norm_ = true_norm_;
  pending_ = false;
  ++progress_.updates;
}

EvenSolution Iteration::finish() {
  if (pending_) {
    update_reliably();
  }
  if (is_nan(true_norm_) || true_norm_ > start_norm_) {
    start_from_zero();
  }
  return {fields_.x, has_reached_goal()};
}

void Bicgstab::step() {
  const Field& r = fields_.r;
  const Field& p = fields_.p;
  const Field& shadow = data_.shadow;
  const Field& v = data_.scratch[0];
  const Field& t = data_.scratch[1];
  if (rho_ == 0.0) {
    // With r itself as the shadow, a point source would give rho = 0 after one step.
    apply_even_odd(exec_, data_.sloppy, r, shadow);
    copy(exec_, r, p);
    rho_ = lattice_.sum(dot(exec_, shadow, r));
  }
  apply_even_odd(exec_, data_.sloppy, p, v);
  const Complex alpha = rho_ / lattice_.sum(dot(exec_, shadow, v));
  if (!goes_on_with(alpha)) {
    return;
  }
  caxpy(exec_, -alpha, v, r);
  apply_even_odd(exec_, data_.sloppy, r, t);
  const DotAndNorm overlap = lattice_.sum(dot_and_norm(exec_, r, t));
  const Complex omega =
      overlap.norm_squared > 0 ? Kokkos::conj(overlap.dot) / overlap.norm_squared : Complex(0);
  if (!goes_on_with(omega)) {
    return;
  }
  combine(exec_, {{1, fields_.correction}, {alpha, p}, {omega, r}}, fields_.correction);
  const DotAndNorm next = lattice_.sum(combine_and_dot(exec_, {{1, r}, {-omega, t}}, r, shadow));
  const Complex next_rho =
      step_to(next.norm_squared) ? lattice_.sum(dot(exec_, shadow, r)) : next.dot;
  const Complex beta = next_rho / rho_ * (alpha / omega);
  rho_ = is_usable(beta) ? next_rho : Complex(0);
  if (rho_ != 0.0) {
    combine(exec_, {{1, r}, {beta, p}, {-beta * omega, v}}, p);
  }
}

void Cg::step() {
  const Field& r = fields_.r;
  const Field& p = fields_.p;
  const Field& z = data_.scratch[0];
  const Field& q = data_.scratch[1];
  if (steps() == 0) {
    apply_even_odd(exec_, data_.sloppy, r, z, Dagger::yes);
    gradient_ = lattice_.sum(combine_and_norm(exec_, {{1, z}}, p));
  }
  apply_even_odd(exec_, data_.sloppy, p, q);
  const double alpha = gradient_ / lattice_.sum(norm_squared(exec_, q));
  if (!goes_on_with(alpha)) {
    return;
  }
  const double square = lattice_.sum(combine_and_norm(exec_, {{1, r}, {-alpha, q}}, r));
  const bool renewing = is_due(std::sqrt(square));
  if (renewing) {
    axpy(exec_, alpha, p, fields_.correction);
  }
  step_to(square);
  apply_even_odd(exec_, data_.sloppy, r, z, Dagger::yes);
  // The new gradient is no longer orthogonal to p after a reliable update, so p is made so.
  const DotAndNorm next = renewing ? lattice_.sum(dot_and_norm(exec_, p, z))
                                   : DotAndNorm{0, lattice_.sum(norm_squared(exec_, z))};
  const double beta = next.norm_squared / gradient_;
  const Complex weight = 1.0 - Kokkos::conj(next.dot) / gradient_;
  if (!goes_on_with(beta) || !goes_on_with(weight)) {
    return;
  }
  if (renewing && true_norm_ > 2 * std::sqrt(square)) {
    copy(exec_, z, p); // r is mostly new, and the old direction would jam the iteration
  } else if (renewing) {
    combine(exec_, {{weight, z}, {beta, p}}, p);
  } else {
    axpy_xpay(exec_, alpha, p, fields_.correction, z, beta);
  }
  gradient_ = next.norm_squared;
}

} // namespace tercet::lattice::detail
