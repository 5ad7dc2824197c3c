// SPDX-License-Identifier: BSD-3-Clause

// The recorded systems. These tests skip where the data is absent.

#include "md_sched/list_helpers.hpp"

#include "support/files.hpp"
#include <tercet/io/npz.hpp>

#include <catch2/generators/catch_generators.hpp>

namespace tercet::md_sched::test {
namespace {

std::vector<Vector> vectors_of(const io::Array& array) {
  const auto flat = array.values<double>({io::any_extent, 3});
  std::vector<Vector> vectors(flat.size() / 3);
  for (std::size_t k = 0; k < flat.size(); ++k) {
    vectors[k / 3][k % 3] = flat[k];
  }
  return vectors;
}

Sample read_sample(const io::Npz& file, const char* box = "box") {
  const auto cell = vectors_of(file.array(box));
  const auto periodic = file.array("periodic").values<int>();
  Sample sample{
      Box({cell[0], cell[1], cell[2]}, {periodic[0] != 0, periodic[1] != 0, periodic[2] != 0}),
      vectors_of(file.array("pos")),
      {.cutoff = file.array("cutoff").scalar<double>(), .skin = 0.5},
      {},
      file.array("charge").values<double>(),
      file.array("lj_type").values<int>(),
      file.array("lj_c12").values<double>(),
      file.array("lj_c6").values<double>()};
  const auto excluded = file.array("excl").values<int>();
  for (std::size_t k = 0; k < excluded.size(); k += 2) {
    sample.exclusions.push_back({excluded[k], excluded[k + 1]});
  }
  return sample;
}

void check_count_and_hash(const io::Npz& file, const std::string& prefix) {
  const ExecutionSpace exec;
  Sample sample = read_sample(file, (prefix + "box").c_str());
  sample.exclusions.clear();
  PairList list = sample.list();
  const auto pairs = to_host(exec, export_pairs(exec, list, upload(sample.atoms)).atoms);
  std::uint64_t hash = 0;
  for (const auto [i, j] : pairs) {
    const std::uint64_t number = i * sample.atoms.size() + j;
    hash += number * number;
  }
  CHECK(std::ssize(pairs) == file.array(prefix + "n_pairs").scalar<Index>());
  CHECK(hash == file.array(prefix + "pair_hash").scalar<std::uint64_t>());
}

/// Compares one term, which is all that `sample` has. Float may put the listed edge pairs on either
/// side of the cutoff, so there the forces of their atoms are left out.
template <class Real>
void check_term(const io::Npz& file, const std::string& term, PairList& list, const Sample& sample,
                const NonbondedOptions& options) {
  CAPTURE(term, sizeof(Real));
  const double tolerance = sizeof(Real) == 4 ? 1e-4 : 1e-9;
  const auto found = forces_of<Real>(list, sample, options);
  const auto energy = file.array("e_" + term).scalar<double>();
  CHECK(std::abs(found.totals.energy[term.starts_with("lj") ? 0 : 1] / energy - 1) < tolerance);
  CHECK(relative_error(rows_of(found.totals), vectors_of(file.array("w_" + term))) < tolerance);

  std::vector<bool> at_edge(sample.atoms.size());
  for (const int atom : file.array("edge_pairs").values<int>()) {
    at_edge[atom] = sizeof(Real) == 4;
  }
  const io::Array recorded = file.array("f_" + term);
  const auto expected = vectors_of(recorded);
  std::vector<Vector> forces;
  for (const int atom : file.array("force_atoms").values<int>()) {
    forces.push_back(at_edge[atom] ? expected[forces.size()] : found.forces[atom]);
  }
  const double stored_precision = recorded.encoding().bytes == 4 ? 0x1p-24 : 0;
  CHECK(relative_error(forces, expected) < std::max(tolerance, stored_precision));
}

} // namespace

TEST_CASE("alanine in water has OpenMM's direct-space energy and forces") {
  const io::Npz file(tercet::test::data_path("md_sched/data/amber_ala2.npz"));
  const auto number = [&](const char* key) { return file.array(key).scalar<double>(); };
  Sample sample = read_sample(file);
  const auto rows = vectors_of(file.array("exception_qq_sigma_eps"));
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const auto [i, j] = sample.exclusions.at(k);
    sample.exceptions.push_back({i, j, rows[k][0], rows[k][1], rows[k][2]});
  }
  PairList list = sample.list();
  const auto found = forces_of<double>(list, sample,
                                       {.cutoff = number("cutoff"),
                                        .ewald_alpha = number("ewald_alpha"),
                                        .coulomb_constant = number("coulomb_const"),
                                        .correct_exclusions = true});
  const Totals& totals = found.totals;
  CHECK(std::abs(totals.exception_energy[0] + totals.exception_energy[1] - number("e_14")) < 1e-8);
  CHECK(std::abs(totals.exclusion_energy / number("e_ewald_excl") - 1) < 1e-8);
  CHECK(std::abs(totals.total_energy() / number("e_openmm_direct") - 1) < 1e-8);
  CHECK(relative_error(found.forces, vectors_of(file.array("f_openmm_direct"))) < 1e-8);
}

