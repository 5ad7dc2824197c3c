// Lays out a plan around its sorted tasks: by block for the matrix side, and by level and bin for
// the grid side.

#include "plan/task_sorter.hpp"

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
  for (const Block* block : used) {
    require(block->offset >= end, "block_offsets[", block - summary.blocks.data(),
            "]: expected at least ", end, ", where another block ends, got ", block->offset);
    end = block->offset + Index{block->rows} * block->columns;
  }
  require(given_size == 0 || given_size >= end, "matrix_size: expected at least ", end,
          ", where the last block ends, got ", given_size);
  summary.matrix_size = std::max(given_size, end);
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
  tables.blocks.clear();
  for (std::size_t b = 0; b < summary.blocks.size(); ++b) {
    const Block& block = summary.blocks[b];
    tables.blocks.push_back({block.offset, block.rows, block.columns, starts[b], starts[b + 1]});
  }
  list_blocks_by_atom(summary, tables);
}

void count_classes(const std::vector<int>& starts, Summary& summary) {
  summary.tasks = starts.back();
  for (int number = 0; number < TaskClass::count; ++number) {
    if (const int count = starts[number + 1] - starts[number]; count > 0) {
      const auto [degree, stepped, la] = TaskClass::of(number);
      summary.tasks_of_degree[degree] += count;
      summary.occurs[stepped ? 1 : 0][degree] = true;
      summary.largest_l = std::max({summary.largest_l, la, degree - la});
      summary.cartesian_size += count * pair_size(la, degree - la);
    }
  }
}

/// Gives the record a box and bins that hold all placed tasks.
void enclose(const Placer& placer, std::size_t number, LevelRecord& record) {
  double size = 1;
  for (int d = 0; d < 3 && !placer.covered[0].empty(); ++d) {
    const Interval covered{placer.covered[d].lowest, placer.covered[d].highest};
    record.origin[d] = covered.first;
    record.extent[d] = ceil_div(covered.size(), tile_edge(d)) * tile_edge(d);
    record.reach[d] = placer.reaches[d].highest;
    // Centres beyond the box share its outer bins.
    const auto in_box = [&](int local) {
      return std::clamp(local, covered.first, covered.last) - covered.first;
    };
    record.bin_origin[d] = in_box(placer.centres[d].lowest);
    record.bins[d] = (in_box(placer.centres[d].highest) - record.bin_origin[d]) / bin_edge + 1;
    size *= record.extent[d];
  }
  require(size <= max_points_per_level, "levels[", number, "]: expected tasks that span at most ",
          max_points_per_level, " points, got ", size);
}

int bin_count(const LevelRecord& level) {
  return level.bins[0] * level.bins[1] * level.bins[2];
}

/// Returns the number of bins.
int lay_out_levels(const std::vector<Placer>& placers, Summary& summary, HostTables& tables) {
  tables.levels.clear();
  tables.transforms.clear();
  Index bins = 0;
  for (std::size_t l = 0; l < summary.levels.size(); ++l) {
    LevelRecord record = describe_level(summary.levels[l], 2 * summary.largest_l + max_extra_degree,
                                        tables.transforms);
    enclose(placers[l], l, record);
    record.first_bin = static_cast<int>(bins);
    record.grid_offset = summary.grid_size;
    record.box_offset = summary.box_size;
    bins += bin_count(record);
    summary.grid_size += summary.levels[l].size();
    summary.box_size += record.box_size();
    require(std::max(bins, summary.box_size / 512) < std::numeric_limits<int>::max() / 2,
            "levels: too many points in all");
    tables.levels.push_back(record);
  }
  return static_cast<int>(bins);
}

/// Partial sums take the room that the density's polynomials leave. Funcs of higher degree leave
/// less, and make do with fewer parts.
void lay_out_tiles(const std::vector<Placer>& placers, Summary& summary, HostTables& tables) {
  const Index least = ceil_div<Index>(summary.polynomials(0).size(), tile_size);
  const Index most = ceil_div<Index>(summary.polynomial_room, tile_size);
  summary.partial_sums = split_tiles(placers, std::clamp<Index>(most - least, 6144, 16384), tables);
  summary.polynomial_room =
      tile_size * std::max(least + summary.partial_sums, most + 1 + summary.partial_sums / 16);
}

} // namespace

Summary tabulate(const ExecutionSpace& exec, const TaskList& list, TaskSorter& sorter,
                 HostTables& tables, View<double*>& borrowed) {
  check_all_but_tasks(list);
  tabulate_shells(list.kinds, tables);
  sorter.place(exec, list, tables, borrowed);

  Summary summary;
  summary.levels = list.levels;
  describe_blocks(list, sorter, summary);
  count_classes(sorter.group_by_class(exec), summary);
  lay_out_blocks(sorter.group_by_block(exec), summary, tables);
  const int bins = lay_out_levels(sorter.placers(), summary, tables);
  tables.bin_starts = sorter.group_by_bin(exec, tables.levels, bins);
  for (LevelRecord& level : tables.levels) {
    level.end_gaussian = tables.bin_starts[level.first_bin + bin_count(level)];
  }

  summary.polynomial_room = summary.polynomials(max_extra_degree).size();
  if (Processor::has_warps) {
    lay_out_tiles(sorter.placers(), summary, tables);
  } else {
    cut_pencils(exec.concurrency(), list.tasks, sorter.placed(), tables);
  }
  summary.pencils = std::ssize(tables.pencils);
  summary.parts = std::ssize(tables.parts);
  summary.split_tiles = std::ssize(tables.split_tiles);
  summary.level_records = tables.levels;
  return summary;
}

} // namespace tercet::grid::detail
