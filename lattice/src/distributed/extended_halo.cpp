// SPDX-License-Identifier: BSD-3-Clause

#include "distributed/extended_halo.hpp"

#include <tercet/core/detail/launch.hpp>

namespace tercet::lattice::detail {

/// Runs over the inner numbers.
struct CopyBlock {
  Window window;
  int per_site;
  View<Complex*> inner;
  View<Complex*> outer;
  bool outwards;

  KOKKOS_FUNCTION void operator()(Index i) const {
    Complex& there = outer(window(i / per_site) * per_site + i % per_site);
    (outwards ? there : inner(i)) = outwards ? inner(i) : there;
  }
};

/// Runs over two faces: the block's first and last planes into a buffer, or a buffer into the
/// halo planes ahead and behind.
struct CopyFaces {
  View<Complex*> numbers;
  Complex* buffer;
  Index face_size;
  Index run; // the numbers of a plane that lie together
  int extent;
  bool outwards;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Index k = i % face_size;
    const int plane = i < face_size ? (outwards ? 1 : extent - 1) : (outwards ? extent - 2 : 0);
    Complex& here = numbers((k / run * extent + plane) * run + k % run);
    (outwards ? buffer[i] : here) = outwards ? here : buffer[i];
  }
};

ExtendedHalo::ExtendedHalo(const ExecutionSpace& exec, const Partition& partition, int per_site,
                           std::optional<int> slices)
    : window_{{partition.local()}, {}, {}}, per_site_(per_site) {
  Geometry& inner = window_.inner.geometry;
  inner.t = slices.value_or(inner.t);
  int* const depth = window_.offset;
  for (int mu = 0; mu < (slices ? 3 : 4); ++mu) {
    depth[mu] = partition.grid()[mu] > 1 ? 1 : 0;
  }
  window_.outer.geometry = {inner.x + 2 * depth[0], inner.y + 2 * depth[1], inner.z + 2 * depth[2],
                            inner.t + 2 * depth[3]};
  for (int mu = 0; mu < 4; ++mu) {
    if (depth[mu] > 0) {
      const Index bytes = face_size(mu) * sizeof(Complex);
      const int ahead = partition.neighbour(mu, 1);
      const int behind = partition.neighbour(mu, -1);
      exchanges_.emplace_back(mu,
                              Exchange(exec, "tercet::lattice::extended_halo", partition.ranks(),
                                       {{behind, 0, 0, bytes}, {ahead, 1, bytes, bytes}},
                                       {{ahead, 0, 0, bytes}, {behind, 1, bytes, bytes}}));
    }
  }
}

View<Complex*> ExtendedHalo::padded(const ExecutionSpace& exec, const View<Complex*>& inner) const {
  if (!exist()) {
    return inner;
  }
  const auto result =
      allocate<Complex*>(exec, "tercet::lattice::extended_halo", outer().volume() * per_site_);
  // The first faces carry corners that are not yet known.
  Kokkos::deep_copy(
      exec, View<double*>(reinterpret_cast<double*>(result.data()), 2 * result.size()), 0.0);
  Kokkos::parallel_for("tercet::lattice::extended_halo::pad",
                       RangePolicy<>(exec, 0, static_cast<Index>(inner.size())),
                       CopyBlock{window_, per_site_, inner, result, true});
  refresh(exec, result);
  return result;
}

void ExtendedHalo::refresh(const ExecutionSpace& exec, const View<Complex*>& padded) const {
  for (const auto& direction : exchanges_) {
    const int mu = direction.first;
    const Exchange& exchange = direction.second;
    const auto copy = [&](std::byte* buffer, bool outwards) {
      Kokkos::parallel_for(
          "tercet::lattice::extended_halo::faces", RangePolicy<>(exec, 0, 2 * face_size(mu)),
          CopyFaces{padded, reinterpret_cast<Complex*>(buffer), face_size(mu),
                    window_.outer.stride(mu) * per_site_, window_.outer.extent(mu), outwards});
    };
    copy(exchange.send_buffer(), true);
    exchange.start(exec);
    exchange.finish(exec);
    copy(exchange.receive_buffer(), false);
  }
  exec.fence("tercet::lattice::extended_halo");
}

void ExtendedHalo::crop(const ExecutionSpace& exec, const View<Complex*>& padded,
                        const View<Complex*>& inner) const {
  if (padded.data() != inner.data()) {
    Kokkos::parallel_for("tercet::lattice::extended_halo::crop",
                         RangePolicy<>(exec, 0, static_cast<Index>(inner.size())),
                         CopyBlock{window_, per_site_, inner, padded, false});
  }
}

PaddedLinks padded_links(const ExecutionSpace& exec, const ConstGaugeField& gauge) {
  const ExtendedHalo halo(exec, gauge.partition(), 36);
  return {{halo.outer(), halo.padded(exec, Links(gauge).numbers)}, halo.window()};
}

} // namespace tercet::lattice::detail
