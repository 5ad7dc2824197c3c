// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The input of a Plan. Lengths are in bohr, and all indices count from 0.

#include <tercet/grid/basis.hpp>
#include <tercet/grid/cell.hpp>

#include <cstdint>
#include <vector>

namespace tercet::grid {

/// A centre of basis functions.
struct Atom {
  Vec3 position{}; ///< It may lie outside the cell.
  int kind = 0;    ///< The index of its basis.
};

/// One grid. Point (i, j, k) lies at i step[0] + j step[1] + k step[2]. Along each axis an index
/// is stored at (index - local_shift) mod points, if that is below local_points; i runs fastest.
struct Level {
  Mat3 step{};          ///< The three steps between points.
  Mat3 inverse_step{};  ///< The inverse of `step`.
  Int3 points{};        ///< The period along each axis.
  Int3 local_points{};  ///< How many planes are stored.
  Int3 local_shift{};   ///< The index of the first stored plane.
  Int3 border{};        ///< The halo planes at each end that a border mask removes.
  bool periodic = true; ///< If false, nothing wraps: what misses the stored planes is dropped.

  /// The number of stored values.
  [[nodiscard]] std::int64_t size() const {
    return std::int64_t{local_points[0]} * local_points[1] * local_points[2];
  }

  /// The volume per point, in bohr^3.
  [[nodiscard]] double volume_element() const { return Kokkos::fabs(determinant(step)); }
};

/// A whole periodic grid that divides the cell's edges into `points` steps.
/// @throws Error unless the edges span a volume and there is a point along each.
Level periodic_level(const Mat3& cell, const Int3& points);

/// A grid with open boundaries whose first point is the origin.
/// @throws Error unless the steps span a volume.
Level open_level(const Mat3& step, const Int3& points);

/// One side of a task: an exponent of a shell set of an atom.
struct Primitive {
  int atom = 0;     ///< The index of the atom.
  int set = 0;      ///< The shell set in its basis.
  int exponent = 0; ///< The exponent in that set.
};

/// The product of two primitive shells on one level.
struct Task {
  Primitive a;         ///< Centred at A, its atom's position.
  Primitive b;         ///< Centred at B = A + separation.
  int level = 0;       ///< The grid that it goes on.
  int block = 0;       ///< The matrix block that holds its coefficients.
  int border_mask = 0; ///< Bits 2d and 2d + 1 keep it off the low and high border of axis d.
  double radius = 0;   ///< How far it reaches from the centre of the product.
  Vec3 separation{};   ///< B - A, which selects the periodic image of b's atom.
};

/// Everything that a Plan needs. Tasks may come in any order.
struct TaskList {
  std::vector<Basis> kinds;                ///< The basis of each kind of atom.
  std::vector<Atom> atoms;                 ///< The centres.
  std::vector<Level> levels;               ///< The grids.
  std::vector<Task> tasks;                 ///< The products.
  std::vector<std::int64_t> block_offsets; ///< Where each block starts in a matrix.
  /// The length of a matrix; 0 lets it end with the last block that has a task.
  std::int64_t matrix_size = 0;
  /// The steps lie along x, y and z, and unmasked tasks cover CP2K's stepped spheres, which are a
  /// little larger than true ones and faster.
  bool orthorhombic = false;
};

/// The part of a matrix that belongs to one pair of atoms, with row_atom <= column_atom. The entry
/// of their functions m and n is at offset + m + rows * n. A block with no task has no rows.
struct Block {
  std::int64_t offset = 0; ///< Where it starts.
  int row_atom = 0;        ///< The atom of the rows.
  int column_atom = 0;     ///< The atom of the columns.
  int rows = 0;            ///< The number of functions on row_atom.
  int columns = 0;         ///< The number of functions on column_atom.
};

} // namespace tercet::grid
