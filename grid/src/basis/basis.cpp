// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/grid/basis.hpp>

#include <tercet/core/detail/arch/strict_math.hpp>
#include <tercet/core/error.hpp>

#include <cmath>

namespace tercet::grid {
namespace {

using Polynomial = std::vector<double>;

double binomial(int n, int k) {
  double result = 1;
  for (int i = 0; i < k; ++i) {
    result = result * (n - i) / (i + 1);
  }
  return result;
}

/// A real solid harmonic, not normalised: the real (m >= 0) or imaginary part of (x + i y)^|m|
/// times sum_t (-1/4)^t C(l, t) C(l - t, |m| + t) (x^2 + y^2)^t z^(l - |m| - 2t).
Polynomial solid_harmonic(int l, int m) {
  Polynomial result(cartesian_count(l));
  const int order = std::abs(m);
  for (int t = 0; 2 * t <= l - order; ++t) {
    const double radial = std::pow(-0.25, t) * binomial(l, t) * binomial(l - t, order + t);
    for (int u = 0; u <= t; ++u) {
      for (int v = m < 0 ? 1 : 0; v <= order; v += 2) {
        result[cartesian_index(2 * (t - u) + order - v, 2 * u + v, l - order - 2 * t)] +=
            radial * binomial(t, u) * binomial(order, v) * (v / 2 % 2 == 0 ? 1 : -1);
      }
    }
  }
  return result;
}

/// The integral of p^2 exp(-r^2), for p of exactly the degree l.
double angular_norm(const Polynomial& p, int l) {
  double sum = 0;
  for (int i = cartesian_count(l - 1); i < cartesian_count(l); ++i) {
    for (int j = cartesian_count(l - 1); j < cartesian_count(l); ++j) {
      double term = p[i] * p[j];
      for (int d = 0; d < 3; ++d) {
        const int power = cartesian_powers(i)[d] + cartesian_powers(j)[d];
        term *= power % 2 == 0 ? std::tgamma((power + 1) / 2.0) : 0;
      }
      sum += term;
    }
  }
  return sum;
}

template <class Angular>
ShellSet contracted_shell(int l, const std::vector<double>& exponents,
                          const std::vector<double>& weights, int count, const Angular& angular) {
  require(l >= 0 && l <= max_angular_momentum, "l: expected 0 to ", max_angular_momentum, ", got ",
          l);
  require(weights.size() == exponents.size(), "weights: expected ", exponents.size(),
          ", one for each exponent, got ", weights.size());
  const double power = l + 1.5;
  std::vector<double> radial;
  for (std::size_t e = 0; e < exponents.size(); ++e) {
    require(exponents[e] > 0 && tercet::detail::is_finite(exponents[e]),
            "exponents: expected positive, finite values, got ", exponents[e]);
    radial.push_back(weights[e] * std::pow(exponents[e], power / 2));
  }
  double radial_norm = 0;
  for (std::size_t e = 0; e < exponents.size(); ++e) {
    for (std::size_t f = 0; f < exponents.size(); ++f) {
      radial_norm += radial[e] * radial[f] / std::pow(exponents[e] + exponents[f], power);
    }
  }
  require(std::isnormal(radial_norm) && radial_norm > 0,
          "weights: expected a function that can be normalised, got the squared norm ",
          radial_norm);

  ShellSet set{l, l, count, exponents, {}};
  for (int function = 0; function < count; ++function) {
    const Polynomial polynomial = angular(function);
    const double scale = 1 / std::sqrt(radial_norm * angular_norm(polynomial, l));
    for (const double weight : radial) {
      for (const double coefficient : polynomial) {
        set.coefficients.push_back(scale * weight * coefficient);
      }
    }
  }
  return set;
}

} // namespace

int function_count(const Basis& basis) {
  int count = 0;
  for (const ShellSet& set : basis) {
    count += set.function_count;
  }
  return count;
}

ShellSet spherical_shell(int l, const std::vector<double>& exponents,
                         const std::vector<double>& weights) {
  return contracted_shell(l, exponents, weights, 2 * l + 1,
                          [&](int function) { return solid_harmonic(l, function - l); });
}

ShellSet cartesian_shell(int l, const std::vector<double>& exponents,
                         const std::vector<double>& weights) {
  return contracted_shell(l, exponents, weights, shell_size(l), [&](int function) {
    Polynomial monomial(cartesian_count(l));
    monomial[cartesian_count(l - 1) + function] = 1;
    return monomial;
  });
}

} // namespace tercet::grid
