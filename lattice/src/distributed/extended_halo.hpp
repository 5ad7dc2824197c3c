// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/exchange.hpp>

#include "gauge/links.hpp"

namespace tercet::lattice::detail {

/// An extended halo, for kernels that follow paths of links. It surrounds arrays in the order
/// [lex][number] with one layer of the neighbouring ranks' sites, corners included, so that a
/// kernel for a periodic lattice is right within the block. A direction that is not cut gets no
/// halo.
class ExtendedHalo {
public:
  /// For the whole block or, without a halo in t, for some of its time slices.
  ExtendedHalo(const ExecutionSpace& exec, const Partition& partition, int per_site,
               std::optional<int> slices = std::nullopt);

  /// The block within its halo.
  const Window& window() const { return window_; }

  const Geometry& outer() const { return window_.outer.geometry; }

  bool exist() const { return !exchanges_.empty(); }

  /// A copy of `inner` with the halo, or `inner` itself if there are none.
  View<Complex*> padded(const ExecutionSpace& exec, const View<Complex*>& inner) const;

  /// Fills the halo from the neighbours, and fences.
  void refresh(const ExecutionSpace& exec, const View<Complex*>& padded) const;

  /// Copies the block out.
  void crop(const ExecutionSpace& exec, const View<Complex*>& padded,
            const View<Complex*>& inner) const;

private:
  Index face_size(int mu) const { return outer().volume() / window_.outer.extent(mu) * per_site_; }

  Window window_;
  int per_site_;
  std::vector<std::pair<int, Exchange>> exchanges_; // for each direction that is cut
};

/// A gauge field's links with halo.
struct PaddedLinks {
  Links links;
  Window window;
};

PaddedLinks padded_links(const ExecutionSpace& exec, const ConstGaugeField& gauge);

} // namespace tercet::lattice::detail
