// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// All measurements are collective, and count the ranks together.

#include "cli/shell/job.hpp"

namespace tercet::cli {

/// The time of one call of `work` on the slowest rank, including the kernels that it enqueues.
double seconds_of(const std::function<void()>& work);

/// The shortest time among `repeats` calls of `work`, after one call to warm up.
double best_seconds(const std::function<void()>& work, int repeats = 7);

/// `best_seconds` for work that does not wait. As in a solver or a simulation, a GPU starts one
/// call while the next is being launched, so there it is the time of one call among eight.
double seconds_per_call(const std::function<void()>& work, int repeats = 5);

/// Measures the bytes per second, read plus written, of a copy far larger than any cache.
double measure_copy_bandwidth();

/// Measures the double-precision flops per second of independent, vectorised FMAs.
double measure_fma_rate();

} // namespace tercet::cli
