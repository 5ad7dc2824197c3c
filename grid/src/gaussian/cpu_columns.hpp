// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "gaussian/cpu_window.hpp"

namespace tercet::grid::detail {

/// The usual walk of cpu_window.hpp: a section is a strip, and a block's columns run along z.
/// `Tabulated` says that the caller needs the powers, and `Sums` is as in rows_for.
template <class Shape, int Degree, bool Tabulated, bool Sums>
class ColumnWalk {
public:
  using Real = typename Shape::value_type;
  static constexpr int axis = 2;
  static constexpr int rows = rows_for<Shape>(degree_capacity(Degree), Sums);

  KOKKOS_FORCEINLINE_FUNCTION ColumnWalk(const Shape& shape, const Window<Real>& window, int degree)
      : z_powers_(degree, window.z, Tabulated ? window.z.count : 0), shape_(shape), window_(window),
        blocks_(window) {
    // Entries beyond the last block repeat it.
    for (int b = 0; Shape::stepped && b < blocks_.count(); b += width) {
      const auto of_row = [&](int r) {
        return make_lanes<Real>([&](int lane) {
          return window.y.near[blocks_.row(Kokkos::min(b + lane, blocks_.count() - 1), r)];
        });
      };
      Lanes<Real> least = of_row(0);
      TERCET_UNROLL
      for (int r = 1; r < rows; ++r) {
        least = of_row(r) < least ? of_row(r) : least;
      }
      store_lanes<Real>(&nearest_[b], least);
    }
    if constexpr (folds) {
      const int period = Kokkos::min(window.z_period, window.z.count);
      for (int n = 0; n <= Degree && window.z.count > long_column; ++n) {
        for (int k = window.z.count + period - 1; k >= 0; --k) {
          tails_[n][k] = k < window.z.count ? z_powers_.at[n][k] + tails_[n][k + period] : 0;
        }
      }
    }
  }

  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_section(const F& f) const {
    for (int n = 0; n < window_.x.count; n += width) {
      const int i = window_.backwards ? window_.x.count - width - n : n;
      const Coordinate<Lanes<Real>> x = window_.strip_at(i);
      f(x, window_.x.address[i], [&](const auto& g) TERCET_INLINE_LAMBDA { for_each_block(x, g); });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(const Real* /*point*/) const {}

private:
  using Stepped = SteppedSphere<Real>;
  static constexpr int width = lane_count<Real>;
  static constexpr int max_blocks = Window<Real>::capacity / rows;
  static constexpr Real margin = Stepped::margin;
  static constexpr int long_column = Window<Real>::long_column;
  /// The low degrees gain the most from summing planes, because they do the least for each point.
  static constexpr bool folds = Tabulated && Shape::stepped && degree_capacity(Degree) <= 2;

  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_block(const Coordinate<Lanes<Real>>& x,
                                                  const F& f) const {
    // A stepped sphere's heights are found beforehand, so that no loop waits for its length.
    Real heights[max_blocks];
    if constexpr (Shape::stepped) {
      const Real room = largest_lane<Real>(-x.near);
      for (int b = 0; b < blocks_.count(); b += width) {
        store_lanes<Real>(&heights[b], Stepped::height(room - load_lanes(&nearest_[b]), margin));
      }
    }
    for (int b = 0; b < blocks_.count(); ++b) {
      if (Shape::stepped && heights[b] < 1) {
        continue;
      }
      Coordinate<Lanes<Real>> y[rows];
      TERCET_UNROLL
      for (int r = 0; r < rows; ++r) {
        y[r] = window_.row_at(blocks_.row(b, r));
      }
      typename Shape::template Columns<rows> columns(shape_, x, y, window_.planes);
      Interval planes;
      if constexpr (Shape::stepped) {
        planes = entries_of(Shape::steps_of(heights[b]));
      } else {
        planes = entries_of(columns.steps());
      }
      if (planes.empty()) {
        continue;
      }
      columns.start();
      f([&](int r) { return blocks_.row(b, r); }, columns,
        [&](const auto& g) TERCET_INLINE_LAMBDA {
          int k = planes.first;
          const auto masked = [&](int last) TERCET_INLINE_LAMBDA {
            TERCET_NO_UNROLL
            for (; k <= last; ++k) {
              const Real key = window_.z.far[k];
              g(
                  k, window_.z.address[k], [&](int r) { return columns.covers(r, key); },
                  [&](int n) { return z_powers_.at[n][k]; });
            }
          };
          if constexpr (folds) {
            const Interval full = planes.size() > long_column ? full_planes(x, b) : Interval{};
            if (!full.empty()) {
              masked(full.first - 1);
              walk_folded(full, g);
              k = full.last + 1;
            }
          }
          masked(planes.last);
        });
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Interval entries_of(Interval steps) const {
    const Interval inside = intersection(steps, window_.planes);
    return {inside.first - window_.planes.first, inside.last - window_.planes.first};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Interval full_planes(const Coordinate<Lanes<Real>>& x,
                                                                 int block) const {
    Real farthest = window_.y.far[blocks_.row(block, 0)];
    TERCET_UNROLL
    for (int r = 1; r < rows; ++r) {
      farthest = Kokkos::max(farthest, window_.y.far[blocks_.row(block, r)]);
    }
    const Lanes<Real> room = -largest_lane<Real>(x.near) - farthest - Lanes<Real>{};
    return entries_of(Stepped::steps_of(lane_of(Stepped::height(room, -margin), 0)));
  }

  /// Visits each address of the planes only once, however often they wrap around the grid.
  template <class G>
  KOKKOS_FORCEINLINE_FUNCTION void walk_folded(Interval full, const G& g) const {
    const int period = Kokkos::min(window_.z_period, window_.z.count);
    const int end = full.first + Kokkos::min(period, full.size());
    // From plane k to its first image beyond the full planes.
    int beyond = (full.size() - 1) / period * period + period;
    TERCET_NO_UNROLL
    for (int k = full.first; k < end; ++k) {
      beyond -= k + beyond - period > full.last ? period : 0;
      g(
          k, window_.z.address[k], [](int /*r*/) { return everywhere; },
          [&](int n) { return broadcast(tails_[n][k]) - broadcast(tails_[n][k + beyond]); });
    }
  }

  PowerTable<Tabulated ? Degree : 0, Real> z_powers_;
  /// The sums of z_powers_ over an entry and all later ones at the same address.
  Real tails_[folds ? Degree + 1 : 1][folds ? 2 * Window<Real>::capacity : 1];
  Real nearest_[max_blocks]; ///< The least squared distance along y.
  const Shape& shape_;
  const Window<Real>& window_;
  RowBlocks<rows> blocks_;
};

} // namespace tercet::grid::detail
