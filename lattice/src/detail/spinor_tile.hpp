#pragma once

#include <tercet/lattice/accessor.hpp>

namespace tercet::lattice::detail {

/// Up to Length consecutive sites of one parity, with the site index fastest.
///
/// A site's reals lie in up to 12 distant streams, more than a CPU prefetches well. A tile reads
/// each stream in one burst, and leaves its sites side by side for SIMD.
template <class Real, int Length>
struct SpinorTile {
  alignas(64) Real reals[Spinor<Real>::size][Length];

  /// Reads `count` sites from `first` on.
  template <class Accessor>
  KOKKOS_FUNCTION void load(const Accessor& field, Site first, int count) {
    constexpr int width = Accessor::width;
    for (int v = 0; v < Spinor<Real>::size / width; ++v) {
      const auto* vectors = &field.vector_at(first, v);
      for (int s = 0; s < count; ++s) {
        for (int lane = 0; lane < width; ++lane) {
          reals[v * width + lane][s] =
              field.value({first.parity, first.cb + s}, vectors[s].lanes[lane]);
        }
      }
    }
  }

  /// Site s, callable with (spin, colour) as a Spinor is.
  KOKKOS_FORCEINLINE_FUNCTION auto operator[](int s) const {
    return [this, s](int spin, int colour) {
      const int k = 2 * (Spinor<Real>::colours * spin + colour);
      return Kokkos::complex<Real>(reals[k][s], reals[k + 1][s]);
    };
  }
};

} // namespace tercet::lattice::detail
