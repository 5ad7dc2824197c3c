// SPDX-License-Identifier: BSD-3-Clause

// Tercet's drop-in beside CP2K's library on seeded task lists, from one task to tens of thousands.
// The lists differ in the cell's size and shape, the cutoff, the number of levels and the degree.
//
//     grid_sweep libtercet_cp2k.so libcp2k.so [LISTS [FIRST_SEED]]
//
// It prints how many times faster Tercet is in each call, and fails if the two disagree.

#include "cli/bench/grid_peer.hpp"

#include <tercet/core/detail/random.hpp>
#include <tercet/core/error.hpp>
#include <tercet/grid/system.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <string>

namespace tercet::cli {
namespace {

using Random = detail::RandomStream;

double log_uniform(Random& random, double least, double most) {
  return least * std::pow(most / least, random.real(0, 1));
}

/// A cube, a box, or a cell whose angles are between about 60 and 120 degrees.
grid::Mat3 random_cell(Random& random, int shape) {
  const double edge = log_uniform(random, 5, 28);
  grid::Mat3 cell{};
  for (int d = 0; d < 3; ++d) {
    cell[d][d] = shape == 0 ? edge : edge * log_uniform(random, 0.7, 1.4);
    for (int e = 0; shape == 2 && e < d; ++e) {
      cell[d][e] = cell[d][d] * random.real(-0.5, 0.5);
    }
  }
  return cell;
}

/// Keeps a seeded choice of at most `count` tasks, and of those only as many as are quick to time.
void thin_out(Random& random, double count, grid::TaskList& list) {
  constexpr double most_points = 1e8;
  double points = 0;
  for (const grid::Task& task : list.tasks) {
    points += 4 * std::pow(task.radius, 3) / list.levels[task.level].volume_element();
  }
  const double share =
      std::min(count / static_cast<double>(list.tasks.size()), most_points / points);
  const grid::Task first = list.tasks.front();
  std::erase_if(list.tasks, [&](const grid::Task&) { return random.real(0, 1) > share; });
  if (list.tasks.empty()) {
    list.tasks.push_back(first);
  }
}

/// Also prints the start of the list's row.
grid::TaskList random_list(int seed) {
  Random random(seed);
  const int shape = seed % 3;
  const int l_max = random.integer(0, 3);
  grid::System system{random_cell(random, shape), {{}}, {}};
  for (int l = 0; l <= l_max; ++l) {
    const double least = log_uniform(random, 0.1, 0.5);
    system.kinds[0].push_back(grid::spherical_shell(l, {least, 3 * least, 12 * least}, {1, 1, 1}));
  }
  // The atoms fill the cell, or lie around its corner as a molecule does.
  const double spread = random.integer(0, 1) == 0 ? 1 : 0.1;
  for (int count = random.integer(1, 8); count > 0; --count) {
    const grid::Vec3 place{random.real(-spread, spread), random.real(-spread, spread),
                           random.real(-spread, spread)};
    system.atoms.push_back({grid::position_of(place, *system.cell), 0});
  }
  const grid::Resolution resolution{.cutoff = log_uniform(random, 25, 300),
                                    .eps = log_uniform(random, 1e-12, 1e-5),
                                    .levels = random.integer(1, 5)};
  grid::TaskList list = grid::find_tasks(system, resolution);
  thin_out(random, log_uniform(random, 1, 1e5), list);
  const grid::Int3& points = list.levels[0].points;
  std::printf("%4d %-9s %3d %3d %3d %6d %2d %6zu", seed,
              std::array{"cube", "box", "triclinic"}[shape], points[0], points[1], points[2],
              resolution.levels, l_max, list.tasks.size());
  return list;
}

struct Call {
  const char* name;
  void (*run)(GridPeer&);
};

constexpr std::array<Call, 5> calls{
    {{"collocate", [](GridPeer& side) { side.collocate(100); }},
     {"integrate", [](GridPeer& side) { side.integrate(false, false, false); }},
     {"forces", [](GridPeer& side) { side.integrate(false, true, false); }},
     {"virial", [](GridPeer& side) { side.integrate(false, true, true); }},
     {"create", [](GridPeer& side) { side.create(); }}}};

/// The fastest call of each side. They take turns, so that a busy machine slows both.
std::array<double, 2> best_seconds(const Call& call, const std::array<GridPeer*, 2>& sides) {
  std::array<double, 2> best{1e9, 1e9};
  double total = 0;
  for (int turn = 0; turn < 2 || (turn < 50 && total < 0.1); ++turn) {
    for (std::size_t s = 0; s < sides.size(); ++s) {
      const auto start = std::chrono::steady_clock::now();
      call.run(*sides[s]);
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      best[s] = std::min(best[s], time.count());
      total += time.count();
    }
  }
  return best;
}

void require_same(const char* name, std::span<const double> ours, std::span<const double> peers) {
  double largest = 1;
  for (const double value : peers) {
    largest = std::max(largest, std::abs(value));
  }
  for (std::size_t i = 0; i < ours.size(); ++i) {
    require(std::abs(ours[i] - peers[i]) <= 1e-11 * largest, name, ": Tercet has ", ours[i],
            " in entry ", i, ", which differs from CP2K's by ", ours[i] - peers[i]);
  }
}

/// One ratio for each call, and the last for the shortest life of a list: one create, one
/// collocate and one integrate.
using Ratios = std::array<double, calls.size() + 1>;

Ratios compare(int seed, const std::string& tercet, const std::string& cp2k) {
  GridCase recorded(random_list(seed));
  for (std::size_t i = 0; i < recorded.density.size(); ++i) {
    recorded.density[i] = detail::random_unit(seed, i) - 0.5;
  }
  GridPeer ours(tercet, recorded);
  GridPeer peer(cp2k, recorded);
  std::array<std::array<double, 2>, calls.size()> seconds{};
  seconds[0] = best_seconds(calls[0], {&ours, &peer});
  for (std::size_t level = 0; level < recorded.list.levels.size(); ++level) {
    require_same("grid", ours.grid(level), peer.grid(level));
  }
  const std::vector<double> potential = recorded_potential(recorded.list.levels);
  ours.load_potential(potential);
  peer.load_potential(potential);
  for (std::size_t c = 1; c < calls.size(); ++c) {
    seconds[c] = best_seconds(calls[c], {&ours, &peer});
  }
  require_same("hab", ours.matrix(), peer.matrix());

  Ratios ratios{};
  std::ranges::transform(seconds, ratios.begin(),
                         [](const auto& both) { return both[1] / both[0]; });
  const auto cycle = [&](int side) {
    return seconds.back()[side] + seconds[0][side] + seconds[1][side];
  };
  ratios.back() = cycle(1) / cycle(0);
  std::printf(" %10.3f %10.3f", 1e3 * cycle(0), 1e3 * seconds.back()[0]);
  return ratios;
}

void print(const Ratios& ratios) {
  for (const double ratio : ratios) {
    std::printf(" %9.2f", ratio);
  }
  std::printf("\n");
}

void sweep(const std::string& tercet, const std::string& cp2k, int lists, int first_seed) {
  require(lists > 0, "LISTS: expected at least 1, got ", lists);
  std::printf("seed cell           points levels  l  tasks    life/ms  create/ms");
  for (const Call& call : calls) {
    std::printf(" %9s", call.name);
  }
  std::printf("      life\n");
  std::vector<Ratios> all;
  for (int seed = first_seed; seed < first_seed + lists; ++seed) {
    print(all.emplace_back(compare(seed, tercet, cp2k)));
  }
  for (const auto& [name, rank] : {std::pair{"least", 0}, std::pair{"median", lists / 2}}) {
    Ratios chosen{};
    for (std::size_t c = 0; c < chosen.size(); ++c) {
      std::ranges::sort(all, {}, [&](const Ratios& ratios) { return ratios[c]; });
      chosen[c] = all[rank][c];
    }
    std::printf("%-65s", name);
    print(chosen);
  }
}

} // namespace
} // namespace tercet::cli

int main(int argc, char** argv) {
  try {
    tercet::require(argc >= 3 && argc <= 5,
                    "expected libtercet_cp2k.so libcp2k.so [LISTS [FIRST_SEED]]");
    tercet::cli::sweep(argv[1], argv[2], argc > 3 ? std::stoi(argv[3]) : 200,
                       argc > 4 ? std::stoi(argv[4]) : 0);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "\ngrid_sweep: %s\n", error.what());
    return 2;
  }
}
