// SPDX-License-Identifier: BSD-3-Clause

// `mpirun -n N tercet ...` beside the program alone.

#include "support/archive.hpp"
#include "support/files.hpp"
#include "support/program.hpp"
#include "support/task_sample.hpp"
#include <tercet/io/lattice_file.hpp>
#include <tercet/io/npy.hpp>

#include <tercet/core/detail/random.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <filesystem>

namespace tercet::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Complex = std::complex<double>;
using Words = std::vector<std::string>;

/// With 0 ranks, no launcher is used.
ProgramResult run_on(int ranks, Words words) {
  words.emplace_back("--json");
  if (ranks == 0) {
    return run_program(words);
  }
  words.insert(words.begin(), {"-n", std::to_string(ranks), built_file("tercet")});
  return run_program(words, TERCET_MPIEXEC);
}

/// A second JSON object in the output would not parse.
ProgramResult succeed_on(int ranks, const Words& words) {
  ProgramResult result = run_on(ranks, words);
  INFO(result.err);
  REQUIRE(result.status == 0);
  CHECK(result.text("").starts_with('{'));
  return result;
}

void check_one_message(const ProgramResult& result, const std::string& message) {
  CHECK(result.status == 2);
  CHECK(result.out.empty());
  CHECK_THAT(result.err, ContainsSubstring(message));
  CHECK(result.err.find("tercet: ") == result.err.rfind("tercet: "));
}

double difference(const std::string& path, const std::string& expected_path) {
  const auto expected = io::read_npy(expected_path).values<Complex>();
  const auto got = io::read_npy(path).values<Complex>(io::read_npy(expected_path).shape());
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    error += std::norm(got[i] - expected[i]);
    size += std::norm(expected[i]);
  }
  return std::sqrt(error / size);
}

/// Diagonal links with seeded phases, on 4x4x6x4 sites.
std::string gauge_file(const ScratchFolder& folder, const std::string& name) {
  std::vector<Complex> links(36 * 384);
  for (std::size_t k = 0; k < links.size(); k += 9) {
    links[k] = std::polar(1.0, detail::random_unit(1, k));
    links[k + 4] = std::polar(1.0, -detail::random_unit(2, k));
    links[k + 8] = std::conj(links[k] * links[k + 4]);
  }
  io::write_npy(folder.path("links.npy"), {4, 6, 4, 4, 4, 3, 3}, links);
  succeed_on(0, {"lattice", "convert", folder.path("links.npy"), folder.path(name)});
  return folder.path(name);
}

TEST_CASE("lattice spectrum and correlators agree, and their files are whole") {
  const ScratchFolder folder;
  const auto spectrum = [&](int ranks, const std::string& name, const Words& more) {
    Words words{"lattice",
                "spectrum",
                gauge_file(folder, ranks == 3 ? "u.ildg" : "u.nersc"),
                "--mass",
                "0.5",
                "--csw",
                "1",
                "--source",
                "3",
                "1",
                "4",
                "2",
                "--max-p2",
                "1",
                "--propagator",
                folder.path(name + ".lime"),
                "-o",
                folder.path(name + ".npy")};
    words.insert(words.end(), more.begin(), more.end());
    return succeed_on(ranks, words).number("/plaquette");
  };
  const double plaquette = spectrum(0, "alone", {});
  for (const int ranks : {1, 2, 3, 4}) {
    CAPTURE(ranks);
    const Words grid = ranks == 4 ? Words{"--process-grid", "2", "1", "1", "2"} : Words{};
    CHECK(std::abs(spectrum(ranks, "split", grid) - plaquette) < 1e-13);
    CHECK(difference(folder.path("split.npy"), folder.path("alone.npy")) < 1e-10);
    succeed_on(5 - ranks, {"lattice", "correlators", folder.path("split.lime"), "--origin", "3",
                           "1", "4", "--max-p2", "1", "--nucleon", "-o", folder.path("read.npy")});
    CHECK(difference(folder.path("read.npy"), folder.path("alone.npy")) < 1e-10);
  }
}

