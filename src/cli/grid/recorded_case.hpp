// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "c_api/cp2k_arguments.hpp"
#include <tercet/io/npz.hpp>

#include <deque>

namespace tercet::cli {

/// The input of a task list that was recorded from CP2K; docs/program/replay.md describes it.
class GridCase {
public:
  explicit GridCase(const io::Npz& file);
  /// The arguments that CP2K would pass for a list, with a density of zeros.
  explicit GridCase(grid::TaskList tasks);
  GridCase(const GridCase&) = delete;
  GridCase& operator=(const GridCase&) = delete;

  std::vector<cp2k::BasisArguments> basis_arguments; ///< These point into the case.
  cp2k::ListArguments list_arguments{};
  grid::TaskList list;
  std::vector<double> density;

private:
  void describe_basis(const grid::Basis& basis);

  std::deque<std::vector<int>> integers_;
  std::deque<std::vector<double>> reals_;
};

/// The potential that recorded cases integrate, on all levels: a constant and three plane waves.
std::vector<double> recorded_potential(const std::vector<grid::Level>& levels);

} // namespace tercet::cli
