// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/radix_sort.hpp>
#include <tercet/md_sched/patch.hpp>

namespace tercet::md_sched::detail {

/// The number of PEs. Throws unless the counts are positive and the master is one of them.
int checked_pe_count(const Machine& machine);

/// Throws unless the pids are distinct and not negative, and every patch on the node has a pe_rank
/// that is not negative and, if `ranked`, a rank in range. Overwrites `sorter`, and fences.
void check_patches(const ExecutionSpace& exec, const AnyView<const Patch*>& patches, bool ranked,
                   RadixSorter<std::uint64_t>& sorter);

} // namespace tercet::md_sched::detail
