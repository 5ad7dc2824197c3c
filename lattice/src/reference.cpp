#include <tercet/lattice/reference.hpp>

#include "detail/checks.hpp"

#include <algorithm>
#include <cmath>

namespace tercet::lattice::reference {
namespace {

using SpinMatrix = std::array<std::array<int, 4>, 4>;

constexpr SpinMatrix unit{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
constexpr SpinMatrix ukqcd_gamma5{{{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}}};

// The sum over colours of conj((G x)[mu]) * y[nu], at one site.
Complex element(const SpinMatrix& g, const Complex* x, const Complex* y, int mu, int nu) {
  Complex sum = 0;
  for (int spin = 0; spin < 4; ++spin) {
    for (int colour = 0; colour < 3 && g[mu][spin] != 0; ++colour) {
      sum += Kokkos::conj(g[mu][spin] * x[3 * spin + colour]) * y[3 * nu + colour];
    }
  }
  return sum;
}

void apply(Update update, const Complex& value, Complex& out) {
  switch (update) {
  case Update::write:
    out = value;
    break;
  case Update::add:
    out += value;
    break;
  case Update::subtract:
    out -= value;
    break;
  }
}

} // namespace

void contract(const Geometry& geometry, std::span<const Complex> x, std::span<const Complex> y,
              std::span<Complex> out, const ContractOptions& options, Sites sites) {
  validate(geometry);
  const Index rows = detail::contraction_rows(geometry, options);
  detail::require_size("x", x, 12 * geometry.volume());
  detail::require_size("y", y, 12 * geometry.volume());
  detail::require_size("out", out, 16 * rows);
  const SpinMatrix& g = options.kind == Contraction::gamma5 ? ukqcd_gamma5 : unit;

  for (Index lex = 0; lex < geometry.volume(); ++lex) {
    const Index i = lex % geometry.x;
    const Index j = lex / geometry.x % geometry.y;
    const Index k = lex / geometry.x / geometry.y % geometry.z;
    const Index t = lex / geometry.slice_volume();
    const Sites parity = (i + j + k + t) % 2 == 0 ? Sites::even : Sites::odd;
    if ((sites != Sites::all && sites != parity) || (options.t && *options.t != t)) {
      continue;
    }
    for (int mu = 0; mu < 4; ++mu) {
      for (int nu = 0; nu < 4; ++nu) {
        apply(options.update, element(g, &x[12 * lex], &y[12 * lex], mu, nu),
              out[(4 * mu + nu) * rows + lex % rows]);
      }
    }
  }
}

Complex dot(std::span<const Complex> x, std::span<const Complex> y) {
  detail::require_size("y", y, std::ssize(x));
  Complex sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    sum += Kokkos::conj(x[i]) * y[i];
  }
  return sum;
}

HalfSite encode_half(std::span<const float, 24> reals) {
  HalfSite site;
  for (const float real : reals) {
    detail::require(std::isfinite(real), "reals: expected finite numbers, got ", real);
    site.norm = std::max(site.norm, std::abs(real));
  }
  if (site.norm > 0 && std::isfinite(32767.0F / site.norm)) {
    for (std::size_t k = 0; k < reals.size(); ++k) {
      site.values[k] = static_cast<Half>(std::lrint(reals[k] * (32767.0F / site.norm)));
    }
  }
  return site;
}

} // namespace tercet::lattice::reference
