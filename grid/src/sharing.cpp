#include "detail/sharing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tercet::grid::detail {
namespace {

/// In multiply-adds: degree + 1 for each point of the sphere's bounding box, and as much as 2,000
/// points for the polynomial. Negative for a task that a plan will refuse.
double estimated_cost(const TaskList& list, const Task& task) {
  const auto has = [](const auto& things, int i) { return i >= 0 && i < std::ssize(things); };
  int degree = 0;
  for (const Primitive& p : {task.a, task.b}) {
    if (!has(list.atoms, p.atom) || !has(list.kinds, list.atoms[p.atom].kind) ||
        !has(list.kinds[list.atoms[p.atom].kind], p.set)) {
      return -1;
    }
    degree += std::clamp(list.kinds[list.atoms[p.atom].kind][p.set].l_max, 0, max_angular_momentum);
  }
  if (!has(list.levels, task.level) || !has(list.block_offsets, task.block) || task.radius < 0) {
    return -1;
  }
  const double points = 8 * std::pow(task.radius, 3) / list.levels[task.level].volume_element();
  return points < 1e18 ? (degree + 1) * (points + 2000) : -1;
}

} // namespace

TaskList share_of(const TaskList& list, int rank, int ranks) {
  std::vector<double> costs(list.tasks.size());
  std::vector<double> before(list.block_offsets.size() + 1); // the cost of earlier blocks
  for (std::size_t t = 0; t < costs.size(); ++t) {
    costs[t] = estimated_cost(list, list.tasks[t]);
    if (costs[t] > 0) {
      before[list.tasks[t].block + 1] += costs[t];
    }
  }
  std::partial_sum(before.begin(), before.end(), before.begin());
  TaskList share = list;
  for (std::size_t t = 0; t < costs.size(); ++t) {
    if (costs[t] > 0) {
      double& start = before[list.tasks[t].block];
      const auto owner = static_cast<int>((start + costs[t] / 2) / before.back() * ranks);
      share.tasks[t].radius = std::min(owner, ranks - 1) == rank ? list.tasks[t].radius : 0;
      start += costs[t];
    }
  }
  return share;
}

} // namespace tercet::grid::detail
