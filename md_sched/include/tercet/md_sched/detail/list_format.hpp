// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The layout of a pair list. No size here depends on the width of a warp or of a SIMD register.
//
// A patch is a cell of the spatial decomposition, and a compute is the work between two
// neighbouring patches or within one. Atoms are sorted into slots, patch by patch, and within a
// patch so that consecutive slots are close in space. 8 slots are a cluster, and 32 a block, whose
// bounding box the search tests first.
//
// Each compute becomes a link from its more urgent patch to the other, with the periodic shift
// between them. A page pairs one cluster with up to 256 partners, which are single atoms of the
// patches that its own patch links to. It has an Entry for each partner. So each pair within cutoff
// + skin is in exactly one page, once for each periodic image in range. An excluded pair is a
// cleared bit in an entry.

#include <tercet/core/detail/arch/quad.hpp>
#include <tercet/core/detail/launch.hpp>
#include <tercet/md_sched/pair_list.hpp>

namespace tercet::md_sched::detail {

inline constexpr int cluster_size = 8;
inline constexpr int block_size = 32;
inline constexpr int page_size = 256;

/// From the high bits down: the link, counted from the page's first; the partner's place in its
/// patch; and a bit for each atom of the cluster that it is paired with. A page's entries ascend,
/// and zeros fill the rest.
struct Entry {
  static constexpr int place_bits = 18;
  static constexpr int link_shift = cluster_size + place_bits;
  static constexpr int max_links = 1 << (32 - link_shift);

  std::uint32_t bits;

  [[nodiscard]] KOKKOS_FUNCTION int link() const { return static_cast<int>(bits >> link_shift); }
  [[nodiscard]] KOKKOS_FUNCTION int place() const {
    return static_cast<int>(bits >> cluster_size) & ((1 << place_bits) - 1);
  }
  [[nodiscard]] KOKKOS_FUNCTION int mask() const {
    return static_cast<int>(bits & ((1U << cluster_size) - 1));
  }
};

inline constexpr int max_patch_atoms = 1 << Entry::place_bits;

struct alignas(16) Page {
  int storage; // its entries begin at storage * page_size
  int cluster;
  int first_link;
  int count;
};

/// Consecutive pages.
struct PageRun {
  int first;
  int count;
};

/// Where the atoms were when the list was built.
struct Slots {
  View<Index*> first;     // [patch + 1], where each patch starts in `binned`
  View<int*> binned;      // the atoms' indices, sorted by patch
  View<int*> patch;       // [block]
  View<int*> atom;        // [slot]; -1 for padding
  View<int*> of_atom;     // [atom]
  View<Vector*> origin;   // [slot], as the caller gave it
  View<Vector*> relative; // [slot], wrapped and measured from the patch's centre

  /// The first slot of a patch. Adding `pid` gives each patch one spare block, so its atoms fit in
  /// whole blocks without a prefix sum over the padded sizes.
  [[nodiscard]] KOKKOS_FUNCTION int begin(int pid) const {
    return static_cast<int>(first(pid) / block_size + pid) * block_size;
  }
  [[nodiscard]] KOKKOS_FUNCTION bool overfull(int pid) const {
    return first(pid + 1) - first(pid) > max_patch_atoms;
  }
  /// An overfull patch counts as empty, until the build refuses it.
  [[nodiscard]] KOKKOS_FUNCTION int count(int pid) const {
    return overfull(pid) ? 0 : static_cast<int>(first(pid + 1) - first(pid));
  }
  [[nodiscard]] KOKKOS_FUNCTION int patch_of_cluster(int cluster) const {
    return patch(cluster / (block_size / cluster_size));
  }
};

/// How atoms and cell have changed since the build. The strain F is the linear map from the cell of
/// the build to the present one. An atom that was at x0 and is at x has moved by u = x - F x0, so a
/// separation d0 has become F d0 + u_i - u_j. If F shrinks no length by more than a factor s, pairs
/// that were beyond cutoff + skin stay beyond the cutoff while 2 |u| <= s (cutoff + skin) - cutoff.
/// Any periodic image of the atom may stand for x, so wrapping it into the cell is no move.
struct Motion {
  Box cell{};            // the present one
  double skin_left = 0;  // the right-hand side above, which may be negative
  bool strained = false; // whether F differs from 1
  Lattice strain{};      // F of the unit vectors along x, y and z

  [[nodiscard]] KOKKOS_FUNCTION Vector carried(const Vector& v) const {
    return strained ? strain.cartesian(v) : v;
  }

  /// The u of the atom in a slot.
  [[nodiscard]] KOKKOS_FUNCTION Vector move(const Slots& slots, const AnyPositions& positions,
                                            Index slot) const {
    const int i = slots.atom(slot);
    const Vector at{positions(i, 0), positions(i, 1), positions(i, 2)};
    const Vector direct = difference(at, carried(slots.origin(slot)));
    return too_far(direct) && in_range(at) ? without_whole_cells(cell, direct) : direct;
  }

  /// Where the atom in a slot is after its move, from the centre of its patch; w is 0.
  [[nodiscard]] KOKKOS_FUNCTION Quad<double> place(const Slots& slots, Index slot,
                                                   const Vector& move) const {
    const Vector at = carried(slots.relative(slot));
    return {at[0] + move[0], at[1] + move[1], at[2] + move[2], 0};
  }

  /// True for NaN too. No pair within cutoff_tie of the cutoff counts, which leaves that much for
  /// the rounding of a wrapped atom, even without a skin.
  [[nodiscard]] KOKKOS_FUNCTION bool too_far(const Vector& move) const {
    const double most = (skin_left + cutoff_tie) / 2;
    return skin_left < 0 || !is_within(dot(move, move), most * most);
  }
};

struct Links {
  View<int*> first;             // [patch + 1]
  View<int*> patch;             // [link], where it leads
  View<int*> slot;              // [link], the first of that patch
  View<Quad<double>*> offset;   // [link], added to a partner's relative position; w is 0
  View<Quad<float>*> offset_32; // the same, rounded
  View<int*> self;              // [patch], its link to itself without a shift, or -1
  View<Vector*> fractional;     // [link], the offset in units of the cell's vectors

  /// Sets a link's offset for a cell.
  KOKKOS_FUNCTION void place(Index link, const Lattice& lattice) const {
    const Vector v = lattice.cartesian(fractional(link));
    offset(link) = {v[0], v[1], v[2], 0};
    offset_32(link) = {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2]),
                       0};
  }

  template <class Real>
  [[nodiscard]] KOKKOS_FUNCTION const Quad<Real>* offsets() const {
    if constexpr (sizeof(Real) == 4) {
      return offset_32.data();
    } else {
      return offset.data();
    }
  }
};

struct Pages {
  View<Page*> in_order;         // as they are launched
  View<std::uint32_t*> entries; // [storage][page_size]
  View<PageRun*> of_patch;
  View<PageRun*> of_cluster;

  [[nodiscard]] KOKKOS_FUNCTION std::uint32_t* entries_of(const Page& page) const {
    return entries.data() + Index{page.storage} * page_size;
  }
};

} // namespace tercet::md_sched::detail
