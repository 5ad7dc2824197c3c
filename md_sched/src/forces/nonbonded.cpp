#include "forces/nonbonded_potential.hpp"
#include "forces/term_checks.hpp"

#include <tercet/md_sched/detail/traversal.hpp>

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

template <class Real>
NonbondedTables<Real> make_tables(const ExecutionSpace& exec, const ForceField& field,
                                  const NonbondedOptions& options, const View<const int*>& types,
                                  int type_count) {
  using Tables = NonbondedTables<Real>;
  Tables tables{};
  tables.types = types;
  tables.type_count = type_count;
  tables.row = ceil_div(type_count, look_up_padding) * look_up_padding;
  std::vector<Real> lj(2 * type_count * tables.row);
  for (int i = 0; i < type_count; ++i) {
    for (int j = 0; j < type_count; ++j) {
      lj[tables.lj_index(i, j, 0)] = static_cast<Real>(6 * field.c6[i * type_count + j]);
      lj[tables.lj_index(i, j, 1)] = static_cast<Real>(12 * field.c12[i * type_count + j]);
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
  const double rs = options.lj == LennardJones::plain ? 0 : options.switch_distance;
  const bool namd = options.lj == LennardJones::namd_switch;
  tables.t_scale = static_cast<Real>(2 / (rc * rc));
  tables.form = options.lj;
  tables.cutoff_squared = static_cast<Real>(rc * rc);
  tables.switch_start = static_cast<Real>(namd ? rs * rs : rs);
  tables.switch_scale = static_cast<Real>(namd ? std::pow(rc * rc - rs * rs, -3) : 1 / (rc - rs));
  return tables;
}

ListState& matching(const PairList& list, const NonbondedState& terms) {
  ListState& state = detail::state_of(list);
  require(terms.cutoff == state.cutoff, "terms: expected the list's cutoff of ", state.cutoff,
          " Å, got ", terms.cutoff);
  require_size("terms", terms.in_float.types, state.atom_count);
  return state;
}

/// Runs the guarded kernel only where the force field needs it.
template <bool Simple, class Real>
void run_terms(const ExecutionSpace& exec, ListState& list, const AnyPositions& positions,
               const NonbondedTables<Real>& tables, bool guarded, const AnyView<Real* [3]>& forces,
               const Extras<Real>& extras) {
  if (guarded) {
    run_traversal(exec, list, positions, NonbondedPotential<Real, Simple, true>{tables}, forces,
                  extras);
  } else {
    run_traversal(exec, list, positions, NonbondedPotential<Real, Simple, false>{tables}, forces,
                  extras);
  }
}

} // namespace
} // namespace detail

Nonbonded::Nonbonded(const ExecutionSpace& exec, const ForceField& field,
                     const NonbondedOptions& options) {
  detail::check_terms(options, field.charges);
  const int type_count = detail::check_field(field);
  const auto types = to_device(exec, "tercet::md_sched::nonbonded::types", field.types);
  state_ = std::make_shared<detail::NonbondedState>(
      detail::NonbondedState{options.cutoff, detail::has_idle_pairs(field, options, type_count),
                             detail::make_tables<float>(exec, field, options, types, type_count),
                             detail::make_tables<double>(exec, field, options, types, type_count)});
}

void detail::run_nonbonded(const ExecutionSpace& exec, const PairList& list,
                           const AnyPositions& positions, const Nonbonded& terms,
                           const AnyView<float* [3]>& forces, const Extras<float>& extras) {
  ListState& state = matching(list, state_of(terms));
  const WorkspaceLock lock(exec, *state.mutex);
  const auto& tables = state_of(terms).in_float;
  // Only the most general kernel is compiled for wide lists.
  const bool guarded = state_of(terms).has_idle_pairs || state.wide;
  if (tables.form == LennardJones::plain && !tables.long_series && !state.wide) {
    run_terms<true>(exec, state, positions, tables, guarded, forces, extras);
  } else {
    run_terms<false>(exec, state, positions, tables, guarded, forces, extras);
  }
}

void detail::run_nonbonded(const ExecutionSpace& exec, const PairList& list,
                           const AnyPositions& positions, const Nonbonded& terms,
                           const AnyView<double* [3]>& forces, const Extras<double>& extras) {
  const NonbondedState& tables = state_of(terms);
  run_terms<false>(exec, matching(list, tables), positions, tables.in_double, tables.has_idle_pairs,
                   forces, extras);
}

} // namespace tercet::md_sched
