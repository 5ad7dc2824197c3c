// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// What the kernels know of a task list.
//
// A level's box is a scratch copy of its grid, in the layout that the kernels want. Folding and
// unfolding carry values between the two. On a GPU the box holds all points that the tasks can
// reach, without periodic wrapping. On a CPU it wraps as the grid does, and a level with little
// work has none: the kernels then work in place.

#include "gaussian/traits.hpp"

#include <tercet/grid/bounds.hpp>

#include <cstdint>

namespace tercet::grid::detail {

/// |x a + y b + z c|^2 = |c|^2 ((z + along_x x + along_y y)^2 + xx x^2 + xy x y + yy y^2) for the
/// grid steps a, b and c.
struct Shear {
  double along_x, along_y, xx, xy, yy;
};

/// The period of an axis that does not repeat.
inline constexpr int no_period = 1 << 30;

/// Where a GPU stores a point of a box. Within a bar, y runs fastest, then x, then z.
KOKKOS_FORCEINLINE_FUNCTION Index index_in_bars(int x, int y, int z, int extent_y, int extent_z) {
  constexpr unsigned edge = bar_edge;
  const auto i = static_cast<unsigned>(x);
  const auto j = static_cast<unsigned>(y);
  const Index bar = Index{i / edge} * (static_cast<unsigned>(extent_y) / edge) + j / edge;
  return (bar * extent_z + z) * (bar_edge * bar_edge) + (i % edge * edge + j % edge);
}

struct LevelRecord {
  Int3 points, local_points, border;
  Int3 origin;     ///< The local index of the box's first point; 0 on a CPU.
  Int3 extent;     ///< The points of the box, or of the grid if in_place.
  Int3 period;     ///< `points`, or no_period. A CPU's box may repeat a short axis x several times.
  Int3 bin_origin; ///< The box index of the first bin's corner.
  Int3 bins;       ///< Tasks are sorted into cubic bins by their centres.
  Int3 reach;      ///< The largest of its tasks'.
  int bin_shift;   ///< A bin's edge is 2 to this power.
  bool diagonal;   ///< The steps lie along x, y and z.
  bool in_place;   ///< CPU: there is no box.
  int stage;       ///< A GPU takes the levels in two stages, so that copies can overlap kernels.
  int first_bin;
  int end_gaussian; ///< One past its last Gaussian.
  Index grid_offset, box_offset, transform_offset;
  Shear shear;
  // These are in the length of a step along z.
  float metric[3][3]; ///< The steps' scalar products.
  float inverse_metric_diagonal[3];
  float planes_per_length[3];
  float tile_diagonal; ///< The longest.

  /// CPU: how many indices along an axis hold a point of their own.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int stored(int axis) const {
    return period[axis] != no_period && local_points[axis] >= points[axis] ? period[axis]
                                                                           : local_points[axis];
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Interval stored_indices(int axis) const {
    return {0, stored(axis) - 1};
  }

  /// A CPU stores its box in strips along x, within which z runs fastest, so that a column is
  /// contiguous. It pads z to twice an odd number, so that neighbouring columns fall into different
  /// cache sets.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int stored_planes() const {
    return Processor::relies_on_caches ? (extent[2] + 1) / 4 * 4 + 2 : extent[2];
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index box_size() const {
    return in_place ? 0 : Index{extent[0]} * extent[1] * stored_planes();
  }

  /// GPU: where a point lies among all boxes.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index box_index(int x, int y, int z) const {
    return box_offset + index_in_bars(x, y, z, extent[1], extent[2]);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int bin_count() const {
    return bins[0] * bins[1] * bins[2];
  }
};

inline constexpr int stage_count = 2;

/// The classes of tasks that occur in a list. Tasks of one class have the same shape and degree.
/// True spheres come first, and each shape by falling degree.
struct Classes {
  static constexpr int degrees = max_product_degree + 1;

  int count = 0;
  int first_stepped = 0;
  Kokkos::Array<std::uint8_t, 2 * degrees> degree{};
  Kokkos::Array<std::uint8_t, 2 * degrees> numbers{}; ///< By degree; those of stepped spheres last.

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int number_of(bool stepped, int its_degree) const {
    return numbers[(stepped ? degrees : 0) + its_degree];
  }

