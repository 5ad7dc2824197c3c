// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// Operations on each site by itself, from which to build sources and contractions. They take any
/// storage, compute in double, allocate nothing and only enqueue. `out` may be `in`, and otherwise
/// shares no memory with it. In one process, the partition is `Partition(geometry)`.

#include <tercet/lattice/momentum.hpp>
#include <tercet/lattice/partition.hpp>
#include <tercet/lattice/propagator.hpp>

namespace tercet::lattice {

/// out = matrix * in, for any matrix in spin, such as a projector.
/// @throws Error unless both fields have four spins and the same geometry, sites and basis.
void apply_spin_matrix(const ExecutionSpace& exec, const SpinMatrix& matrix, const ConstField& in,
                       const Field& out);

/// out = G(n) in, with Chroma's G(n) in the fields' basis.
void apply_gamma(const ExecutionSpace& exec, int n, const ConstField& in, const Field& out);

/// out = G(left) in G(right). G(0) is the unit matrix.
void apply_gamma(const ExecutionSpace& exec, int left, const ConstPropagator& in, int right,
                 const Propagator& out);

/// Sets all time slices but t to zero.
/// @throws Error for a slice outside the lattice, or a field that is not the partition's block.
void keep_slice(const ExecutionSpace& exec, const Partition& partition, int t, const Field& field);

/// The same for each column.
void keep_slice(const ExecutionSpace& exec, const Partition& partition, int t,
                const Propagator& quark);

/// Multiplies by exp(+i p.(r - origin)), the phase of a Plan with this momentum and origin.
/// @throws Error for an origin outside the lattice, or a field that is not the partition's block.
void multiply_by_phase(const ExecutionSpace& exec, const Partition& partition,
                       const Momentum& momentum, const Coordinates& origin, const Field& field);

/// The same for each column.
void multiply_by_phase(const ExecutionSpace& exec, const Partition& partition,
                       const Momentum& momentum, const Coordinates& origin,
                       const Propagator& quark);

} // namespace tercet::lattice
