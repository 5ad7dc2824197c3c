// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Sorts each patch's atoms into nearly cubic clusters: along a into slabs, each slab along b into
// columns, and each column along c. Directions alternate, so that neighbouring clusters stay close.

#include <tercet/core/detail/arch/compiler.hpp>
#include <tercet/core/detail/arch/host_signal.hpp>
#include <tercet/md_sched/detail/list_format.hpp>
#include <tercet/md_sched/patch_grid.hpp>

namespace tercet::md_sched::detail {

/// An atom's coordinates within its patch, in steps of 1 / cell_steps of the patch.
using Cell = Kokkos::Array<std::uint16_t, 3>;
inline constexpr int cell_steps = 1 << (31 - Entry::place_bits);

/// Keys are distinct within a patch, so an atom's rank is the number of smaller keys.
KOKKOS_INLINE_FUNCTION int sort_key(int step, bool reversed, int place) {
  return (reversed ? cell_steps - 1 - step : step) << Entry::place_bits | place;
}

/// The keys of a cluster's slots, which are loaded together.
struct alignas(cluster_size * sizeof(int)) ClusterKeys {
  int key[cluster_size];
};

/// The slots between two sorts.
struct Arrangement {
  View<int*> keys;
  View<int*> atoms;
};

/// Slots::relative, rounded to float. A block holds its 32 x, then its y and its z, so that one
/// address serves all three.
struct SlotCoordinates {
  /// Where the padding lies, which is out of every atom's range.
  static constexpr float nowhere = 1e15F;

  View<float*> values;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float* block(Index index) const {
    return values.data() + index * (3 * block_size);
  }
  KOKKOS_FORCEINLINE_FUNCTION float& operator()(Index slot, int c) const {
    const auto place = static_cast<std::uint32_t>(slot);
    return block(place / block_size)[c * block_size + place % block_size];
  }
};

/// A bounding box, measured from the patch's centre.
struct Bounds {
  Quad<float> centre;
  Quad<float> half;
};

struct Interval {
  float centre;
  float half;
};

/// Coordinate c of 1 to Most slots of a block. A fixed number of loads lets a GPU make them all at
/// once.
template <int Most>
KOKKOS_INLINE_FUNCTION Interval interval_of(const SlotCoordinates& xyz, int c, int first,
                                            int count) {
  const float* values = &xyz(first, c);
  float low = values[0];
  float high = low;
  TERCET_GPU_UNROLL
  for (int k = 1; k < Most; ++k) {
    const float value = values[k < count ? k : 0];
    low = value < low ? value : low;
    high = value > high ? value : high;
  }
  return {(low + high) / 2, (high - low) / 2};
}

/// The most atoms in a patch that one team sorts faster than a launch for each step does.
inline constexpr int team_patch_atoms = 1024;

/// Moves the binned atoms into their patches' slots, and clears the padding.
struct SpreadAtoms {
  PatchGrid grid;
  AnyPositions positions;
  Slots slots;
  View<Cell*> cells;
  View<Vector*> relative; // [atom]
  SlotCoordinates xyz;
  Arrangement out;
  View<int*> spare_keys; // of the other arrangement
  double far;            // from a patch's centre, along x, y or z
  int* far_atom;         // set to 1 if there is one; in pinned memory
  int* crowded;          // likewise, for a patch of more than team_patch_atoms

  KOKKOS_FUNCTION void operator()(Index slot) const {
    int pid = 0;
    for (auto end = static_cast<int>(grid.patch_count()); end - pid > 1;) {
      const int middle = (pid + end) / 2;
      (slots.begin(middle) <= slot ? pid : end) = middle;
    }
    spread(slot, pid);
  }

  KOKKOS_FORCEINLINE_FUNCTION void spread(Index slot, int pid) const {
    if (slot % block_size == 0) {
      slots.patch(slot / block_size) = pid;
    }
    const int place = static_cast<int>(slot) - slots.begin(pid);
    if (place == team_patch_atoms && place < slots.count(pid)) {
      signal_host(crowded, 1);
    }
    if (place >= slots.count(pid)) {
      slots.atom(slot) = -1;
      out.keys(slot) = spare_keys(slot) = Kokkos::Experimental::finite_max_v<int>; // below no key
      xyz(slot, 0) = xyz(slot, 1) = xyz(slot, 2) = SlotCoordinates::nowhere;
      return;
    }
    const int atom = slots.binned(slots.first(pid) + place);
    const Vector at =
        grid.locate({positions(atom, 0), positions(atom, 1), positions(atom, 2)}).relative;
    const Vector fractional = grid.box().fractional(at);
    Cell cell{};
    for (int d = 0; d < 3; ++d) {
      const double along = fractional[d] * grid.axis(d).count / grid.axis(d).length + 0.5;
      cell[d] =
          static_cast<std::uint16_t>(Kokkos::clamp(along * cell_steps, 0.0, cell_steps - 1.0));
    }
    if (!is_within(at[0], far) || !is_within(at[1], far) || !is_within(at[2], far)) {
      signal_host(far_atom, 1);
    }
    relative(atom) = at;
    cells(atom) = cell;
    out.keys(slot) = sort_key(cell[0], false, place);
    out.atoms(slot) = atom;
  }
};

/// How a patch's clusters are dealt to columns, `per_slab` of which make a slab.
struct Columns {
  int clusters;
  int per_slab;
  int count;

