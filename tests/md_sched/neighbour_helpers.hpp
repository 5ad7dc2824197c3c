// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "md_sched/list_helpers.hpp"

#include <tercet/md_sched/neighbours.hpp>

#include <array>

namespace tercet::md_sched::test {

/// i, j and the shift.
using Neighbour = std::array<int, 5>;

/// The sorted list of brute force, for atoms that are numbered from `first`.
inline std::vector<Neighbour> expected_neighbours(const Sample& sample, bool full, int first = 0) {
  std::vector<Neighbour> all;
  for (const auto& [i, j, d] : sample.expected_pairs()) {
    const Vector& u = sample.atoms[i];
    const Vector& v = sample.atoms[j];
    const Vector cells =
        sample.box.fractional({u[0] - v[0] - d[0], u[1] - v[1] - d[1], u[2] - v[2] - d[2]});
    const auto s = [&](int k) { return static_cast<int>(std::lround(cells[k])); };
    all.push_back({first + i, first + j, s(0), s(1), s(2)});
    if (full) {
      all.push_back({first + j, first + i, -s(0), -s(1), -s(2)});
    }
  }
  std::ranges::sort(all);
  return all;
}

/// The sorted list, by its rows. Checks that `i` agrees with them, if it is there.
inline std::vector<Neighbour> sorted_neighbours(const Neighbours& found) {
  const ExecutionSpace exec;
  const auto first = to_host(exec, found.first);
  const auto j = to_host(exec, found.j);
  const auto shift = to_host(exec, found.shift);
  REQUIRE(first.front() == 0);
  REQUIRE(first.back() == found.size());
  std::vector<Neighbour> all;
  std::vector<int> rows;
  for (int i = 0; i + 1 < std::ssize(first); ++i) {
    for (Index k = first[i]; k < first[i + 1]; ++k) {
      all.push_back({i, j[k], shift[k][0], shift[k][1], shift[k][2]});
      rows.push_back(i);
    }
  }
  CHECK((found.i.extent(0) == 0 || to_host(exec, found.i) == rows));
  std::ranges::sort(all);
  return all;
}

} // namespace tercet::md_sched::test
