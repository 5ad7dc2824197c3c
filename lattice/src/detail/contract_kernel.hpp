#pragma once

#include <tercet/lattice/contract.hpp>

#include "site_range.hpp"
#include "spinor_tile.hpp"

namespace tercet::lattice::detail {

/// The GPU's schedule: a work item is a site, and neighbouring items have neighbouring rows.
struct BySite {};

/// The CPU's schedule: a work item is a run of checkerboard indices, with both their parities.
struct ByTile {};

/// All nine contractions. They differ only in where a result goes and in what it meets there.
template <class Storage>
class ContractKernel {
  using Real = RealOf<Storage>;
  using Complex = Kokkos::complex<Real>;
  static constexpr int spins = Spinor<Real>::spins;
  static constexpr int columns = spins * spins;
  static constexpr int tile_length = 512 / sizeof(Real);

public:
  /// The arguments have been checked.
  ContractKernel(const SpinorField<Storage>& x, const SpinorField<Storage>& y,
                 const ContractionView<Storage>& out, const ContractOptions& options)
      : geometry_(x.geometry()), sites_(x.sites()), order_(x), x_(x), y_(y), out_(out),
        first_lex_(options.t.value_or(0) * geometry_.slice_volume()),
        end_lex_(first_lex_ + static_cast<Index>(out.extent(0))),
        column_flip_(options.kind == Contraction::gamma5 ? 2 * spins : 0), update_(options.update) {
  }

  RangePolicy<BySite> policy(const ExecutionSpace& exec, BySite /*schedule*/) const {
    return {exec, order_.count_below(first_lex_), order_.count_below(end_lex_)};
  }

  RangePolicy<ByTile> policy(const ExecutionSpace& exec, ByTile /*schedule*/) const {
    return {exec, 0, ceil_div<Index>((end_lex_ - first_lex_) / 2, tile_length)};
  }

  KOKKOS_FUNCTION void operator()(BySite /*schedule*/, Index i) const {
    const auto position = order_(i);
    const Spinor<Real> a = x_.load(position.site);
    const Spinor<Real> b = y_.load(position.site);
    Complex c[columns];
    for (int n = 0; n < columns; ++n) {
      c[n] = product(a, b, n);
    }
    // All reads of the output come before the first write, so that they are in flight together.
    for (int n = 0; n < columns; ++n) {
      c[n] = updated(element(position.lex, n), c[n]);
    }
    for (int n = 0; n < columns; ++n) {
      element(position.lex, n) = c[n];
    }
  }

  KOKKOS_FUNCTION void operator()(ByTile /*schedule*/, Index tile) const {
    const Index first_cb = first_lex_ / 2 + tile * tile_length;
    const auto count = static_cast<int>(Kokkos::min(Index{tile_length}, end_lex_ / 2 - first_cb));
    const int first_parity = sites_ == Sites::odd ? 1 : 0;
    const int end_parity = sites_ == Sites::even ? 1 : 2;

    SpinorTile<Real, tile_length> a[2];
    SpinorTile<Real, tile_length> b[2];
    Index lex[2][tile_length];
    for (int parity = first_parity; parity < end_parity; ++parity) {
      a[parity].load(x_, {parity, first_cb}, count);
      b[parity].load(y_, {parity, first_cb}, count);
    }
    for (int s = 0; s < count; ++s) {
      lex[0][s] = geometry_.lex({0, first_cb + s});
      lex[1][s] = lex[0][s] ^ 1;
    }
    for (int n = 0; n < columns; ++n) {
      for (int parity = first_parity; parity < end_parity; ++parity) {
        Real c[tile_length][2];
        for (int s = 0; s < count; ++s) {
          const Complex value = product(a[parity][s], b[parity][s], n);
          c[s][0] = value.real();
          c[s][1] = value.imag();
        }
        for (int s = 0; s < count; ++s) {
          Complex& target = element(lex[parity][s], n);
          target = updated(target, Complex(c[s][0], c[s][1]));
        }
      }
    }
  }

private:
  // C[mu][nu] at n = 4 * mu + nu.
  template <class SiteValue>
  KOKKOS_FORCEINLINE_FUNCTION static Complex product(const SiteValue& a, const SiteValue& b,
                                                     int n) {
    const int mu = n / spins;
    const int nu = n % spins;
    return Kokkos::conj(a(mu, 0)) * b(nu, 0) + Kokkos::conj(a(mu, 1)) * b(nu, 1) +
           Kokkos::conj(a(mu, 2)) * b(nu, 2);
  }

  // Reads `old` only when it counts.
  KOKKOS_FORCEINLINE_FUNCTION Complex updated(const Complex& old, const Complex& value) const {
    if (update_ == Update::write) {
      return value;
    }
    const Real sign = update_ == Update::add ? 1 : -1;
    return Complex(old) + sign * value;
  }

  KOKKOS_FORCEINLINE_FUNCTION Complex& element(Index lex, int n) const {
    return out_(lex - first_lex_, n ^ column_flip_);
  }

  Geometry geometry_;
  Sites sites_;
  LexOrder order_;
  SpinorAccessor<const Storage> x_;
  SpinorAccessor<const Storage> y_;
  ContractionView<Storage> out_;
  Index first_lex_; // the site in the first row of the output
  Index end_lex_;
  int column_flip_; // gamma5 turns mu into mu xor 2
  Update update_;
};

} // namespace tercet::lattice::detail