TEST_CASE("a campaign gives the same on two ranks, and resumes on another number") {
  const ScratchFolder folder;
  const std::string gauge = gauge_file(folder, "u.ildg");
  const auto campaign = [&](int ranks, const std::string& results, const std::string& output) {
    return succeed_on(ranks, {"lattice", "threepoint", gauge, "--mass", "3", "4", "--hadron",
                              "pion", "--sink-time", "2", "--stout", "0.1", "1", "--results",
                              folder.path(results), "-o", folder.path(output)})
        .number("/configurations/0/resumed");
  };
  CHECK(campaign(0, "alone", "alone.npy") == 0);
  CHECK(campaign(2, "split", "split.npy") == 0);
  CHECK(difference(folder.path("split.npy"), folder.path("alone.npy")) < 1e-10);
  CHECK(campaign(2, "alone", "resumed.npy") == 2);
  CHECK(difference(folder.path("resumed.npy"), folder.path("alone.npy")) == 0);
}

TEST_CASE("an error ends all ranks with one message, and leaves no file") {
  const ScratchFolder folder;
  const std::string gauge = gauge_file(folder, "u.ildg");
  const auto spectrum = [&](const std::string& path, const Words& more) {
    Words words{"lattice", "spectrum", path, "--mass", "1", "--propagator", folder.path("p.lime")};
    words.insert(words.end(), more.begin(), more.end());
    return run_on(2, words);
  };
  check_one_message(spectrum(gauge, {"--process-grid", "1", "1", "2", "1"}), "even extents");
  check_one_message(spectrum(gauge, {"--plot", folder.path("no/such.svg")}), "cannot write");
  check_one_message(spectrum(gauge, {"--no-such-option"}), "--no-such-option");
  // Both faults lie in the last rank's block.
  std::string bytes = read_bytes(gauge);
  bytes[bytes.size() - 1000] ^= 1;
  check_one_message(spectrum(folder.write("flipped.ildg", bytes), {}), "checksum");
  bytes = read_bytes(folder.path("links.npy"));
  bytes.replace(bytes.size() - 8, 8, 8, '\xff');
  check_one_message(spectrum(folder.write("nan.npy", bytes), {}), "x y z t = 3 3 5 3 (on rank 1)");
  for (const auto& entry : std::filesystem::directory_iterator(folder.path(""))) {
    CHECK_FALSE((entry.path().extension() == ".partial" || entry.path().filename() == "p.lime"));
  }
}

/// Runs a shell script on each rank, with the program as $0 and `argument` as $1.
ProgramResult run_script(int ranks, const std::string& script, const std::string& argument = "") {
  return run_program({"-n", std::to_string(ranks), "sh", "-c",
                      "rank=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; " + script, built_file("tercet"),
                      argument.empty() ? "-" : argument},
                     TERCET_MPIEXEC);
}

TEST_CASE("ranks that were given different work all refuse it") {
  const ScratchFolder folder;
  const std::string first = gauge_file(folder, "0.npy");
  std::string bytes = read_bytes(first);
  std::rotate(bytes.end() - 4 * 144 * 384, bytes.end() - 144, bytes.end());
  static_cast<void>(folder.write("1.npy", bytes));
  const auto check_refused = [&](const std::string& script, const std::string& cause) {
    const ProgramResult result =
        run_script(2, "cd \"$1\"; " + script + "; echo $?", folder.path(""));
    CHECK(result.out == "2\n2\n");
    CHECK_THAT(result.err, ContainsSubstring(cause));
  };
  check_refused("\"$0\" lattice spectrum $rank.npy --mass 1", "'1.npy'");
  check_refused("\"$0\" lattice convert $rank.npy $rank.ildg", "the same arguments");
  check_refused("[ $rank = 1 ] && bad=--typo; \"$0\" lattice spectrum 0.npy --mass 1 $bad",
                "--typo");
  check_refused(
      "mkdir $rank; cp $rank.npy $rank/u.npy; cd $rank; \"$0\" lattice spectrum u.npy --mass 1",
      "u.npy: expected the same file on all ranks");
  check_refused("KOKKOS_DEVICE_ID=-$rank \"$0\" lattice spectrum 0.npy --mass 1",
                "KOKKOS_DEVICE_ID");
}

