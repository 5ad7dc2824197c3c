// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/lattice/hadrons/jackknife.hpp>

#include <cmath>
#include <limits>

namespace tercet::lattice {

Estimate jackknife(const std::vector<std::vector<double>>& samples, const Derivation& derive) {
  require(!samples.empty(), "samples: expected at least one");
  const auto count = static_cast<double>(samples.size());
  std::vector<double> mean = samples.front();
  for (std::size_t i = 1; i < samples.size(); ++i) {
    require(samples[i].size() == mean.size(), "samples: expected ", mean.size(),
            " numbers in each, got ", samples[i].size());
    for (std::size_t k = 0; k < mean.size(); ++k) {
      mean[k] += (samples[i][k] - mean[k]) / static_cast<double>(i + 1);
    }
  }
  Estimate estimate{derive ? derive(mean) : mean, {}};
  const std::size_t size = estimate.values.size();
  if (samples.size() == 1) {
    estimate.errors.assign(size, std::numeric_limits<double>::quiet_NaN());
    return estimate;
  }

  // Welford's running mean and spread. A correlator's square may underflow, so hypot adds them.
  estimate.errors.assign(size, 0);
  std::vector<double> centre(size);
  double taken = 0;
  for (const std::vector<double>& sample : samples) {
    std::vector<double> others(mean.size());
    for (std::size_t k = 0; k < mean.size(); ++k) {
      others[k] = mean[k] + (mean[k] - sample[k]) / (count - 1);
    }
    const std::vector<double> values = derive ? derive(others) : others;
    require(values.size() == size, "derive: expected ", size, " numbers each time, got ",
            values.size());
    ++taken;
    const double weight = std::sqrt((taken - 1) / taken * (count - 1) / count);
    for (std::size_t k = 0; k < size; ++k) {
      const double deviation = values[k] - centre[k];
      centre[k] += deviation / taken;
      estimate.errors[k] = std::hypot(estimate.errors[k], weight * deviation);
    }
  }
  return estimate;
}

} // namespace tercet::lattice
