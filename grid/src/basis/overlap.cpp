// SPDX-License-Identifier: BSD-3-Clause

// The analytic overlap, by the recurrence of Obara and Saika (J. Chem. Phys. 84, 3963, 1986). It
// shares no code with the search for tasks or the kernels, so it can check them.

#include <tercet/grid/system.hpp>

#include "plan/checks.hpp"

#include <tercet/core/error.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace tercet::grid {
namespace {

/// Products with za zb / (za + zb) |B - A|^2 above this, plus 2 for each degree, are below
/// rounding.
constexpr double negligible_decay = 42;
constexpr int max_order = 1 << 15;

using Table = std::array<std::array<double, max_angular_momentum + 1>, max_angular_momentum + 1>;

/// The integrals of (x - A)^i (x - B)^j exp(-exponent (x - P)^2), over that of the Gaussian alone.
void fill_table(int la, int lb, double from_a, double from_b, double exponent, Table& s) {
  const auto lower = [&](int i, int j) {
    return ((i > 0 ? i * s[i - 1][j] : 0) + (j > 0 ? j * s[i][j - 1] : 0)) / (2 * exponent);
  };
  for (int i = 0; i <= la; ++i) {
    s[i][0] = i == 0 ? 1 : from_a * s[i - 1][0] + lower(i - 1, 0);
    for (int j = 1; j <= lb; ++j) {
      s[i][j] = from_b * s[i][j - 1] + lower(i, j - 1);
    }
  }
}

struct Coefficient {
  std::size_t function;
  Int3 powers;
  double value;
};

struct Shell {
  double exponent;
  int l;
  std::vector<Coefficient> coefficients;
};

std::vector<Shell> shells_of(const Basis& basis) {
  std::vector<Shell> shells;
  std::size_t first = 0;
  for (const ShellSet& set : basis) {
    const std::size_t start = shells.size();
    for (const double exponent : set.exponents) {
      shells.push_back({exponent, set.l_max, {}});
    }
    const std::size_t monomials = cartesian_count(set.l_max);
    for (std::size_t i = 0; i < set.coefficients.size(); ++i) {
      const auto monomial = static_cast<int>(i % monomials);
      if (set.coefficients[i] != 0 && monomial >= cartesian_count(set.l_min - 1)) {
        shells[start + i / monomials % set.exponents.size()].coefficients.push_back(
            {first + i / monomials / set.exponents.size(), cartesian_powers(monomial),
             set.coefficients[i]});
      }
    }
    first += set.function_count;
  }
  return shells;
}

/// Adds the overlaps of two shells to a block of a matrix of this order.
void add_overlaps(const Shell& a, const Shell& b, const Vec3& separation, double* block,
                  std::size_t order) {
  const double exponent = a.exponent + b.exponent;
  const double decay = a.exponent * b.exponent / exponent * dot(separation, separation);
  if (decay > negligible_decay + 2 * (a.l + b.l)) {
    return;
  }
  std::array<Table, 3> s; // NOLINT(*-member-init): filled as far as it is read
  for (int d = 0; d < 3; ++d) {
    fill_table(a.l, b.l, separation[d] * b.exponent / exponent,
               -separation[d] * a.exponent / exponent, exponent, s[d]);
  }
  const double gaussian = std::exp(-decay) * std::pow(std::numbers::pi / exponent, 1.5);
  for (const Coefficient& n : b.coefficients) {
    for (const Coefficient& m : a.coefficients) {
      block[m.function + order * n.function] +=
          gaussian * m.value * n.value * s[0][m.powers[0]][n.powers[0]] *
          s[1][m.powers[1]][n.powers[1]] * s[2][m.powers[2]][n.powers[2]];
    }
  }
}

/// The images of a separation that are shorter than `range`.
std::vector<Vec3> images_of(Vec3 separation, const std::optional<Mat3>& cell, double range) {
  if (!cell) {
    return {separation};
  }
  const Int3 reach = detail::images_within(range, *cell);
  const Vec3 g = coordinates_of(separation, inverse(*cell));
  separation = displaced(
      separation, -1, position_of({std::round(g[0]), std::round(g[1]), std::round(g[2])}, *cell));
  std::vector<Vec3> images;
  for (int k = -reach[2]; k <= reach[2]; ++k) {
    for (int j = -reach[1]; j <= reach[1]; ++j) {
      for (int i = -reach[0]; i <= reach[0]; ++i) {
        const Vec3 image =
            displaced(separation, 1, position_of({1.0 * i, 1.0 * j, 1.0 * k}, *cell));
        if (dot(image, image) <= range * range) {
          images.push_back(image);
        }
      }
    }
  }
  return images;
}

} // namespace

std::vector<double> overlap_matrix(const System& system) {
  const std::size_t order = function_count(system);
  require(order <= max_order, "system: expected at most ", max_order,
          " basis functions for a dense matrix, got ", order);
  std::vector<std::vector<Shell>> shells;
  double range = 0;
  for (const Basis& basis : system.kinds) {
    for (const Shell& shell : shells.emplace_back(shells_of(basis))) {
      range =
          std::max(range, std::sqrt(2 * (negligible_decay + 2 * (shell.l + max_angular_momentum)) /
                                    shell.exponent));
    }
  }
  std::vector<std::size_t> first(1, 0);
  for (const Atom& atom : system.atoms) {
    first.push_back(first.back() + function_count(system.kinds[atom.kind]));
  }

  std::vector<double> overlap(order * order);
  for (std::size_t j = 0; j < system.atoms.size(); ++j) {
    for (std::size_t i = 0; i <= j; ++i) {
      const Vec3 separation = displaced(system.atoms[j].position, -1, system.atoms[i].position);
      for (const Vec3& image : images_of(separation, system.cell, range)) {
        for (const Shell& b : shells[system.atoms[j].kind]) {
          for (const Shell& a : shells[system.atoms[i].kind]) {
            add_overlaps(a, b, image, overlap.data() + first[i] + order * first[j], order);
          }
        }
      }
    }
  }
  for (std::size_t n = 0; n < order; ++n) {
    for (std::size_t m = 0; m < n; ++m) {
      overlap[n + order * m] = overlap[m + order * n];
    }
  }
  return overlap;
}

} // namespace tercet::grid
