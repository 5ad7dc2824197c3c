// SPDX-License-Identifier: BSD-3-Clause

// Lays out a plan around its sorted tasks: by block for the matrix side, and by level and bin for
// the grid side.

#include "plan/plan_data.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace tercet::grid::detail {
namespace {

/// Sets the size of a matrix, and checks that its blocks are apart.
void size_matrix(Index given_size, Summary& summary) {
  std::vector<const Block*> used;
  for (const Block& block : summary.blocks) {
    if (block.rows * block.columns > 0) {
      used.push_back(&block);
      summary.largest_block = std::max(summary.largest_block, block.rows * block.columns);
    }
  }
  if (!std::ranges::is_sorted(used, {}, &Block::offset)) {
    std::ranges::sort(used, {}, &Block::offset);
  }
  Index end = 0;
  Index entries = 0;
  for (const Block* block : used) {
    require(block->offset >= end, "block_offsets[", block - summary.blocks.data(),
            "]: expected at least ", end, ", where another block ends, got ", block->offset);
    end = block->offset + Index{block->rows} * block->columns;
    entries += end - block->offset;
  }
  require(given_size == 0 || given_size >= end, "matrix_size: expected at least ", end,
          ", where the last block ends, got ", given_size);
  summary.matrix_size = std::max(given_size, end);
  summary.has_gaps = entries < summary.matrix_size;
}

void list_blocks_by_atom(const Summary& summary, HostTables& tables) {
  const auto for_each_side = [&](const auto& f) {
    for (int b = 0; b < std::ssize(tables.blocks); ++b) {
      if (tables.blocks[b].first_pair < tables.blocks[b].end_pair) {
        f(summary.blocks[b].row_atom, 2 * b);
        f(summary.blocks[b].column_atom, 2 * b + 1);
      }
    }
  };
  tables.atom_starts.assign(summary.functions_per_atom.size() + 1, 0);
  for_each_side([&](int atom, int /*entry*/) { ++tables.atom_starts[atom + 1]; });
  std::partial_sum(tables.atom_starts.begin(), tables.atom_starts.end(),
                   tables.atom_starts.begin());
  tables.atom_blocks.resize(tables.atom_starts.back());
  std::vector<int> next = tables.atom_starts;
  for_each_side([&](int atom, int entry) { tables.atom_blocks[next[atom]++] = entry; });
}

void describe_blocks(const TaskList& list, const TaskSorter& sorter, Summary& summary) {
  for (const Atom& atom : list.atoms) {
    summary.functions_per_atom.push_back(function_count(list.kinds[atom.kind]));
  }
  summary.blocks.resize(list.block_offsets.size());
  for (std::size_t b = 0; b < summary.blocks.size(); ++b) {
    summary.blocks[b].offset = list.block_offsets[b];
    if (const auto atoms = sorter.atoms_of(b)) {
      const auto [row, column] = *atoms;
      summary.blocks[b] = {list.block_offsets[b], row, column, summary.functions_per_atom[row],
                           summary.functions_per_atom[column]};
    }
  }
  size_matrix(list.matrix_size, summary);
}

void lay_out_blocks(const std::vector<int>& starts, const Summary& summary, HostTables& tables) {
  std::vector<int> first(summary.functions_per_atom.size() + 1);
  std::partial_sum(summary.functions_per_atom.begin(), summary.functions_per_atom.end(),
                   first.begin() + 1);
  tables.blocks.clear();
  for (std::size_t b = 0; b < summary.blocks.size(); ++b) {
    const Block& block = summary.blocks[b];
    tables.blocks.push_back({block.offset, block.rows, block.columns, starts[b], starts[b + 1],
                             first[block.row_atom], first[block.column_atom]});
  }
  list_blocks_by_atom(summary, tables);
}

/// Cuts a large matrix into a few pieces, so that one can be copied while kernels work on another.
/// Nothing overlaps the last, so they shrink: each takes a third of what is left.
void cut_matrix(const HostTables& tables, Summary& summary) {
  constexpr Index least_entries = 1 << 18;
  constexpr Index share = 3;
  summary.pieces.assign(1, summary.whole_matrix());
  if (!std::ranges::is_sorted(tables.blocks, {}, &BlockRecord::offset)) {
    return;
  }
  Index end = 0;
  for (int b = 0; b < std::ssize(tables.blocks); ++b) {
    const BlockRecord& block = tables.blocks[b];
    if (MatrixPiece& last = summary.pieces.back();
        block.rows > 0 && last.end_entry - end >= least_entries &&
        end - last.first_entry >=
            std::max(least_entries, (last.end_entry - last.first_entry) / share)) {
      const MatrixPiece rest{b,   last.end_block, block.first_pair, last.end_pair,
                             end, last.end_entry};
      last = {last.first_block, b, last.first_pair, block.first_pair, last.first_entry, end};
      summary.pieces.push_back(rest);
    }
    end = block.rows * block.columns > 0 ? block.offset + block.rows * block.columns : end;
  }
}

void count_classes(const std::vector<int>& starts, Summary& summary) {
  summary.tasks = starts.back();
  Classes& classes = summary.classes;
  for (const bool stepped : {false, true}) {
    classes.first_stepped = classes.count;
    for (int degree = max_product_degree; degree >= 0; --degree) {
      int tasks = 0;
      for (int la = 0; la <= max_angular_momentum; ++la) {
        const int number = ShellPairing{degree, stepped, la}.number();
        if (const int count = starts[number + 1] - starts[number]; count > 0) {
          tasks += count;
          summary.largest_l = std::max({summary.largest_l, la, degree - la});
          summary.cartesian_size += count * pair_size(la, degree - la);
        }
      }
      if (tasks > 0) {
        summary.tasks_of_degree[degree] += tasks;
        classes.numbers[(stepped ? Classes::degrees : 0) + degree] = classes.count;
        classes.degree[classes.count++] = degree;
      }
    }
  }
}

/// Gives the record a GPU's box, which holds all placed tasks.
void enclose(const Placer& placer, std::size_t number, LevelRecord& record) {
  double size = 1;
  for (int d = 0; d < 3 && !placer.covered[0].empty(); ++d) {
    const Interval covered{placer.covered[d].lowest, placer.covered[d].highest};
    record.origin[d] = covered.first;
    record.extent[d] = ceil_div(covered.size(), tile_edge(d)) * tile_edge(d);
    size *= record.extent[d];
  }
  require(size <= max_points_per_level, "levels[", number, "]: expected tasks that span at most ",
          max_points_per_level, " points, got ", size);
}

/// Gives the record bins that hold all centres. They have an edge of 8, or more if there would be
/// more bins than tasks.
void choose_bins(const Placer& placer, Index tasks, LevelRecord& record) {
  for (record.bin_shift = 3; !placer.covered[0].empty(); ++record.bin_shift) {
    double count = 1;
    for (int d = 0; d < 3; ++d) {
      record.reach[d] = placer.reaches[d].highest;
      record.bin_origin[d] = placer.centres[d].lowest - record.origin[d];
      record.bins[d] = bin_of(record, d, placer.centres[d].highest - record.origin[d]) + 1;
      count *= record.bins[d];
    }
    if (count <= static_cast<double>(tasks)) {
      return;
    }
  }
}

/// CPU: for each level, the points within its tasks' bounds.
std::vector<double> volumes_of(const TaskList& list, const Gaussian* placed) {
  std::vector<double> volumes(list.levels.size());
  for (std::size_t t = 0; t < list.tasks.size(); ++t) {
    if (const Gaussian& g = placed[t]; g.slot != Gaussian::no_slot) {
      volumes[list.tasks[t].level] += 8.0 * (g.reach[0] + 1) * (g.reach[1] + 1) * (g.reach[2] + 1);
    }
  }
  return volumes;
}

/// Returns the number of bins.
int lay_out_levels(const TaskList& list, const TaskSorter& sorter, Summary& summary,
                   HostTables& tables) {
  tables.levels.clear();
  tables.transforms.clear();
  const auto volumes =
      Processor::has_warps ? std::vector<double>() : volumes_of(list, sorter.placed());
  // The first stage has the large levels, whose copies take longer than a launch. They have few
  // tasks for their size, so the work of the others hides these copies.
  Index least_staged = 1 << 18;
  for (const Level& level : list.levels) {
    least_staged = std::max(least_staged, level.size() / 8);
  }
  Index bins = 0;
  for (std::size_t l = 0; l < list.levels.size(); ++l) {
    const Level& level = list.levels[l];
    const Placer& placer = sorter.placers()[l];
    const int degree = placer.covered[0].empty() ? 0 : 2 * summary.largest_l + max_extra_degree;
    LevelRecord record = describe_level(level, degree, tables.transforms);
    if constexpr (Processor::has_warps) {
      enclose(placer, l, record);
    } else {
      choose_cpu_box(volumes[l], record);
    }
    choose_bins(placer, summary.tasks, record);
    record.stage = Processor::has_warps && level.size() >= least_staged ? 0 : 1;
    record.first_bin = static_cast<int>(bins);
    record.grid_offset = summary.grid_size;
    record.box_offset = summary.box_size;
    bins += Index{record.bin_count()} * (Processor::has_warps ? summary.classes.count : 1);
    summary.grid_size += level.size();
    summary.box_size += record.box_size();
    // Both a key of the sort and the number of a tile must fit an int.
    require(std::max(bins << radius_bits, summary.box_size / 512) <
                std::numeric_limits<int>::max() / 2,
            "levels: too many points in all");
    tables.levels.push_back(record);
  }
  return static_cast<int>(bins);
}

} // namespace

