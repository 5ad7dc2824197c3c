// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Lists the Gaussians that may touch each tile of gpu_schedule.hpp.

#include "plan/task_sorter.hpp"

namespace tercet::grid::detail {

/// Its calls follow TaskSorter::group_by_bin, in this order.
class TileLists {
public:
  /// Counts the lists and deals out the tiles: fills list_starts, parts and split_tiles, and their
  /// part of the summary.
  void lay_out(const ExecutionSpace& exec, const TaskSorter& sorter, Summary& summary,
               HostTables& tables);

  /// Fills `listed`, once list_starts is uploaded.
  void file(const ExecutionSpace& exec, const TaskSorter& sorter, const DeviceTables& tables) const;

  [[nodiscard]] Index bytes() const { return bytes_of(regions_.view, counts_.view); }

  struct Kernel;

private:
  [[nodiscard]] Kernel kernel(const TaskSorter& sorter) const;

  int region_tiles_ = 1; ///< Along each axis.
  int classes_ = 0;
  Mirrored<Region> regions_;
  Mirrored<int> counts_; ///< By region and class.
};

} // namespace tercet::grid::detail
