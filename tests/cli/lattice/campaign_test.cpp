// SPDX-License-Identifier: BSD-3-Clause

// `tercet lattice spectrum` and `threepoint` on several files, sources and masses.

#include "cli/lattice/file_fixtures.hpp"

#include <tercet/core/detail/random.hpp>

#include <filesystem>

namespace tercet::test {
namespace {

/// Diagonal links with seeded phases, on 2x2x2x6 sites.
std::string phase_links(const ScratchFolder& folder, int seed) {
  Numbers links(36 * 48);
  for (std::size_t k = 0; k < links.size(); k += 9) {
    links[k] = std::polar(1.0, 0.5 * detail::random_unit(seed, k));
    links[k + 4] = std::polar(1.0, -0.5 * detail::random_unit(seed, k + 1));
    links[k + 8] = std::conj(links[k] * links[k + 4]);
  }
  const std::string path = folder.path("u" + std::to_string(seed) + ".npy");
  io::write_npy(path, {6, 2, 2, 2, 4, 3, 3}, links);
  return path;
}

/// The words of a command on some files, which saves into the folder.
Words campaign_words(const std::string& command, const Words& files, const std::string& options,
                     const ScratchFolder& folder) {
  Words words = spectrum_words(files.front(), options, {files.begin() + 1, files.end()});
  words.front() = command;
  words.insert(words.end(), {"--results", folder.path("results")});
  return words;
}

ProgramResult run_threepoint(const std::string& gauge, const std::string& options,
                             const Words& more = {}) {
  Words words = spectrum_words(gauge, options, more);
  words.front() = "threepoint";
  return run_lattice(words);
}

Complex complex_at(const ProgramResult& result, const std::string& pointer) {
  return {result.number(pointer + "/0"), result.number(pointer + "/1")};
}

bool agree(Complex got, Complex expected, double tolerance = 1e-9) {
  return std::abs(got - expected) <= tolerance * std::abs(expected);
}

Words saved_files(const ScratchFolder& folder) {
  Words names;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path("results"))) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

} // namespace

TEST_CASE("a campaign averages its single runs, with jackknife errors") {
  const ScratchFolder folder;
  const Words files{phase_links(folder, 1), phase_links(folder, 2)};
  const std::string smearing = " --smear-width 1 --smear-steps 2 --sink-smear";
  Words words = campaign_words("spectrum", files,
                               "--mass 2 0.5 --source 0 0 0 0 --source 1 0 1 5" + smearing, folder);
  const ProgramResult all = run_lattice(words);
  CHECK(all.number("/masses/1/mass") == 0.5);

  // The second source's nucleon crosses the boundary.
  double nucleon[2][4] = {};
  for (int k = 0; k < 4; ++k) {
    const ProgramResult single = run_lattice(spectrum_words(
        files[k / 2], (k % 2 == 0 ? "--mass 0.5" : "--mass 0.5 --source 1 0 1 5") + smearing));
    for (int d = 0; d < 4; ++d) {
      nucleon[k / 2][d] += single.number("/nucleon_smeared_by_distance/" + std::to_string(d)) / 2;
    }
  }
  const double mean = (nucleon[0][1] + nucleon[1][1]) / 2;
  const double error = std::abs(nucleon[0][1] - nucleon[1][1]) / 2;
  CHECK(agree(all.number("/masses/1/nucleon_smeared_by_distance/1"), mean));
  CHECK(agree(all.number("/masses/1/nucleon_smeared_by_distance_error/1"), error));
  CHECK(agree(all.number("/masses/1/correlators_smeared/97/real"), mean));
  CHECK(agree(all.number("/masses/1/correlators_smeared/97/real_error"), error));
  CHECK(agree(all.number("/masses/1/nucleon_smeared_effective_mass/1"),
              std::log(2 * mean / (nucleon[0][2] + nucleon[1][2]))));
  CHECK(
      agree(all.number("/masses/1/nucleon_smeared_effective_mass_error/1"),
            std::abs(std::log(nucleon[0][1] / nucleon[0][2] / nucleon[1][1] * nucleon[1][2])) / 2));

  words.insert(words.end(), {"-o", folder.path("all.npy"), "--plot", folder.path("masses.svg")});
  run_lattice(words);
  const Numbers samples = io::read_npy(folder.path("all.npy")).values<Complex>({2, 2, 1, 6, 34});
  CHECK(agree(samples[(3 * 6 + 2) * 34 + 33].real(), nucleon[1][2]));
  CHECK_THAT(read_bytes(folder.path("masses.svg")),
             ContainsSubstring("class='errors'") &&
                 ContainsSubstring("Mass 0.5, 2 configurations"));
}

