// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/grid/system.hpp>

#include "basis/neighbours.hpp"
#include "plan/checks.hpp"

#include <tercet/core/error.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>

namespace tercet::grid {
namespace {

/// A primitive shell adds at most sum_l size[l] r^l exp(-exponent r^2) to any basis function.
struct Envelope {
  int set, number;
  double exponent;
  int l;
  std::array<double, max_angular_momentum + 1> size;

  [[nodiscard]] double polynomial(double r) const {
    double sum = 0;
    for (int i = l; i >= 0; --i) {
      sum = sum * r + size[i];
    }
    return sum;
  }
};

std::vector<Envelope> envelopes_of(const Basis& basis) {
  std::vector<Envelope> envelopes;
  for (int s = 0; s < std::ssize(basis); ++s) {
    const ShellSet& set = basis[s];
    for (int e = 0; e < std::ssize(set.exponents); ++e) {
      Envelope envelope{s, e, set.exponents[e], set.l_max, {}};
      for (int f = 0; f < set.function_count; ++f) {
        const double* coefficients =
            &set.coefficients[(f * set.exponents.size() + e) * cartesian_count(set.l_max)];
        for (int l = set.l_min; l <= set.l_max; ++l) {
          for (int m = cartesian_count(l - 1); m < cartesian_count(l); ++m) {
            envelope.size[l] = std::max(envelope.size[l], std::fabs(coefficients[m]));
          }
        }
      }
      envelopes.push_back(envelope);
    }
  }
  return envelopes;
}

/// The largest r with exp(log_size(r) - exponent r^2) >= 1, from above; 0 if there is none.
template <class LogSize>
double outermost_root(double exponent, const LogSize& log_size) {
  double r = std::sqrt(1500 / exponent);
  for (int i = 0; i < 4 && r > 0; ++i) {
    r = std::sqrt(std::max(0.0, log_size(r)) / exponent);
  }
  return r;
}

/// How far from its centre P the product of two shells at this distance exceeds eps.
double product_radius(const Envelope& a, const Envelope& b, double distance, double eps) {
  const double exponent = a.exponent + b.exponent;
  const double to_a = distance * b.exponent / exponent;
  const double decay = a.exponent * to_a * distance;
  return outermost_root(exponent, [&](double r) {
    return std::log(a.polynomial(r + to_a) * b.polynomial(r + distance - to_a) / eps) - decay;
  });
}

/// A distance beyond which the product of two shells is below eps everywhere.
double pair_range(const Envelope& a, const Envelope& b, double eps) {
  const double exponent = a.exponent + b.exponent;
  const double peak = std::sqrt((a.l + b.l) / (2 * exponent));
  return outermost_root(a.exponent * b.exponent / exponent, [&](double distance) {
    return std::log(a.polynomial(distance + peak) * b.polynomial(distance + peak) / eps);
  });
}

/// Fills the list's tasks and blocks; `level_of` chooses a level for za + zb.
void add_tasks(const System& system, double eps, const std::function<int(double)>& level_of,
               TaskList& list) {
  require(eps >= 1e-100 && eps < 1, "eps: expected 1e-100 to below 1, got ", eps);
  std::vector<std::vector<Envelope>> envelopes(system.kinds.size());
  std::ranges::transform(system.kinds, envelopes.begin(), envelopes_of);
  // ranges[kind a][kind b] runs over the shells of a, then of b.
  std::vector<std::vector<std::vector<double>>> ranges(envelopes.size());
  double range = 0;
  for (std::size_t kind = 0; kind < envelopes.size(); ++kind) {
    for (const std::vector<Envelope>& others : envelopes) {
      std::vector<double>& of_pair = ranges[kind].emplace_back();
      for (const Envelope& a : envelopes[kind]) {
        for (const Envelope& b : others) {
          range = std::max(range, of_pair.emplace_back(pair_range(a, b, eps)));
        }
      }
    }
  }

  const detail::Neighbours neighbours(system, range);
  for (int atom = 0; atom < std::ssize(system.atoms); ++atom) {
    const int kind = system.atoms[atom].kind;
    int partner = -1; // Of the last block.
    for (const auto& [other, separation] : neighbours.of(atom)) {
      const int other_kind = system.atoms[other].kind;
      const double distance = length(separation);
      const double* limit = ranges[kind][other_kind].data();
      for (const Envelope& a : envelopes[kind]) {
        for (const Envelope& b : envelopes[other_kind]) {
          const double radius = distance <= *limit++ ? product_radius(a, b, distance, eps) : 0;
          if (radius == 0) {
            continue;
          }
          if (partner != other) {
            partner = other;
            list.block_offsets.push_back(list.matrix_size);
            list.matrix_size += std::int64_t{function_count(system.kinds[kind])} *
                                function_count(system.kinds[other_kind]);
          }
          // A plan drops a task that is narrower than a step, though it may sit on a point.
          const int level = level_of(a.exponent + b.exponent);
          const Mat3& step = list.levels[level].step;
          const double least = std::max({length(step[0]), length(step[1]), length(step[2])});
          list.tasks.push_back({.a = {atom, a.set, a.number},
                                .b = {other, b.set, b.number},
                                .level = level,
                                .block = static_cast<int>(list.block_offsets.size()) - 1,
                                .radius = std::max(radius, least),
                                .separation = separation});
        }
      }
      require(list.tasks.size() <= detail::max_tasks, "system: expected at most ",
              detail::max_tasks, " products above eps");
    }
  }
}

TaskList empty_list(const System& system, std::vector<Level> levels) {
  bool orthorhombic = true;
  for (std::size_t l = 0; l < levels.size(); ++l) {
    detail::check_level(levels[l], l, false);
    for (int d = 0; d < 3; ++d) {
      for (int e = 0; e < 3; ++e) {
        orthorhombic &= d == e ? levels[l].step[d][e] > 0 : levels[l].step[d][e] == 0;
      }
    }
  }
  return {system.kinds, system.atoms, std::move(levels), {}, {}, 0, orthorhombic};
}

/// The smallest number of at least `least` that has no prime factor above 5, as FFTs like it.
int smooth_size(double least) {
  require(least <= detail::max_points_per_axis, "cutoff: expected at most ",
          detail::max_points_per_axis, " points along an edge, got ", least);
  for (int size = std::max(1, static_cast<int>(std::ceil(least)));; ++size) {
    int rest = size;
    for (const int prime : {2, 3, 5}) {
      while (rest % prime == 0) {
        rest /= prime;
      }
    }
    if (rest == 1) {
      return size;
    }
  }
}

} // namespace

TaskList find_tasks(const System& system, const Resolution& resolution) {
  detail::check_system(system);
  if (!system.cell) {
    fail("system.cell: expected one to lay grids in; open boundaries need a Level");
  }
  require(resolution.cutoff > 0, "cutoff: expected a positive value, got ", resolution.cutoff);
  require(resolution.rel_cutoff > 0, "rel_cutoff: expected a positive value, got ",
          resolution.rel_cutoff);
  require(resolution.progression > 1, "progression: expected more than 1, got ",
          resolution.progression);
  require(resolution.levels >= 1 && resolution.levels <= 16, "levels: expected 1 to 16, got ",
          resolution.levels);
  std::vector<double> cutoffs;
  std::vector<Level> levels;
  for (int l = 0; l < resolution.levels; ++l) {
    cutoffs.push_back(resolution.cutoff / std::pow(resolution.progression, l));
    Int3 points{};
    for (int d = 0; d < 3; ++d) {
      points[d] =
          smooth_size(length((*system.cell)[d]) * std::sqrt(2 * cutoffs[l]) / std::numbers::pi);
    }
    levels.push_back(periodic_level(*system.cell, points));
  }
  TaskList list = empty_list(system, std::move(levels));
  const auto coarsest_level = [&](double exponent) {
    int level = resolution.levels - 1;
    while (level > 0 && cutoffs[level] < resolution.rel_cutoff * exponent) {
      --level;
    }
    return level;
  };
  add_tasks(system, resolution.eps, coarsest_level, list);
  return list;
}

TaskList find_tasks(const System& system, const Level& level, double eps) {
  detail::check_system(system);
  TaskList list = empty_list(system, {level});
  require(level.periodic == system.cell.has_value(),
          "level: expected a periodic one for a system with a cell, and otherwise an open one");
  for (int d = 0; d < 3 && system.cell; ++d) {
    const Vec3& edge = (*system.cell)[d];
    require(length(displaced(edge, -level.points[d], level.step[d])) <= 1e-10 * length(edge),
            "level: expected steps that add up to the cell, but those of axis ", d, " do not");
  }
  add_tasks(
      system, eps, [](double /*exponent*/) { return 0; }, list);
  return list;
}

int function_count(const System& system) {
  detail::check_system(system);
  std::int64_t count = 0;
  for (const Atom& atom : system.atoms) {
    count += function_count(system.kinds[atom.kind]);
  }
  require(count < 1 << 30, "system: expected fewer than 2^30 basis functions, got ", count);
  return static_cast<int>(count);
}

} // namespace tercet::grid
