#pragma once

#include <tercet/lattice/field.hpp>

#include <optional>

namespace tercet::lattice {

/// What `contract` makes of C[mu][nu] = sum over colours c of conj(x[mu][c]) * y[nu][c].
enum class Contraction {
  plain,     ///< C at every site.
  gamma5,    ///< C with gamma5 applied to x: C[mu xor 2][nu] in the UKQCD basis.
  time_slice ///< C at the sites of one time slice, not summed.
};

/// How a result enters the output.
enum class Update {
  write,   ///< out = result
  add,     ///< out += result
  subtract ///< out -= result
};

/// Chooses one of the nine contractions.
struct ContractOptions {
  Contraction kind = Contraction::plain; ///< What is computed.
  Update update = Update::write;         ///< How it enters the output.
  std::optional<int> t = std::nullopt;   ///< The slice: needed by `time_slice`, refused otherwise.
};

/// The output of a contraction: `out(lex, 4 * mu + nu)`, with lex fastest, ready for an FFT.
template <SpinorStorage Storage>
using ContractionView = View<Kokkos::complex<RealOf<Storage>>* [16]>;

/// Contracts the colours of two fields with the same geometry and sites; x may be y.
///
/// `out` has one row per site of the lattice, or of the slice for `time_slice`. Fields of one
/// parity update only their own rows, as QUDA 0.9 does. That touches every other number, so on
/// a GPU one parity takes as long as the whole lattice.
template <SpinorStorage Storage>
void contract(const ExecutionSpace& exec, const SpinorField<Storage>& x,
              const SpinorField<Storage>& y, const ContractionView<Storage>& out,
              const ContractOptions& options = {});

namespace detail {

/// `contract` with the schedule of a GPU on any backend, so that a CPU can test it.
template <SpinorStorage Storage>
void contract_by_site(const ExecutionSpace& exec, const SpinorField<Storage>& x,
                      const SpinorField<Storage>& y, const ContractionView<Storage>& out,
                      const ContractOptions& options);

} // namespace detail
} // namespace tercet::lattice
