// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/md_sched/nonbonded.hpp>
#include <tercet/md_sched/order.hpp>

#include <span>
#include <vector>

/// Slow, serial statements of the rules on host data, to test against. They share no code with the
/// kernels, and expect input that the kernels accept.
namespace tercet::md_sched::reference {

/// The pid of the patch that holds a position. Within rounding of a face it may name the neighbour
/// of the patch that bin_atoms chooses.
int patch_of(const PatchGrid& grid, const Vector& position);

/// What list_computes writes.
std::vector<Compute> list_computes(const PatchGrid& grid);

/// The ranks that assign_ranks sets.
std::vector<int> ranks(const Machine& machine, std::span<const Patch> patches,
                       RankVariant variant = RankVariant::current);

/// What sorted_order writes, by NAMD's two stable sorts.
std::vector<int> sorted_order(std::span<const Patch> patches, const Lattice& lattice,
                              std::span<const Compute> computes, const OrderOptions& options = {});

/// A pair of atoms under one periodic image.
struct Pair {
  int i = 0;           ///< At most j.
  int j = 0;           ///< The other atom.
  Vector separation{}; ///< x_i minus the image of x_j.
};

/// What export_pairs finds, by trying every image of every pair. They ascend by (i, j).
std::vector<Pair> pairs(const Box& box, std::span<const Vector> positions, double cutoff,
                        std::span<const AtomPair> exclusions = {});

/// The nearest image of each excluded pair, at any distance. They ascend by (i, j).
std::vector<Pair> excluded_pairs(const Box& box, std::span<const Vector> positions,
                                 std::span<const AtomPair> exclusions);

/// The result of compute_forces.
struct Forces {
  std::vector<Vector> forces;                           ///< On each atom.
  Totals totals;                                        ///< Energies and virial.
  std::vector<double> atom_energies{};                  ///< As in Extras.
  std::vector<Kokkos::Array<double, 6>> atom_virials{}; ///< Likewise.
};

/// What compute_forces gives for these pairs and these excluded ones, from the textbook formulas.
Forces forces(std::span<const Pair> pairs, const ForceField& field, const NonbondedOptions& options,
              std::span<const Pair> excluded = {});

} // namespace tercet::md_sched::reference
