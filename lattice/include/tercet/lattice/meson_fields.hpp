#pragma once

#include <tercet/lattice/correlators.hpp>

#include <memory>
#include <span>

namespace tercet::lattice {
namespace detail {
class LongProduct;
class WorkspaceMutex;
} // namespace detail

/// `out(j, i, slice, momentum)`: in memory, [momentum][slice][i][j].
using MesonFieldView = View<Kokkos::complex<double>****>;

/// The vectors that a MesonFieldPlan is made for.
struct MesonFieldShape {
  int left = 0;  ///< The number of conjugated vectors.
  int right = 0; ///< The number of other vectors.
  int spins = 4; ///< 4 or 1.
};

/// Room for one slice of all the vectors, in double. Copies share it, and calls from several
/// execution space instances or host threads take turns.
class MesonFieldPlan {
public:
  /// Shares the momenta and slices of `plan`, and waits for `exec`.
  MesonFieldPlan(const ExecutionSpace& exec, const Plan& plan, const MesonFieldShape& shape);

private:
  friend void meson_fields(const ExecutionSpace& exec, const MesonFieldPlan& plan,
                           std::span<const Field> left, std::span<const Field> right,
                           const MesonFieldView& out, int gamma);

  Plan plan_;
  MesonFieldShape shape_;
  View<Kokkos::complex<double>**> left_; // (vector, site and component)
  View<Kokkos::complex<double>**> right_;
  View<Kokkos::complex<double>**> phased_;
  std::shared_ptr<const detail::LongProduct> product_;
  std::shared_ptr<detail::WorkspaceMutex> mutex_;
};

/// Sums phase * left[i]^+ G(gamma) right[j] over each slice, by matrix products in double. The
/// vectors are whole fields in one basis and any storage. For one spin, `gamma` must be 0.
void meson_fields(const ExecutionSpace& exec, const MesonFieldPlan& plan,
                  std::span<const Field> left, std::span<const Field> right,
                  const MesonFieldView& out, int gamma = 0);

} // namespace tercet::lattice
