// SPDX-License-Identifier: BSD-3-Clause

#include "distributed/sharing.hpp"

#include <tercet/core/error.hpp>
#include <tercet/grid/bounds.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace tercet::grid::detail {
namespace {

constexpr int slab_count = 1024;

struct Estimate {
  double cost = 0; ///< 0 for a task that a plan will refuse.
  int slab = 0;    ///< Of the period along the grid's third axis.
};

/// The cost is in multiply-adds: degree + 1 for each point of the sphere's bounding box, and as
/// much as 2,000 points for the polynomial.
Estimate estimate(const TaskList& list, const Task& task) {
  const auto has = [](const auto& things, int i) { return i >= 0 && i < std::ssize(things); };
  int degree = 0;
  double exponent = 0; // in the end, b's
  double exponent_sum = 0;
  for (const Primitive& p : {task.a, task.b}) {
    if (!has(list.atoms, p.atom) || !has(list.kinds, list.atoms[p.atom].kind) ||
        !has(list.kinds[list.atoms[p.atom].kind], p.set)) {
      return {};
    }
    const ShellSet& set = list.kinds[list.atoms[p.atom].kind][p.set];
    if (!has(set.exponents, p.exponent)) {
      return {};
    }
    degree += std::clamp(set.l_max, 0, max_angular_momentum);
    exponent = set.exponents[p.exponent];
    exponent_sum += exponent;
  }
  if (!has(list.levels, task.level) || task.radius < 0) {
    return {};
  }
  const Level& level = list.levels[task.level];
  const double points = 8 * std::pow(task.radius, 3) / level.volume_element();
  const Vec3 centre =
      displaced(list.atoms[task.a.atom].position, exponent / exponent_sum, task.separation);
  const double periods = coordinates_of(centre, level.inverse_step)[2] / level.points[2];
  const double height = tercet::detail::is_finite(periods) ? periods - std::floor(periods) : 0;
  return {points < 1e18 ? (degree + 1) * (points + 2000) : 0,
          static_cast<int>(height * slab_count) % slab_count};
}

/// Cuts things, in the order of their slabs, into shares of equal cost. Returns each one's share.
std::vector<int> owners_of(const std::vector<Estimate>& estimates, int ranks) {
  std::vector<double> before(slab_count + 1); // the cost of earlier slabs
  for (const auto [cost, slab] : estimates) {
    before[slab + 1] += cost;
  }
  std::partial_sum(before.begin(), before.end(), before.begin());
  std::vector<int> owners;
  owners.reserve(estimates.size());
  for (const auto [cost, slab] : estimates) {
    const double middle = cost > 0 ? (before[slab] + cost / 2) / before.back() : 0;
    owners.push_back(std::min(static_cast<int>(middle * ranks), ranks - 1));
    before[slab] += cost;
  }
  return owners;
}

} // namespace

TaskList share_of(const TaskList& list, int rank, int ranks) {
  std::vector<Estimate> estimates(list.tasks.size());
  std::ranges::transform(list.tasks, estimates.begin(),
                         [&](const Task& task) { return estimate(list, task); });
  const std::vector<int> owners = owners_of(estimates, ranks);
  TaskList share = list;
  for (std::size_t t = 0; t < estimates.size(); ++t) {
    if (estimates[t].cost > 0 && owners[t] != rank) {
      share.tasks[t].radius = 0;
    }
  }
  return share;
}

TaskList blocks_of(const TaskList& list, int rank, int ranks) {
  std::vector<Index> functions;
  for (const Atom& atom : list.atoms) {
    require(atom.kind >= 0 && atom.kind < std::ssize(list.kinds), "atoms[", functions.size(),
            "].kind: expected an index below ", list.kinds.size(), ", got ", atom.kind);
    functions.push_back(function_count(list.kinds[atom.kind]));
  }
  std::vector<Estimate> estimates(list.block_offsets.size());
  std::vector<Index> sizes(estimates.size());
  for (std::size_t t = 0; t < list.tasks.size(); ++t) {
    const Task& task = list.tasks[t];
    const auto checked = [&](const char* member, int index, std::size_t count) {
      require(index >= 0 && std::cmp_less(index, count), "tasks[", t, "].", member,
              ": expected an index below ", count, ", got ", index);
      return index;
    };
    Estimate& block = estimates[checked("block", task.block, estimates.size())];
    sizes[task.block] = functions[checked("a.atom", task.a.atom, functions.size())] *
                        functions[checked("b.atom", task.b.atom, functions.size())];
    const Estimate part = estimate(list, task);
    block = {block.cost + part.cost, part.slab};
  }
  const std::vector<int> owners = owners_of(estimates, ranks);
  TaskList share{.kinds = list.kinds,
                 .atoms = list.atoms,
                 .levels = list.levels,
                 .tasks = {},
                 .block_offsets = {},
                 .orthorhombic = list.orthorhombic};
  for (std::size_t b = 0; b < sizes.size(); ++b) {
    share.block_offsets.push_back(share.matrix_size);
    share.matrix_size += owners[b] == rank ? sizes[b] : 0;
  }
  std::ranges::copy_if(list.tasks, std::back_inserter(share.tasks),
                       [&](const Task& task) { return owners[task.block] == rank; });
  return share;
}

void require_same_on_all_ranks(const Ranks& ranks, Sharing sharing, const TaskList& list) {
  std::vector<double> mine{static_cast<double>(sharing), static_cast<double>(list.atoms.size())};
  for (const Level& level : list.levels) {
    mine.push_back(level.periodic ? 1 : 0);
    for (int d = 0; d < 3; ++d) {
      mine.insert(mine.end(),
                  {1.0 * level.points[d], 1.0 * level.local_points[d], 1.0 * level.local_shift[d],
                   level.step[d][0], level.step[d][1], level.step[d][2]});
    }
  }
  const std::vector<std::vector<double>> all = ranks.gather(mine);
  const auto is_close = [](double a, double b) { return std::fabs(a - b) < 1e-12; };
  for (const std::vector<double>& other : all) {
    require(std::ranges::equal(other, all.front(), is_close),
            "expected the same sharing, levels and number of atoms on all ranks");
  }
}

} // namespace tercet::grid::detail

tercet::grid::TaskList tercet::grid::own_blocks(const Ranks& ranks, const TaskList& list) {
  return detail::blocks_of(list, ranks.rank(), ranks.size());
}