  /// `shape` is the patch's edges a and b, over the edge of a cube of its volume.
  KOKKOS_FUNCTION Columns(int atoms, const Kokkos::Array<float, 2>& shape)
      : clusters(ceil_div(atoms, +cluster_size)) {
    const float across = Kokkos::cbrt(static_cast<float>(clusters));
    const auto cuts = [&](float edge, int most) {
      return static_cast<int>(Kokkos::clamp(edge * across + 0.5F, 1.0F, static_cast<float>(most)));
    };
    const int slabs = cuts(shape[0], clusters);
    per_slab = cuts(shape[1], clusters / slabs);
    count = slabs * per_slab;
  }

  [[nodiscard]] KOKKOS_FUNCTION int of_place(int place) const {
    return ((place / cluster_size + 1) * count - 1) / clusters;
  }
  [[nodiscard]] KOKKOS_FUNCTION int first_place(int column) const {
    return clusters * column / count * cluster_size;
  }
};

/// One of the three sorts. The last fills the slots.
struct SortAlong {
  Kokkos::Array<float, 2> shape;
  AnyPositions positions;
  Slots slots;
  View<const Cell*> cells;
  View<const Vector*> relative;
  SlotCoordinates xyz;
  Kokkos::Array<Arrangement, 2> arrangements; // in turn the input and the output
  int launched_axis = 0;

  KOKKOS_FUNCTION void operator()(Index slot) const { sort(slot, launched_axis); }

  KOKKOS_FORCEINLINE_FUNCTION void sort(Index slot, int axis) const {
    const Arrangement& in = axis == 1 ? arrangements[1] : arrangements[0];
    const Arrangement& out = axis == 1 ? arrangements[0] : arrangements[1];
    const int pid = slots.patch(slot / block_size);
    const int begin = slots.begin(pid);
    const int count = slots.count(pid);
    if (slot - begin >= count) {
      return;
    }
    const Columns columns(count, shape);
    const int together = axis == 0 ? columns.count : axis == 1 ? columns.per_slab : 1;
    const int column = columns.of_place(static_cast<int>(slot) - begin) / together * together;
    const int first = columns.first_place(column);
    const int end = Kokkos::min(columns.first_place(column + together), count);
    const auto* keys = reinterpret_cast<const ClusterKeys*>(in.keys.data() + begin);
    const int key = in.keys(slot);
    int smaller[cluster_size] = {};
    for (int cluster = first / cluster_size; cluster < ceil_div(end, +cluster_size); ++cluster) {
      const ClusterKeys others = keys[cluster];
      TERCET_GPU_UNROLL
      for (int k = 0; k < cluster_size; ++k) {
        smaller[k] += others.key[k] < key ? 1 : 0;
      }
    }
    int place = first;
    TERCET_UNROLL
    for (const int number : smaller) {
      place += number;
    }

    const int atom = in.atoms(slot);
    const int to = begin + place;
    if (axis < 2) {
      const int group = columns.of_place(place) / (axis == 0 ? columns.per_slab : 1);
      out.keys(to) = sort_key(cells(atom)[axis + 1], group % 2 == 1, place);
      out.atoms(to) = atom;
      return;
    }
    slots.atom(to) = atom;
    slots.of_atom(atom) = to;
    slots.relative(to) = relative(atom);
    for (int c = 0; c < 3; ++c) {
      slots.origin(to)[c] = positions(atom, c);
      xyz(to, c) = static_cast<float>(relative(atom)[c]);
    }
  }
};

/// All that the search needs besides the slots. Runs over the blocks' axes, or the links.
struct PrepareSearch {
  Slots slots;
  Links links;
  View<int*> link_atoms;
  Lattice lattice;
  SlotCoordinates xyz;
  View<Bounds*> bounds;
  View<PageRun*> pages_of_patch;
  View<Index*> pages_taken;

  KOKKOS_FUNCTION void operator()(Index i) const {
    if (i < 3 * static_cast<Index>(bounds.size())) {
      bound(i);
    }
    if (i < static_cast<Index>(links.slot.size())) {
      link(i);
    }
    if (i < static_cast<Index>(pages_of_patch.size())) {
      clear_pages(i);
    }
  }

  /// Axis i % 3 of block i / 3.
  KOKKOS_FORCEINLINE_FUNCTION void bound(Index i) const {
    const Index block = i / 3;
    const int pid = slots.patch(block);
    const int first = static_cast<int>(block) * block_size;
    const int left = slots.begin(pid) + slots.count(pid) - first;
    const auto c = static_cast<int>(i % 3);
    const auto along = [c](Quad<float>& q) -> float& { return c == 0 ? q.x : c == 1 ? q.y : q.z; };
    const Interval interval =
        interval_of<block_size>(xyz, c, first, Kokkos::clamp(left, 1, +block_size));
    along(bounds(block).centre) = interval.centre;
    along(bounds(block).half) = interval.half;
  }

  KOKKOS_FORCEINLINE_FUNCTION void link(Index i) const {
    links.slot(i) = slots.begin(links.patch(i));
    link_atoms(i) = slots.count(links.patch(i));
    links.place(i, lattice);
  }

  KOKKOS_FORCEINLINE_FUNCTION void clear_pages(Index pid) const {
    pages_of_patch(pid) = {};
    if (pid == 0) {
      pages_taken(0) = 0;
    }
  }
};

} // namespace tercet::md_sched::detail
