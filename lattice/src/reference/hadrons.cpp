// SPDX-License-Identifier: BSD-3-Clause

#include "reference/spin_matrices.hpp"

#include <cmath>
#include <string_view>

namespace tercet::lattice::reference {
namespace {

// The spin matrix of a propagator at one site, for one sink colour and one source colour.
Matrix spin_block(std::span<const Complex> propagator, Index lex, int sink, int source) {
  return matrix_of(
      [&](int a, int b) { return propagator[144 * lex + 12 * (3 * a + sink) + 3 * b + source]; });
}

Index propagator_sites(const char* name, std::span<const Complex> propagator) {
  require(propagator.size() % 144 == 0, name, ": expected 144 numbers per site, got ",
          propagator.size(), " in all");
  return std::ssize(propagator) / 144;
}

// The even permutations, and then the odd ones.
constexpr int orders[6][3] = {{0, 1, 2}, {1, 2, 0}, {2, 0, 1}, {0, 2, 1}, {2, 1, 0}, {1, 0, 2}};

// eps eps for the orders term / 6 at the sink and term % 6 at the source.
double colour_sign(int term) {
  return (term / 6 < 3) == (term % 6 < 3) ? 1 : -1;
}

// The unit vector with g4 = `energy` and -i g1 g2 = `spin`: the longest column of their projector.
std::array<Complex, 4> spinor_of(Basis basis, double energy, double spin) {
  const auto projector = [](Complex factor, const Matrix& m) {
    return matrix_of([&](int a, int b) { return 0.5 * (factor * m[a][b] + (a == b ? 1.0 : 0.0)); });
  };
  const Matrix both =
      projector(energy, gamma(basis, 3)) * projector({0, -spin}, chroma_gamma(basis, 3));
  int b = 0;
  while (both[b][b].real() < 0.25) {
    ++b;
  }
  const double length = std::sqrt(both[b][b].real());
  return {both[0][b] / length, both[1][b] / length, both[2][b] / length, both[3][b] / length};
}

// The Clebsch-Gordan coefficient of three spins, each the bit of a quark and 1 for down.
double coupling_of(const BaryonState& state, int spins) {
  const int turned = state.twice_spin > 0 ? spins : 7 - spins;
  if (std::abs(state.twice_spin) == 3) {
    return turned == 0 ? 1 : 0;
  }
  if (turned != 1 && turned != 2 && turned != 4) {
    return 0;
  }
  if (state.baryon >= Baryon::delta_plus_plus) {
    return std::sqrt(1.0 / 3);
  }
  if (state.baryon == Baryon::lambda) {
    return (turned == 1 ? 1 : turned == 2 ? -1 : 0) * std::sqrt(0.5);
  }
  return turned == 4 ? std::sqrt(2.0 / 3) : -std::sqrt(1.0 / 6);
}

} // namespace

std::vector<Complex> meson_pairs(std::span<const Complex> antiquark, std::span<const Complex> quark,
                                 const std::vector<GammaPair>& pairs, Basis basis) {
  const Index volume = propagator_sites("antiquark", antiquark);
  detail::require_size("quark", quark, 144 * volume);
  const Matrix gamma5 = chroma_gamma(basis, 15);
  std::vector<Matrix> gammas(16);
  for (int n = 0; n < 16; ++n) {
    gammas[n] = chroma_gamma(basis, n);
  }
  std::vector<Complex> values(pairs.size() * volume);
  for (Index lex = 0; lex < volume; ++lex) {
    for (int colours = 0; colours < 9; ++colours) {
      const Matrix a = spin_block(antiquark, lex, colours / 3, colours % 3);
      const Matrix s = spin_block(quark, lex, colours / 3, colours % 3);
      const Matrix backward =
          gamma5 * matrix_of([&](int i, int j) { return Kokkos::conj(a[j][i]); }) * gamma5;
      for (Index k = 0; k < std::ssize(pairs); ++k) {
        values[k * volume + lex] +=
            trace(backward * gammas.at(pairs[k].sink) * s * gammas.at(pairs[k].source));
      }
    }
  }
  return values;
}

std::vector<Complex> mesons(std::span<const Complex> antiquark, std::span<const Complex> quark,
                            Basis basis) {
  std::vector<GammaPair> pairs(16);
  for (int n = 0; n < 16; ++n) {
    pairs[n] = {n, n};
  }
  return meson_pairs(antiquark, quark, pairs, basis);
}

std::vector<Complex> nucleon(std::span<const Complex> quark, Basis basis) {
  const Matrix c_gamma5 = chroma_gamma(basis, 5);
  const Matrix gamma4 = gamma(basis, 3);
  const Matrix projector =
      matrix_of([&](int a, int b) { return 0.5 * (gamma4[a][b] + (a == b ? 1.0 : 0.0)); });
  std::vector<Complex> values(propagator_sites("quark", quark));
  for (Index lex = 0; lex < std::ssize(values); ++lex) {
    for (int term = 0; term < 36; ++term) {
      const auto block = [&](int place) {
        return spin_block(quark, lex, orders[term / 6][place], orders[term % 6][place]);
      };
      const Matrix d = transposed(c_gamma5 * block(0) * transposed(c_gamma5)) * block(1);
      const Matrix third = projector * block(2);
      const double sign = colour_sign(term);
      values[lex] += sign * (trace(d) * trace(third) + trace(d * third));
    }
  }
  return values;
}

std::vector<Complex> baryon(const std::array<std::span<const Complex>, 3>& quarks,
                            const BaryonState& state, Basis basis) {
  const Index volume = propagator_sites("quarks", quarks[0]);
  detail::require_size("quarks", quarks[1], 144 * volume);
  detail::require_size("quarks", quarks[2], 144 * volume);
  const std::array<std::string_view, 18> contents{"uud", "ddu", "uds", "uus", "uds", "dds",
                                                  "ssu", "ssd", "uuu", "uud", "ddu", "ddd",
                                                  "uus", "uds", "dds", "ssu", "ssd", "sss"};
  const std::string_view content = contents.at(static_cast<int>(state.baryon));
  const bool is_delta =
      state.baryon >= Baryon::delta_plus_plus && state.baryon <= Baryon::delta_minus;
  const double norm = state.baryon <= Baryon::neutron             ? 1.5
                      : state.baryon == Baryon::lambda            ? 1
                      : is_delta || state.baryon == Baryon::omega ? 6
                                                                  : 2;
  // Its first two columns are the spinors with spin up and spin down.
  const double energy = state.parity == Parity::positive ? 1 : -1;
  const std::array spinors{spinor_of(basis, energy, 1), spinor_of(basis, energy, -1)};
  const Matrix to_spinors = matrix_of([&](int a, int b) { return spinors[b % 2][a]; });
  const Matrix from_spinors =
      matrix_of([&](int a, int b) { return Kokkos::conj(to_spinors[b][a]); });

  std::vector<Complex> values(volume);
  for (Index lex = 0; lex < volume; ++lex) {
    Matrix blocks[3][9]; // [quark][3 * sink colour + source colour]
    for (int k = 0; k < 27; ++k) {
      const auto quark = quarks[std::string_view("uds").find(content[k / 9])];
      blocks[k / 9][k % 9] = from_spinors * spin_block(quark, lex, k / 3 % 3, k % 3) * to_spinors;
    }
    for (int spins = 0; spins < 64; ++spins) {
      const double weight = norm * coupling_of(state, spins / 8) * coupling_of(state, spins % 8);
      for (int term = 0; term < 36 && weight != 0; ++term) {
        Complex product = weight * colour_sign(term);
        for (int q = 0; q < 3; ++q) {
          product *= blocks[q][3 * orders[term / 6][q] + orders[term % 6][q]][spins >> (3 + q) & 1]
                           [spins >> q & 1];
        }
        values[lex] += product;
      }
    }
  }
  return values;
}

} // namespace tercet::lattice::reference
