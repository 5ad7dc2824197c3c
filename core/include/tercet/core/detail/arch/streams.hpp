// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// What copies need to run beside kernels, and Kokkos lacks. Without a GPU, all work is done when
// its call returns.

#include <tercet/core/types.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace tercet::detail {

/// The number of the GPU that the calling thread has chosen in the vendor's runtime, or else 0.
int current_gpu();

/// An instance on a stream that another library owns, given as the number by which Python passes
/// it on. 0 is the vendor's default stream. Without a GPU, it is the default instance.
ExecutionSpace instance_on_stream(std::uintptr_t stream);

/// Enqueues a copy between any two places that do not overlap, on the host or on the GPU.
void copy_bytes(const ExecutionSpace& exec, const void* from, std::size_t bytes, void* to);

/// Whether a GPU copies from and to this address directly. For other host memory, its driver goes
/// through a buffer with one thread, and makes the caller wait.
bool is_pinned(const void* address);

/// A place among the work that was enqueued on an execution space instance.
class Event {
public:
  Event();

  /// Moves it behind all that `exec` has been given so far.
  void record(const ExecutionSpace& exec) const;

  /// Makes what `exec` is given from now on wait for that place.
  void hold(const ExecutionSpace& exec) const;

  /// Returns when that place is reached, or at once if there is none yet.
  void wait() const;

private:
  std::shared_ptr<void> handle_;
};

} // namespace tercet::detail
