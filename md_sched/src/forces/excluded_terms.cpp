// SPDX-License-Identifier: BSD-3-Clause

// The terms of excluded pairs: a force field's exceptions, and Ewald's correction. They have no
// cutoff, so they come from the rows of exclusions and not from the pages.
//
// Each atom walks its own row and keeps its own half of each pair. That evaluates a pair twice, but
// needs no atomic additions, repeats bit for bit, and lets ghosts and other devices' atoms be
// skipped.

#include "forces/nonbonded_state.hpp"
#include "forces/term_checks.hpp"
#include "pair_list/builder.hpp"

#include <numbers>

namespace tercet::md_sched::detail {
namespace {

/// A warp takes a block of slots.
template <class Real>
struct AddExcludedTerms : LightWarpKernel {
  Slots slots;
  View<const int*> self_link; // empty unless the list is a share
  DeviceRows excluded;
  DeviceRows exceptions;
  View<const ExceptionTerm*> exception_terms;
  NonbondedTables<Real> tables;
  AnyPositions positions;
  NearestImage nearest_image;
  ForceSums<Real> force_sums;
  AtomSums<Real> atom_sums;
  View<double*> block_totals;
  Index own_count;
  Real alpha;
  bool correcting;
  bool with_totals;
  bool with_atom_sums;

