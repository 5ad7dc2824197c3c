// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/md_sched/compute.hpp>
#include <tercet/md_sched/patch.hpp>

namespace tercet::md_sched {

/// The index of a compute's lead: `patch0` if that is strictly more urgent, else `patch1`.
KOKKOS_INLINE_FUNCTION int lead_patch(const Patch* patches, const Compute& compute) {
  return more_urgent(patches[compute.patch0], patches[compute.patch1]) ? compute.patch0
                                                                       : compute.patch1;
}

/// NAMD's order without streaming, for a stable sort on the host or the device: nearer patches
/// first.
struct DistanceComparison {
  Lattice lattice; ///< The cell vectors.

  /// Whether `a` is sorted before `b`.
  KOKKOS_FUNCTION bool operator()(const Compute& a, const Compute& b) const {
    return distance_squared(lattice, a) < distance_squared(lattice, b);
  }
};

/// NAMD's reverse-priority order, for a stable sort on the host or the device: the least urgent
/// lead first and, for one lead, the larger distance first. It checks nothing, and is a strict weak
/// ordering for the inputs that sorted_order accepts.
struct ReversePriorityComparison {
  Lattice lattice;                ///< The cell vectors.
  const Patch* patches = nullptr; ///< What the computes index, in memory that the caller can read.

  /// Whether `a` is sorted before `b`.
  KOKKOS_FUNCTION bool operator()(const Compute& a, const Compute& b) const {
    const std::uint64_t key_a = lead_key(a);
    const std::uint64_t key_b = lead_key(b);
    return key_a != key_b ? key_a > key_b : DistanceComparison{lattice}(b, a);
  }

  /// The urgency_key of a compute's lead.
  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t lead_key(const Compute& compute) const {
    return Kokkos::min(urgency_key(patches[compute.patch0]), urgency_key(patches[compute.patch1]));
  }
};

} // namespace tercet::md_sched
