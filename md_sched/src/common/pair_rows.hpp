// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/md_sched/pair_list.hpp>

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace tercet::md_sched::detail {

/// A set of pairs as rows by atom, on the host. Each pair is in the rows of both its atoms, and
/// each row ascends.
struct PairRows {
  std::vector<Index> first; // [atom + 1]
  std::vector<int> partner;

  PairRows() = default;

  /// Repeats count once.
  PairRows(Index atom_count, std::span<const AtomPair> pairs)
      : first(atom_count + 1), partner(2 * pairs.size()) {
    for (const auto [i, j] : pairs) {
      ++first[i];
      ++first[j];
    }
    std::partial_sum(first.begin(), first.end(), first.begin());
    for (const auto [i, j] : pairs) {
      partner[--first[i]] = j;
      partner[--first[j]] = i;
    }
    Index kept = 0;
    for (Index atom = 0; atom < atom_count; ++atom) {
      const std::span<int> given(partner.begin() + first[atom], partner.begin() + first[atom + 1]);
      std::ranges::sort(given);
      first[atom] = kept;
      for (const int other : given) {
        if (kept == first[atom] || partner[kept - 1] != other) {
          partner[kept++] = other;
        }
      }
    }
    first[atom_count] = kept;
    partner.resize(kept);
  }

  /// The place of j in `partner` within the row of i, or -1.
  [[nodiscard]] Index find(int i, int j) const {
    const auto end = partner.begin() + first[i + 1];
    const auto found = std::lower_bound(partner.begin() + first[i], end, j);
    return found != end && *found == j ? found - partner.begin() : -1;
  }
};

/// The same on the device.
struct DeviceRows {
  View<const Index*> first;
  View<const int*> partner;
};

} // namespace tercet::md_sched::detail
