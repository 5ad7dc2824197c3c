// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// Statistical errors over gauge configurations, on the host.

#include <tercet/core/error.hpp>

#include <functional>
#include <vector>

namespace tercet::lattice {

/// Some quantities with their errors. What is undefined is NaN.
struct Estimate {
  std::vector<double> values; ///< From the mean of all samples.
  std::vector<double> errors; ///< One standard deviation of each.
};

/// Computes some quantities, always as many, from a mean of the samples.
using Derivation = std::function<std::vector<double>(const std::vector<double>& mean)>;

/// The jackknife. With f_i derived from the mean of all N samples but the i-th, the squared error
/// is (N - 1) / N times the sum of (f_i - mean f)^2. One sample gives no errors.
/// @param samples Independent measurements of the same numbers, one for each configuration.
/// @param derive By default, the quantities are the means themselves.
/// @throws Error for no samples, or if they or the derived quantities differ in size.
Estimate jackknife(const std::vector<std::vector<double>>& samples, const Derivation& derive = {});

} // namespace tercet::lattice
