// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <atomic>
#include <cstdint>

namespace tercet::md_sched::detail {

/// A number above all that earlier calls gave. It tells objects apart, and which is the older.
inline std::uint64_t next_serial() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

} // namespace tercet::md_sched::detail