Summary tabulate(const ExecutionSpace& exec, const TaskList& list, PlanData& plan) {
  HostTables& tables = plan.host_tables;
  TaskSorter& sorter = plan.sorter;
  check_all_but_tasks(list);
  tabulate_shells(list.kinds, tables);
  sorter.place(exec, list, tables, plan.polynomials);

  Summary summary;
  summary.levels = list.levels;
  describe_blocks(list, sorter, summary);
  count_classes(sorter.group_by_pairing(exec), summary);
  lay_out_blocks(sorter.group_by_block(exec), summary, tables);
  cut_matrix(tables, summary);
  const int bins = lay_out_levels(list, sorter, summary, tables);
  tables.bin_starts = sorter.group_by_bin(exec, tables.levels, summary.classes, bins);
  for (std::size_t l = 0; l < tables.levels.size(); ++l) {
    tables.levels[l].end_gaussian =
        tables.bin_starts[l + 1 < tables.levels.size() ? tables.levels[l + 1].first_bin : bins];
  }

  if constexpr (Processor::has_warps) {
    plan.tile_lists.lay_out(exec, sorter, summary, tables);
    group_tasks(sorter.probes().values, summary, tables);
  } else {
    cut_pencils(exec.concurrency(), list.tasks, sorter.placed(), tables);
  }
  summary.pencils = std::ssize(tables.pencils);
  summary.level_records = tables.levels;
  return summary;
}

} // namespace tercet::grid::detail