  /// The classes of one shape that have these degrees.
  [[nodiscard]] Interval within(bool stepped, Interval wanted) const {
    Interval found = stepped ? Interval{first_stepped, count - 1} : Interval{0, first_stepped - 1};
    while (!found.empty() && !wanted.contains(degree[found.first])) {
      ++found.first;
    }
    while (!found.empty() && !wanted.contains(degree[found.last])) {
      --found.last;
    }
    return found;
  }
};

/// A task as the grid sees it: exp(-exponent |r - P|^2) times a polynomial in grid steps from P.
/// Sorted by level, on a GPU then by class, and by bin.
struct alignas(16) Gaussian {
  double fraction[3]; ///< The grid coordinates of P, less `centre`.
  double exponent;    ///< Here, and in `radius`, lengths count the level's steps along z.
  double radius;
  int centre[3];         ///< The box index at or below P.
  int slot;              ///< Its number among the listed tasks of its degree.
  std::int16_t reach[3]; ///< It stays within [centre - reach, centre + reach + 1].
  std::uint8_t degree;   ///< la + lb.
  std::uint8_t flags;    ///< The border mask, and stepped_flag.

  static constexpr int no_slot = -1; ///< It touches no point.
  static constexpr unsigned border_bits = 63;
  static constexpr unsigned stepped_flag = 64;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool stepped() const {
    return (flags & stepped_flag) != 0;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Interval bounds(int axis) const {
    return {centre[axis] - reach[axis], centre[axis] + reach[axis] + 1};
  }
};

/// GPU: the part of a Gaussian by which the plan lists and groups it.
struct alignas(16) Probe {
  int centre[3];
  float radius; ///< As in Gaussian.
};

/// GPU: a cube of tiles that share one list of Gaussians. It is a single tile unless the lists
/// would then take too much memory.
struct Region {
  Int3 corner; ///< In the box.
  int level;
};

/// One warp's share of a tile. A tile with many Gaussians is split among `count` warps, each of
/// which takes every `count`-th batch of its list from `number` on, and keeps a partial sum.
struct alignas(16) TilePart {
  Int3 corner; ///< In the box.
  int level, region;
  int number, count;
  int partial; ///< The tile's parts after the first go to the partial sums from this one on.
};

/// One warp's share of a group of tasks in integrate: every `count`-th strip from `number` on.
struct alignas(16) GroupSlice {
  int first, tasks; ///< Among the Gaussians.
  int level;
  int number, count;
  Index partial; ///< Where the moments of the group's later slices begin.

  /// Where a task's moments from one of the later slices begin.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index partial_of(int slice, int task,
                                                             int degree) const {
    return partial + (Index{slice - 1} * tasks + task) * cartesian_count(degree);
  }
};

/// One CPU thread's share of a level: a rectangle in x and y, through all planes along z.
struct Pencil {
  int level;
  Interval x, y; ///< They begin with a tile.
};

/// One non-zero contraction coefficient of a primitive shell.
struct alignas(16) Term {
  double coefficient;
  int function; ///< On the atom.
  int monomial;
};

/// One exponent of one shell set of one kind. Its terms are stored twice: those of function f start
/// at term_starts[by_function + f], and those of monomial m at term_starts[by_monomial + m].
struct ShellRecord {
  double exponent;
  int l;
  int by_function, by_monomial;
};

/// A task as the matrix sees it. Sorted by block.
struct PairRecord {
  Vec3 separation;
  Index cartesian_offset; ///< Of its pair matrix in the workspace.
  int shell_a, shell_b;
  int block, slot, level;
  bool swapped;   ///< a belongs to the block's columns.
  bool same_atom; ///< The pair then counts once, not twice.
};

KOKKOS_FORCEINLINE_FUNCTION Index pair_size(int la, int lb) {
  return Index{cartesian_count(la)} * cartesian_count(lb);
}

struct BlockRecord {
  Index offset;
  int rows, columns;
  int first_pair, end_pair;
  int first_row, first_column; ///< In the square matrix over all basis functions.
};

/// Consecutive blocks and their tasks, which hold a stretch of a matrix that no other block does.
struct MatrixPiece {
  int first_block, end_block;
  Index first_pair, end_pair;
  Index first_entry, end_entry;
};

/// Where the tasks' polynomials lie when each has `extra` degrees more than la + lb.
struct PolynomialLayout {
  int extra = 0;
  Kokkos::Array<Index, max_product_degree + 2> first{}; ///< By la + lb; the last is the total.

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index offset(int product_degree, int slot) const {
    return first[product_degree] + Index{slot} * cartesian_count(product_degree + extra);
  }

  [[nodiscard]] Index size() const { return first[max_product_degree + 1]; }
};

/// A task's gradient on the block's row atom and on its column atom, then its virial.
inline constexpr int derivative_count = 3 + 3 + 9;

} // namespace tercet::grid::detail
