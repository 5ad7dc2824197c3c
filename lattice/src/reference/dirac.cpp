// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/core/views.hpp>
#include <tercet/lattice/reference.hpp>

#include <numbers>

namespace tercet::lattice::reference {
namespace {

using Point = std::array<int, 4>;
using Colours = std::array<std::array<Complex, 3>, 4>; // a spinor: [spin][colour]

struct Move {
  int mu;
  int sign;
};

/// Carries spinors along paths of links.
struct Transport {
  Point extents;
  std::span<const Complex> links;
  std::span<const Complex> psi;

  Index lex(const Point& r) const {
    return r[0] + extents[0] * (r[1] + extents[1] * (r[2] + Index{extents[2]} * r[3]));
  }

  /// The product of the links of a path from r, times psi at its end.
  Colours along(const Point& r, std::span<const Move> path) const {
    Colours result{};
    if (path.empty()) {
      for (int k = 0; k < 12; ++k) {
        result[k / 3][k % 3] = psi[12 * lex(r) + k];
      }
      return result;
    }
    const auto [mu, sign] = path.front();
    Point next = r;
    next[mu] = (r[mu] + sign + extents[mu]) % extents[mu];
    const Colours far = along(next, path.subspan(1));
    const Complex* u = &links[9 * (4 * lex(sign > 0 ? r : next) + mu)];
    for (int k = 0; k < 36; ++k) {
      const int row = k / 3 % 3;
      const int column = k % 3;
      const Complex element = sign > 0 ? u[3 * row + column] : Kokkos::conj(u[3 * column + row]);
      result[k / 9][row] += element * far[k / 9][column];
    }
    return result;
  }
};

/// out += factor * G(n) value
void add_term(Complex* out, Complex factor, int n, const Colours& value) {
  static const std::array<SpinMatrix, 16> gammas = [] {
    std::array<SpinMatrix, 16> all;
    for (int k = 0; k < 16; ++k) {
      all[k] = gamma_matrix(Basis::degrand_rossi, k);
    }
    return all;
  }();
  for (int k = 0; k < 48; ++k) {
    out[k / 4] += factor * gammas[n][k / 12][k % 4] * value[k % 4][k / 4 % 3];
  }
}

void add_clover(Complex* out, const Transport& transport, const Point& r, int mu, int nu,
                double c) {
  if (c == 0) {
    return;
  }
  const Move square[] = {{mu, 1}, {nu, 1}, {mu, -1}, {nu, -1}};
  for (int corner = 0; corner < 4; ++corner) {
    Move forth[4];
    Move back[4];
    for (int k = 0; k < 4; ++k) {
      forth[k] = square[(corner + k) % 4];
      back[3 - k] = {forth[k].mu, -forth[k].sign};
    }
    add_term(out, -c / 8, 1 << mu | 1 << nu, transport.along(r, forth));
    add_term(out, c / 8, 1 << mu | 1 << nu, transport.along(r, back));
  }
}

} // namespace

std::vector<Complex> dirac(const Geometry& geometry, std::span<const Complex> links,
                           const DiracParameters& parameters, std::span<const Complex> psi) {
  validate(geometry);
  detail::require_size("links", links, 36 * geometry.volume());
  detail::require_size("psi", psi, 12 * geometry.volume());
  const Transport transport{{geometry.x, geometry.y, geometry.z, geometry.t}, links, psi};
  std::vector<Complex> result(psi.size());
  for (Index lex = 0; lex < geometry.volume(); ++lex) {
    Point r{};
    for (Index mu = 0, rest = lex; mu < 4; rest /= transport.extents[mu++]) {
      r[mu] = static_cast<int>(rest % transport.extents[mu]);
    }
    Complex* out = &result[12 * lex];
    add_term(out, parameters.diagonal, 0, transport.along(r, {}));
    for (int mu = 0; mu < 4; ++mu) {
      for (const int sign : {1, -1}) {
        const bool crosses = r[mu] + sign < 0 || r[mu] + sign == transport.extents[mu];
        const Complex factor =
            Kokkos::polar(1.0, sign * std::numbers::pi * parameters.link_phase_over_pi[mu]) *
            ((mu < 3 ? parameters.spatial_hop : parameters.temporal_hop) *
             (crosses ? parameters.boundary[mu] : 1));
        const Move step[] = {{mu, sign}};
        const Colours neighbour = transport.along(r, step);
        add_term(out, -factor, 0, neighbour);
        add_term(out, 1.0 * sign * factor, 1 << mu, neighbour);
      }
      for (int nu = mu + 1; nu < 4; ++nu) {
        add_clover(out, transport, r, mu, nu,
                   nu < 3 ? parameters.spatial_clover : parameters.temporal_clover);
      }
    }
  }
  return result;
}

} // namespace tercet::lattice::reference
