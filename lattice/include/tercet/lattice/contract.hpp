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

/// The output of `contract`: `out(lex, channel)`, with lex fastest, ready for an FFT.
template <SpinorStorage Storage>
using ContractionView = View<Kokkos::complex<RealOf<Storage>>* [16]>;

/// Contracts the colours of two four-spin fields with the same geometry, sites and basis, computing
/// in the precision of `out`. Their storage may differ, and x may be y.
///
/// `out` has one row per site of the lattice, or of the slice for `time_slice`. Fields of one
/// parity update only their own rows, as QUDA 0.9 does. That touches every other number, so on
/// a GPU one parity takes as long as the whole lattice.
void contract(const ExecutionSpace& exec, const Field& x, const Field& y,
              const ContractionView<double>& out, const ContractOptions& options = {});

/// The same in single precision.
void contract(const ExecutionSpace& exec, const Field& x, const Field& y,
              const ContractionView<float>& out, const ContractOptions& options = {});

/// The same for four spins or one, into the order of QUDA 2024: [parity][cb][channel]. `out` holds
/// just the sites that are contracted.
void contract_by_parity(const ExecutionSpace& exec, const Field& x, const Field& y,
                        const View<Kokkos::complex<double>*>& out,
                        const ContractOptions& options = {});

/// The same in single precision.
void contract_by_parity(const ExecutionSpace& exec, const Field& x, const Field& y,
                        const View<Kokkos::complex<float>*>& out,
                        const ContractOptions& options = {});

} // namespace tercet::lattice
