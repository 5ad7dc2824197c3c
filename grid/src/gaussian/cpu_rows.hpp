// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "gaussian/cpu_window.hpp"

namespace tercet::grid::detail {

/// Whether a task of low degree takes the RowWalk. If the planes of the caller's grid lie a
/// multiple of 4 KiB apart, all points of a column compete for one set of the cache, and a wide
/// sphere waits for memory at every step.
template <class Values>
KOKKOS_FORCEINLINE_FUNCTION bool walks_by_rows(const Gaussian& gaussian, const Values& storage) {
  constexpr int least_reach = 16;
  return storage.stride[2] * sizeof(*storage.values) % 4096 == 0 &&
         gaussian.reach[0] >= least_reach;
}

/// The walk of cpu_window.hpp in the order of a grid's memory, for stepped spheres: a section is a
/// plane, and a block's rows run along x, strip by strip.
template <class Real, int Degree, bool Sums>
class RowWalk {
public:
  using Shape = SteppedSphere<Real>;
  static constexpr int axis = 0;
  static constexpr int rows = rows_for<Shape>(Degree, Sums);

  KOKKOS_FORCEINLINE_FUNCTION RowWalk(const Shape& /*shape*/, const Window<Real>& window,
                                      int degree)
      : x_powers_(degree, window.x, window.x.count), window_(window), blocks_(window),
        strips_(window.x.count / width),
        to_next_plane_(window.z.count > 1 ? window.z.address[1] - window.z.address[0] : 0) {
    for (int s = 0; s < strips_; ++s) {
      nearest_[s] = -largest_lane<Real>(-load_lanes(&window.x.near[s * width]));
      middle_ = nearest_[s] < nearest_[middle_] ? s : middle_;
    }
  }

  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_section(const F& f) const {
    for (int k = 0; k < window_.z.count; ++k) {
      const Coordinate<Lanes<Real>> z{broadcast(window_.z.offset[k]),
                                      broadcast(window_.z.factor[k]), Lanes<Real>{}, Lanes<Real>{}};
      f(z, window_.z.address[k],
        [&](const auto& g) TERCET_INLINE_LAMBDA { for_each_block(window_.z.far[k], g); });
    }
  }

  /// The rows are too short for the hardware to see where they lead.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(const Real* point) const {
    prefetch_l2(point, to_next_plane_);
  }

private:
  static constexpr int width = lane_count<Real>;

  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_block(Real key, const F& f) const {
    Real of_rows[Window<Real>::length];
    for (int j = 0; j < Window<Real>::first_row + window_.y.count + rows - 1; j += width) {
      store_lanes<Real>(&of_rows[j], Shape::room_along_x(load_lanes(&window_.y.far[j]),
                                                         load_lanes(&window_.y.near[j]), key));
    }
    Interval reached{middle_, middle_};
    for (int b = 0; b < blocks_.count(); ++b) {
      Lanes<Real> rooms[rows];
      Real most = -1;
      TERCET_UNROLL
      for (int r = 0; r < rows; ++r) {
        rooms[r] = broadcast(of_rows[blocks_.row(b, r)]);
        most = Kokkos::max(most, lane_of(rooms[r], 0));
      }
      if (most < nearest_[middle_]) {
        continue;
      }
      fit(reached, most);
      const typename Shape::Unweighted unweighted;
      f([&](int r) { return blocks_.row(b, r); }, unweighted,
        [&](const auto& g) TERCET_INLINE_LAMBDA {
          TERCET_NO_UNROLL
          for (int i = reached.first * width; i <= reached.last * width; i += width) {
            const Lanes<Real> x2 = load_lanes(&window_.x.near[i]);
            g(
                i, window_.x.address[i], [&](int r) { return x2 <= rooms[r]; },
                [&](int n) { return load_lanes(&x_powers_.at[n][i]); });
          }
        });
    }
  }

  /// Moves the ends to the outermost strips that have a point within the room. They move little
  /// from one block to the next.
  KOKKOS_FORCEINLINE_FUNCTION void fit(Interval& strips, Real room) const {
    while (strips.first > 0 && nearest_[strips.first - 1] <= room) {
      --strips.first;
    }
    while (nearest_[strips.first] > room) {
      ++strips.first;
    }
    while (strips.last + 1 < strips_ && nearest_[strips.last + 1] <= room) {
      ++strips.last;
    }
    while (nearest_[strips.last] > room) {
      --strips.last;
    }
  }

  PowerTable<Degree, Real> x_powers_;
  Real nearest_[Window<Real>::capacity / width]; ///< Each strip's least squared distance.
  const Window<Real>& window_;
  RowBlocks<rows> blocks_;
  int strips_;
  Index to_next_plane_;
  int middle_ = 0; ///< The strip that is nearest to the centre.
};

} // namespace tercet::grid::detail
