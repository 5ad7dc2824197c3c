// SPDX-License-Identifier: BSD-3-Clause

// A basis as lists of its non-zero contraction coefficients. Spherical shells leave most zero.

#include "plan/tables.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace tercet::grid::detail {
namespace {

/// Appends the terms ordered by `key`, which is below `keys`. Returns where their starts begin.
int append_sorted(const std::vector<Term>& terms, int Term::*key, int keys, HostTables& tables) {
  const auto first = static_cast<int>(tables.term_starts.size());
  // Each entry is first the end of its terms, and moves down to their start as they are filed.
  tables.term_starts.resize(first + keys + 1);
  const auto starts = std::span(tables.term_starts).subspan(first);
  starts[0] = static_cast<int>(tables.terms.size());
  for (const Term& term : terms) {
    ++starts[term.*key];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  tables.terms.resize(starts.back());
  std::for_each(terms.rbegin(), terms.rend(),
                [&](const Term& term) { tables.terms[--starts[term.*key]] = term; });
  return first;
}

std::vector<Term> terms_of(const ShellSet& set, std::size_t exponent, int first_function) {
  const int monomials = cartesian_count(set.l_max);
  std::vector<Term> terms;
  terms.reserve(static_cast<std::size_t>(set.function_count) * monomials);
  for (int f = 0; f < set.function_count; ++f) {
    for (int m = cartesian_count(set.l_min - 1); m < monomials; ++m) {
      const double value = set.coefficients[(f * set.exponents.size() + exponent) * monomials + m];
      if (value != 0) {
        terms.push_back({value, first_function + f, m});
      }
    }
  }
  return terms;
}

} // namespace

void tabulate_shells(const std::vector<Basis>& kinds, HostTables& tables) {
  tables.shells.clear();
  tables.terms.clear();
  tables.term_starts.clear();
  for (const Basis& basis : kinds) {
    const int functions = function_count(basis);
    int first_function = 0;
    for (const ShellSet& set : basis) {
      for (std::size_t e = 0; e < set.exponents.size(); ++e) {
        const std::vector<Term> terms = terms_of(set, e, first_function);
        tables.shells.push_back(
            {set.exponents[e], set.l_max, append_sorted(terms, &Term::function, functions, tables),
             append_sorted(terms, &Term::monomial, cartesian_count(set.l_max), tables)});
      }
      first_function += set.function_count;
    }
  }
}

} // namespace tercet::grid::detail
