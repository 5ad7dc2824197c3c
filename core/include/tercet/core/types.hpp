#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace tercet {

/// The backend that Tercet's kernels are compiled for. Every call takes an instance of it first.
using ExecutionSpace = Kokkos::DefaultExecutionSpace;

/// Where the kernels' data lives.
using MemorySpace = ExecutionSpace::memory_space;

/// Sizes and offsets.
using Index = std::int64_t;

/// The View type of every interface: the first index runs fastest, on all backends.
template <class DataType>
using View = Kokkos::View<DataType, Kokkos::LayoutLeft, MemorySpace>;

} // namespace tercet
