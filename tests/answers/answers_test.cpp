// SPDX-License-Identifier: BSD-3-Clause

// The answers of CP2K, MILC and OpenMM that lie beside this file. Its README says how they were
// made.

#include "support/files.hpp"
#include "support/program.hpp"

#include <tercet/io/npy.hpp>
#include <tercet/io/npz.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <bit>
#include <complex>
#include <sstream>

namespace tercet::test {
namespace {

using Complex = std::complex<double>;

std::string answer_file(const std::string& name) {
  return TERCET_ANSWERS_DIR "/" + name;
}

/// Indexed [momentum][channel][t]. A line with a tab holds t and the two parts of a value.
std::vector<Complex> read_milc_mesons() {
  std::istringstream lines(read_bytes(answer_file("milc_mesons.txt")));
  std::vector<Complex> values;
  for (std::string line; std::getline(lines, line);) {
    if (line.find('\t') != std::string::npos) {
      int t = 0;
      double real = 0;
      double imaginary = 0;
      std::istringstream(line) >> t >> real >> imaginary;
      values.emplace_back(real, imaginary);
    }
  }
  return values;
}

} // namespace

TEST_CASE("grid gives CP2K's densities, matrices, forces and virials") {
  const std::string cell = GENERATE("orthorhombic", "triclinic");
  const ProgramResult result =
      run_program({"grid", "replay", answer_file("cp2k_" + cell + ".npz"), "--json"});
  INFO(result.out << result.err);
  REQUIRE(result.status == 0);
  for (const std::string part : {"grid", "hab", "forces", "virial"}) {
    CHECK(result.number("/results/0/" + part + "_error") <= 1e-12);
  }
}

TEST_CASE("lattice gives MILC's 16 mesons of clover quarks, at rest and moving") {
  const std::string precision = GENERATE("double", "float", "half");
  const ScratchFolder folder;
  const ProgramResult result = run_program({"lattice",
                                            "spectrum",
                                            answer_file("links.milc"),
                                            "--kappa",
                                            "0.12",
                                            "--csw",
                                            "1.3",
                                            "--normalisation",
                                            "milc",
                                            "--precision",
                                            precision,
                                            "--momenta",
                                            "0",
                                            "0",
                                            "0",
                                            "1",
                                            "0",
                                            "1",
                                            "-o",
                                            folder.path("ours.npy")});
  INFO(precision << result.err);
  REQUIRE(result.status == 0);
  const auto ours = io::read_npy(folder.path("ours.npy")).values<Complex>({2, 8, 17});
  const std::vector<Complex> theirs = read_milc_mesons();
  REQUIRE(theirs.size() == 256);
  for (unsigned n = 0; n < theirs.size(); ++n) {
    const unsigned momentum = n / 128;
    const unsigned channel = n / 8 % 16;
    const unsigned t = n % 8;
    // MILC makes a product of two gamma matrices Hermitian by a factor i, at both ends.
    const double sign = std::popcount(channel) == 2 ? -1 : 1;
    const Complex pion_at_rest = theirs[15 * 8 + t];
    CAPTURE(momentum, channel, t);
    CHECK(std::abs(sign * ours[(momentum * 8 + t) * 17 + channel] - theirs[n]) <
          1e-6 * std::abs(pion_at_rest));
  }
}

TEST_CASE("md_sched gives OpenMM's direct-space energy and forces") {
  const std::string coulomb = GENERATE("ewald", "rf");
  const std::string precision = GENERATE("double", "float");
  const ScratchFolder folder;
  const std::string path = answer_file("openmm_chains.npz");
  const ProgramResult result = run_program({"md", "forces", path, "--lj", "openmm-switch",
                                            "--coulomb", coulomb, "--exceptions", "--precision",
                                            precision, "-o", folder.path("ours.npy"), "--json"});
  INFO(coulomb << precision << result.err);
  REQUIRE(result.status == 0);
  const double tolerance = precision == "double" ? 1e-9 : 1e-4;
  const io::Npz theirs(path);
  double energy = 0;
  for (const char* term : {"/e_lj", "/e_coulomb", "/e_14", "/e_ewald_excl"}) {
    energy += result.number(term);
  }
  CHECK(std::abs(energy / theirs.array("energy_" + coulomb).scalar<double>() - 1) < tolerance);

  const auto ours = io::read_npy(folder.path("ours.npy")).values<double>({512, 3});
  const auto forces = theirs.array("forces_" + coulomb).values<double>({512, 3});
  double squared_error = 0;
  double squared_size = 0;
  for (std::size_t n = 0; n < forces.size(); ++n) {
    squared_error += std::pow(ours[n] - forces[n], 2);
    squared_size += std::pow(forces[n], 2);
  }
  CHECK(std::sqrt(squared_error / squared_size) < tolerance);
}

} // namespace tercet::test
