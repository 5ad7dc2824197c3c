// A basis as lists of its non-zero contraction coefficients. Spherical shells leave most zero.

#include "plan/tables.hpp"

#include <algorithm>

namespace tercet::grid::detail {
namespace {

/// Appends the terms ordered by `key`, which is below `keys`. Returns where their starts begin.
int append_sorted(std::vector<Term> terms, int Term::*key, int keys, HostTables& tables) {
  std::ranges::stable_sort(terms, {}, key);
  const auto first = static_cast<int>(tables.term_starts.size());
  for (int k = 0; k <= keys; ++k) {
    const auto before = std::ranges::lower_bound(terms, k, {}, key) - terms.begin();
    tables.term_starts.push_back(static_cast<int>(std::ssize(tables.terms) + before));
  }
  tables.terms.insert(tables.terms.end(), terms.begin(), terms.end());
  return first;
}

std::vector<Term> terms_of(const ShellSet& set, std::size_t exponent, int first_function) {
  const int monomials = cartesian_count(set.l_max);
  std::vector<Term> terms;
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