TEST_CASE("a campaign resumes, and takes no result of other links or parameters") {
  const ScratchFolder folder;
  const Words files{phase_links(folder, 1), phase_links(folder, 2), phase_links(folder, 3)};
  const auto run = [&](const Words& its_files, const std::string& options) {
    return run_lattice(campaign_words("spectrum", its_files, options, folder));
  };
  const auto resumed = [](const ProgramResult& result, int file) {
    return result.number("/configurations/" + std::to_string(file) + "/resumed");
  };
  // The second file's data is damaged, which shows only once the first is done.
  std::string bytes = read_bytes(files[1]);
  bytes.replace(bytes.size() - 8, 8, 8, '\xff');
  check_bad_input(
      campaign_words("spectrum", {files[0], folder.write("bad.npy", bytes)}, "--mass 1", folder),
      "bad.npy");
  const ProgramResult first = run(files, "--mass 1");
  CHECK(resumed(first, 0) == 1);
  CHECK(resumed(first, 1) == 0);

  const Words saved = saved_files(folder);
  const std::string cut =
      "results/" +
      *(std::ranges::lower_bound(saved, first.text("/configurations/2/fingerprint")) + 1);
  REQUIRE(cut.ends_with(".npy"));
  static_cast<void>(folder.write(cut, read_bytes(folder.path(cut)).substr(0, 500)));
  const ProgramResult again = run(files, "--mass 1");
  CHECK(resumed(again, 1) == 1);
  CHECK(resumed(again, 2) == 0);
  CHECK(again.text("/masses") == first.text("/masses"));

  for (const char* other : {"--mass 1 --csw 1", "--mass 1 --stout 0.1 1", "--mass 1 --max-p2 1",
                            "--mass 1 --residual 1e-13"}) {
    CHECK(resumed(run({files[0]}, other), 0) == 0);
  }
  std::filesystem::copy_file(files[1], files[0], std::filesystem::copy_options::overwrite_existing);
  const ProgramResult twice = run(files, "--mass 1");
  CHECK(resumed(twice, 0) == 1);
  CHECK(twice.text("/configurations/1/repeated") == "true");
  CHECK(twice.text("/masses") == run({files[1], files[2]}, "--mass 1").text("/masses"));
}

TEST_CASE("saved measurements keep their names") {
  const ScratchFolder folder;
  const ProgramResult result = run_lattice(campaign_words(
      "spectrum", {unit_links(folder, "unit.npy", {2, 2, 2, 2})}, "--mass 0.1", folder));
  CHECK(saved_files(folder) ==
        Words{"3e32b2e1f0f3a74c.fb50aeac.json", "3e32b2e1f0f3a74c.fb50aeac.npy"});
  CHECK_THROWS(result.number("/masses/0/pion_by_distance_error/0"));
}

TEST_CASE("a campaign with a solve that does not converge goes on, and gives that mass no means") {
  const ScratchFolder folder;
  Words words = campaign_words("spectrum", {phase_links(folder, 1), phase_links(folder, 2)},
                               "--mass 0.01 50 --max-iterations 12 --json", folder);
  words.insert(words.begin(), "lattice");
  const ProgramResult result = run_program(words);
  CHECK(result.status == 1);
  CHECK_THAT(result.err,
             ContainsSubstring("u2.npy, mass 0.01, source 0 0 0 0: solve 1 did not converge"));
  CHECK(result.number("/configurations/1/measured") == 1);
  CHECK_THROWS(result.text("/masses/0/pion_by_distance"));
  CHECK(result.number("/masses/1/pion_by_distance_error/1") > 0);
}

