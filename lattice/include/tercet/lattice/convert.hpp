#pragma once

#include <tercet/lattice/propagator.hpp>

namespace tercet::lattice {

/// Copies a field into one with the same geometry, sites and spins. Precision, layout and vector
/// width may differ, and if the bases do, the spins are rotated.
void convert(const ExecutionSpace& exec, const Field& source, const Field& destination,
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

/// Fills a field from an array that covers the lattice, computing in the array's precision. A field
/// of one parity takes its own sites. Except in lexicographic order, the array may also hold that
/// parity alone.
void import_field(const ExecutionSpace& exec, const View<const Kokkos::complex<double>*>& source,
                  const Field& field, const ArrayOptions& options = {});

/// The same from single precision.
void import_field(const ExecutionSpace& exec, const View<const Kokkos::complex<float>*>& source,
                  const Field& field, const ArrayOptions& options = {});

/// The reverse of import_field. Padding and the sites that the field lacks stay as they are.
void export_field(const ExecutionSpace& exec, const Field& field,
                  const View<Kokkos::complex<double>*>& destination,
                  const ArrayOptions& options = {});

/// The same to single precision.
void export_field(const ExecutionSpace& exec, const Field& field,
                  const View<Kokkos::complex<float>*>& destination,
                  const ArrayOptions& options = {});

/// Fills a propagator from 144 * volume numbers in its own basis, in the order
/// [lex][sink spin][sink colour][source spin][source colour].
void import_propagator(const ExecutionSpace& exec,
                       const View<const Kokkos::complex<double>*>& source,
                       const Propagator& propagator);

/// The same for a run of sites, so that a large file can arrive in pieces. Both `first_lex` and the
/// number of sites in `source` are even.
void import_propagator_sites(const ExecutionSpace& exec,
                             const View<const Kokkos::complex<double>*>& source, Index first_lex,
                             const Propagator& propagator);

/// The reverse of import_propagator.
void export_propagator(const ExecutionSpace& exec, const Propagator& propagator,
                       const View<Kokkos::complex<double>*>& destination);

/// The reverse of import_propagator_sites.
void export_propagator_sites(const ExecutionSpace& exec, const Propagator& propagator,
                             Index first_lex, const View<Kokkos::complex<double>*>& destination);

} // namespace tercet::lattice
