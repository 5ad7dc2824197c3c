// SPDX-License-Identifier: BSD-3-Clause

// `tercet lattice spectrum`, run as a user runs it.

#include "cli/lattice/file_fixtures.hpp"

namespace tercet::test {
namespace {

/// One of the other codes' runs.
struct Answer {
  std::string entry;
  ProgramResult file{0, read_bytes(data_path("lattice/data/answers.json")), {}};

  [[nodiscard]] double operator[](const std::string& pointer) const {
    return file.number("/correlators/" + entry + "/" + pointer);
  }

  [[nodiscard]] std::string gauge() const {
    return data_path("lattice/data/" + file.text("/correlators/" + entry + "/gauge"));
  }

  void check_pion(const ProgramResult& result) const {
    for (int t = 0; t < result.number("/dims/3"); ++t) {
      const std::string pointer = "pion/" + std::to_string(t);
      CAPTURE(entry, t);
      CHECK(std::abs(result.number("/" + pointer) / (*this)[pointer] - 1) < (*this)["tolerance"]);
    }
  }
};

const std::string smeared = " --smear-width 2 --smear-steps 5";

} // namespace

TEST_CASE("lattice spectrum gives Chroma's free, Wilson and clover pions", "[data]") {
  const ScratchFolder folder;
  const Answer twisted{"free_twisted"};
  twisted.check_pion(
      run_lattice(spectrum_words(unit_links(folder, "unit.npy", {8, 4, 4, 4}),
                                 "--kappa 0.1 --boundary 1 1 1 1 --phases 0.05 0.1 0 0")));
  const Answer wilson{"aniso_wilson"};
  wilson.check_pion(run_lattice(
      spectrum_words(wilson.gauge(), "--kappa 0.135 --xi0 2.464 --nu 0.95 --solver cg" + smeared)));
  const Answer clover{"aniso_clover"};
  clover.check_pion(run_lattice(spectrum_words(
      clover.gauge(),
      "--kappa 0.115 --xi0 2.464 --nu 0.95 --csw 0.91 --csw-t 1.07 --precision half" + smeared)));
}

TEST_CASE("lattice spectrum gives every element of Chroma's clover propagator", "[data]") {
  const ScratchFolder folder;
  const Answer answer{"chroma_clover"};
  answer.check_pion(
      run_lattice(spectrum_words(answer.gauge(), "--mass 0.1 --csw 1.17 --source 0 0 0 4" + smeared,
                                 {"--propagator", folder.path("s.npy")})));
  const Numbers got = io::read_npy(folder.path("s.npy")).values<Complex>();
  const Numbers expected =
      io::read_npy(data_path("lattice/data/chroma_clover_propagator.npy")).values<Complex>();
  REQUIRE(got.size() == expected.size());
  double difference = 0;
  double largest = 0;
  for (std::size_t k = 0; k < got.size(); ++k) {
    difference = std::max(difference, std::abs(got[k] - expected[k]));
    largest = std::max(largest, std::abs(expected[k]));
  }
  CHECK(difference < answer["tolerance"] * largest);
}

TEST_CASE("lattice spectrum gives MILC's clover pion, at rest and moving", "[data]") {
  const ScratchFolder folder;
  const Answer answer{"milc_clover"};
  answer.check_pion(run_lattice(spectrum_words(answer.gauge(),
                                               "--kappa 0.1 --csw 1.2 --normalisation milc "
                                               "--boundary 1 1 1 1 --gaussian 1.5 "
                                               "--momenta 1 0 0 0 1 0 0 0 1",
                                               {"-o", folder.path("c.npy")})));
  const Numbers got = io::read_npy(folder.path("c.npy")).values<Complex>({3, 4, 17});
  for (int t = 0; t < 4; ++t) {
    // MILC averages over the three directions.
    const auto pion = [&](int direction) { return got[17 * (4 * direction + t) + 15].real(); };
    CHECK(
        std::abs((pion(0) + pion(1) + pion(2)) / 3 / answer["pion_p100_cos/" + std::to_string(t)] -
                 1) < answer["tolerance"]);
  }
}

TEST_CASE("lattice spectrum gives Chroma's 16 mesons in four shells, and its nucleon", "[data]") {
  const ScratchFolder folder;
  const Answer answer{"hadspec"};
  const ProgramResult result = run_lattice(
      spectrum_words(answer.gauge(), "--kappa 0.11 --ape-factor 2.5 --max-p2 3" + smeared,
                     {"-o", folder.path("c.npy")}));
  answer.check_pion(result);
  const Numbers got = io::read_npy(folder.path("c.npy")).values<Complex>({27, 8, 17});
  const auto number = [&](const std::string& pointer) {
    return Complex(answer[pointer + "/0"], answer[pointer + "/1"]);
  };
  const int shells[] = {0, 1, 7, 19, 27};
  for (int t = 0; t < 8; ++t) {
    const std::string slice = "/" + std::to_string(t);
    const double tolerance = answer["tolerance"] * answer["pion" + slice];
    for (int k = 0; k < 64; ++k) {
      Complex mean = 0;
      for (int p = shells[k % 4]; p < shells[k % 4 + 1]; ++p) {
        mean += got[(8 * p + t) * 17 + k / 4] / (1.0 * shells[k % 4 + 1] - shells[k % 4]);
      }
      CAPTURE(t, k);
      CHECK(std::abs(mean - number("mesons/" + std::to_string(k / 4) + "/" + std::to_string(k % 4) +
                                   slice)) < tolerance);
    }
    CHECK(std::abs(got[17 * t + 16] / number("nucleon" + slice) - 1.0) < answer["tolerance"]);
  }
}

TEST_CASE("lattice spectrum gives a heavy pion on every slice", "[data]") {
  const ProgramResult answer{0, read_bytes(data_path("faults/lattice/heavy_4x64.json")), {}};
  const ProgramResult result = run_lattice(
      spectrum_words(data_path("faults/lattice/heavy_4x64.ildg"), "--kappa 0.1 --csw 1.57"));
  for (int t = 0; t < 64; ++t) {
    const std::string pointer = "/pion/" + std::to_string(t);
    CHECK(std::abs(result.number(pointer) / answer.number(pointer) - 1) < 1e-6);
  }
}

TEST_CASE("lattice spectrum saves a propagator that gives its correlators again, and plots") {
  const ScratchFolder folder;
  const std::string gauge = unit_links(folder, "a<b>.npy", {8, 2, 2, 4});
  const ProgramResult result = run_lattice(
      spectrum_words(gauge, "--mass 0.5 --source 1 0 0 6 --noise 3",
                     {"--propagator", folder.path("s.lime"), "--plot", folder.path("m.svg")}));
  CHECK(result.number("/residual") < 1e-12);
  CHECK(result.number("/pion/6") > result.number("/pion/7"));
  CHECK(result.text("/pion") == run_lattice({"correlators", folder.path("s.lime")}).text("/pion"));
  CHECK_THAT(read_bytes(folder.path("m.svg")),
             ContainsSubstring("a&lt;b&gt;.npy: effective") && ContainsSubstring("Pion"));
}

TEST_CASE("lattice spectrum exits with 1 and writes nothing if a solve does not converge") {
  const ScratchFolder folder;
  const std::string gauge = unit_links(folder, "unit.npy", {4, 4, 4, 4});
  const std::string old = folder.write("s.lime", "an earlier propagator");
  const ProgramResult result =
      run_program({"lattice", "spectrum", gauge, "--mass", "-0.1", "--json", "--max-iterations",
                   "1", "--propagator", old});
  CHECK(result.status == 1);
  CHECK(result.text("/converged") == "false");
  CHECK(result.number("/residual") > 1e-3);
  CHECK_THAT(result.err, ContainsSubstring("did not converge: its residual is"));
  CHECK(read_bytes(old) == "an earlier propagator");
}

TEST_CASE("lattice spectrum refuses bad arguments") {
  const ScratchFolder folder;
  const std::string gauge = unit_links(folder, "unit.npy", {4, 2, 2, 2});
  const std::pair<const char*, const char*> cases[] = {
      {"", "got neither"},
      {"--mass 0.1 --kappa 0.12", "got both"},
      {"--kappa 0", "--kappa: expected"},
      {"--mass -4", "--mass: expected"},
      {"--mass 1 --source 0 0 0 4", "expected t from 0 to 3"},
      {"--mass 1 --source 0 0", "--source: expected 4 numbers at a time"},
      {"--mass 1 --smear-width 2", "--smear-steps"},
      {"--mass 1 --smear-width 6 --smear-steps 20", "--smear-steps: expected at least 54"},
      {"--mass 1 --smear-width 1 --smear-steps 0", "would not smear"},
      {"--mass 1 --batch-size 13", "expected 1 to 12"},
      {"--mass 1 --residual 0", "residual: expected"}};
  for (const auto& [options, message] : cases) {
    check_bad_input(spectrum_words(gauge, options), message);
  }
  check_bad_input(spectrum_words(gauge, "--mass 1", {"--propagator", gauge}), "it is the input");
  check_bad_input(spectrum_words(gauge, "--mass 1", {"--plot", folder.path("no/m.svg")}), "m.svg");
  check_bad_input(spectrum_words(unit_links(folder, "odd.npy", {4, 2, 2, 3}), "--mass 1"),
                  "expected even extents");
}

} // namespace tercet::test
