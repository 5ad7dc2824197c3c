// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/lattice/momentum.hpp>

#include "field/checks.hpp"
#include "field/columns.hpp"
#include "field/torus.hpp"
#include "field/transpose_buffer.hpp"

namespace tercet::lattice::detail {

/// The phase of a momentum, as a function of the site in the whole lattice.
class PlaneWave {
public:
  PlaneWave(const Geometry& whole, const Momentum& p, const Coordinates& origin)
      : torus_{whole}, n_{p.x, p.y, p.z, p.t} {
    for (int mu = 0; mu < 4; ++mu) {
      require_enumerator("waves", p.waves[mu], Wave::i_sin, "exp, cos or i_sin");
      waves_[mu] = p.waves[mu];
      origin_[mu] = origin[mu];
    }
    require_site("origin", whole, origin);
  }

  /// The complex conjugate.
  [[nodiscard]] PlaneWave reversed() const {
    PlaneWave wave = *this;
    for (Index& n : wave.n_) {
      n = -n;
    }
    return wave;
  }

  KOKKOS_FUNCTION bool is_one() const { return is_one(0) && is_one(1) && is_one(2) && is_one(3); }

  KOKKOS_FUNCTION Pair<double> operator()(Index lex) const {
    Pair<double> phase{1, 0};
    for (int mu = 0; mu < 4; ++mu) {
      if (!is_one(mu)) {
        const int extent = torus_.extent(mu);
        const Index turns = n_[mu] * (torus_.coordinate(lex, mu) - origin_[mu]) % extent;
        const double angle = 2 * Kokkos::numbers::pi * static_cast<double>(turns) / extent;
        phase = phase * Pair<double>{waves_[mu] == Wave::i_sin ? 0 : Kokkos::cos(angle),
                                     waves_[mu] == Wave::cos ? 0 : Kokkos::sin(angle)};
      }
    }
    return phase;
  }

private:
  KOKKOS_FUNCTION bool is_one(int mu) const { return n_[mu] == 0 && waves_[mu] != Wave::i_sin; }

  Torus torus_;
  Index n_[4];
  int origin_[4] = {};
  Wave waves_[4] = {};
};

/// A plane wave on one time slice or on all, and zero elsewhere, for the packs of a rank's block.
class SiteFactor {
public:
  /// 1 everywhere.
  explicit SiteFactor(const Geometry& geometry)
      : SiteFactor(Partition(geometry), PlaneWave(geometry, {}, {}), std::nullopt) {}

  SiteFactor(const Partition& partition, const PlaneWave& wave, std::optional<int> t)
      : window_(window_of(partition)), wave_(wave), end_cb_(partition.local().half_volume()) {
    if (t) {
      require_slice(partition.whole(), *t);
      const Index per_slice = partition.local().slice_volume() / 2;
      first_cb_ = (*t - partition.origin()[3]) * per_slice;
      end_cb_ = first_cb_ + per_slice;
    }
  }

  /// Whether it is zero at all of a pack's sites.
  KOKKOS_FUNCTION bool vanishes(SitePack sites) const {
    return sites.cb >= end_cb_ || sites.cb + sites.count <= first_cb_;
  }

  /// The factors of a pack.
  struct Values {
    Sum phase;
    Lanes<double> inside; // 1 on the slice

    /// Outside the slice it gives zero, even for a value that is not finite.
    KOKKOS_FORCEINLINE_FUNCTION Sum times(const Sum& value) const {
      const Sum product = phase * value;
      return {inside > 0 ? product.re : Lanes<double>{}, inside > 0 ? product.im : Lanes<double>{}};
    }
  };

  KOKKOS_FUNCTION Values operator()(SitePack sites) const {
    double parts[3][lane_count<double>] = {};
    for_each_lex(
        window_.inner.geometry, sites.parity, sites.cb, sites.count, [&](int lane, Index lex) {
          const Pair<double> phase = wave_.is_one() ? Pair<double>{1, 0} : wave_(window_(lex));
          parts[0][lane] = phase.re;
          parts[1][lane] = phase.im;
          parts[2][lane] = vanishes({sites.parity, sites.cb + lane, 1}) ? 0 : 1;
        });
    return {{load_lanes(parts[0]), load_lanes(parts[1])}, load_lanes(parts[2])};
  }

private:
  Window window_;
  PlaneWave wave_;
  Index first_cb_ = 0;
  Index end_cb_;
};

/// out = factor * left * in * right, where `right` is a product of gamma matrices.
void map_propagator(const char* label, const ExecutionSpace& exec, const SiteFactor& factor,
                    const SpinMatrix& left, const ConstPropagator& in, const SpinMatrix& right,
                    const Propagator& out);

} // namespace tercet::lattice::detail
