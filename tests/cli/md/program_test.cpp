// SPDX-License-Identifier: BSD-3-Clause

#include "support/archive.hpp"
#include "support/files.hpp"
#include "support/program.hpp"
#include <tercet/io/npy.hpp>
#include <tercet/io/npz.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <cmath>
#include <filesystem>

namespace tercet::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Arrays = std::map<std::string, std::string>;

std::string ints(const std::vector<int>& values) {
  return io::format_npy({std::ssize(values)}, values);
}

/// Patch 2 is on another host. Patch 0 outranks patch 1, except in the legacy ranks.
Arrays four_computes() {
  return {{"lattice", io::format_npy<double>({3, 3}, {9, 0, 0, 0, 9, 0, 0, 0, 9})},
          {"same_host", ints({1, 1, 0})},
          {"same_node", ints({1, 1, 0})},
          {"is_local", ints({1, 1, 0})},
          {"pe_rank", ints({0, 1, 0})},
          {"rank", ints({2, 2, 0})},
          {"rank_legacy", ints({0, 2, 0})},
          {"pid", io::format_npy<std::int64_t>({4, 2}, {1, 2, 0, 0, 1, 1, 2, 2})},
          {"offset", io::format_npy<double>({4, 3}, {0.5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0})}};
}

/// 1000 atoms on a cubic lattice of 3 Å.
std::string crystal(const std::string& comment) {
  std::string text = "1000\n" + comment + '\n';
  for (int i = 0; i < 1000; ++i) {
    text += "Ar " + std::to_string(i % 10 * 3) + ' ' + std::to_string(i / 10 % 10 * 3) + ' ' +
            std::to_string(i / 100 * 3) + '\n';
  }
  return text;
}

/// Two atoms 3 Å apart across a face of the cell, and a third that is excluded from both.
Arrays three_atoms() {
  const auto number = [](double value) { return io::format_npy<double>({}, {value}); };
  return {{"pos", io::format_npy<double>({3, 3}, {1, 0, 0, 18, 0, 0, 0, 1, 0})},
          {"box", io::format_npy<double>({3, 3}, {20, 0, 0, 0, 20, 0, 0, 0, 20})},
          {"periodic", ints({1, 1, 1})},
          {"charge", io::format_npy<double>({3}, {1, -1, 1})},
          {"lj_type", ints({0, 0, 0})},
          {"lj_c12", io::format_npy<double>({1, 1}, {2 * 729.0 * 729})},
          {"lj_c6", io::format_npy<double>({1, 1}, {729})},
          {"excl", io::format_npy<int>({2, 2}, {0, 2, 1, 2})},
          {"cutoff", number(4)},
          {"switch_dist", number(2)},
          {"ewald_alpha", number(0.5)},
          {"eps_rf", number(1)},
          {"coulomb_const", number(3)}};
}

void check_refused(const ProgramResult& result, const std::string& message) {
  CHECK(result.status == 2);
  CHECK_THAT(result.err, ContainsSubstring(message));
}

} // namespace

TEST_CASE("md neighbours writes half and full lists with their shifts") {
  const ScratchFolder folder;
  const std::string in = folder.write(
      "two.xyz", "2\nLattice=\"10 0 0 0 10 0 0 0 10\" pbc=\"T F F\"\nH 1 0 0\nH 29 0 0\n");
  const std::string out = folder.path("list.npz");
  const ProgramResult half =
      run_program({"md", "neighbours", in, "--cutoff", "3", "-o", out, "--json"});
  CHECK(half.number("/pairs") == 1);
  CHECK(io::Npz(out).array("shift").values<int>({1, 3}) == std::vector{-3, 0, 0});
  CHECK_FALSE(io::Npz(out).contains("distance"));

  REQUIRE(run_program({"md", "neighbours", in, "--cutoff", "3", "--full", "--vectors",
                       "--distances", "-o", out})
              .status == 0);
  const io::Npz full(out);
  CHECK(full.array("i").values<int>({2}) == std::vector{0, 1});
  CHECK(full.array("j").values<int>({2}) == std::vector{1, 0});
  CHECK(full.array("shift").values<int>({2, 3}) == std::vector{-3, 0, 0, 3, 0, 0});
  CHECK(full.array("vector").values<double>({2, 3}) == std::vector<double>{-2, 0, 0, 2, 0, 0});
  CHECK(full.array("distance").values<double>({2}) == std::vector<double>{2, 2});

  REQUIRE(run_program({"md", "neighbours", in, "--cutoff", "1", "-o", out}).status == 0);
  CHECK(io::Npz(out).array("shift").shape() == io::Shape{0, 3});
  check_refused(run_program({"md", "neighbours", in, "--cutoff", "-1"}), "cutoff");
  check_refused(run_program({"md", "neighbours", in, "--cutoff", "3", "-o", folder.path("a.npy")}),
                ".npz");
}