TEST_CASE("a source counts only up to a Dirichlet boundary") {
  const ScratchFolder folder;
  const std::string gauge = phase_links(folder, 1);
  const std::string options = "--mass 1 --boundary 1 1 1 0 --source 0 0 0 1";
  const ProgramResult both =
      run_lattice(campaign_words("spectrum", {gauge}, options + " --source 0 0 0 3", folder));
  CHECK(both.number("/masses/0/pion_by_distance/4") ==
        run_lattice(spectrum_words(gauge, options)).number("/pion/5"));
  CHECK(both.text("/masses/0/pion_by_distance/5") == "null");
}

TEST_CASE("three-point functions of several sources keep the first one's distance to the sink") {
  const ScratchFolder folder;
  const Words files{phase_links(folder, 1), phase_links(folder, 2)};
  const std::string proton = "--mass 1 --hadron proton ";
  const ProgramResult all = run_lattice(campaign_words(
      "threepoint", files, proton + "--sink-time 4 --source 0 0 0 1 --source 1 1 0 5", folder));
  Complex axial[2] = {};
  Complex two_point[2] = {};
  for (int k = 0; k < 2; ++k) {
    const ProgramResult early = run_threepoint(files[k], proton + "--sink-time 4 --source 0 0 0 1",
                                               {"--plot", folder.path("c.svg")});
    const ProgramResult late = run_threepoint(files[k], proton + "--sink-time 2 --source 1 1 0 5");
    axial[k] = complex_at(early, "/three_point/11/3") - complex_at(late, "/three_point/11/1");
    two_point[k] = complex_at(early, "/two_point/4") - complex_at(late, "/two_point/2");
    CHECK(agree(complex_at(late, "/three_point/11/1"),
                complex_at(late, "/three_point_up/11/1") -
                    complex_at(late, "/three_point_down/11/1")));
    CHECK(agree(complex_at(late, "/ratio/11/1"),
                complex_at(late, "/three_point/11/1") / complex_at(late, "/two_point/2")));
    CHECK(late.number("/axial_charge_ratio/1") == late.number("/ratio/11/1/1"));
    CHECK(late.number("/vector_charge_ratio/1") > 0);
  }
  CHECK(all.number("/sink_distance") == 3);
  CHECK(agree(complex_at(all, "/masses/0/three_point/11/2"), (axial[0] + axial[1]) / 4.0));
  CHECK(agree(all.number("/masses/0/axial_charge_ratio/2"),
              ((axial[0] + axial[1]) / (two_point[0] + two_point[1])).imag()));
  CHECK(agree(all.number("/masses/0/axial_charge_ratio_error/2"),
              std::abs((axial[0] / two_point[0] - axial[1] / two_point[1]).imag()) / 2, 1e-6));
  CHECK_THAT(read_bytes(folder.path("c.svg")), ContainsSubstring("Axial"));
}

TEST_CASE("lattice threepoint gives the pion's three-point function of NumPy", "[data]") {
  const ProgramResult result = run_threepoint(data_path("lattice/data/lat.sample.l4448"),
                                              "--mass 0.3 --csw 1.2 --hadron pion --sink-time 4");
  const Numbers expected =
      io::read_npy(data_path("lattice/data/pion_three_point.npy")).values<Complex>({16, 8});
  for (int k = 0; k < 128; ++k) {
    const std::string pointer =
        "/three_point/" + std::to_string(k / 8) + "/" + std::to_string(k % 8);
    CHECK(std::abs(complex_at(result, pointer) - expected[k]) < 1e-9 * std::abs(expected[4]));
  }
}

