#pragma once

#include <tercet/lattice/field.hpp>

namespace tercet::lattice {

/// Copies a field into one with the same geometry and sites, rounding to nearest.
template <SpinorStorage From, SpinorStorage To>
void convert(const ExecutionSpace& exec, const SpinorField<From>& source,
             const SpinorField<To>& destination);

/// Fills a field from 12 * volume numbers in the order [lex][spin][colour], colour fastest.
/// A field of one parity takes its own sites only.
template <SpinorStorage Storage>
void import_field(const ExecutionSpace& exec, const View<const Kokkos::complex<double>*>& source,
                  const SpinorField<Storage>& field);

/// The same from single precision.
template <SpinorStorage Storage>
void import_field(const ExecutionSpace& exec, const View<const Kokkos::complex<float>*>& source,
                  const SpinorField<Storage>& field);

/// Writes a field to 12 * volume numbers in the order [lex][spin][colour], colour fastest.
/// A field of one parity leaves the other sites as they are.
template <SpinorStorage Storage>
void export_field(const ExecutionSpace& exec, const SpinorField<Storage>& field,
                  const View<Kokkos::complex<double>*>& destination);

/// The same to single precision.
template <SpinorStorage Storage>
void export_field(const ExecutionSpace& exec, const SpinorField<Storage>& field,
                  const View<Kokkos::complex<float>*>& destination);

} // namespace tercet::lattice
