// SPDX-License-Identifier: BSD-3-Clause

// What a propagator's file says of its source and basis, and the range of its numbers.

#include "cli/lattice/file_fixtures.hpp"

namespace tercet::test {

TEST_CASE("a saved propagator knows its source, boundary and mass") {
  const ScratchFolder folder;
  const std::string gauge = unit_links(folder, "unit.npy", {6, 4, 4, 4});
  for (const char* name : {"s.lime", "s.npy"}) {
    const std::string path = folder.path(name);
    const ProgramResult solved = run_lattice(spectrum_words(
        gauge, "--mass 0.3 --csw 1.2 --source 3 1 2 5 --max-p2 1", {"--propagator", path}));
    const ProgramResult read = run_lattice({"correlators", path, "--max-p2", "1", "--nucleon"});
    for (const char* key : {"/correlators", "/nucleon_by_distance", "/source", "/boundary", "/mass",
                            "/csw", "/basis", "/smear_steps"}) {
      CAPTURE(name, key);
      CHECK((read.text(key) == solved.text(key)));
    }
    check_bad_input({"correlators", path, "--basis", "chiral"}, "expected degrand-rossi");
  }
  const std::string bare = folder.path("bare.npy");
  io::write_npy(bare, {6, 4, 4, 4, 12, 12}, io::read_npy(folder.path("s.npy")).values<Complex>());
  check_bad_input({"correlators", bare, "--max-p2", "1"}, "peaks at x y z t = 3 1 2 5");
}

TEST_CASE("correlators by distance do not depend on the source's slice") {
  const ScratchFolder folder;
  const std::string gauge = unit_links(folder, "unit.npy", {8, 2, 2, 2});
  const ProgramResult first = run_lattice(spectrum_words(gauge, "--mass 0.5"));
  const ProgramResult moved = run_lattice(spectrum_words(gauge, "--mass 0.5 --source 0 0 0 6"));
  const auto at = [](const ProgramResult& result, const std::string& key, int d) {
    return result.number('/' + key + '/' + std::to_string(d));
  };
  for (int d = 0; d < 8; ++d) {
    CHECK(std::abs(at(moved, "nucleon_by_distance", d) / at(first, "nucleon", d) - 1) < 1e-8);
    CHECK(std::abs(at(moved, "pion_by_distance", d) / at(first, "pion", d) - 1) < 1e-8);
  }
  CHECK(at(moved, "nucleon", 1) * at(first, "nucleon", 3) < 0);
  CHECK(std::abs(at(moved, "nucleon_effective_mass", 1) -
                 std::log(at(first, "nucleon", 1) / at(first, "nucleon", 2))) < 1e-8);
  CHECK(std::abs(std::cosh(at(moved, "pion_effective_mass", 2)) * 2 * at(first, "pion", 2) /
                     (at(first, "pion", 1) + at(first, "pion", 3)) -
                 1) < 1e-8);
}

TEST_CASE("a time slice that would underflow is refused, and not rounded to zero") {
  const ScratchFolder folder;
  const auto with_last_slice = [&](const io::Shape& site, double size) {
    Numbers numbers(16 * site[0] * site[1], 1);
    std::fill(numbers.begin() + std::ssize(numbers) / 2, numbers.end(), size);
    return folder.write("in.npy", io::format_npy({2, 2, 2, 2, site[0], site[1]}, numbers));
  };
  const std::string out = folder.path("out.npy");
  const std::string propagator = with_last_slice({12, 12}, 1e-40);
  CHECK(std::abs(run_lattice({"correlators", propagator}).number("/pion/1") / 1152e-80 - 1) <
        1e-12);
  check_bad_input({"correlators", propagator, "--storage", "half"}, "underflow in half");
  check_bad_input({"correlators", propagator, "--storage", "float"}, "underflow in float");
  check_bad_input({"convert", propagator, out, "--bits", "32"}, "underflow in float");
  check_bad_input({"correlators", with_last_slice({12, 12}, 1e-170)}, "mesons would underflow");
  check_bad_input({"correlators", with_last_slice({12, 12}, 1e-120), "--nucleon"},
                  "nucleon would underflow");

  const std::string spinor = with_last_slice({4, 3}, 1e-24);
  check_bad_input({"contract", spinor, spinor, "--storage", "float", "-o", out}, "at t = 1");
  CHECK_FALSE(std::filesystem::exists(out));
  run_lattice({"contract", spinor, spinor, "--storage", "float", "--kind", "tslice", "--t", "0",
               "-o", out});
}

TEST_CASE("tmLQCD's recorded propagators give their pions", "[data]") {
  const auto check_pion = [](const ProgramResult& result, const std::array<double, 4>& pion) {
    for (int t = 0; t < 4; ++t) {
      CHECK(std::abs(result.number("/pion/" + std::to_string(t)) / pion[t] - 1) < 1e-6);
    }
  };
  Words words{"correlators", "--nucleon"};
  for (const auto& file : std::filesystem::directory_iterator(data_path("faults/lattice/tmlqcd"))) {
    words.push_back(file.path());
  }
  const ProgramResult twelve = run_lattice(words);
  check_pion(twelve, {0.5412652273, 0.01456410538, 0.001637160312, 0.01443586407});
  CHECK(std::abs(twelve.number("/correlators/65/real") + 0.001847) < 1e-6);
  CHECK(std::abs(twelve.number("/correlators/65/imag") + 0.001823) < 1e-6);
  check_pion(run_lattice({"correlators", data_path("faults/lattice/tmlqcd_source_and_sink.lime")}),
             {0.8381529, 0.04427021, 0.01081232, 0.04079448});
}

TEST_CASE("the files of the first release open", "[data]") {
  for (const std::string format : {"ildg", "nersc", "npy", "scidac"}) {
    const ProgramResult info = run_lattice({"info", data_path("released/links." + format)});
    CHECK(std::abs(info.number("/plaquette") - 0.5948501589) < 1e-8);
  }
  const ProgramResult result = run_lattice({"correlators", data_path("released/propagator.lime")});
  CHECK(std::abs(result.number("/pion/2") / 0.0022167918 - 1) < 1e-7);
}

} // namespace tercet::test
