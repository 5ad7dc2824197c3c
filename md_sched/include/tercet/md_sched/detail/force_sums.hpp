// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/arch/compiler.hpp>
#include <tercet/md_sched/detail/list_state.hpp>

namespace tercet::md_sched::detail {

/// Where the pages' forces are added up, by slot. A GPU adds atomically to one array. On a CPU each
/// worker, which is a thread, has an array of its own, and `take` sums them. With
/// ListOptions::repeatable, each term is rounded to a multiple of 2^-32 and summed in double. The
/// additions are then exact, so their order does not matter.
template <class Real>
class ForceSums {
public:
  explicit ForceSums(const ListState& list) : ForceSums(list, list.workspace.sums) {}

  /// The sums of one of the atom_sum_count vectors, in place of the forces.
  static ForceSums of_atoms(const ListState& list, int vector) {
    const View<Quad<double>*>& all = list.workspace.atom_sums;
    const std::size_t size = all.size() / atom_sum_count;
    return {list, View<Quad<double>*>(all.data() + vector * size, size)};
  }

  /// Calls work(add), where add(slot, force) adds to this worker's sums.
  template <class Work>
  KOKKOS_FORCEINLINE_FUNCTION void adding(int worker, const Work& work) const {
    if (repeatable_) {
      Quad<double>* sums = sums_.data() + worker * slots_;
      work([sums](int slot, Quad<Real> force) {
        add(sums + slot, Quad<double>{snap(force.x), snap(force.y), snap(force.z), 0});
      });
    } else {
      Quad<Real>* sums = Workspace::as<Real>(sums_) + worker * slots_;
      work([sums](int slot, Quad<Real> force) { add(sums + slot, force); });
    }
  }

  /// The forces on N slots, whose sums go back to zero; any but the first may be -1. All loads come
  /// before the first store, so that they overlap. Forces are NaN if the list needed rebuilding.
  template <int N>
  KOKKOS_FORCEINLINE_FUNCTION void take(const int (&slots)[N], AtomForce<Real> (&to)[N]) const {
    if (repeatable_) {
      take_as<double>(slots, to);
    } else {
      take_as<Real>(slots, to);
    }
  }

private:
  ForceSums(const ListState& list, const View<Quad<double>*>& sums)
      : sums_(sums), stale_(list.workspace.stale), traversal_(list.traversals),
        slots_(list.slot_count()), workers_(list.workspace.workers),
        repeatable_(list.workspace.repeatable) {}

  /// Rounds to a multiple of 2^-32. A double holds sums of such multiples exactly while they stay
  /// below 2^21 in magnitude.
  KOKKOS_FORCEINLINE_FUNCTION static double snap(double value) {
    return Kokkos::nearbyint(value * 0x1p32) * 0x1p-32;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static void add(Quad<T>* sum, Quad<T> force) {
    if constexpr (Processor::has_fast_atomics) {
      atomic_add_xyz(sum, force);
    } else {
      *sum = *sum + force;
    }
  }

  template <class T, int N>
  KOKKOS_FORCEINLINE_FUNCTION void take_as(const int (&slots)[N], AtomForce<Real> (&to)[N]) const {
    // Fast math would drop a NaN that it can see, so this one is made from its bits.
    const T start = Kokkos::bit_cast<float>(opaque(stale_(0) == traversal_ ? 0x7fc00000U : 0U));
    Quad<T> totals[N] = {};
    for (int worker = 0; worker < (Processor::has_fast_atomics ? 1 : workers_); ++worker) {
      Quad<T>* sums = Workspace::as<T>(sums_) + worker * slots_;
      TERCET_UNROLL
      for (int k = 0; k < N; ++k) {
        const Quad<T> part = sums[slots[k] < 0 ? slots[0] : slots[k]];
        totals[k] = (worker == 0 ? Quad<T>{start, start, start, 0} : totals[k]) + part;
      }
      TERCET_UNROLL
      for (int k = 0; k < N; ++k) {
        if (slots[k] >= 0) {
          sums[slots[k]] = {};
        }
      }
    }
    TERCET_UNROLL
    for (int k = 0; k < N; ++k) {
      to[k].force = {static_cast<Real>(totals[k].x), static_cast<Real>(totals[k].y),
                     static_cast<Real>(totals[k].z)};
    }
  }

  View<Quad<double>*> sums_;
  View<const Index*> stale_;
  Index traversal_;
  Index slots_;
  int workers_;
  bool repeatable_;
};

/// Where the atoms' energies and virials are added up.
template <class Real>
struct AtomSums {
  ForceSums<Real> vectors[atom_sum_count];

  explicit AtomSums(const ListState& list)
      : vectors{ForceSums<Real>::of_atoms(list, 0), ForceSums<Real>::of_atoms(list, 1),
                ForceSums<Real>::of_atoms(list, 2)} {}

  /// Gives a slot its half of some pairs. `sum_of(k)` is their energy for k = 0, and then their
  /// virial.
  template <class SumOf>
  KOKKOS_FORCEINLINE_FUNCTION void add_half(int worker, int slot, const SumOf& sum_of) const {
    const auto half = [&](int k) { return static_cast<Real>(sum_of(k)) / 2; };
    const Quad<Real> parts[] = {
        {half(0), 0, 0, 0}, {half(1), half(2), half(3), 0}, {half(4), half(5), half(6), 0}};
    TERCET_UNROLL
    for (int k = 0; k < atom_sum_count; ++k) {
      vectors[k].adding(worker, [&](const auto& add) { add(slot, parts[k]); });
    }
  }
};

/// Hands the sums to the caller, after the last page.
template <class Real>
struct WriteForces {
  ForceSums<Real> sums;
  View<const int*> slot_of_atom;
  AnyView<Real* [3]> forces;
  int own_count; // Ghosts get no force.
  bool add;

  /// Also fills in the records' forces. Only the first `count` are in use, but all name an atom.
  template <int N>
  KOKKOS_FORCEINLINE_FUNCTION void write(AtomForce<Real> (&records)[N], int count) const {
    int slots[N];
    TERCET_UNROLL
    for (int k = 0; k < N; ++k) {
      const int slot = slot_of_atom(records[k].atom);
      slots[k] = k < count ? slot : -1;
    }
    sums.take(slots, records);
    TERCET_UNROLL
    for (int k = 0; k < N; ++k) {
      if (k < count) {
        const int atom = records[k].atom;
        TERCET_UNROLL
        for (int c = 0; c < 3; ++c) {
          const Real force = records[k].force[c] = atom < own_count ? records[k].force[c] : 0;
          forces(atom, c) = add ? forces(atom, c) + force : force;
        }
      }
    }
  }

  KOKKOS_FUNCTION void operator()(Index atom) const {
    AtomForce<Real> record[] = {{{}, static_cast<int>(atom)}};
    write(record, 1);
  }
};

} // namespace tercet::md_sched::detail
