// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/lattice/field.hpp>

#include <optional>

namespace tercet::lattice {

/// What is made of C[mu][nu] = sum over colours c of conj(x[mu][c]) * y[nu][c]. Each gives 16
/// channels. Fields of one spin have one channel, and take only `plain` and `time_slice`.
enum class Contraction {
  plain,      ///< C in channel 4 * mu + nu, in the fields' basis: QUDA's OPEN.
  gamma5,     ///< The same, with the gamma5 of the fields' basis applied to x.
  time_slice, ///< `plain` at the sites of one time slice, not summed.
  bilinears   ///< x^+ bilinear_matrix(n) y in channel n, the same in every basis: QUDA's DR.
};

/// How a result enters the output.
enum class Update {
  write,   ///< out = result
  add,     ///< out += result
  subtract ///< out -= result
};

/// Chooses a contraction.
struct ContractOptions {
  Contraction kind = Contraction::plain; ///< What is computed.
  Update update = Update::write;         ///< How it enters the output.
  std::optional<int> t = std::nullopt;   ///< The slice: needed by `time_slice`, refused otherwise.
};

/// An output for `contract` with lex fastest, ready for an FFT: `out(lex, channel)`.
template <SpinorStorage Storage>
using ContractionView = View<Kokkos::complex<RealOf<Storage>>* [16]>;

namespace detail {

template <class Real>
void contract_to_columns(const ExecutionSpace& exec, const ConstField& x, const ConstField& y,
                         const AnyView<Kokkos::complex<Real>* [16]>& out,
                         const ContractOptions& options);

template <class Real>
void contract_to_sites(const ExecutionSpace& exec, const ConstField& x, const ConstField& y,
                       const AnyView<Kokkos::complex<Real>*>& out, const ContractOptions& options);

} // namespace detail

/// Contracts the colours of two fields at each site. It only enqueues, and allocates nothing.
///
/// Fields of one parity update only their own rows, as QUDA 0.9 does. That touches every other
/// number, so on a GPU one parity takes as long as the whole lattice.
/// @param x,y Four-spin fields with the same geometry, sites and basis. Their storage may differ,
///   and x may be y.
/// @param out A View of `Kokkos::complex` doubles or floats, indexed (lex, channel), with a row for
///   each site of the lattice, or of the slice for `time_slice`. The call computes in its
///   precision.
/// @throws Error if the fields differ in those respects, if `out` has other extents or overlaps
///   them, or if the options' slice is missing or out of range.
template <class Out>
void contract(const ExecutionSpace& exec, const ConstField& x, const ConstField& y, const Out& out,
              const ContractOptions& options = {}) {
  detail::contract_to_columns<detail::RealIn<Out>>(exec, x, y, out, options);
}

/// The same for four spins or one, into the order of QUDA 2024.
/// @param out A View of rank 1, [parity][cb][channel], of just the sites that are contracted.
template <class Out>
void contract_by_parity(const ExecutionSpace& exec, const ConstField& x, const ConstField& y,
                        const Out& out, const ContractOptions& options = {}) {
  detail::contract_to_sites<detail::RealIn<Out>>(exec, x, y, out, options);
}

} // namespace tercet::lattice
