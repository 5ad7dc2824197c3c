// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/md_sched/compute.hpp>

#include "common/padding.hpp"

#include <tercet/core/detail/checks.hpp>
#include <tercet/core/detail/launch.hpp>
#include <tercet/core/views.hpp>

namespace tercet::md_sched {
namespace {

/// A scan over (pid, step) that numbers the steps which stay on the grid. Step 0 is the self
/// compute; the steps after it are the upper half of the block of neighbours, with da fastest.
struct ListComputes {
  using value_type = Index;

  PatchGrid grid;
  Indices reach;
  AnyView<Compute*> computes;

  [[nodiscard]] KOKKOS_FUNCTION int steps() const {
    return (2 * reach[0] + 1) * (2 * reach[1] + 1) * (2 * reach[2] + 1) / 2 + 1;
  }

  KOKKOS_FUNCTION void operator()(Index i, Index& pairs_before, bool final) const {
    const auto pid = static_cast<int>(i / steps());
    const auto step = static_cast<int>(i % steps());
    const Indices from = grid.indices(pid);
    Indices to{};
    Compute compute{.patch0 = pid};
    int digits = step + steps() - 1;
    for (int d = 0; d < 3; ++d) {
      const int n = grid.axis(d).count;
      const int unwrapped = from[d] + digits % (2 * reach[d] + 1) - reach[d];
      digits /= 2 * reach[d] + 1;
      to[d] = (unwrapped % n + n) % n;
      compute.shift[d] = (unwrapped - to[d]) / n;
      if (compute.shift[d] != 0 && !grid.box().periodic(d)) {
        return;
      }
    }
    if (final) {
      compute.patch1 = grid.pid(to);
      const Vector centre0 = grid.centre(from);
      const Vector centre1 = grid.centre(to);
      for (int d = 0; d < 3; ++d) {
        compute.offset[d] = (centre0[d] - centre1[d]) - compute.shift[d];
      }
      computes(step == 0 ? pid : grid.patch_count() + pairs_before) = compute;
    }
    pairs_before += step == 0 ? 0 : 1;
  }
};

} // namespace

void list_computes(const ExecutionSpace& exec, const PatchGrid& grid,
                   const AnyView<Compute*>& computes) {
  detail::require_size("computes", computes, grid.compute_count());
  detail::zero_with_padding(exec, computes);
  ListComputes kernel{grid, {}, computes};
  for (int d = 0; d < 3; ++d) {
    const PatchAxis& axis = grid.axis(d);
    kernel.reach[d] = grid.box().periodic(d) ? axis.reach : std::min(axis.reach, axis.count - 1);
  }
  Kokkos::parallel_scan("tercet::md_sched::list_computes",
                        detail::RangePolicy<>(exec, 0, grid.patch_count() * kernel.steps()),
                        kernel);
}

} // namespace tercet::md_sched
