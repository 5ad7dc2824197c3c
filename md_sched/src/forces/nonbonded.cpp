// SPDX-License-Identifier: BSD-3-Clause

// Checks a force field, and makes the tables of its terms.

#include "common/serial.hpp"
#include "forces/nonbonded_state.hpp"
#include "forces/term_checks.hpp"

#include <cmath>
#include <numbers>

namespace tercet::md_sched {
namespace detail {
namespace {

constexpr int max_types = 4096;

/// The Boys function: the integral of u^2n exp(-z u²) over u from 0 to 1.
double boys(int n, double z) {
  double term = 1.0 / (2 * n + 1);
  double sum = 0;
  for (int k = 1; term > 1e-18 * sum; ++k) {
    sum += term;
    term *= 2 * z / (2 * (n + k) + 1);
  }
  return sum * std::exp(-z);
}

/// The Chebyshev coefficients of Q (n = 0) or P (n = 1), over r² from 0 to rc².
std::vector<double> screening_series(const NonbondedOptions& options, int n) {
  constexpr int nodes = 64;
  const double rc = options.cutoff;
  std::vector<double> series(nodes);
  if (options.coulomb == Coulomb::reaction_field) {
    const double krf = (options.dielectric - 1) / ((2 * options.dielectric + 1) * rc * rc * rc);
    series[0] = n == 0 ? 1 / rc + krf * rc * rc / 2 : 2 * krf;
    series[1] = n == 0 ? -krf * rc * rc / 2 : 0;
    return series;
  }
  const double alpha = options.coulomb == Coulomb::ewald ? options.ewald_alpha : 0;
  const double factor = 2 * alpha * std::numbers::inv_sqrtpi * (n == 0 ? 1 : 2 * alpha * alpha);
  const auto cosine = [](int k, int node) {
    return std::cos(std::numbers::pi * (k * (2 * node + 1) % (4 * nodes)) / (2 * nodes));
  };
  for (int node = 0; node < nodes; ++node) {
    const double value = factor * boys(n, alpha * alpha * rc * rc * (cosine(1, node) + 1) / 2);
    for (int k = 0; k < nodes; ++k) {
      series[k] += (k == 0 ? 1.0 : 2.0) / nodes * value * cosine(k, node);
    }
  }
  return series;
}

/// The first `terms` of a Chebyshev series, in powers of its variable.
template <class Series>
Series to_powers(const std::vector<double>& chebyshev, int terms) {
  std::vector<double> sum(terms);
  std::vector<double> current(terms + 1);  // T_k
  std::vector<double> previous(terms + 1); // T_(k-1), where T_(-1) = T_1
  current[0] = previous[1] = 1;
  for (int k = 0; k < terms; ++k) {
    for (int power = 0; power <= k; ++power) {
      sum[power] += chebyshev[k] * current[power];
    }
    for (int power = 0; power <= terms; ++power) {
      previous[power] = (power > 0 ? 2 * current[power - 1] : 0) - previous[power];
    }
    std::swap(current, previous);
  }
  Series series{};
  std::copy(sum.begin(), sum.end(), series.data());
  return series;
}

/// Returns the number of types.
int check_field(const ForceField& field) {
  const auto types = static_cast<std::size_t>(std::lround(std::sqrt(field.c6.size())));
  require(types >= 1 && types <= max_types && types * types == field.c6.size(),
          "c6: expected a square table of 1 to ", max_types, " types, got ", field.c6.size(),
          " entries");
  require_size("c12", field.c12, std::ssize(field.c6));
  require_size("types", field.types, std::ssize(field.charges));
  for (const auto& [name, table] : {std::pair{"c12", field.c12}, std::pair{"c6", field.c6}}) {
    for (std::size_t k = 0; k < table.size(); ++k) {
      const double mirrored = table[k % types * types + k / types];
      require(is_finite(table[k]) && std::abs(table[k] - mirrored) <= 1e-12 * std::abs(table[k]),
              name, ": expected a finite, symmetric table, got ", table[k], " and ", mirrored,
              " for types ", k / types, " and ", k % types);
    }
  }
  for (std::size_t atom = 0; atom < field.types.size(); ++atom) {
    require(field.types[atom] >= 0 && field.types[atom] < static_cast<int>(types),
            "types: expected 0 to ", types - 1, ", got ", field.types[atom], " for atom ", atom);
    require(is_finite(field.charges[atom]), "charges: expected finite values, got ",
            field.charges[atom], " for atom ", atom);
  }
  return static_cast<int>(types);
}

/// Whether some atom without a charge also lacks a Lennard-Jones term with some type.
bool has_idle_pairs(const ForceField& field, const NonbondedOptions& options, int type_count) {
  std::vector<bool> lacks_lj(type_count);
  for (std::size_t k = 0; k < field.c6.size(); ++k) {
    if (field.c6[k] == 0 && field.c12[k] == 0) {
      lacks_lj[k / type_count] = true;
    }
  }
  for (std::size_t atom = 0; atom < field.types.size(); ++atom) {
    if (lacks_lj[field.types[atom]] &&
        (field.charges[atom] == 0 || options.coulomb == Coulomb::none)) {
      return true;
    }
  }
  return false;
}

/// The kernels number the types so that those without any Lennard-Jones term come first.
struct TypeOrder {
  std::vector<int> given; // [type in the kernels]
  int light_count;
  View<const int*> of_atom; // in the kernels
};

TypeOrder order_types(const ExecutionSpace& exec, const ForceField& field, int type_count) {
  const auto is_light = [&](int type) {
    const auto is_zero = [](double value) { return value == 0; };
    const std::size_t row = static_cast<std::size_t>(type) * type_count;
    return std::ranges::all_of(field.c6.subspan(row, type_count), is_zero) &&
           std::ranges::all_of(field.c12.subspan(row, type_count), is_zero);
  };
  std::vector<int> given(type_count);
  std::iota(given.begin(), given.end(), 0);
  const auto light_count =
      static_cast<int>(std::stable_partition(given.begin(), given.end(), is_light) - given.begin());
  std::vector<int> renumbered(type_count);
  for (int type = 0; type < type_count; ++type) {
    renumbered[given[type]] = type;
  }
  std::vector<int> of_atom(field.types.size());
  std::ranges::transform(field.types, of_atom.begin(), [&](int type) { return renumbered[type]; });
  return {given, light_count, to_device(exec, "tercet::md_sched::nonbonded::types", of_atom)};
}

/// The constants of one power r^-n; see LennardJones.
template <class Real>
PowerEnding<Real> ending_of(const NonbondedOptions& options, int n) {
  const double rc = options.cutoff;
  const double rs = options.switch_distance;
  PowerEnding<double> ending{};
  if (options.lj == LennardJones::shifted) {
    ending.shift = std::pow(rc, -n) / n;
  } else if (options.lj == LennardJones::force_switch) {
    const int half = n / 2;
    ending = {std::pow(rs * rc, -half) / n, 1 / (1 - std::pow(rs / rc, half)), std::pow(rc, -half)};
  } else if (options.lj == LennardJones::gromacs_switch) {
    const double x = rc - rs;
    ending.a = -((n + 4) * rc - (n + 1) * rs) / (std::pow(rc, n + 2) * x * x);
    ending.b = ((n + 3) * rc - (n + 1) * rs) / (std::pow(rc, n + 2) * x * x * x);
    ending.shift = std::pow(rc, -n) / n - (ending.a / 3 + ending.b * x / 4) * x * x * x;
  }
  return {static_cast<Real>(ending.shift), static_cast<Real>(ending.a),
          static_cast<Real>(ending.b)};
}

template <class Real>
NonbondedTables<Real> make_tables(const ExecutionSpace& exec, const ForceField& field,
                                  const NonbondedOptions& options, const TypeOrder& types) {
  const auto type_count = static_cast<int>(types.given.size());
  using Tables = NonbondedTables<Real>;
  Tables tables{};
  tables.types = types.of_atom;
  tables.light_types = types.light_count;
  tables.type_count = type_count;
  tables.row = ceil_div(type_count, look_up_padding) * look_up_padding;
  std::vector<Real> lj(2 * type_count * tables.row);
  for (int i = 0; i < type_count; ++i) {
    for (int j = 0; j < type_count; ++j) {
      const int entry = types.given[i] * type_count + types.given[j];
      lj[tables.lj_index(i, j, 0)] = static_cast<Real>(6 * field.c6[entry]);
      lj[tables.lj_index(i, j, 1)] = static_cast<Real>(12 * field.c12[entry]);
    }
  }
  tables.lj = to_device(exec, "tercet::md_sched::nonbonded::lj", lj);
  const double root_k = options.coulomb == Coulomb::none ? 0 : std::sqrt(options.coulomb_constant);
  std::vector<Real> charges;
  charges.reserve(field.charges.size());
  for (const double charge : field.charges) {
    charges.push_back(static_cast<Real>(charge * root_k));
  }
  tables.charges = to_device(exec, "tercet::md_sched::nonbonded::charges", charges);

  const auto q = screening_series(options, 0);
  const auto p = screening_series(options, 1);
  const auto is_long = [](const std::vector<double>& series) {
    return std::abs(series[Tables::short_terms]) > (sizeof(Real) == 4 ? 2e-6 : 1e-13) * series[0];
  };
  tables.long_series = is_long(q) || is_long(p);
  const int terms = tables.long_series ? Tables::long_terms : Tables::short_terms;
  tables.q = to_powers<typename Tables::Series>(q, terms);
  tables.p = to_powers<typename Tables::Series>(p, terms);

  const double rc = options.cutoff;
  const double rs = has_switch(options.lj) ? options.switch_distance : 0;
  const bool namd = options.lj == LennardJones::namd_switch;
  tables.t_scale = static_cast<Real>(2 / (rc * rc));
  tables.form = options.lj;
  tables.cutoff_squared = static_cast<Real>(rc * rc);
  tables.switch_start = static_cast<Real>(namd ? rs * rs : rs);
  tables.switch_scale = static_cast<Real>(namd ? std::pow(rc * rc - rs * rs, -3) : 1 / (rc - rs));
  tables.six = ending_of<Real>(options, 6);
  tables.twelve = ending_of<Real>(options, 12);
  return tables;
}

void list_exceptions(const ExecutionSpace& exec, const ForceField& field, NonbondedState& state) {
  const double k = state.options.coulomb == Coulomb::none ? 0 : state.options.coulomb_constant;
  const auto term_of = [k](const Exception& pair) {
    const double c6 = 4 * pair.epsilon * std::pow(pair.sigma, 6);
    return ExceptionTerm{k * pair.charge_product, c6 * std::pow(pair.sigma, 6), c6};
  };
  // A pair whose term is 0 is left out of the kernel's rows, so that its atoms may coincide.
  std::vector<AtomPair> all;
  std::vector<AtomPair> with_term;
  for (const Exception& pair : field.exceptions) {
    all.push_back({pair.i, pair.j});
    if (const ExceptionTerm term = term_of(pair); term.coulomb != 0 || term.c6 != 0) {
      with_term.push_back(all.back());
    }
  }
  state.host_exceptions = PairRows(std::ssize(field.charges), all);
  const PairRows rows(std::ssize(field.charges), with_term);
  std::vector<ExceptionTerm> terms(rows.partner.size());
  std::vector<bool> seen(state.host_exceptions.partner.size());
  for (const Exception& pair : field.exceptions) {
    const Index place =
        state.host_exceptions.find(std::min(pair.i, pair.j), std::max(pair.i, pair.j));
    require(!seen[place], "exceptions: expected at most one for a pair, got two for atoms ", pair.i,
            " and ", pair.j);
    seen[place] = true;
    if (rows.find(pair.i, pair.j) >= 0) {
      terms[rows.find(pair.i, pair.j)] = terms[rows.find(pair.j, pair.i)] = term_of(pair);
    }
  }
  const char* label = "tercet::md_sched::nonbonded::exceptions";
  state.exceptions = {to_device(exec, label, rows.first), to_device(exec, label, rows.partner)};
  state.exception_terms = to_device(exec, label, terms);
}

} // namespace
} // namespace detail

Nonbonded::Nonbonded(const ExecutionSpace& exec, const ForceField& field,
                     const NonbondedOptions& options) {
  detail::check_terms(options, field);
  const int type_count = detail::check_field(field);
  detail::check_exceptions(field);
  const detail::TypeOrder types = detail::order_types(exec, field, type_count);
  const auto state = std::make_shared<detail::NonbondedState>();
  state->options = options;
  state->serial = detail::next_serial();
  state->has_idle_pairs = detail::has_idle_pairs(field, options, type_count);
  state->in_float = detail::make_tables<float>(exec, field, options, types);
  state->in_double = detail::make_tables<double>(exec, field, options, types);
  if (options.correct_exclusions || !field.exceptions.empty()) {
    detail::list_exceptions(exec, field, *state);
  }
  state_ = state;
}

} // namespace tercet::md_sched
