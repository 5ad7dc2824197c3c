#include "distributed/sharing.hpp"

#include <tercet/grid/bounds.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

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

} // namespace

TaskList share_of(const TaskList& list, int rank, int ranks) {
  std::vector<Estimate> estimates(list.tasks.size());
  std::vector<double> before(slab_count + 1); // the cost of earlier slabs
  for (std::size_t t = 0; t < estimates.size(); ++t) {
    estimates[t] = estimate(list, list.tasks[t]);
    before[estimates[t].slab + 1] += estimates[t].cost;
  }
  std::partial_sum(before.begin(), before.end(), before.begin());
  TaskList share = list;
  for (std::size_t t = 0; t < estimates.size(); ++t) {
    if (const auto [cost, slab] = estimates[t]; cost > 0) {
      const auto owner = static_cast<int>((before[slab] + cost / 2) / before.back() * ranks);
      share.tasks[t].radius = std::min(owner, ranks - 1) == rank ? list.tasks[t].radius : 0;
      before[slab] += cost;
    }
  }
  return share;
}

} // namespace tercet::grid::detail