  KOKKOS_FUNCTION void operator()(Index block, Scratch& /*scratch*/) const {
    // Among shares, an atom belongs to the one that has its patch's self compute.
    const bool in_share = self_link.extent(0) == 0 || self_link(slots.patch(block)) >= 0;
    double totals[total_count] = {};
    for (int k = Warp::lane(); k < block_size && in_share; k += warp_width) {
      const int slot = static_cast<int>(block) * block_size + k;
      if (const int atom = slots.atom(slot); atom >= 0 && atom < own_count) {
        add_row(slot, atom, totals);
      }
    }
    TERCET_UNROLL
    for (int k = 0; k < total_count; ++k) {
      if (with_totals) {
        const double sum = Warp::sum_every<1>(totals[k]);
        if (Warp::lane() == 0) {
          block_totals(block * total_count + k) = sum / 2;
        }
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_row(int slot, int i, double (&totals)[total_count]) const {
    Quad<Real> force{};
    Real sums[total_count] = {}; // laid out as the totals are
    Index exception = exceptions.first(i);
    const Index end_of_exceptions = exceptions.first(i + 1);
    for (Index k = excluded.first(i); k < excluded.first(i + 1); ++k) {
      const int j = excluded.partner(k);
      while (exception < end_of_exceptions && exceptions.partner(exception) < j) {
        ++exception;
      }
      const bool has_term = exception < end_of_exceptions && exceptions.partner(exception) == j;
      if (!has_term && !correcting) {
        continue;
      }
      const Vector image =
          nearest_image({positions(i, 0) - positions(j, 0), positions(i, 1) - positions(j, 1),
                         positions(i, 2) - positions(j, 2)});
      const Real d[] = {static_cast<Real>(image[0]), static_cast<Real>(image[1]),
                        static_cast<Real>(image[2])};
      const Real r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
      Real scale = 0; // -dU/dr / r
      if (has_term) {
        const PairTerm<Real> term = exception_at(exception_terms(exception), r2);
        scale += term.force_over_r;
        sums[8] += term.energy;
        sums[9] += term.second_energy;
      }
      if (correcting) {
        const PairTerm<Real> term = correction_at(tables.charges(i) * tables.charges(j), r2);
        scale += term.force_over_r;
        sums[10] += term.energy;
      }
      force = force + Quad<Real>{scale * d[0], scale * d[1], scale * d[2], 0};
      sums[2] += scale * d[0] * d[0];
      sums[3] += scale * d[1] * d[1];
      sums[4] += scale * d[2] * d[2];
      sums[5] += scale * d[0] * d[1];
      sums[6] += scale * d[0] * d[2];
      sums[7] += scale * d[1] * d[2];
    }
    force_sums.adding(0, [&](const auto& add) { add(slot, force); });
    if (with_atom_sums) {
      atom_sums.add_half(
          0, slot, [&](int n) { return n == 0 ? sums[8] + sums[9] + sums[10] : sums[n + 1]; });
    }
    TERCET_UNROLL
    for (int n = 0; n < total_count; ++n) {
      totals[n] += sums[n];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static PairTerm<Real> exception_at(const ExceptionTerm& term,
                                                                 Real r2) {
    const Real inverse_r2 = 1 / r2;
    const Real inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
    const Real repulsion = static_cast<Real>(term.c12) * inverse_r6 * inverse_r6;
    const Real attraction = static_cast<Real>(term.c6) * inverse_r6;
    const Real coulomb = static_cast<Real>(term.coulomb) * Kokkos::sqrt(inverse_r2);
    return {(12 * repulsion - 6 * attraction + coulomb) * inverse_r2, repulsion - attraction,
            coulomb};
  }

  /// U = -charges erf(α r) / r. The series of the pages serve within the cutoff, and at r = 0 too.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION PairTerm<Real> correction_at(Real charges,
                                                                         Real r2) const {
    if (r2 <= tables.cutoff_squared) {
      const Real t = r2 * tables.t_scale - 1;
      return {-charges * tables.template sum_series<false>(tables.p, t),
              with_totals || with_atom_sums
                  ? -charges * tables.template sum_series<false>(tables.q, t)
                  : 0};
    }
    const Real r = Kokkos::sqrt(r2);
    const Real screened = Kokkos::erf(alpha * r) / r;
    const Real gaussian =
        2 * alpha * Real(std::numbers::inv_sqrtpi) * Kokkos::exp(-alpha * alpha * r2);
    return {-charges * (screened - gaussian) / r2, -charges * screened};
  }
};

} // namespace

void check_excluded_terms(const ListState& list, const NonbondedState& terms) {
  Exclusions& exclusions = list.builder->exclusions;
  require_reached(exclusions);
  if (exclusions.checked_terms == terms.serial) {
    return;
  }
  const PairRows& exceptions = terms.host_exceptions;
  for (int i = 0; i < list.atom_count; ++i) {
    for (Index k = exceptions.first[i]; k < exceptions.first[i + 1]; ++k) {
      const int j = exceptions.partner[k];
      require_excluded(exclusions.all.find(i, j) >= 0, list.number_of(i), list.number_of(j));
    }
  }
  exclusions.checked_terms = terms.serial;
}

template <class Real>
void add_excluded_terms(const ExecutionSpace& exec, const ListState& list,
                        const AnyPositions& positions, const NonbondedState& terms,
                        const Extras<Real>& extras) {
  Builder& builder = *list.builder;
  const bool by_self_compute = builder.options.computes && !builder.exclusions.are_shared_out;
  for_each_warp("tercet::md_sched::traverse::excluded", exec, list.slot_count() / block_size,
                AddExcludedTerms<Real>{{},
                                       list.slots,
                                       by_self_compute ? list.links.self : View<int*>(),
                                       builder.exclusions.with_terms,
                                       terms.exceptions,
                                       terms.exception_terms,
                                       terms.tables<Real>(),
                                       positions,
                                       builder.nearest_image(),
                                       ForceSums<Real>(list),
                                       AtomSums<Real>(list),
                                       list.workspace.block_totals,
                                       list.own_count,
                                       static_cast<Real>(terms.options.ewald_alpha),
                                       terms.options.correct_exclusions,
                                       extras.totals != nullptr,
                                       wants_atom_sums(extras)});
}

template void add_excluded_terms(const ExecutionSpace&, const ListState&, const AnyPositions&,
                                 const NonbondedState&, const Extras<float>&);
template void add_excluded_terms(const ExecutionSpace&, const ListState&, const AnyPositions&,
                                 const NonbondedState&, const Extras<double>&);

} // namespace tercet::md_sched::detail
