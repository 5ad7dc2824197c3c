// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/md_sched/patch_grid.hpp>

#include "common/cutoff.hpp"
#include "common/text.hpp"
#include "decomposition/reduced_cell.hpp"

#include <tercet/core/detail/launch.hpp>
#include <tercet/core/detail/random.hpp>
#include <tercet/core/views.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

namespace tercet::md_sched {
namespace {

using detail::axis_names;
/// The fractional range that an axis must cover.
struct Span {
  double length = 1;
  double middle = 0;
};
using Spans = std::array<Span, 3>;

/// Takes one atom from each of as many equal runs as the sample has entries; all, if they fit.
struct SampleAtoms {
  AnyPositions positions;
  View<Vector*> sample;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const auto atoms = static_cast<Index>(positions.extent(0));
    const auto size = static_cast<Index>(sample.size());
    const Index first = atoms * i / size;
    const Index run = atoms * (i + 1) / size - first;
    const Index atom = first + static_cast<Index>(detail::random_bits(0, i) % run);
    sample(i) = {positions(atom, 0), positions(atom, 1), positions(atom, 2)};
  }
};

/// The range of the values within Tukey's far fences (three interquartile ranges) plus `slack`.
Span span_without_outliers(std::vector<double> values, double slack) {
  if (values.empty()) {
    return {0, 0};
  }
  std::sort(values.begin(), values.end());
  const double lower_quartile = values[values.size() / 4];
  const double upper_quartile = values[values.size() - 1 - values.size() / 4];
  const double fence = 3 * (upper_quartile - lower_quartile) + slack;
  const double low = *std::lower_bound(values.begin(), values.end(), lower_quartile - fence);
  const double high = *(std::upper_bound(values.begin(), values.end(), upper_quartile + fence) - 1);
  return {high - low, (low + high) / 2};
}

/// The same along a periodic axis, whose circle is cut open at the widest gap between the values.
/// Atoms that take up half of it or more get the whole axis.
Span span_on_circle(std::vector<double> values, double slack) {
  if (values.empty()) {
    return {};
  }
  for (double& value : values) {
    value -= std::round(value);
  }
  std::sort(values.begin(), values.end());
  double start = values.front();
  double widest = values.front() + 1 - values.back();
  for (std::size_t k = 1; k < values.size(); ++k) {
    if (values[k] - values[k - 1] > widest) {
      widest = values[k] - values[k - 1];
      start = values[k];
    }
  }
  for (double& value : values) {
    value += value < start ? 1 : 0;
  }
  const Span span = span_without_outliers(std::move(values), slack);
  return span.length < 0.5 ? span : Span{};
}

/// The fractional coordinates of a sample of the atoms, axis by axis.
using Coordinates = std::array<std::vector<double>, 3>;

Coordinates sample_coordinates(const ExecutionSpace& exec, const Box& box,
                               const AnyPositions& positions) {
  constexpr Index max_sample = 16384;
  const Index size = std::min(static_cast<Index>(positions.extent(0)), max_sample);
  const auto sample = allocate<Vector*>(exec, "tercet::md_sched::grid::sample", size);
  Kokkos::parallel_for("tercet::md_sched::grid::sample", detail::RangePolicy<>(exec, 0, size),
                       SampleAtoms{positions, sample});
  Coordinates coordinates;
  for (const Vector& position : to_host(exec, sample)) {
    if (detail::in_range(position)) { // bin_atoms names the others
      const Vector fractional = box.fractional(position);
      for (int d = 0; d < 3; ++d) {
        coordinates[d].push_back(fractional[d]);
      }
    }
  }
  return coordinates;
}

/// Shear brings a cell's faces together, which makes its patches long slivers that reach across
/// many images. The caller's own vectors are kept if NAMD would accept them, or unless the reduced
/// cell is far better.
Box cell_to_cut(const Box& box, double range) {
  constexpr double min_gain = 4;
  if (detail::least_width(box) >= range) {
    return box;
  }
  const auto room = [](const Box& cell) { return cell.width(0) * cell.width(1) * cell.width(2); };
  const Box reduced = detail::reduced_cell(box);
  return room(reduced) > min_gain * room(box) ? reduced : box;
}

/// The rule for the number of patches. Counts are doubles until they are known to be in range.
struct Sizing {
  Box box;
  Spans spans;
  AxisFlags two_away;
  double size; // of a patch without twoAway, in Å

  [[nodiscard]] int away(int d) const { return two_away[d] ? 2 : 1; }
  [[nodiscard]] double min_count(int d) const { return away(d) + (box.periodic(d) ? 0 : 1); }
  /// As many patches as fit into the period.
  [[nodiscard]] double count_in_period(int d) const {
    return std::max(min_count(d), std::floor(box.width(d) * away(d) / size));
  }
  /// As many patches as cover the span.
  [[nodiscard]] double count_over_span(int d) const {
    return std::max(min_count(d), std::ceil(spans[d].length * box.width(d) * away(d) / size));
  }
  [[nodiscard]] bool fills_period(int d) const {
    return box.periodic(d) && count_in_period(d) <= count_over_span(d);
  }
  [[nodiscard]] double count(int d) const {
    return fills_period(d) ? count_in_period(d) : count_over_span(d);
  }
  [[nodiscard]] double patches() const { return count(0) * count(1) * count(2); }

