// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// A system with its force field, from the .npz that `tercet md forces` reads.

#include <tercet/io/structure.hpp>
#include <tercet/md_sched/nonbonded.hpp>

#include <string>

namespace tercet::cli {

/// The terms, by their names on the command line.
struct TermChoice {
  std::string lj = "plain";
  std::string coulomb = "ewald";
  bool exceptions = false;
};

/// In the order of md_sched::LennardJones.
inline const std::vector<std::string> lj_names{"plain",   "namd-switch",  "openmm-switch",
                                               "shifted", "force-switch", "gromacs-switch"};

struct ForceSystem {
  std::vector<io::Point> positions;
  md_sched::Lattice lattice;
  md_sched::AxisFlags periodic;
  std::vector<double> charges;
  std::vector<int> types;
  std::vector<double> c12;
  std::vector<double> c6;
  std::vector<md_sched::AtomPair> exclusions;
  std::vector<md_sched::Exception> exceptions;
  md_sched::NonbondedOptions options;

  [[nodiscard]] md_sched::ForceField field() const { return {charges, types, c12, c6, exceptions}; }
};

/// Reads only the arrays that the chosen terms use.
ForceSystem read_force_system(const std::string& path, const TermChoice& terms);

} // namespace tercet::cli