TEST_CASE("md forces adds the terms of excluded pairs on request") {
  const ScratchFolder folder;
  const std::string in = folder.path("in.npz");
  Arrays arrays = three_atoms();
  const auto run = [&](const std::string& option) {
    write_npz(in, arrays);
    return run_program({"md", "forces", in, "--json", "--exceptions", option});
  };
  // The excluded pairs are sqrt(2) and sqrt(5) apart.
  const double correction =
      -3 * (std::erf(std::sqrt(0.5)) / std::sqrt(2.0) - std::erf(std::sqrt(1.25)) / std::sqrt(5.0));
  CHECK(std::abs(run("--lj=shifted").number("/e_ewald_excl") - correction) < 1e-12);
  CHECK(run("--lj=force-switch").number("/e_14") == 0);
  arrays["exception_qq_sigma_eps"] = io::format_npy<double>({2, 3}, {0, 2, 1, 5, 1, 0});
  const ProgramResult plain = run("--coulomb=plain");
  CHECK(std::abs(plain.number("/e_14") - (4 * (64 - 8) + 3 * std::sqrt(5.0))) < 1e-10);
  CHECK(plain.number("/e_ewald_excl") == 0);
  arrays["exception_qq_sigma_eps"] = io::format_npy<double>({1, 3}, {0, 2, 1});
  check_refused(run("--lj=plain"), "exception_qq_sigma_eps");
}

TEST_CASE("md order writes each variant") {
  const ScratchFolder folder;
  const std::string in = folder.path("in.npz");
  const std::string out = folder.path("order.npy");
  write_npz(in, four_computes());
  const auto order = [&](const std::string& option) {
    const auto result = run_program({"md", "order", in, "-o", out, option});
    REQUIRE(result.status == 0);
    return io::read_npy(out).values<int>();
  };
  CHECK(order("--json") == std::vector{2, 1, 0, 3});
  CHECK(order("--launch") == std::vector{3, 0, 1, 2});
  CHECK(order("--variant=legacy") == std::vector{1, 2, 0, 3});
  CHECK(order("--variant=legacy-split") == std::vector{3, 1, 2, 0});
  CHECK(order("--variant=distance") == std::vector{1, 2, 3, 0});
}

TEST_CASE("md order refuses bad input and writes nothing") {
  const ScratchFolder folder;
  const std::string in = folder.path("in.npz");
  const std::string out = folder.path("order.npy");
  const auto order_with = [&](const std::string& name, const std::string& bytes) {
    Arrays arrays = four_computes();
    arrays[name] = bytes;
    write_npz(in, arrays);
    return run_program({"md", "order", in, "-o", out});
  };
  check_refused(order_with("pe_rank", ints({1, 1, 0})), "in.npz: patches 0 and 1");
  check_refused(order_with("rank", ints({1, 2})), "rank");
  check_refused(order_with("same_node", ints({1, 2, 0})), "expected 0 or 1");
  check_refused(order_with("pid", io::format_npy<int>({4, 2}, {1, 2, 0, 3, 1, 1, 2, 2})),
                "compute 1");
  check_refused(order_with("offset", io::format_npy({4, 3}, std::vector(12, std::nan("")))), "NaN");
  CHECK_FALSE(std::filesystem::exists(out));
}

TEST_CASE("md schedule counts atoms, patches and computes") {
  const ScratchFolder folder;
  const std::string cell = R"(Lattice="30 0 0 0 30 0 0 0 30")";
  const auto counts = [&](const std::string& comment, const std::string& option) {
    const auto result = run_program({"md", "schedule", folder.write("a.xyz", crystal(comment)),
                                     "--cutoff=12", option, "--json"});
    REQUIRE(result.status == 0);
    return std::vector{result.number("/atoms"), result.number("/patches"),
                       result.number("/computes")};
  };
  CHECK(counts(cell, "--skin=0") == std::vector<double>{1000, 8, 112});
  CHECK(counts(cell, "--skin=1") == std::vector<double>{1000, 1, 14});
  CHECK(counts(cell, "--two-away=b") == std::vector<double>{1000, 16, 368});
  CHECK(counts(cell + R"( pbc="T T F")", "--skin=0") == std::vector<double>{1000, 8, 76});
  CHECK(counts("no cell", "--padding=3") == std::vector<double>{1000, 8, 36});

  const std::string path = folder.write("b.xyz", crystal(cell));
  check_refused(run_program({"md", "schedule", path, "--cutoff", "1e6"}), "cutoff: expected");
  check_refused(
      run_program({"md", "schedule", folder.write("c.xyz", "2\n\nAr 0 0 0\n"), "--cutoff", "9"}),
      "c.xyz:4");
}

