// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Quantities with a value for each time slice, and with errors if there are several configurations.

#include "cli/lattice/hadrons.hpp"
#include "cli/plot/chart.hpp"

namespace tercet::cli {

/// A quantity on each slice. It is NaN where it is undefined.
struct Series {
  std::string key;
  std::vector<double> values;
  std::vector<double> errors{}; ///< Empty for one configuration.
};

/// Computes series, without errors, from correlators.
using Analysis = std::function<std::vector<Series>(const Correlators&)>;

/// The analysis of the samples' mean, with jackknife errors if there are several.
std::vector<Series> analyse(const std::vector<Correlators>& samples, const Analysis& analysis);

/// The samples' mean, and the errors of its real and imaginary parts if there are several.
struct MeanCorrelators {
  explicit MeanCorrelators(const std::vector<Correlators>& samples);

  Correlators values;
  std::optional<Correlators> errors{};
};

/// Adds each series as a list, and its errors under the key with `_error`.
/// @param in_text Whether the text has them too, and not only the JSON.
void report_series(const std::vector<Series>& all, Report& report, bool in_text = true);

/// Adds a table to the text alone, with a row for each slice. Its columns are the series whose keys
/// end with `ending`.
void tabulate_series(const std::vector<Series>& all, const char* index, const std::string& ending,
                     Report& report);

/// The points of a series at the distances from `first` to before `end`, with their error bars.
/// @param source_t The index of the distance 0.
Curve curve_of(const std::vector<Series>& all, const std::string& key, Curve look, int first,
               int end, int source_t = 0);

} // namespace tercet::cli