TEST_CASE("a job script may run the program several times") {
  const std::string bench = "\"$0\" bench md --atoms 1000 --computes 10 >/dev/null";
  CHECK(run_script(1, "\"$0\" info && \"$0\" md --help && " + bench).status == 0);
  const ProgramResult two = run_script(2, "\"$0\" --version && \"$0\" info && " + bench);
  CHECK(two.status == 0);
  CHECK(two.out.find("backend") == two.out.rfind("backend"));
}

TEST_CASE("md forces agree") {
  const ScratchFolder folder;
  constexpr int atoms = 1000;
  std::vector<double> positions(3 * atoms);
  std::vector<double> charges(atoms);
  for (int k = 0; k < 3 * atoms; ++k) {
    const int site = k % 3 == 0 ? k / 3 % 10 : k % 3 == 1 ? k / 30 % 10 : k / 300;
    positions[k] = 3 * site + detail::random_unit(1, k);
    charges[k / 3] = detail::random_unit(2, k) - 0.5;
  }
  const auto one = [](const io::Shape& shape, double x) {
    return io::format_npy(shape, std::vector{x});
  };
  write_npz(folder.path("system.npz"),
            {{"pos", io::format_npy({atoms, 3}, positions)},
             {"box", io::format_npy({3, 3}, std::vector{30, 0, 0, 0, 30, 0, 0, 0, 30})},
             {"periodic", io::format_npy({3}, std::vector{1, 1, 0})},
             {"charge", io::format_npy({atoms}, charges)},
             {"lj_type", io::format_npy({atoms}, std::vector<int>(atoms))},
             {"excl", io::format_npy({2, 2}, std::vector{0, 9, 499, 599})},
             {"lj_c12", one({1, 1}, 2000)},
             {"lj_c6", one({1, 1}, 50)},
             {"cutoff", one({}, 6)},
             {"coulomb_const", one({}, 332)},
             {"ewald_alpha", one({}, 0.5)}});
  const auto forces = [&](int ranks, const std::string& name) {
    return succeed_on(
        ranks, {"md", "forces", folder.path("system.npz"), "--time", "-o", folder.path(name)});
  };
  const double energy = forces(0, "alone.npy").number("/e_coulomb");
  for (const int ranks : {1, 2, 3, 4}) {
    const ProgramResult result = forces(ranks, "split.npy");
    CHECK(std::abs(result.number("/e_coulomb") / energy - 1) < 1e-12);
    CHECK(difference(folder.path("split.npy"), folder.path("alone.npy")) < 1e-12);
    CHECK((ranks == 1 || result.number("/registration_wait_seconds") > 0));
  }
}

TEST_CASE("grid density and replay agree") {
  const ScratchFolder folder;
  const std::string molden =
      folder.write("a.molden", "[Atoms] AU\nHe 1 2 0 0 0\n[GTO]\n1 0\n"
                               "p 3\n4 0.3\n1 0.5\n0.4 0.4\n[MO]\nOccup= 2\n1 1\n");
  const auto density = [&](int ranks, const std::string& name) {
    succeed_on(ranks, {"grid", "density", molden, "-o", folder.path(name)});
    return folder.path(name);
  };
  const std::string alone = density(0, "alone.npy");
  for (const int ranks : {1, 2, 3, 4}) {
    CHECK(difference(density(ranks, "split.npy"), alone) < 1e-14);
  }
  const ProgramResult replay =
      succeed_on(2, {"grid", "replay", folder.write("a.task", one_point_task)});
  CHECK(replay.text("/results/0/passed") == "true");
}

TEST_CASE("recorded cases pass on several ranks") {
  const ProgramResult replay =
      succeed_on(3, {"grid", "replay", data_path("grid/cases/tio2_rutile.npz")});
  CHECK(replay.text("/results/0/passed") == "true");
}

TEST_CASE("bench runs on all ranks, and other commands once") {
  for (const Words& words :
       {Words{"bench", "lattice", "--dims", "4", "4", "4", "4", "--only", "double"},
        Words{"bench", "md", "--atoms", "5000"},
        Words{"bench", "grid", "--molecules", "1", "--repeat", "1"}}) {
    CHECK(succeed_on(2, words).number("/ranks") == 2);
  }
  CHECK(succeed_on(3, {"info"}).text("/backend") == succeed_on(0, {"info"}).text("/backend"));
}

} // namespace
} // namespace tercet::test
