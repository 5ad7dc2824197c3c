// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/any_view.hpp>

namespace tercet::md_sched::detail {

/// Zeroes records that a kernel is about to fill. It would leave their padding unwritten, and a
/// copy to the host or to another rank reads that too.
template <class Record>
void zero_with_padding(const ExecutionSpace& exec, const AnyView<Record*>& records) {
  if (!records.is_packed()) {
    return; // The gaps are not ours, and nothing copies such records as one block.
  }
  const View<unsigned char*> bytes(reinterpret_cast<unsigned char*>(records.data()),
                                   records.size() * sizeof(Record));
  Kokkos::deep_copy(exec, bytes, 0);
}

} // namespace tercet::md_sched::detail
