// SPDX-License-Identifier: BSD-3-Clause

#include "distributed/halo.hpp"

#include "field/torus.hpp"

#include <tercet/core/views.hpp>

#include <algorithm>

namespace tercet::lattice::detail {

PackOrder::PackOrder(const Geometry& geometry, int lanes, int sources)
    : count_(ceil_div<Index>(geometry.half_volume(), lanes)), slices_(geometry.t),
      slice_packs_(count_), tile_packs_(count_) {
  if (const Index slice = geometry.slice_volume() / 2; slice % lanes == 0) {
    // A tile is the largest divisor of a slice whose links and spinors fit a cache twice over.
    slice_packs_ = slice / lanes;
    const int sites = std::min(tuned({.gpu = 16384, .cpu = 2048}), 24576 / sources);
    unsigned packs = std::min<unsigned>(slice_packs_, sites / lanes);
    while (slice_packs_ % packs != 0) {
      --packs;
    }
    tile_packs_ = Divisor(packs);
  }
}

Halo::Halo(const ExecutionSpace& exec, const Partition& partition, int real_bytes, int lanes)
    : partition_(partition), real_bytes_(real_bytes), lanes_(lanes) {
  const Geometry& block = partition.local();
  for (int side = 0; side < 8; ++side) {
    const int mu = side / 2;
    const Index sites =
        partition.grid()[mu] > 1 ? block.half_volume() / Torus{block}.extent(mu) : 0;
    require(faces.first[side] + sites <= std::numeric_limits<int>::max(),
            "gauge: expected fewer than 2^31 sites on the faces of a block, got ", block);
    faces.first[side + 1] = faces.first[side] + static_cast<int>(sites);
  }
  make_room(exec, 1);
}

void Halo::reserve(const ExecutionSpace& exec, int sources) {
  if (sources > faces.sources) {
    exec.fence("tercet::lattice::halo"); // for the readers of the old buffers
    make_room(exec, sources);
  }
}

void Halo::make_room(const ExecutionSpace& exec, int sources) {
  Faces larger = faces;
  larger.sources = sources;
  std::vector<BufferPart> outgoing;
  std::vector<BufferPart> incoming;
  for (int side = 0; side < 8; ++side) {
    if (const Index bytes = Index{faces.size(side)} * sources * ghost_reals * real_bytes_;
        bytes > 0) {
      const Index offset = larger.place(side, 0, 0, 0) * real_bytes_;
      const int sign = side % 2 == 0 ? 1 : -1;
      outgoing.push_back({partition_.neighbour(side / 2, -sign), side, offset, bytes});
      incoming.push_back({partition_.neighbour(side / 2, sign), side, offset, bytes});
    }
  }
  exchange = Exchange(exec, "tercet::lattice::halo", partition_.ranks(), outgoing, incoming);
  faces = larger;

  const Geometry& block = partition_.local();
  const int lanes = lanes_;
  const PackOrder order(block, lanes, sources);
  std::vector<unsigned> list(order.count());
  for (unsigned i = 0; i < list.size(); ++i) {
    list[i] = order(i);
  }
  const HalfExtents extents(block);
  const auto is_interior = [&](unsigned pack) {
    const Index cb = Index{pack} * lanes;
    HalfCoordinates site(extents, 0, static_cast<int>(cb));
    for (Index left = std::min<Index>(lanes, block.half_volume() - cb); left > 0; --left) {
      for (int mu = 0; mu < 4; ++mu) {
        if (faces.size(2 * mu) > 0 && site.is_at_edge(mu)) {
          return false;
        }
      }
      site.advance();
    }
    return true;
  };
  interior = std::stable_partition(list.begin(), list.end(), is_interior) - list.begin();
  packs = to_device(exec, "tercet::lattice::halo::packs", list);
}

} // namespace tercet::lattice::detail