  /// Grows the patches until there are at most `limit`, or as few as there can be.
  [[nodiscard]] Sizing coarsened(double limit) const {
    Sizing result = *this;
    while (result.patches() > std::max(limit, min_count(0) * min_count(1) * min_count(2))) {
      result.size *= 1.01;
    }
    return result;
  }

  /// Atoms up to `range` apart must lie in patches that are within reach of each other.
  [[nodiscard]] PatchAxis axis(int d, double range) const {
    const double n = count(d);
    if (!fills_period(d)) {
      const double length = n * size / away(d) / box.width(d);
      return {static_cast<int>(n), away(d), length, spans[d].middle - length / 2};
    }
    const bool thin = n == away(d) && box.width(d) < range;
    const double reach = thin ? std::ceil(range * n / box.width(d)) : away(d);
    require(reach <= max_reach, "cutoff: expected at most ", max_reach * box.width(d) / n,
            " Å with skin and padding, for a cell ", box.width(d), " Å wide along ", axis_names[d],
            ", got ", range);
    return {.count = static_cast<int>(n), .reach = static_cast<int>(reach)};
  }
};

/// Finds the spans of the open axes. If patches all over the cell would be mostly vacuum, and so
/// grow large, it finds those of the periodic axes too.
void find_spans(const ExecutionSpace& exec, const AnyPositions& positions, double max_patches,
                Sizing& sizing) {
  constexpr double large_patch = 32; // Å
  const Box& box = sizing.box;
  std::optional<Coordinates> sample;
  const auto coordinates = [&](int d) {
    if (!sample) {
      sample = sample_coordinates(exec, box, positions);
    }
    return (*sample)[d];
  };
  for (int d = 0; d < 3; ++d) {
    if (!box.periodic(d)) {
      sizing.spans[d] = span_without_outliers(coordinates(d), sizing.size);
    }
  }
  if (sizing.coarsened(max_patches).size > std::max(large_patch, 2 * sizing.size)) {
    for (int d = 0; d < 3; ++d) {
      if (box.periodic(d)) {
        sizing.spans[d] = span_on_circle(coordinates(d), sizing.size / box.width(d));
      }
    }
  }
}

void check_options(const PatchOptions& options) {
  detail::require_cutoff(options.cutoff);
  for (const auto& [name, value] :
       {std::pair{"skin", options.skin}, std::pair{"padding", options.padding},
        std::pair{"margin", options.margin}}) {
    require(value >= 0 && value <= max_length, name, ": expected 0 to ", max_length, " Å, got ",
            value);
  }
  require(options.min_atoms_per_patch >= 0, "min_atoms_per_patch: expected 0 or more, got ",
          options.min_atoms_per_patch);
  require(options.min_patches >= 1, "min_patches: expected 1 or more, got ", options.min_patches);
}

void check_axis(const PatchAxis& axis, bool periodic, const char* name) {
  require(axis.count >= 1, "axis ", name, ": expected 1 or more patches, got ", axis.count);
  require(axis.reach >= 1 && axis.reach <= max_reach, "axis ", name, ": expected a reach of 1 to ",
          max_reach, ", got ", axis.reach);
  require(detail::is_finite(axis.origin), "axis ", name, ": expected a finite origin, got ",
          axis.origin);
  require(detail::is_finite(axis.length) && axis.length > 0 && (!periodic || axis.length <= 1),
          "axis ", name, ": expected a positive length",
          periodic ? " of at most 1, as it is periodic" : "", ", got ", axis.length);
}

} // namespace

PatchGrid::PatchGrid(const Box& box, const Kokkos::Array<PatchAxis, 3>& axes)
    : box_(box), axes_(axes) {
  double patches = 1;
  double steps = 1; // over all patches, in both directions, the zero step included
  for (int d = 0; d < 3; ++d) {
    check_axis(axes[d], box.periodic(d), axis_names[d]);
    const double n = axes[d].count;
    const double reach = box.periodic(d) ? axes[d].reach : std::min<double>(axes[d].reach, n - 1);
    patches *= n;
    steps *= n * (2 * reach + 1) - (box.periodic(d) ? 0 : reach * (reach + 1));
  }
  const double computes = (steps + patches) / 2;
  require(computes <= max_computes, "grid: expected at most ", max_computes, " computes, got ",
          computes);
  compute_count_ = static_cast<Index>(computes);
}

PatchGrid make_patch_grid(const ExecutionSpace& exec, const Box& box, const AnyPositions& positions,
                          const PatchOptions& options) {
  check_options(options);
  const double range = options.cutoff + options.skin + options.padding;
  const double size = range + options.margin;
  const double limit = options.min_atoms_per_patch == 0
                           ? HUGE_VAL
                           : static_cast<double>(positions.extent(0)) / options.min_atoms_per_patch;

  Sizing finest{cell_to_cut(box, range), {}, options.two_away, size};
  find_spans(exec, positions, limit, finest);
  for (int d = 0; d < 3 && finest.coarsened(limit).patches() < options.min_patches; ++d) {
    finest.two_away[d] = true;
  }
  const Sizing sizing = finest.coarsened(limit);
  require(sizing.patches() <= max_computes, "grid: expected at most ", max_computes,
          " computes, got ", sizing.patches(), " patches");
  return {sizing.box, {sizing.axis(0, range), sizing.axis(1, range), sizing.axis(2, range)}};
}

} // namespace tercet::md_sched
