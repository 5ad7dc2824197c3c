// SPDX-License-Identifier: BSD-3-Clause

#include "cli/lattice/series.hpp"

#include <tercet/lattice/hadrons/jackknife.hpp>

#include <algorithm>
#include <cmath>

namespace tercet::cli {
namespace {

/// The real and imaginary parts of each sample's values, in turn.
std::vector<std::vector<double>> reals_of(const std::vector<Correlators>& samples) {
  std::vector<std::vector<double>> reals;
  for (const Correlators& sample : samples) {
    const auto* first = reinterpret_cast<const double*>(sample.values.data());
    reals.emplace_back(first, first + 2 * sample.values.size());
  }
  return reals;
}

Correlators with_reals(Correlators correlators, const std::vector<double>& reals) {
  std::ranges::copy(reals, reinterpret_cast<double*>(correlators.values.data()));
  return correlators;
}

Value cell_of(double value) {
  return std::isfinite(value) ? Value(value) : Value{};
}

} // namespace

std::vector<Series> analyse(const std::vector<Correlators>& samples, const Analysis& analysis) {
  std::vector<Series> all = analysis(samples.front());
  if (samples.size() == 1) {
    return all;
  }
  const lattice::Estimate estimate =
      lattice::jackknife(reals_of(samples), [&](const std::vector<double>& mean) {
        std::vector<double> joined;
        for (const Series& series : analysis(with_reals(samples.front(), mean))) {
          joined.insert(joined.end(), series.values.begin(), series.values.end());
        }
        return joined;
      });
  Index first = 0;
  for (Series& series : all) {
    const Index end = first + std::ssize(series.values);
    series.values.assign(estimate.values.begin() + first, estimate.values.begin() + end);
    series.errors.assign(estimate.errors.begin() + first, estimate.errors.begin() + end);
    first = end;
  }
  return all;
}

MeanCorrelators::MeanCorrelators(const std::vector<Correlators>& samples)
    : values(samples.front()) {
  if (samples.size() > 1) {
    const lattice::Estimate estimate = lattice::jackknife(reals_of(samples));
    values = with_reals(values, estimate.values);
    errors = with_reals(values, estimate.errors);
  }
}

void report_series(const std::vector<Series>& all, Report& report, bool in_text) {
  const auto add = [&](const std::string& key, const std::vector<double>& values) {
    if (!values.empty()) {
      report.set({key, in_text ? key : ""}, values);
    }
  };
  for (const Series& series : all) {
    add(series.key, series.values);
    add(series.key + "_error", series.errors);
  }
}

void tabulate_series(const std::vector<Series>& all, const char* index, const std::string& ending,
                     Report& report) {
  Table table{{index}};
  const auto add = [&](const std::string& heading, const std::vector<double>& values) {
    table.columns.emplace_back(heading);
    for (std::size_t t = 0; t < values.size(); ++t) {
      if (t == table.rows.size()) {
        table.rows.push_back({t});
      }
      table.rows[t].push_back(cell_of(values[t]));
    }
  };
  for (const Series& series : all) {
    if (series.key.ends_with(ending)) {
      add(series.key, series.values);
      if (!series.errors.empty()) {
        add("error", series.errors);
      }
    }
  }
  report.set_table({"", ending}, std::move(table));
}

Curve curve_of(const std::vector<Series>& all, const std::string& key, Curve look, int first,
               int end, int source_t) {
  const auto series = std::ranges::find(all, key, &Series::key);
  for (int d = first; d < end && series != all.end(); ++d) {
    const std::size_t t = (source_t + d + series->values.size()) % series->values.size();
    look.points.push_back({static_cast<double>(d), series->values[t]});
    if (!series->errors.empty()) {
      look.errors.push_back(series->errors[t]);
    }
  }
  return look;
}

} // namespace tercet::cli
