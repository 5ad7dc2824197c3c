// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// A warp on a CPU: its threads are fibers, and each runs alone until it meets the others at a vote,
// a shuffle or a barrier. A kernel that counts on lockstep in between therefore fails.

#include <cstdint>
#include <cstring>
#include <functional>

namespace tercet::detail::emulation {

/// Fills the scratch memory with NaN, and calls `thread` once in each fiber.
void run_warp(void* scratch, std::size_t bytes, const std::function<void()>& thread);

int lane();

/// Offers a word, and waits for the others. Returns all words; 0 from a thread that has ended.
const std::uint64_t* meet(std::uint64_t word);

std::uint64_t ballot(bool vote);

template <class T>
T shuffle(T value, int source) {
  static_assert(sizeof(T) <= sizeof(std::uint64_t));
  std::uint64_t word = 0;
  std::memcpy(&word, &value, sizeof(T));
  std::memcpy(&value, meet(word) + (source & (TERCET_EMULATED_WARP - 1)), sizeof(T));
  return value;
}

} // namespace tercet::detail::emulation
