// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/lattice/reference.hpp>

#include "field/checks.hpp"
#include "reference/spin_matrices.hpp"

#include <tercet/core/detail/arch/strict_math.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tercet::lattice::reference {
namespace {

// Channel n is x^+ matrices[n] y.
std::vector<Matrix> channel_matrices(Contraction kind, Basis basis) {
  const Matrix gamma5 = chroma_gamma(basis, 15);
  std::vector<Matrix> matrices;
  if (kind != Contraction::bilinears) {
    for (int n = 0; n < 16; ++n) {
      const Matrix pick = matrix_of([&](int a, int b) { return 4 * a + b == n ? 1.0 : 0.0; });
      matrices.push_back(kind == Contraction::gamma5 ? gamma5 * pick : pick);
    }
    return matrices;
  }
  for (const Matrix& left : {multiple_of_unit(1), gamma5}) {
    matrices.push_back(left);
    for (int mu = 0; mu < 4; ++mu) {
      matrices.push_back(left * gamma(basis, mu));
    }
  }
  for (int a = 0; a < 4; ++a) {
    for (int b = a + 1; b < 4; ++b) {
      matrices.push_back(multiple_of_unit({0, 1}) * gamma(basis, a) * gamma(basis, b));
    }
  }
  return matrices;
}

Complex sandwich(const Complex* x, const Matrix& matrix, const Complex* y) {
  Complex sum = 0;
  for (int i = 0; i < 16; ++i) {
    const Complex weight = matrix[i / 4][i % 4];
    for (int colour = 0; colour < 3 && weight != 0.0; ++colour) {
      sum += Kokkos::conj(x[3 * (i / 4) + colour]) * weight * y[3 * (i % 4) + colour];
    }
  }
  return sum;
}

std::array<Index, 4> coordinates(const Geometry& g, Index lex) {
  return {lex % g.x, lex / g.x % g.y, lex / g.x / g.y % g.z, lex / g.slice_volume()};
}

} // namespace

void contract(const Geometry& geometry, std::span<const Complex> x, std::span<const Complex> y,
              std::span<Complex> out, const ContractOptions& options, Sites sites, Basis basis) {
  validate(geometry);
  const Index rows = detail::contraction_rows(geometry, options);
  detail::require_size("x", x, 12 * geometry.volume());
  detail::require_size("y", y, 12 * geometry.volume());
  detail::require_size("out", out, 16 * rows);
  const std::vector<Matrix> matrices = channel_matrices(options.kind, basis);

  for (Index lex = 0; lex < geometry.volume(); ++lex) {
    const auto r = coordinates(geometry, lex);
    const Sites parity = (r[0] + r[1] + r[2] + r[3]) % 2 == 0 ? Sites::even : Sites::odd;
    if ((sites != Sites::all && sites != parity) || (options.t && *options.t != r[3])) {
      continue;
    }
    for (int n = 0; n < 16; ++n) {
      const Complex value = sandwich(&x[12 * lex], matrices[n], &y[12 * lex]);
      Complex& target = out[n * rows + lex % rows];
      if (options.update == Update::write) {
        target = 0;
      }
      target += options.update == Update::subtract ? -value : value;
    }
  }
}

std::vector<Complex> project(const Geometry& geometry, const PlanOptions& options,
                             std::span<const Complex> values) {
  validate(geometry);
  const Index volume = geometry.volume();
  const Index channels = std::ssize(values) / volume;
  detail::require_size("values", values, channels * volume);
  const int extents[] = {geometry.x, geometry.y, geometry.z, geometry.t};
  const int along = options.along == Along::t ? 3 : 2;
  std::vector<Complex> sums(options.momenta.size() * extents[along] * channels);
  for (Index p = 0; p < std::ssize(options.momenta); ++p) {
    const Momentum& momentum = options.momenta[p];
    const int n[] = {momentum.x, momentum.y, momentum.z, momentum.t};
    for (Index lex = 0; lex < volume; ++lex) {
      const auto r = coordinates(geometry, lex);
      Complex phase = 1;
      for (int d = 0; d < 4; ++d) {
        const double angle = 2 * std::numbers::pi * n[d] *
                             static_cast<double>(r[d] - options.origin[d]) / extents[d];
        phase *= Complex(momentum.waves[d] == Wave::i_sin ? 0 : std::cos(angle),
                         momentum.waves[d] == Wave::cos ? 0 : std::sin(angle));
      }
      for (Index c = 0; c < channels; ++c) {
        sums[(p * extents[along] + r[along]) * channels + c] += phase * values[c * volume + lex];
      }
    }
  }
  return sums;
}

Complex dot(std::span<const Complex> x, std::span<const Complex> y) {
  detail::require_size("y", y, std::ssize(x));
  Complex sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    sum += Kokkos::conj(x[i]) * y[i];
  }
  return sum;
}

EncodedSite encode(std::span<const float> reals, Precision precision, Rounding rounding) {
  require(precision == Precision::half || precision == Precision::quarter,
          "precision: expected half or quarter, got ", precision);
  const float one = precision == Precision::half ? 32767 : 127;
  EncodedSite site{std::vector<int>(reals.size())};
  for (const float real : reals) {
    require(detail::is_finite(real), "reals: expected finite numbers, got ", real);
    site.norm = std::max(site.norm, std::abs(real));
  }
  if (site.norm > 0 && detail::is_finite(one / site.norm)) {
    for (std::size_t k = 0; k < reals.size(); ++k) {
      const float scaled = reals[k] * (one / site.norm);
      site.values[k] = static_cast<int>(rounding == Rounding::nearest ? std::rint(scaled) : scaled);
    }
  }
  return site;
}

HalfSite encode_half(std::span<const float, 24> reals) {
  const EncodedSite encoded = encode(reals, Precision::half);
  HalfSite site{.norm = encoded.norm};
  std::copy(encoded.values.begin(), encoded.values.end(), site.values.begin());
  return site;
}

} // namespace tercet::lattice::reference
