// CG and BiCGStab with reliable updates (Sleijpen and van der Vorst, 1996): the iteration runs in
// low precision and keeps its search directions, while its residual is renewed in double.

#include <tercet/lattice/blas.hpp>

#include "detail/solver_data.hpp"

#include <tercet/core/strict_math.hpp>

#include <cmath>

namespace tercet::lattice::detail {

/// What both methods share: the solution, the residual r, and when to renew it or to stop.
class Iteration {
public:
  Iteration(const ExecutionSpace& exec, const SolverData& data, double source_norm)
      : exec_(exec), data_(data), lattice_(data.exact.partition()),
        x_(data.solution.subset(Sites::even)), true_r_(data.product.subset(Sites::even)),
        r_(data.vectors[0]), source_norm_(source_norm),
        // The margin leaves room for the rounding in completing the solution.
        aim_(0.95 * data.options.residual * source_norm) {
    start_from_zero();
  }

  const SolveResult& result() const { return result_; }

  /// Stops after `patience` iterations without a new low of the true residual.
  void bicgstab(int patience) {
    const Field& shadow = data_.vectors[1];
    const Field& p = data_.vectors[2];
    const Field& v = data_.vectors[3];
    const Field& t = data_.vectors[4];
    Complex rho = 0; // 0 asks for a fresh start
    while (is_running() && result_.iterations - best_iteration_ < patience) {
      if (rho == 0.0) {
        // With r itself as the shadow, a point source would give rho = 0 after one step.
        apply_even_odd(exec_, data_.sloppy, r_, shadow);
        copy(exec_, r_, p);
        rho = lattice_.sum(dot(exec_, shadow, r_));
      }
      apply_even_odd(exec_, data_.sloppy, p, v);
      const Complex alpha = rho / lattice_.sum(dot(exec_, shadow, v));
      if (!is_usable(alpha)) {
        break;
      }
      caxpy(exec_, -alpha, v, r_);
      apply_even_odd(exec_, data_.sloppy, r_, t);
      const DotAndNorm overlap = lattice_.sum(dot_and_norm(exec_, r_, t));
      const Complex omega =
          overlap.norm_squared > 0 ? Kokkos::conj(overlap.dot) / overlap.norm_squared : Complex(0);
      if (!is_usable(omega)) {
        break;
      }
      combine(exec_, {{1, data_.correction}, {alpha, p}, {omega, r_}}, data_.correction);
      const DotAndNorm next =
          lattice_.sum(combine_and_dot(exec_, {{1, r_}, {-omega, t}}, r_, shadow));
      const Complex next_rho =
          step_to(next.norm_squared) ? lattice_.sum(dot(exec_, shadow, r_)) : next.dot;
      const Complex beta = next_rho / rho * (alpha / omega);
      rho = is_usable(beta) ? next_rho : Complex(0);
      if (rho != 0.0) {
        combine(exec_, {{1, r_}, {beta, p}, {-beta * omega, v}}, p);
      }
    }
    finish();
  }

  /// The form that keeps the residual r of S x = b itself, beside the gradient z = S^+ r.
  void cg() {
    const Field& z = data_.vectors[1];
    const Field& p = data_.vectors[2];
    const Field& q = data_.vectors[3];
    stalls_ = 0;
    if (!is_running()) {
      return;
    }
    apply_even_odd(exec_, data_.sloppy, r_, z, Dagger::yes);
    double gradient = lattice_.sum(combine_and_norm(exec_, {{1, z}}, p));
    while (is_running()) {
      apply_even_odd(exec_, data_.sloppy, p, q);
      const double alpha = gradient / lattice_.sum(norm_squared(exec_, q));
      if (!is_usable(alpha)) {
        break;
      }
      const double square = lattice_.sum(combine_and_norm(exec_, {{1, r_}, {-alpha, q}}, r_));
      const bool renewing = is_due(std::sqrt(square));
      if (renewing) {
        axpy(exec_, alpha, p, data_.correction);
      }
      step_to(square);
      apply_even_odd(exec_, data_.sloppy, r_, z, Dagger::yes);
      // The new gradient is no longer orthogonal to p after a renewal, so p is made so.
      const DotAndNorm next = renewing ? lattice_.sum(dot_and_norm(exec_, p, z))
                                       : DotAndNorm{0, lattice_.sum(norm_squared(exec_, z))};
      const double beta = next.norm_squared / gradient;
      const Complex weight = 1.0 - Kokkos::conj(next.dot) / gradient;
      if (!is_usable(beta) || !is_usable(weight)) {
        break;
      }
      if (renewing && true_norm_ > 2 * std::sqrt(square)) {
        copy(exec_, z, p); // r is mostly new, and the old direction would jam the iteration
      } else if (renewing) {
        combine(exec_, {{weight, z}, {beta, p}}, p);
      } else {
        axpy_xpay(exec_, alpha, p, data_.correction, z, beta);
      }
      gradient = next.norm_squared;
    }
    finish();
  }

private:
  using Complex = Kokkos::complex<double>;

