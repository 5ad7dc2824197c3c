// Sorts a task list twice: by block for the matrix side, and by level and bin for the grid side.

#include "detail/tables.hpp"

#include <tercet/core/error.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace tercet::grid::detail {
namespace {

/// Turns counts, stored one place to the right, into starts.
template <class Count>
void counts_to_starts(std::vector<Count>& counts) {
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
}

/// floor(x) for |x| < 2^31. A portable build would call the library for std::floor.
int whole_part(double x) {
  const auto truncated = static_cast<int>(x);
  return truncated - (x < truncated ? 1 : 0);
}

/// Places tasks on one level, and keeps the bounds of what it has placed.
class Placer {
public:
  Placer(const Level& level, bool orthorhombic)
      : level_(level), planes_(planes_per_length(level.inverse_step)), orthorhombic_(orthorhombic),
        smallest_step_(std::min({level.step[0][0], level.step[1][1], level.step[2][2]})) {
    for (int d = 0; d < 3; ++d) {
      for (int e = 0; e < 3; ++e) {
        largest_entry_ = std::max(largest_entry_, std::fabs(level.step[d][e]));
      }
    }
  }

  /// Fills in the geometry, with `centre` as a local index. False if the task touches no point.
  bool place(const Task& task, std::size_t number, const Vec3& centre, Gaussian& gaussian) {
    if (2 * task.radius < largest_entry_ || level_.size() == 0) {
      return false;
    }
    const bool stepped = orthorhombic_ && task.border_mask == 0;
    gaussian.flags = static_cast<std::uint8_t>(stepped ? Gaussian::stepped_flag : task.border_mask);
    gaussian.radius = stepped ? stepped_radius(task.radius, smallest_step_) : task.radius;
    const Vec3 g = coordinates_of(centre, level_.inverse_step);
    Vec3 rest = centre;
    for (int d = 0; d < 3; ++d) {
      require(std::fabs(g[d]) < max_grid_coordinate, "tasks[", number,
              "]: expected a centre within ", max_grid_coordinate,
              " grid steps of the origin, got ", g[d]);
      const double steps = gaussian.radius * planes_[d];
      require(steps <= max_reach, "tasks[", number, "].radius: expected at most ", max_reach,
              " grid steps, got ", steps);
      const int below = whole_part(g[d]);
      rest = displaced(rest, -below, level_.step[d]);
      // The margin covers the sphere's tolerance and that of inverse_step.
      gaussian.reach[d] = static_cast<std::int16_t>(steps + 1e-4);
      gaussian.centre[d] = nearest_image(d, below - level_.local_shift[d]);
    }
    const Vec3 fraction = coordinates_of(rest, level_.inverse_step);
    Interval covered[3];
    for (int d = 0; d < 3; ++d) {
      gaussian.fraction[d] = fraction[d];
      covered[d] = level_.periodic
                       ? gaussian.bounds(d)
                       : intersection(gaussian.bounds(d), {0, level_.local_points[d] - 1});
      if (covered[d].empty()) {
        return false;
      }
    }
    for (int d = 0; d < 3; ++d) {
      widen(covered_[d], covered[d]);
      widen(centres_[d], {gaussian.centre[d], gaussian.centre[d]});
      reach_[d] = std::max<int>(reach_[d], gaussian.reach[d]);
    }
    return true;
  }

  /// Gives the record a box and bins that hold all placed tasks.
  void enclose(std::size_t number, LevelRecord& record) const {
    double size = 1;
    for (int d = 0; d < 3 && !covered_[0].empty(); ++d) {
      record.origin[d] = covered_[d].first;
      record.extent[d] = ceil_div(covered_[d].size(), tile_edge(d)) * tile_edge(d);
      record.reach[d] = reach_[d];
      // Centres beyond the box share its outer bins.
      const auto in_box = [&](int local) {
        return std::clamp(local, covered_[d].first, covered_[d].last) - record.origin[d];
      };
      record.bin_origin[d] = in_box(centres_[d].first);
      record.bins[d] = (in_box(centres_[d].last) - record.bin_origin[d]) / bin_edge + 1;
      size *= record.extent[d];
    }
    require(size <= max_points_per_level, "levels[", number, "]: expected tasks that span at most ",
            max_points_per_level, " points, got ", size);
  }

private:
  static constexpr Interval nothing{std::numeric_limits<int>::max(),
                                    std::numeric_limits<int>::min()};

  static void widen(Interval& bounds, Interval more) {
    bounds = {std::min(bounds.first, more.first), std::max(bounds.last, more.last)};
  }

