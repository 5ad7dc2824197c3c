// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The tables of a plan: a task list, checked and sorted into the kernels' records.

#include "plan/placement.hpp"

#include <tercet/grid/task.hpp>

#include <array>
#include <vector>

namespace tercet::grid::detail {

/// The tables that the host fills for the kernels, as vectors or as Views.
template <template <class> class Array>
struct Tables {
  Array<LevelRecord> levels;
  Array<double> transforms;     ///< Per level, from Cartesian monomials to monomials in grid steps.
  Array<int> bin_starts;        ///< By level, on a GPU then by class, and by z, y and x.
  Array<Pencil> pencils;        ///< CPU.
  Array<Index> list_starts;     ///< GPU: into `listed`, by region and class.
  Array<TilePart> parts;        ///< GPU: by stage, the busiest first.
  Array<TilePart> split_tiles;  ///< GPU: the first part of each tile that has several, by stage.
  Array<GroupSlice> slices;     ///< GPU: by stage and class, the busiest first.
  Array<GroupSlice> cut_groups; ///< GPU: the first slice of each group that has several.
  Array<ShellRecord> shells;
  Array<Term> terms;
  Array<int> term_starts;
  Array<BlockRecord> blocks;
  Array<int> atom_starts; ///< Into atom_blocks.
  Array<int> atom_blocks; ///< 2 * block, plus 1 if the atom is that of its columns.
};

/// Calls f(name, a.table, b.table) for each table.
template <class A, class B, class F>
void for_each_table(A& a, B& b, const F& f) {
  f("levels", a.levels, b.levels);
  f("transforms", a.transforms, b.transforms);
  f("bin_starts", a.bin_starts, b.bin_starts);
  f("pencils", a.pencils, b.pencils);
  f("list_starts", a.list_starts, b.list_starts);
  f("parts", a.parts, b.parts);
  f("split_tiles", a.split_tiles, b.split_tiles);
  f("slices", a.slices, b.slices);
  f("cut_groups", a.cut_groups, b.cut_groups);
  f("shells", a.shells, b.shells);
  f("terms", a.terms, b.terms);
  f("term_starts", a.term_starts, b.term_starts);
  f("blocks", a.blocks, b.blocks);
  f("atom_starts", a.atom_starts, b.atom_starts);
  f("atom_blocks", a.atom_blocks, b.atom_blocks);
}

template <class T>
using HostArray = std::vector<T>;

using HostTables = Tables<HostArray>;

template <class T>
using DeviceArray = View<T*>;

/// With those that have an entry for each task.
struct DeviceTables : Tables<DeviceArray> {
  View<Gaussian*> gaussians;
  View<int*> listed; ///< GPU: the Gaussians that may touch each region.
  View<PairRecord*> pairs;
};

/// What the host needs to know to size and launch the kernels.
struct Summary {
  std::vector<Level> levels;
  std::vector<LevelRecord> level_records;
  std::vector<Block> blocks;
  std::vector<int> functions_per_atom;
  std::array<int, max_product_degree + 1> tasks_of_degree{};
  Classes classes;
  Index tasks = 0, pencils = 0, listed = 0, cut_groups = 0;
  std::array<Index, stage_count + 1> part_starts{}, split_tile_starts{}; ///< By stage.
  std::vector<Index> slice_starts;                                       ///< By stage and class.
  Index matrix_size = 0, grid_size = 0, box_size = 0, cartesian_size = 0;
  Index partial_size = 0; ///< Doubles for the partial sums of tiles or the partial moments.
  std::vector<MatrixPiece> pieces;
  bool has_gaps = false; ///< A matrix has entries outside its blocks.
  int largest_block = 0;
  int largest_l = 0;

  [[nodiscard]] PolynomialLayout polynomials(int extra) const {
    PolynomialLayout layout{.extra = extra};
    for (int degree = 0; degree <= max_product_degree; ++degree) {
      layout.first[degree + 1] = layout.offset(degree, tasks_of_degree[degree]);
    }
    return layout;
  }

  [[nodiscard]] MatrixPiece whole_matrix() const {
    return {0, static_cast<int>(blocks.size()), 0, tasks, 0, matrix_size};
  }
};

/// Fills shells, terms and term_starts, by kind, set and exponent.
void tabulate_shells(const std::vector<Basis>& kinds, HostTables& tables);

/// The part of a level's record that does not depend on tasks; appends its transforms.
LevelRecord describe_level(const Level& level, int degree, std::vector<double>& transforms);

/// GPU: fills slices and cut_groups from the levels and bin_starts, and their part of the summary.
void group_tasks(const std::vector<Probe>& probes, Summary& summary, HostTables& tables);

/// CPU: chooses each level's box, or none, from the volume that its tasks' bounds have in all.
void choose_cpu_box(double volume, LevelRecord& level);

/// CPU: fills pencils from the levels and each task's Gaussian, with about equal work in each.
void cut_pencils(int threads, const std::vector<Task>& tasks, const Gaussian* placed,
                 HostTables& tables);

/// Where the block of one degree starts among a level's transforms.
KOKKOS_FORCEINLINE_FUNCTION constexpr int transform_start(int degree) {
  // The sum of shell_size(n)^2 over n < degree.
  return degree * (degree + 1) * (degree + 2) * (3 * degree * degree + 6 * degree + 1) / 60;
}

/// The bin of a centre along one axis.
KOKKOS_FORCEINLINE_FUNCTION int bin_of(const LevelRecord& level, int axis, int index) {
  return (index - level.bin_origin[axis]) >> level.bin_shift;
}

/// The box indices that the tasks of a bin can reach, along one axis.
KOKKOS_FORCEINLINE_FUNCTION Interval reach_of_bin(const LevelRecord& level, int axis, int bin) {
  const int first = level.bin_origin[axis] + (bin << level.bin_shift);
  return {first - level.reach[axis], first + (1 << level.bin_shift) + level.reach[axis]};
}

} // namespace tercet::grid::detail
