// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/grid/orbital.hpp>

#include <vector>

namespace tercet::grid {

/// Basis functions that share their exponents. Each is a sum over the unnormalised primitives
/// x^i y^j z^k exp(-exponent r^2) with l_min <= i + j + k <= l_max.
struct ShellSet {
  int l_min = 0;                 ///< The lowest degree; coefficients below it are ignored.
  int l_max = 0;                 ///< The highest degree, at most max_angular_momentum.
  int function_count = 0;        ///< How many basis functions the set has.
  std::vector<double> exponents; ///< In 1/bohr^2.
  /// Indexed [function][exponent][monomial], over all cartesian_count(l_max) monomials.
  std::vector<double> coefficients;
};

/// The basis of one kind of atom. Its functions are numbered set after set.
using Basis = std::vector<ShellSet>;

/// The number of functions on an atom with this basis.
int function_count(const Basis& basis);

/// A contracted shell of 2l + 1 real solid harmonics, in the order m = -l ... l and without the
/// Condon-Shortley sign. `weights` multiply normalised primitives, as basis set libraries list
/// them, and each function is normalised to 1.
/// @param exponents In 1/bohr^2, one for each weight.
/// @throws Error if l is out of range, an exponent is not positive, or the sizes differ.
ShellSet spherical_shell(int l, const std::vector<double>& exponents,
                         const std::vector<double>& weights);

/// Likewise, but of the shell_size(l) monomials of degree l, each normalised to 1.
ShellSet cartesian_shell(int l, const std::vector<double>& exponents,
                         const std::vector<double>& weights);

} // namespace tercet::grid
