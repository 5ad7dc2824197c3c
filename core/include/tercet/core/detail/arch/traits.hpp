// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// What kernels may ask about the processor that they are compiled for. A trait chooses a schedule,
// a tile size or a memory layout, and never the mathematics.

#include <tercet/core/detail/arch/backend.hpp>
#include <tercet/core/types.hpp>

#include <type_traits>

namespace tercet::detail {

struct CpuProcessor {
  /// A warp has several threads, which share a work item and talk through ballots and shuffles.
  /// Otherwise it is a single thread.
  static constexpr bool has_warps = false;
  /// One thread works on a SIMD register of numbers.
  static constexpr bool has_simd = true;
  /// Neighbouring threads should touch neighbouring addresses. Otherwise each thread should walk
  /// through a run of its own.
  static constexpr bool coalesces_accesses = false;
  /// The hardware overlaps independent instructions of one thread by itself. Otherwise the code
  /// must issue all its loads before it uses the first.
  static constexpr bool runs_out_of_order = true;
  /// A thread relies on its caches: it must prefetch when it reads more streams than the hardware
  /// follows, and avoid strides that map them all to one cache set.
  static constexpr bool relies_on_caches = true;
  /// An array stays in registers only if all its indices are known at compile time.
  static constexpr bool needs_constant_indices = false;
  /// Atomic additions of reals are cheaper than a private copy of the sums for each thread.
  static constexpr bool has_fast_atomics = false;
  /// Loads of data that a kernel does not write can take a faster path.
  static constexpr bool has_read_only_cache = false;
  /// Host data must be copied before a kernel can read it at full speed.
  static constexpr bool has_own_memory = false;
  /// The unused numbers that end a row in scratch memory, against bank conflicts.
  static constexpr int bank_padding = 0;

#if defined(__AVX512F__)
  static constexpr int vector_bytes = 64;
#elif defined(__AVX__)
  static constexpr int vector_bytes = 32;
#else
  static constexpr int vector_bytes = 16;
#endif
#if defined(__AVX512F__) || defined(__aarch64__)
  static constexpr int vector_registers = 32;
#else
  static constexpr int vector_registers = 16;
#endif
  /// An instruction can leave some lanes unchanged at no extra cost.
  static constexpr bool has_masked_arithmetic = vector_bytes == 64;
  /// A fused multiply-add delays a store, as on AMD's Zen 3, where both need one register port. A
  /// loop that stores all its sums is then faster with a separate addition.
  static constexpr bool fma_delays_stores = vector_bytes == 32;
};

/// The same traits for the GPUs of NVIDIA and AMD.
struct GpuProcessor {
  static constexpr bool has_warps = true;
  static constexpr bool has_simd = false;
  static constexpr bool coalesces_accesses = true;
  static constexpr bool runs_out_of_order = false;
  static constexpr bool relies_on_caches = false;
  static constexpr bool needs_constant_indices = true;
  static constexpr bool has_fast_atomics = true;
  static constexpr bool has_read_only_cache = true;
  static constexpr bool has_own_memory = true;
  static constexpr int bank_padding = 1;
  static constexpr int vector_bytes = 0;
  static constexpr int vector_registers = 0;
  static constexpr bool has_masked_arithmetic = true;
  static constexpr bool fma_delays_stores = false;
};

#if defined(TERCET_GPU_SCHEDULES)
using Processor = GpuProcessor;
#else
using Processor = CpuProcessor;
#endif

/// A size that was tuned for each kind of processor.
struct Tuning {
  int gpu;
  int cpu;
};

/// The value for this processor, as in `tuned({.gpu = 256, .cpu = 8})`.
KOKKOS_FORCEINLINE_FUNCTION constexpr int tuned(Tuning values) {
  return std::is_same_v<Processor, GpuProcessor> ? values.gpu : values.cpu;
}

/// Whether kernels run apart from the host, where teams have many threads. It is false for the
/// emulated warps of the tests. It compares execution spaces, because the host can reach the memory
/// of an MI300A or a GH200.
inline constexpr bool has_device =
    !std::is_same_v<ExecutionSpace, Kokkos::DefaultHostExecutionSpace>;

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
static_assert(has_device, "kernels that are compiled for a GPU must be launched in whole warps");
#endif

} // namespace tercet::detail