TEST_CASE("md schedule counts pairs, places patches and plots them") {
  const ScratchFolder folder;
  const std::string in =
      folder.write("<a&b>\xff.xyz", crystal(R"(Lattice="30 0 0 0 30 0 0 0 30")"));
  const std::string plot = folder.path("plot.svg");
  const auto result = run_program(
      {"md", "schedule", in, "--cutoff=4.5", "--hosts=2", "--pes=2", "--plot", plot, "--json"});
  REQUIRE(result.status == 0);
  CHECK(result.number("/pairs") == 1000 * (6 + 12) / 2.0);
  CHECK(result.number("/node_computes") < result.number("/computes"));
  CHECK(result.number("/off_host_patches") > 0);
  CHECK(result.number("/orders/0/off_host_ready") <= 1);
  CHECK_THAT(read_bytes(plot), ContainsSubstring(">&lt;a&amp;b&gt;\uFFFD.xyz"));
  CHECK_THAT(read_bytes(plot), ContainsSubstring("Other hosts, registration order"));
  check_refused(run_program({"md", "schedule", in, "--cutoff=4.5", "--hosts=0"}), "machine");
  check_refused(run_program({"md", "schedule", in, "--cutoff=4.5", "--master=1"}), "master_pe");
  check_refused(run_program({"md", "schedule", in, "--cutoff=1500"}), "pair list of at most");
}

TEST_CASE("md schedule times a structure whose atoms overlap") {
  const ScratchFolder folder;
  const std::string in = folder.write("a.xyz", "3\n\nO 0 0 0\nH 0 0 0\nH 1 0 0\n");
  const auto result = run_program({"md", "schedule", in, "--cutoff=4", "--pes=2", "--json"});
  REQUIRE(result.status == 0);
  CHECK(result.number("/pairs") == 3);
}

TEST_CASE("md forces evaluates each term") {
  const ScratchFolder folder;
  const std::string in = folder.path("in.npz");
  const std::string out = folder.path("forces.npy");
  write_npz(in, three_atoms());
  const auto check = [&](const std::string& option, double lj, double coulomb, double tolerance) {
    const auto result = run_program({"md", "forces", in, "-o", out, option, "--json"});
    REQUIRE(result.status == 0);
    CHECK(std::abs(result.number("/e_lj") / lj - 1) < tolerance);
    CHECK(std::abs(result.number("/e_coulomb") / coulomb - 1) < tolerance);
  };
  const double ewald = -std::erfc(1.5);
  check("--time", 1, ewald, 1e-9);
  check("--precision=float", 1, ewald, 1e-4);
  CHECK(io::read_npy(out).encoding().bytes == 4);
  check("--lj=namd-switch", 49.0 * 22 / 1728, ewald, 1e-9);
  check("--lj=openmm-switch", 0.5, ewald, 1e-9);
  check("--coulomb=plain", 1, -1, 1e-9);
  check("--coulomb=rf", 1, -0.25, 1e-9);
  const auto forces = io::read_npy(out).values<double>({3, 3});
  CHECK(std::abs(forces[0] - (6 - 1.0 / 3)) < 1e-9);
  CHECK(std::abs(forces[3] + (6 - 1.0 / 3)) < 1e-9);
}

TEST_CASE("md forces refuses bad input and writes nothing") {
  const ScratchFolder folder;
  const std::string in = folder.path("in.npz");
  const std::string out = folder.path("forces.npy");
  const auto forces_with = [&](const std::string& name, const std::string& bytes) {
    Arrays arrays = three_atoms();
    arrays[name] = bytes;
    write_npz(in, arrays);
    return run_program({"md", "forces", in, "-o", out});
  };
  check_refused(forces_with("lj_type", ints({0, 1, 0})), "in.npz: types");
  check_refused(forces_with("charge", ints({0, 1})), "charge");
  check_refused(forces_with("ewald_alpha", io::format_npy<double>({}, {0.0})), "ewald_alpha");
  check_refused(forces_with("excl", io::format_npy<int>({1, 2}, {0, 3})), "exclusion 0");
  check_refused(forces_with("box", io::format_npy({3, 3}, std::vector(9, 0.0))), "lattice");
  check_refused(forces_with("pos", io::format_npy({3, 3}, std::vector(9, 1.0))), "not finite");
  check_refused(forces_with("pos", io::format_npy({3, 3}, std::vector(9, HUGE_VAL))), "atom 0");
  CHECK_FALSE(std::filesystem::exists(out));
}

TEST_CASE("bench md times the sizes that it is given") {
  const auto result = run_program({"bench", "md", "--atoms", "500", "--computes", "99", "--json"});
  REQUIRE(result.status == 0);
  CHECK(result.text("/results/0/size") == "500 atoms");
  CHECK(result.text("/results/1/size") == "99 computes");
  check_refused(run_program({"bench", "md", "--computes", "0"}), "--computes");
}

} // namespace tercet::test