TEST_CASE("the recorded systems give their pairs, energies, forces and virials") {
  const std::string name = GENERATE("spc216", "tip3p", "trpzip2_truncoct", "dhfr_vacuum", "dhfr",
                                    "adk_dodecahedron", "apoa1");
  CAPTURE(name);
  const io::Npz file(tercet::test::data_path("md_sched/data/" + name + ".npz"));
  check_count_and_hash(file, "");
  if (file.contains("alt_box")) {
    check_count_and_hash(file, "alt_");
  }
  const Sample sample = read_sample(file);
  PairList list = sample.list();
  CHECK(count_pairs(ExecutionSpace(), list, upload(sample.atoms)) ==
        file.array("n_pairs_interacting").scalar<Index>());

  const auto number = [&](const char* key) { return file.array(key).scalar<double>(); };
  NonbondedOptions options{.cutoff = number("cutoff"),
                           .switch_distance = number("switch_dist"),
                           .ewald_alpha = number("ewald_alpha"),
                           .dielectric = number("eps_rf"),
                           .coulomb_constant = number("coulomb_const")};
  Sample neutral = sample;
  std::ranges::fill(neutral.charges, 0);
  Sample points = sample;
  std::ranges::fill(points.c12, 0);
  std::ranges::fill(points.c6, 0);
  const auto check = [&](const char* term, const Sample& part, LennardJones lj, Coulomb coulomb) {
    options.lj = lj;
    options.coulomb = coulomb;
    check_term<double>(file, term, list, part, options);
    check_term<float>(file, term, list, part, options);
  };
  check("lj", neutral, LennardJones::plain, Coulomb::ewald);
  check("lj_switch_namd", neutral, LennardJones::namd_switch, Coulomb::ewald);
  check("lj_switch_openmm", neutral, LennardJones::openmm_switch, Coulomb::ewald);
  check("ewald", points, LennardJones::plain, Coulomb::ewald);
  check("rf", points, LennardJones::plain, Coulomb::reaction_field);
}

TEST_CASE("the recorded hard cases give their energies and forces") {
  const std::string name =
      GENERATE("exclusion_images", "cell_change", "float_big_box", "dummy_overlap");
  CAPTURE(name);
  const io::Npz file(tercet::test::data_path("faults/md/" + name + ".npz"));
  const Sample sample = read_sample(file);
  Sample before = sample;
  if (file.contains("box_before")) {
    before = read_sample(file, "box_before");
    before.atoms = vectors_of(file.array("pos_before"));
  }
  before.patches.skin = 2;
  PairList list = before.list();
  set_cell(ExecutionSpace(), list, sample.box.lattice());
  CHECK_FALSE(needs_rebuild(ExecutionSpace(), list, upload(sample.atoms)));

  const bool is_switched = name == "float_big_box";
  const NonbondedOptions options{
      .cutoff = sample.patches.cutoff,
      .lj = is_switched ? LennardJones::namd_switch : LennardJones::plain,
      .switch_distance = is_switched ? file.array("switch_dist").scalar<double>() : 0,
      .ewald_alpha = file.array("ewald_alpha").scalar<double>(),
      .coulomb_constant = file.array("coulomb_const").scalar<double>()};
  const auto energies = file.array("e_expected").values<double>();
  const auto forces = vectors_of(file.array("f_expected"));
  const auto found = forces_of<double>(list, sample, options);
  for (int k = 0; k < 2; ++k) {
    CHECK(std::abs(found.totals.energy[k] - energies[k]) <= 1e-9 * std::abs(energies[k]));
  }
  CHECK(relative_error(found.forces, forces) < 1e-7);
  CHECK(relative_error(forces_of<float>(list, sample, options).forces, forces) < 1e-4);
}

} // namespace tercet::md_sched::test
