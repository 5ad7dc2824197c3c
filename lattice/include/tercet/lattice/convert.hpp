// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/lattice/propagator.hpp>

namespace tercet::lattice {

/// Copies a field into another, and rotates the spins if their bases differ. It only enqueues.
/// @param destination Has the geometry, sites and spins of `source`. Its precision, layout and
///   vector width may differ.
/// @param rounding Matters only for fixed point.
/// @throws Error if the fields differ in those respects, or overlap without being the same.
void convert(const ExecutionSpace& exec, const ConstField& source, const Field& destination,
             Rounding rounding = Rounding::nearest);

/// The orders in which other codes keep a field. Indices are listed from slowest to fastest.
enum class Order {
  lexicographic, ///< Files and NumPy: [lex][spin][colour].
  chroma,        ///< Chroma, QDP++ and MILC: [even, odd][cb][spin][colour].
  cps,           ///< [odd, even][cb][spin][colour].
  qla,           ///< QDP/C and QLA: [even, odd][cb][colour][spin].
  qdp_jit,       ///< Reals in the order [re, im][colour][spin][odd, even][cb].
  tifr_padded    ///< As `chroma`, on a lattice with two more z planes on each side.
};

/// Describes an array for import or export.
struct ArrayOptions {
  Order order = Order::lexicographic;        ///< Where each number is.
  std::optional<Basis> basis = std::nullopt; ///< The array's basis, if it is not the field's.
};

namespace detail {

/// Fills the field if Number is const, and otherwise the array.
template <class Number>
void move_field(const ExecutionSpace& exec, const AnyView<Number*>& array, const ConstField& field,
                const ArrayOptions& options);

} // namespace detail

/// Fills a field from an array, computing in the array's precision. It only enqueues.
/// @param source A View of rank 1 of `Kokkos::complex` doubles or floats that covers the lattice. A
///   field of one parity takes its own sites. Except in lexicographic order, the array may also
///   hold that parity alone.
/// @throws Error for another size, or if the array overlaps the field.
template <class Array>
void import_field(const ExecutionSpace& exec, const Array& source, const Field& field,
                  const ArrayOptions& options = {}) {
  detail::move_field<const Kokkos::complex<detail::RealIn<Array>>>(exec, source, field, options);
}

/// The reverse of import_field. Padding and the sites that the field lacks stay as they are.
template <class Array>
void export_field(const ExecutionSpace& exec, const ConstField& field, const Array& destination,
                  const ArrayOptions& options = {}) {
  detail::move_field<Kokkos::complex<detail::RealIn<Array>>>(exec, destination, field, options);
}

/// Fills a propagator. It only enqueues.
/// @param source 144 numbers for each site, in the propagator's basis and in the order
///   [lex][sink spin][sink colour][source spin][source colour].
/// @throws Error for another size, or if the array overlaps the propagator.
void import_propagator(const ExecutionSpace& exec,
                       const AnyView<const Kokkos::complex<double>*>& source,
                       const Propagator& propagator);

/// The same for a run of sites, so that a large file can arrive in pieces.
/// @param source Holds an even number of sites.
/// @param first_lex The first of them, which is even.
void import_propagator_sites(const ExecutionSpace& exec,
                             const AnyView<const Kokkos::complex<double>*>& source, Index first_lex,
                             const Propagator& propagator);

/// The reverse of import_propagator.
void export_propagator(const ExecutionSpace& exec, const ConstPropagator& propagator,
                       const AnyView<Kokkos::complex<double>*>& destination);

/// The reverse of import_propagator_sites.
void export_propagator_sites(const ExecutionSpace& exec, const ConstPropagator& propagator,
                             Index first_lex, const AnyView<Kokkos::complex<double>*>& destination);

} // namespace tercet::lattice
