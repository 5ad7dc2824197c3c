// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/lattice/correlators.hpp>

#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace tercet::lattice {
namespace detail {
struct MesonFieldData;
} // namespace detail

/// `out(j, i, slice, momentum)`: in memory, [momentum][slice][i][j].
using MesonFieldView = View<Kokkos::complex<double>****>;

/// The vectors that a MesonFieldPlan is made for.
struct MesonFieldShape {
  int left = 0;  ///< The number of conjugated vectors.
  int right = 0; ///< The number of other vectors.
  int spins = 4; ///< 4 or 1.
  /// Whether to copy each slice into matrices for the BLAS of Kokkos Kernels, in place of Tercet's
  /// own product. By default it does if that is a vendor's, and both sides have 64 vectors or more.
  std::optional<bool> by_blas = std::nullopt;
};

/// The workspace of meson fields. types.hpp has the rules of all plans.
class MesonFieldPlan {
public:
  /// Shares the momenta, slices and ranks of `plan`, and fences `exec`.
  /// @throws Error for a side without vectors, or with a BLAS for 2^31 numbers in a slice of a
  /// vector.
  MesonFieldPlan(const ExecutionSpace& exec, const Plan& plan, const MesonFieldShape& shape);

private:
  friend detail::Access;
  std::shared_ptr<detail::MesonFieldData> state_;
};

/// Sums phase * left[i]^+ G(gamma) right[j] over each slice, by matrix products in double. It only
/// enqueues, unless the plan spans several ranks.
/// @param left,right As many whole fields as the plan's shape says, in one basis and any storage.
/// @param out Indexed (j, i, slice, momentum).
/// @param gamma The n of Chroma's G(n); 0 for one spin.
/// @param slices If the vectors of one side are zero on all slices but these, the others are not
///   read, and their results are zero. By default all are read.
/// @throws Error if the vectors or slices do not suit the plan, or if `out` has other extents or
/// overlaps them.
void meson_fields(const ExecutionSpace& exec, const MesonFieldPlan& plan,
                  std::span<const ConstField> left, std::span<const ConstField> right,
                  const AnyView<Kokkos::complex<double>****>& out, int gamma = 0,
                  const std::vector<int>& slices = {});

/// The same for fields that may be written, which the call only reads.
void meson_fields(const ExecutionSpace& exec, const MesonFieldPlan& plan,
                  std::span<const Field> left, std::span<const Field> right,
                  const AnyView<Kokkos::complex<double>****>& out, int gamma = 0,
                  const std::vector<int>& slices = {});

} // namespace tercet::lattice
