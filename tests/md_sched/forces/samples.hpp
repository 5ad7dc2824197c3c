// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "md_sched/list_helpers.hpp"

#include <numeric>
#include <thread>

namespace tercet::md_sched::test {

/// Each seed takes another combination of terms.
inline NonbondedOptions terms_for(int seed, double cutoff) {
  const double alpha_cutoff = seed / 3 % 3 == 0 ? 3.12 : seed % 7;
  return {.cutoff = cutoff,
          .lj = static_cast<LennardJones>(seed % 3),
          .coulomb = seed / 3 % 3 == 2   ? Coulomb::reaction_field
                     : alpha_cutoff == 0 ? Coulomb::plain
                                         : Coulomb::ewald,
          .switch_distance = 0.6 * cutoff,
          .ewald_alpha = alpha_cutoff / cutoff};
}

/// 1,000 atoms in 27 patches.
inline Sample liquid() {
  RandomStream random(5);
  Sample sample{Box({{25, 0, 0}, {2, 25, 0}, {0, 3, 25}}), {}, {.cutoff = 5, .skin = 0.5}};
  sample.patches.min_atoms_per_patch = 0;
  for (int atom = 0; atom < 1000; ++atom) {
    const auto place = [&](int site) { return (site % 10 + random.real(-0.2, 0.2)) / 10; };
    sample.atoms.push_back(
        sample.box.lattice().cartesian({place(atom), place(atom / 10), place(atom / 100)}));
    sample.charges.push_back(random.real(-1, 1));
  }
  sample.types.resize(1000);
  sample.c12 = {900};
  sample.c6 = {30};
  return sample;
}

struct Streamed {
  std::vector<int> pids;
  std::vector<Vector> forces;
};

inline Streamed stream(PairList& list, const Sample& sample) {
  const ExecutionSpace exec;
  const View<double* [3]> forces("forces", sample.atoms.size());
  const auto bins = bins_of(sample.grid(), sample.atoms);
  Streamed result{{}, std::vector<Vector>(sample.atoms.size())};
  bool as_promised = true;
  const auto on_ready = [&, caller = std::this_thread::get_id()](int pid, auto patch) {
    result.pids.push_back(pid);
    as_promised = as_promised && std::this_thread::get_id() == caller &&
                  std::ranges::equal(patch, bins.at(pid), {}, &AtomForce<double>::atom);
    for (const auto& [force, atom] : patch) {
      result.forces.at(atom) = force;
    }
  };
  compute_forces(exec, list, upload(sample.atoms),
                 Nonbonded(exec, sample.field(), terms_for(0, sample.patches.cutoff)), forces,
                 {.on_ready = on_ready});
  CHECK(as_promised);
  CHECK(result.forces == download(forces));
  std::vector<int> all(bins.size());
  std::iota(all.begin(), all.end(), 0);
  CHECK(std::ranges::is_permutation(result.pids, all));
  return result;
}

} // namespace tercet::md_sched::test
