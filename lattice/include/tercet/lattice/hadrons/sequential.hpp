// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// Sequential sources, for three-point functions with a fixed sink.
///
/// The source B of a two-point function C is its derivative: when the propagator that the current
/// acts on changes by X, C changes on the sink's slice by the sum of tr[g5 B^+ g5 X]. So with the
/// solution Q of M Q = B, `three_point` inserts a current on that quark line. For a smeared sink,
/// make B from smeared propagators, and then smear it too.
///
/// The calls take any storage, allocate nothing and only enqueue. `out` has the basis of the
/// inputs, and may be one of them. In one process, the partition is `Partition(geometry)`.

#include <tercet/lattice/hadrons/baryons.hpp>

namespace tercet::lattice {

/// Where a hadron ends.
struct Sink {
  int t = 0;            ///< The time slice.
  Momentum momentum{};  ///< As in the Plan of the two-point function.
  Coordinates origin{}; ///< Likewise.
};

/// The source for a current on the quark of a meson of `meson_pairs`.
/// @throws Error for a sink outside the lattice, or propagators that do not suit each other.
void meson_sequential_source(const ExecutionSpace& exec, const Partition& partition,
                             const ConstPropagator& antiquark, const GammaPair& meson,
                             const Sink& sink, const Propagator& out);

/// The source for a current on all quarks of one flavour in a baryon of `baryons`.
/// @throws Error for the same, for a state that `baryons` refuses, or if it lacks the flavour.
void baryon_sequential_source(const ExecutionSpace& exec, const Partition& partition,
                              const Flavours& quarks, const BaryonState& state, Flavour flavour,
                              const Sink& sink, const Propagator& out);

} // namespace tercet::lattice
