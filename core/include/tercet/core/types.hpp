// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// The types of every interface, and the rules that all calls follow.
///
/// - **Instances.** A call takes an execution space instance, `exec`, first. It enqueues its
///   kernels and copies there and returns. A call that also fences `exec` says so.
/// - **Plans.** A plan checks its input once, and owns tables and workspace. Like a View it is a
///   handle: copies share it, and calls take it by const reference. Calls on one plan take turns,
///   so if another instance has unfinished work in it, the call first fences all instances.
/// - **Ranks.** A plan spans ranks if its constructor gets them right after `exec`: as Ranks, or
///   within the module's `Partition` where that cuts the data.
/// - **Errors.** A bad argument throws an Error before any output is written.

#include <tercet/core/config.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace tercet {

/// The backend that Tercet's kernels are compiled for.
using ExecutionSpace = Kokkos::DefaultExecutionSpace;

/// Where the kernels' data lives.
using MemorySpace = ExecutionSpace::memory_space;

/// Sizes and offsets.
using Index = std::int64_t;

/// The Views that Tercet allocates: the first index runs fastest, on all backends. Calls also take
/// your own; see AnyView.
template <class DataType>
using View = Kokkos::View<DataType, Kokkos::LayoutLeft, MemorySpace>;

} // namespace tercet
