#pragma once

#include <tercet/lattice/contract.hpp>

#include <array>
#include <span>

/// Slow, serial host code that shares nothing with the kernels, to check them against.
/// Fields are 12 * volume numbers in the order [lex][spin][colour].
namespace tercet::lattice::reference {

/// The one number type of the reference.
using Complex = Kokkos::complex<double>;

/// Updates `out[(4 * mu + nu) * rows + row]` at the chosen sites, as lattice::contract does.
void contract(const Geometry& geometry, std::span<const Complex> x, std::span<const Complex> y,
              std::span<Complex> out, const ContractOptions& options = {},
              Sites sites = Sites::all);

/// The sum of conj(x) * y.
Complex dot(std::span<const Complex> x, std::span<const Complex> y);

/// One site in half storage.
struct HalfSite {
  std::array<Half, 24> values{}; ///< The integers.
  float norm = 0;                ///< The largest magnitude.
};

/// Encodes the 24 finite reals of one site.
HalfSite encode_half(std::span<const float, 24> reals);

} // namespace tercet::lattice::reference
