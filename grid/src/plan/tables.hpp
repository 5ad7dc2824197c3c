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
  Array<double> transforms; ///< Per level, from Cartesian monomials to monomials in grid steps.
  Array<int> bin_starts;
  Array<Pencil> pencils;       ///< CPU.
  Array<TilePart> parts;       ///< GPU: the busiest first.
  Array<TilePart> split_tiles; ///< GPU: the first part of each tile that has several.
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
  f("parts", a.parts, b.parts);
  f("split_tiles", a.split_tiles, b.split_tiles);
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
  View<Probe*> probes; ///< GPU: one for each Gaussian.
  View<PairRecord*> pairs;
};

/// What the host needs to know to size and launch the kernels.
struct Summary {
  std::vector<Level> levels;
  std::vector<LevelRecord> level_records;
  std::vector<Block> blocks;
  std::vector<int> functions_per_atom;
  std::array<int, max_product_degree + 1> tasks_of_degree{};
  std::array<std::array<bool, max_product_degree + 1>, 2> occurs{}; ///< [stepped][degree]
  Index tasks = 0, pencils = 0, parts = 0, split_tiles = 0, partial_sums = 0;
  Index matrix_size = 0, grid_size = 0, box_size = 0, cartesian_size = 0;
  Index polynomial_room = 0; ///< Doubles for the polynomials and, behind them, the partial sums.
  int largest_block = 0;
  int largest_l = 0;

  [[nodiscard]] PolynomialLayout polynomials(int extra) const {
    PolynomialLayout layout{.extra = extra};
    for (int degree = 0; degree <= max_product_degree; ++degree) {
      layout.first[degree + 1] = layout.offset(degree, tasks_of_degree[degree]);
    }
    return layout;
  }

  /// Whether a task of this shape has a degree that, raised by `extra`, lies in the band.
  template <class Band>
  [[nodiscard]] bool has_tasks_in(bool stepped, int extra) const {
    for (int degree = 0; degree <= max_product_degree; ++degree) {
      if (occurs[stepped ? 1 : 0][degree] && Band::contains(degree + extra)) {
        return true;
      }
    }
    return false;
  }
};

/// Fills shells, terms and term_starts, by kind, set and exponent.
void tabulate_shells(const std::vector<Basis>& kinds, HostTables& tables);

/// The part of a level's record that does not depend on tasks; appends its transforms.
LevelRecord describe_level(const Level& level, int degree, std::vector<double>& transforms);

/// Fills parts and split_tiles from the levels and bin_starts. Returns the partial sums needed.
Index split_tiles(const std::vector<Placer>& placers, Index wanted_parts, HostTables& tables);

/// Fills pencils from the levels and each task's Gaussian, with about equal work in each.
void cut_pencils(int threads, const std::vector<Task>& tasks, const Gaussian* placed,
                 HostTables& tables);

/// Where the block of one degree starts among a level's transforms.
KOKKOS_FORCEINLINE_FUNCTION constexpr int transform_start(int degree) {
  // The sum of shell_size(n)^2 over n < degree.
  return degree * (degree + 1) * (degree + 2) * (3 * degree * degree + 6 * degree + 1) / 60;
}

/// The bin of a box index along one axis; the outer bins take all that lies beyond.
KOKKOS_FORCEINLINE_FUNCTION int bin_of(const LevelRecord& level, int axis, int index) {
  const int bin = (index - level.bin_origin[axis]) / bin_edge;
  return bin < 0 ? 0 : bin < level.bins[axis] ? bin : level.bins[axis] - 1;
}

/// The bins whose tasks can reach some box indices, along one axis.
KOKKOS_FORCEINLINE_FUNCTION Interval bins_near(const LevelRecord& level, int axis,
                                               Interval indices) {
  return {bin_of(level, axis, indices.first - level.reach[axis] - 1),
          bin_of(level, axis, indices.last + level.reach[axis])};
}

KOKKOS_FORCEINLINE_FUNCTION Interval bins_near_tile(const LevelRecord& level, int axis,
                                                    const Int3& corner) {
  return bins_near(level, axis, {corner[axis], corner[axis] + tile_edge(axis) - 1});
}

/// The Gaussians in the bins `x` of one row of bins.
KOKKOS_FORCEINLINE_FUNCTION Interval gaussians_in_row(const LevelRecord& level,
                                                      const int* bin_starts, Interval x, int y,
                                                      int z) {
  const int* row = bin_starts + level.first_bin + (z * level.bins[1] + y) * level.bins[0];
  return {row[x.first], row[x.last + 1] - 1};
}

} // namespace tercet::grid::detail