  /// Renewals in a row that may deny the progress which the iteration claims.
  static constexpr int most_stalls = 8;

  static bool is_usable(Complex factor) {
    return std::abs(factor.real()) + std::abs(factor.imag()) < 1e30;
  }

  bool is_running() const {
    return true_norm_ > aim_ && stalls_ < most_stalls &&
           result_.iterations < data_.options.max_iterations;
  }

  bool is_due(double norm) const { return norm <= aim_ || norm < 0.1 * peak_; }

  void start_from_zero() {
    combine(exec_, {}, x_);
    combine(exec_, {}, data_.correction);
    true_norm_ = std::sqrt(lattice_.sum(combine_and_norm(exec_, {{1, data_.even_source}}, r_)));
    start_norm_ = best_norm_ = peak_ = true_norm_;
  }

  /// Counts an iteration that left |r|^2 at `square`, and returns whether r was renewed.
  bool step_to(double square) {
    const double norm = std::sqrt(square);
    const bool due = is_due(norm);
    ++result_.iterations;
    pending_ = true;
    peak_ = std::max(peak_, norm);
    if (due) {
      renew();
      if (true_norm_ < 0.9 * best_norm_) {
        best_norm_ = true_norm_;
        best_iteration_ = result_.iterations;
        stalls_ = 0;
      } else if (norm < std::max(best_norm_ / 2, aim_)) {
        ++stalls_;
      }
    }
    if (data_.options.on_iteration) {
      data_.options.on_iteration(result_.iterations, (due ? true_norm_ : norm) / source_norm_);
    }
    return due;
  }

  void renew() {
    axpy(exec_, 1, data_.correction, x_);
    combine(exec_, {}, data_.correction);
    apply_even_odd(exec_, data_.exact, x_, true_r_);
    true_norm_ = std::sqrt(
        lattice_.sum(combine_and_norm(exec_, {{1, data_.even_source}, {-1, true_r_}}, r_)));
    peak_ = true_norm_;
    pending_ = false;
    ++result_.updates;
  }

  /// Takes in the last correction, and drops a solution that is worse than none.
  void finish() {
    if (pending_ || is_running()) {
      renew();
    }
    if (is_nan(true_norm_) || true_norm_ > start_norm_) {
      start_from_zero();
    }
    best_norm_ = true_norm_;
  }

  const ExecutionSpace& exec_;
  const SolverData& data_;
  const Partition& lattice_;
  Field x_;
  Field true_r_;
  const Field& r_;
  double source_norm_;
  double aim_;
  double true_norm_ = 0; // at the last renewal
  double peak_ = 0;      // since then
  double start_norm_ = 0;
  double best_norm_ = 0;
  int best_iteration_ = 0;
  int stalls_ = 0;
  bool pending_ = false;
  SolveResult result_;
};

SolveResult iterate(const ExecutionSpace& exec, const SolverData& data, double source_norm) {
  constexpr int patience_before_cg = 1000;
  const Method method = data.options.method;
  Iteration iteration(exec, data, source_norm);
  if (method != Method::cg) {
    iteration.bicgstab(method == Method::bicgstab ? data.options.max_iterations
                                                  : patience_before_cg);
  }
  if (method != Method::bicgstab) {
    iteration.cg();
  }
  return iteration.result();
}

} // namespace tercet::lattice::detail