  /// The periodic image of a local index that is nearest to the stored planes.
  [[nodiscard]] int nearest_image(int axis, int local) const {
    const int period = level_.points[axis];
    const int margin = std::max(0, period - level_.local_points[axis]) / 2;
    return level_.periodic ? wrap(local + margin, period) - margin : local;
  }

  const Level& level_;
  Vec3 planes_;
  bool orthorhombic_;
  double smallest_step_;
  double largest_entry_ = 0;
  Interval covered_[3] = {nothing, nothing, nothing};
  Interval centres_[3] = {nothing, nothing, nothing};
  Int3 reach_{};
};

/// Gives a block the atoms of a task, which must be those of its other tasks.
void claim_block(const Task& task, std::size_t number, Summary& summary) {
  Block& block = summary.blocks[task.block];
  const auto [row, column] = std::minmax(task.a.atom, task.b.atom);
  require(block.rows == 0 || (block.row_atom == row && block.column_atom == column), "tasks[",
          number, "]: expected the atoms ", block.row_atom, " and ", block.column_atom,
          " of the other tasks of block ", task.block, ", got ", row, " and ", column);
  block = {block.offset, row, column, summary.functions_per_atom[row],
           summary.functions_per_atom[column]};
}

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
  counts_to_starts(tables.atom_starts);
  tables.atom_blocks.resize(tables.atom_starts.back());
  std::vector<int> next = tables.atom_starts;
  for_each_side([&](int atom, int entry) { tables.atom_blocks[next[atom]++] = entry; });
}

void list_probes(HostTables& tables) {
  tables.probes.resize(tables.gaussians.size());
  std::ranges::transform(tables.gaussians, tables.probes.begin(), [](const Gaussian& g) {
    return Probe{{g.centre[0], g.centre[1], g.centre[2]}, static_cast<float>(1.002 * g.radius)};
  });
}

/// The sorting, in two passes over the tasks: one places and counts them, one files them.
class Tabulator {
public:
  Tabulator(const TaskList& list, HostTables& tables)
      : list_(list), tables_(tables), first_shell_(tabulate_shells(list.kinds, tables)),
        next_pair_(list.block_offsets.size() + 1), next_cartesian_(next_pair_.size()) {
    summary_.levels = list.levels;
    for (const Atom& atom : list.atoms) {
      summary_.functions_per_atom.push_back(function_count(list.kinds[atom.kind]));
    }
    summary_.blocks.reserve(list.block_offsets.size());
    for (const Index offset : list.block_offsets) {
      summary_.blocks.push_back({.offset = offset});
    }
    for (const Level& level : list.levels) {
      placers_.emplace_back(level, list.orthorhombic);
    }
  }

  Summary run(int threads) && {
    place_tasks();
    size_matrix(list_.matrix_size, summary_);
    lay_out_levels();
    lay_out_bins();
    lay_out_blocks();
    file_tasks();
    list_blocks_by_atom(summary_, tables_);
    if (on_gpu) {
      list_probes(tables_);
      summary_.spare_tiles = split_tiles(tables_);
    } else {
      cut_prisms(threads, tables_);
    }
    summary_.prisms = std::ssize(tables_.prisms);
    summary_.parts = std::ssize(tables_.parts);
    summary_.split_tiles = std::ssize(tables_.split_tiles);
    summary_.level_records = tables_.levels;
    return std::move(summary_);
  }

private:
  static constexpr int no_slot = -1;

  [[nodiscard]] int shell_of(const Primitive& primitive) const {
    return first_shell_[list_.atoms[primitive.atom].kind][primitive.set] + primitive.exponent;
  }

  void place_tasks() {
    tables_.unsorted.resize(list_.tasks.size());
    listed_.resize(list_.tasks.size());
    for (std::size_t number = 0; number < list_.tasks.size(); ++number) {
      const Task& task = list_.tasks[number];
      claim_block(task, number, summary_);
      Listed& listed = listed_[number] = {shell_of(task.a), shell_of(task.b), task.level};
      const ShellRecord& a = tables_.shells[listed.shell_a];
      const ShellRecord& b = tables_.shells[listed.shell_b];
      Gaussian& gaussian = tables_.unsorted[number];
      gaussian.exponent = a.exponent + b.exponent;
      gaussian.degree = static_cast<std::uint8_t>(a.l + b.l);
      gaussian.slot = no_slot;
      const Vec3 centre = displaced(list_.atoms[task.a.atom].position,
                                    b.exponent / gaussian.exponent, task.separation);
      if (placers_[task.level].place(task, number, centre, gaussian)) {
        gaussian.slot = summary_.tasks_of_degree[a.l + b.l]++;
        summary_.occurs[gaussian.stepped() ? 1 : 0][a.l + b.l] = true;
        summary_.largest_l = std::max({summary_.largest_l, a.l, b.l});
        ++next_pair_[task.block + 1];
        next_cartesian_[task.block + 1] += pair_size(a.l, b.l);
      }
    }
  }

