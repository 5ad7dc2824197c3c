// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Between the lattice module's partitions and the blocks of a file.

#include <tercet/io/lattice_file.hpp>
#include <tercet/lattice/partition.hpp>

namespace tercet::io {

inline Dims dims_of(const lattice::Geometry& g) {
  return {g.x, g.y, g.z, g.t};
}

/// This rank's part of a file.
inline LatticeBlock block_of(const lattice::Partition& partition) {
  return {partition.ranks(), partition.origin(), dims_of(partition.local())};
}

/// Ranks::together for work that has a result.
template <class Work>
auto on_all_ranks(const Ranks& ranks, const Work& work) {
  std::optional<decltype(work())> result;
  ranks.together([&] { result.emplace(work()); });
  return std::move(result).value(); // NOLINT(bugprone-unchecked-optional-access): else it threw
}

} // namespace tercet::io