TEST_CASE("lattice spectrum gives Chroma's smeared sink and its pion on stout links", "[data]") {
  const ProgramResult answers{0, read_bytes(data_path("lattice/data/chroma_answers.json")), {}};
  const std::string gauge = data_path("lattice/data/weak_field.lime");
  const std::string shell = " --smear-width 2 --smear-steps 5";
  const ProgramResult sinks =
      run_lattice(spectrum_words(gauge, "--kappa 0.11 --ape-factor 2.5 --sink-smear" + shell));
  const ProgramResult stout = run_lattice(spectrum_words(
      gauge, "--kappa 0.115 --xi0 2.464 --nu 0.95 --csw 0.91 --csw-t 1.07 --stout-spatial 0.22 2" +
                 shell));
  for (int t = 0; t < 8; ++t) {
    const std::string slice = "/" + std::to_string(t);
    CHECK(std::abs(sinks.number("/pion_smeared" + slice) -
                   answers.number("/shell_shell_mesons/15" + slice + "/0")) <
          1.1e-5 * answers.number("/shell_shell_mesons/15/0/0"));
    CHECK(std::abs(sinks.number("/correlators_smeared/" + std::to_string(16 * 8 + t) + "/real") -
                   answers.number("/shell_shell_baryons/9" + slice + "/0")) <
          2e-5 * answers.number("/shell_shell_baryons/9/0/0"));
    CHECK(agree(stout.number("/pion" + slice), answers.number("/stout3d_pion" + slice), 6e-7));
  }
  CHECK(stout.number("/stout_directions") == 3);
}

TEST_CASE("a campaign refuses bad arguments before it measures") {
  const ScratchFolder folder;
  const std::string gauge = phase_links(folder, 1);
  const auto refuse = [&](const std::string& options, const std::string& message,
                          const char* command = "spectrum") {
    check_bad_input(campaign_words(command, {gauge}, options, folder), message);
  };
  refuse("--mass 1 2 1", "--mass: expected different values");
  refuse("--mass 1 --source 0 0 0 1 0 0 0 1", "--source: expected different sites");
  refuse("--mass 1 --source 0 0 0 1 0 0 0 6", "--source: expected t from 0 to 5, got 6");
  refuse("--mass 1 --source 0 0 0 --source 1 1 1 1 1",
         "--source: expected 4 numbers at a time, got 3");
  refuse("--mass 1 --noise 1 --source 0 0 0 1 1 0 0 1", "--source: expected different time slices");
  refuse("--mass 1 --smear-width 1 --smear-steps 2 --ape-factor -1", "--ape-factor: expected 0 to");
  refuse("--mass 1 --sink-smear", "--sink-smear: expected --smear-width");
  refuse("--mass 1 --stout 2 0.1", "--stout: expected RHO and then a whole number");
  refuse("--mass 1 --stout-spatial 0.1", "--stout-spatial: expected RHO STEPS");
  refuse("--mass 1 --stout 0.1 1 --stout-spatial 0.1 1", "got both");
  refuse("--mass 1 --propagator " + folder.path("p.lime"), "--propagator: expected one gauge file");
  refuse("--mass 1 --hadron pion --sink-time 6", "--sink-time: expected a time slice from 0 to 5",
         "threepoint");
  refuse("--mass 1 --hadron pion --sink-time 3 --boundary 1 1 1 0 --source 0 0 0 0 0 0 0 4",
         "Dirichlet", "threepoint");
  check_bad_input(campaign_words("spectrum", {gauge, unit_links(folder, "small.npy", {2, 2, 2, 2})},
                                 "--mass 1", folder),
                  "small.npy: expected the extents of");
  check_bad_input(campaign_words("spectrum", {gauge, folder.path("none.npy")}, "--mass 1", folder),
                  "none.npy");
  CHECK_FALSE(std::filesystem::exists(folder.path("results")));
  static_cast<void>(folder.write("results", "a file"));
  refuse("--mass 1", "--results: cannot make the folder");
}

} // namespace tercet::test