  void lay_out_levels() {
    tables_.levels.clear();
    tables_.transforms.clear();
    Index bins = 0;
    for (std::size_t l = 0; l < list_.levels.size(); ++l) {
      LevelRecord record = describe_level(
          list_.levels[l], 2 * summary_.largest_l + max_extra_degree, tables_.transforms);
      placers_[l].enclose(l, record);
      record.first_bin = static_cast<int>(bins);
      record.grid_offset = summary_.grid_size;
      record.box_offset = summary_.box_size;
      bins += Index{record.bins[0]} * record.bins[1] * record.bins[2];
      summary_.grid_size += list_.levels[l].size();
      summary_.box_size += record.box_size();
      require(summary_.box_size / 512 < std::numeric_limits<int>::max() / 2,
              "levels: too many points in all");
      tables_.levels.push_back(record);
    }
    tables_.bin_starts.assign(bins + 1, 0);
  }

  void lay_out_bins() {
    for (std::size_t number = 0; number < listed_.size(); ++number) {
      Gaussian& gaussian = tables_.unsorted[number];
      if (gaussian.slot != no_slot) {
        const LevelRecord& level = tables_.levels[listed_[number].bin];
        int bin = 0;
        for (int d = 2; d >= 0; --d) {
          gaussian.centre[d] -= level.origin[d];
          bin = bin * level.bins[d] + bin_of(level, d, gaussian.centre[d]);
        }
        listed_[number].bin = level.first_bin + bin;
        ++tables_.bin_starts[level.first_bin + bin + 1];
      }
    }
    counts_to_starts(tables_.bin_starts);
    for (LevelRecord& level : tables_.levels) {
      level.end_gaussian =
          tables_.bin_starts[level.first_bin + level.bins[0] * level.bins[1] * level.bins[2]];
    }
  }

  void lay_out_blocks() {
    counts_to_starts(next_pair_);
    counts_to_starts(next_cartesian_);
    summary_.tasks = next_pair_.back();
    summary_.cartesian_size = next_cartesian_.back();
    tables_.blocks.clear();
    for (std::size_t b = 0; b < summary_.blocks.size(); ++b) {
      const Block& block = summary_.blocks[b];
      tables_.blocks.push_back(
          {block.offset, block.rows, block.columns, next_pair_[b], next_pair_[b + 1]});
    }
  }

  void file_tasks() {
    tables_.gaussians.resize(summary_.tasks);
    tables_.pairs.resize(summary_.tasks);
    std::vector<int> next_in_bin = tables_.bin_starts;
    for (std::size_t number = 0; number < listed_.size(); ++number) {
      const Gaussian& gaussian = tables_.unsorted[number];
      if (gaussian.slot == no_slot) {
        continue;
      }
      const Task& task = list_.tasks[number];
      const Listed& listed = listed_[number];
      tables_.gaussians[next_in_bin[listed.bin]++] = gaussian;
      tables_.pairs[next_pair_[task.block]++] = {task.separation,
                                                 next_cartesian_[task.block],
                                                 listed.shell_a,
                                                 listed.shell_b,
                                                 task.block,
                                                 gaussian.slot,
                                                 task.level,
                                                 task.a.atom > task.b.atom,
                                                 task.a.atom == task.b.atom};
      next_cartesian_[task.block] +=
          pair_size(tables_.shells[listed.shell_a].l, tables_.shells[listed.shell_b].l);
    }
  }

  const TaskList& list_;
  HostTables& tables_;
  std::vector<std::vector<int>> first_shell_;
  std::vector<Placer> placers_;
  std::vector<Listed>& listed_ = tables_.listed;
  std::vector<int> next_pair_;        ///< By block.
  std::vector<Index> next_cartesian_; ///< By block.
  Summary summary_;
};

} // namespace

Summary tabulate(const TaskList& list, int threads, HostTables& tables) {
  check_task_list(list);
  return Tabulator(list, tables).run(threads);
}

} // namespace tercet::grid::detail
