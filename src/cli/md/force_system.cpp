// SPDX-License-Identifier: BSD-3-Clause

#include "cli/md/force_system.hpp"

#include <tercet/io/npz.hpp>

#include <algorithm>

namespace tercet::cli {
namespace {

namespace md = md_sched;

md::NonbondedOptions read_terms(const io::Npz& file, const TermChoice& terms) {
  const auto number = [&](const char* name) { return file.array(name).scalar<double>(); };
  md::NonbondedOptions options{.cutoff = number("cutoff")};
  options.lj =
      static_cast<md::LennardJones>(std::ranges::find(lj_names, terms.lj) - lj_names.begin());
  options.correct_exclusions = terms.exceptions && terms.coulomb == "ewald";
  if (terms.lj.ends_with("switch")) {
    options.switch_distance = number("switch_dist");
  }
  if (terms.coulomb == "none") {
    options.coulomb = md::Coulomb::none;
    return options;
  }
  options.coulomb_constant = number("coulomb_const");
  if (terms.coulomb == "plain") {
    options.coulomb = md::Coulomb::plain;
  } else if (terms.coulomb == "rf") {
    options.coulomb = md::Coulomb::reaction_field;
    options.dielectric = number("eps_rf");
  } else {
    options.ewald_alpha = number("ewald_alpha");
  }
  return options;
}

/// Row k of the array belongs to exclusion k.
std::vector<md::Exception> read_exceptions(const io::Npz& file,
                                           const std::vector<md::AtomPair>& exclusions) {
  const std::string name = "exception_qq_sigma_eps";
  if (!file.contains(name) || (exclusions.empty() && file.array(name).size() == 0)) {
    return {};
  }
  const auto rows = file.array(name).values<double>({std::ssize(exclusions), 3});
  std::vector<md::Exception> exceptions;
  exceptions.reserve(exclusions.size());
  for (std::size_t k = 0; k < exclusions.size(); ++k) {
    exceptions.push_back(
        {exclusions[k].i, exclusions[k].j, rows[3 * k], rows[3 * k + 1], rows[3 * k + 2]});
  }
  return exceptions;
}

} // namespace

ForceSystem read_force_system(const std::string& path, const TermChoice& terms) {
  const io::Npz file(path);
  ForceSystem system{};
  const auto xyz = file.array("pos").values<double>({io::any_extent, 3});
  for (std::size_t k = 0; k < xyz.size(); k += 3) {
    system.positions.push_back({xyz[k], xyz[k + 1], xyz[k + 2]});
  }
  const auto m = file.array("box").values<double>({3, 3});
  system.lattice = {{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}};
  const auto periodic = file.array("periodic").values<int>({3});
  system.periodic = {periodic[0] != 0, periodic[1] != 0, periodic[2] != 0};
  system.charges = file.array("charge").values<double>({std::ssize(system.positions)});
  system.types = file.array("lj_type").values<int>({std::ssize(system.positions)});
  const io::Array c12 = file.array("lj_c12");
  c12.require_shape({io::any_extent, io::any_extent});
  const io::Shape square(2, c12.shape()[0]);
  system.c12 = c12.values<double>(square);
  system.c6 = file.array("lj_c6").values<double>(square);
  if (const io::Array excl = file.array("excl"); excl.size() > 0) {
    const auto atoms = excl.values<int>({io::any_extent, 2});
    for (std::size_t k = 0; k < atoms.size(); k += 2) {
      system.exclusions.push_back({atoms[k], atoms[k + 1]});
    }
  }
  if (terms.exceptions) {
    system.exceptions = read_exceptions(file, system.exclusions);
  }
  system.options = read_terms(file, terms);
  return system;
}

} // namespace tercet::cli
