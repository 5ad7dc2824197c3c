#pragma once

// What the kernels know of a task list.
//
// A level's box is the block of grid points that its tasks can reach, without periodic wrapping.
// Kernels work in the box; folding and unfolding carry values between it and the stored grid.

#include "gaussian/traits.hpp"

#include <tercet/grid/bounds.hpp>

#include <cstdint>

namespace tercet::grid::detail {

/// |x a + y b + z c|^2 = |c|^2 ((z + along_x x + along_y y)^2 + xx x^2 + xy x y + yy y^2) for the
/// grid steps a, b and c.
struct Shear {
  double along_x, along_y, xx, xy, yy;
  double unit, inverse_unit; ///< |c|^2 and its inverse.
};

/// The box is stored in strips along x. Within a strip, a GPU has y next, so that a warp's register
/// block is contiguous. A CPU has z next, so that a thread's column is.
inline constexpr bool box_has_y_inside = Processor::coalesces_accesses;

struct LevelRecord {
  Int3 points, local_points, border;
  Int3 origin;     ///< The local index of the box's first point.
  Int3 extent;     ///< Of the box, in points; whole tiles.
  Int3 bin_origin; ///< The box index of the first bin's corner.
  Int3 bins;
  Int3 reach; ///< The largest of its tasks'.
  bool periodic;
  bool diagonal; ///< The steps lie along x, y and z.
  int first_bin;
  int end_gaussian; ///< One past its last Gaussian.
  Index grid_offset, box_offset, transform_offset;
  Vec3 spacing; ///< The steps' lengths.
  Shear shear;
  float metric[3][3]; ///< The steps' scalar products.
  float planes_per_bohr[3];

  /// On a CPU, twice an odd number, so that the rows of a register block fall into different cache
  /// sets.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int stored_planes() const {
    return Processor::relies_on_caches ? (extent[2] + 1) / 4 * 4 + 2 : extent[2];
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index box_size() const {
    return Index{extent[0]} * extent[1] * stored_planes();
  }

  template <class Real>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int row_stride() const {
    return strip<Real> * (box_has_y_inside ? 1 : stored_planes());
  }

  template <class Real>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int plane_stride() const {
    return strip<Real> * (box_has_y_inside ? extent[1] : 1);
  }

  template <class Real>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index box_index(int x, int y, int z) const {
    constexpr unsigned width = strip<Real>;
    const auto column = static_cast<unsigned>(x);
    return box_offset + Index{column - column % width} * extent[1] * stored_planes() +
           Index{y} * row_stride<Real>() + Index{z} * plane_stride<Real>() + column % width;
  }
};

/// A task as the grid sees it: exp(-exponent |r - P|^2) times a polynomial in grid steps from P.
/// Sorted by level and bin.
struct alignas(16) Gaussian {
  double fraction[3]; ///< The grid coordinates of P, less `centre`.
  double exponent;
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

/// The part of a Gaussian that decides whether it touches a tile.
struct alignas(16) Probe {
  int centre[3];
  float radius; ///< Rounded up generously.
};

/// One warp's share of a tile. A tile with many Gaussians is split among `count` warps, each of
/// which takes every `count`-th batch of candidates from `number` on, and keeps a partial sum.
struct TilePart {
  Int3 corner; ///< In the box.
  int level;
  int number, count;
  int partial; ///< The tile's parts after the first go to the partial sums from this one on.

  /// With `factor` times fewer partial sums. Only every `factor`-th part remains.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TilePart coarsened(int factor) const {
    return {corner, level, number / factor, ceil_div(count, factor), partial / factor};
  }
};

/// One CPU thread's share of a box: a rectangle in x and y, through all planes along z.
struct Pencil {
  int level;
  Interval x, y; ///< Whole tiles.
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
