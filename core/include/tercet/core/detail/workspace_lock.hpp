// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Copies of a plan share their workspace, so calls that use it take turns.

#include <tercet/core/detail/arch/traits.hpp>

#include <cstdint>
#include <mutex>
#include <optional>

namespace tercet::detail {

/// Belongs to one workspace, and knows which execution space instance may still be working in it.
class WorkspaceMutex {
  friend class WorkspaceLock;

  std::recursive_mutex mutex_; // A solve holds it while it calls its operator.
  std::optional<std::uint32_t> busy_instance_;
};

/// Keeps other host threads out of a workspace while a call enqueues its kernels. On a GPU, it
/// first fences the kernels that another instance has enqueued there.
class WorkspaceLock {
public:
  WorkspaceLock(const ExecutionSpace& exec, WorkspaceMutex& workspace)
      : workspace_(workspace), lock_(workspace.mutex_) {
    const std::uint32_t instance = Kokkos::Tools::Experimental::device_id(exec);
    // The fence is global, because the caller may have destroyed the other stream by now. A host
    // backend finishes each kernel before it returns.
    if (has_device && workspace.busy_instance_.value_or(instance) != instance) {
      Kokkos::fence("tercet::shared_workspace");
    }
    workspace.busy_instance_ = instance;
  }

  /// Fences the call's kernels, so that the next instance need not.
  void fence(const ExecutionSpace& exec, const char* label) const {
    exec.fence(label);
    release();
  }

  /// For a call that has fenced its instance by itself.
  void release() const { workspace_.busy_instance_.reset(); }

private:
  WorkspaceMutex& workspace_;
  std::scoped_lock<std::recursive_mutex> lock_;
};

} // namespace tercet::detail
