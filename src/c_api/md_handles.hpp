// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "c_api/caller_array.hpp"
#include "c_api/calls.hpp"

#include <tercet/md_sched/nonbonded.hpp>

namespace tercet::c_api {

/// What a list's terms are made from.
struct TermParameters {
  std::optional<md_sched::NonbondedOptions> options{};
  std::vector<double> charges{};
  std::vector<int> types{};
  std::vector<double> c12{};
  std::vector<double> c6{};
  std::vector<md_sched::Exception> exceptions{};
  bool correct_exclusions = false;
};

} // namespace tercet::c_api

// NOLINTNEXTLINE(readability-identifier-naming): C's name
struct tercet_pair_list : tercet::c_api::Object {
  static constexpr const char* name = "pair list";
  tercet_pair_list(tercet::md_sched::PairList&& made, const tercet::md_sched::Box& cell,
                   double range, int count)
      : list(std::move(made)), box(cell), cutoff(range), atoms(count) {}

  tercet::md_sched::PairList list;
  tercet::md_sched::Box box; // as the caller gave it last
  double cutoff;
  tercet::Index atoms;
  tercet::c_api::TermParameters parameters;
  std::optional<tercet::md_sched::Nonbonded> terms;
  tercet::View<double*> results; // room for the atoms' outputs in either precision
};

namespace tercet::c_api {

inline md_sched::Lattice lattice_of(const double* cell) {
  non_null("cell", cell);
  return {{cell[0], cell[1], cell[2]}, {cell[3], cell[4], cell[5]}, {cell[6], cell[7], cell[8]}};
}

inline md_sched::Box box_of(const double* cell, const int* periodic) {
  non_null("periodic", periodic);
  return md_sched::Box(lattice_of(cell), {periodic[0] != 0, periodic[1] != 0, periodic[2] != 0});
}

template <class T>
std::vector<T> host_copy(const ExecutionSpace& exec, const char* name, const void* values,
                         Index count) {
  return to_host(exec, CallerArray<T>(exec, name, values, count).load());
}

/// A caller's positions[atoms][3], where kernels can read them.
class CallerPositions {
public:
  CallerPositions(const ExecutionSpace& exec, const double* positions, Index atoms)
      : values_(CallerArray<double>(exec, "positions", positions, 3 * atoms).load()) {}

  [[nodiscard]] md_sched::AnyPositions view() const {
    return {values_.data(), {static_cast<Index>(values_.size()) / 3, 3}, {3, 1}};
  }

private:
  View<double*> values_;
};

/// The positions of a list's atoms, for which it is built again if it must be.
inline CallerPositions move_atoms(const ExecutionSpace& exec, const tercet_pair_list& state,
                                  const double* positions) {
  CallerPositions loaded(exec, positions, state.atoms);
  if (md_sched::needs_rebuild(exec, state.list, loaded.view())) {
    md_sched::build_list(exec, state.list, loaded.view());
  }
  return loaded;
}

} // namespace tercet::c_api
