// SPDX-License-Identifier: BSD-3-Clause

// Fermion and propagator files, and `tercet lattice correlators`.

#include "cli/lattice/file_fixtures.hpp"

#include <cstdlib>
#include <numbers>
#include <random>

namespace tercet::test {
namespace {

// 6x4x4x6 sites take more than one piece of a stream.
constexpr int sites = 576;

io::Shape shape_with(const io::Shape& site) {
  io::Shape shape{6, 4, 4, 6};
  shape.insert(shape.end(), site.begin(), site.end());
  return shape;
}

// Exact in float.
Numbers random_propagator(unsigned seed) {
  std::mt19937 random(seed);
  Numbers numbers(std::size_t{144} * sites);
  for (Complex& z : numbers) {
    z.real(static_cast<double>(random() % 2048) / 1024 - 1);
    z.imag(static_cast<double>(random() % 2048) / 1024 - 1);
  }
  return numbers;
}

Numbers column_of(const Numbers& propagator, int column) {
  Numbers spinor;
  for (std::size_t i = column; i < propagator.size(); i += 12) {
    spinor.push_back(propagator[i]);
  }
  return spinor;
}

// [site][sink spin][source spin][sink colour][source colour]
Numbers spins_first(const Numbers& propagator) {
  Numbers result;
  for (int block = 0; block < 16 * sites; ++block) {
    for (int colours = 0; colours < 9; ++colours) {
      const int sink = 3 * (block / 4 % 4) + colours / 3;
      result.push_back(propagator[144 * (block / 16) + 12 * sink + 3 * (block % 4) + colours % 3]);
    }
  }
  return result;
}

std::string scidac_start(const std::string& notes) {
  return io::lime_text_record("scidac-private-file-xml", "<dims>6 4 4 6 </dims>") +
         io::lime_text_record("scidac-file-xml", notes);
}

std::string scidac_field(const Numbers& numbers, const std::string& notes, int count = 1) {
  const std::string payload = payload_of<float>(numbers);
  io::LatticeChecksum sums{io::LatticeChecksum::Kind::scidac};
  sums.add(payload, 0, std::ssize(payload) / sites, true);
  return io::lime_text_record(
             "scidac-private-record-xml",
             "<precision>F</precision><typesize>" + std::to_string(payload.size() / sites / count) +
                 "</typesize><datacount>" + std::to_string(count) + "</datacount>") +
         io::lime_text_record("scidac-record-xml", notes) +
         io::lime_text_record("scidac-binary-data", payload) +
         io::lime_text_record("scidac-checksum", "<suma>" + sums.text().substr(0, 8) +
                                                     "</suma><sumb>" + sums.text().substr(9) +
                                                     "</sumb>");
}

// The solutions come colour by colour, which only their notes reveal.
std::string usqcd_file(const Numbers& propagator, bool in_pairs, int solutions = 12) {
  const std::string source = "<usqcdSourceInfo></usqcdSourceInfo>";
  std::string bytes = scidac_start(in_pairs ? "USQCD_DiracFermion_Source_Sink_Pairs"
                                            : "USQCD_DiracFermion_ScalarSource_TwelveSink");
  bytes += in_pairs ? "" : scidac_field(Numbers(sites, 1), source);
  for (int i = 0; i < solutions; ++i) {
    bytes += in_pairs ? scidac_field(Numbers(std::size_t{12} * sites, 1), source) : "";
    bytes += scidac_field(column_of(propagator, 3 * (i % 4) + i / 4),
                          "<usqcdPropInfo><spin>" + std::to_string(i % 4) + "</spin><color>" +
                              std::to_string(i / 4) + "</color></usqcdPropInfo>");
  }
  return bytes;
}

std::string etmc_field(const std::string& kind, const Numbers& spinor) {
  return io::lime_text_record("etmc-" + kind + "-format",
                              "<precision>64</precision><lx>6</lx><ly>4</ly><lz>4</lz><lt>6</lt>") +
         io::lime_text_record("scidac-binary-data", payload_of<double>(spinor));
}

std::string etmc_file(const Numbers& propagator, bool with_sources = false) {
  std::string bytes = io::lime_text_record("propagator-type", "DiracFermion_Sink");
  for (int column = 0; column < 12; ++column) {
    bytes += with_sources ? etmc_field("source", Numbers(std::size_t{12} * sites, 1)) : "";
    bytes += etmc_field("propagator", column_of(propagator, column));
  }
  return bytes;
}

// Big-endian, and with the first axis fastest.
std::string fortran_npy(const Numbers& propagator) {
  Numbers reversed;
  for (int i = 0; i < 144 * sites; ++i) {
    const int site = i % 6 * 96 + i / 6 % 4 * 24 + i / 24 % 4 * 6 + i / 96 % 6;
    reversed.push_back(propagator[144 * site + i / sites % 12 * 12 + i / sites / 12]);
  }
  const std::string header = io::detail::npy_header('c', 16, shape_with({12, 12}), reversed.size());
  return replaced(replaced(header, "<", ">"), "False", "True ") + payload_of<double>(reversed);
}

} // namespace

TEST_CASE("every layout of a propagator gives the same numbers") {
  const ScratchFolder folder;
  const Numbers propagator = random_propagator(1);
  Numbers by_source;
  for (int i = 0; i < 144 * sites; ++i) {
    by_source.push_back(propagator[i / 144 * 144 + i % 12 * 12 + i / 12 % 12]);
  }
  int turn = 0;
  for (const std::string& bytes :
       {usqcd_file(propagator, false), usqcd_file(propagator, true), etmc_file(propagator),
        etmc_file(propagator, true), scidac_start("") + scidac_field(spins_first(propagator), ""),
        scidac_start("") + scidac_field(by_source, "", 12), fortran_npy(propagator),
        io::format_npy(shape_with({12, 12}), propagator),
        io::format_npy(shape_with({4, 4, 3, 3}), spins_first(propagator))}) {
    CAPTURE(turn++);
    CHECK((numbers_in(folder, folder.write("in", bytes)) == propagator));
  }
  run_lattice({"convert", folder.path("numbers.npy"), folder.path("out.lime"), "--bits", "32"});
  CHECK((read_bytes(folder.path("out.lime")).find(payload_of<float>(spins_first(propagator))) !=
         std::string::npos));
  CHECK((numbers_in(folder, folder.path("out.lime")) == propagator));
}

TEST_CASE("tmLQCD's twelve files are one propagator, and keep their basis when converted") {
  const ScratchFolder folder;
  const Numbers propagator = random_propagator(6);
  Words files;
  for (int column = 0; column < 12; ++column) {
    files.push_back(folder.write("s." + std::to_string(column) + ".inverted",
                                 etmc_field("propagator", column_of(propagator, column))));
  }
  std::ranges::sort(files); // A shell puts 10 before 2.
  const auto correlators = [](Words words) {
    words.insert(words.begin(), {"correlators", "--nucleon"});
    return run_lattice(words).text("/correlators");
  };
  const std::string plain = folder.write("plain", io::format_npy(shape_with({12, 12}), propagator));
  const std::string expected = correlators({plain, "--basis", "chiral"});
  CHECK((correlators({plain}) != expected));
  CHECK((correlators(files) == expected));
  for (const char* name : {"all.lime", "all.npy"}) {
    Words words{"convert"};
    words.insert(words.end(), files.begin(), files.end());
    words.push_back(folder.path(name));
    run_lattice(words);
    CHECK((correlators({folder.path(name)}) == expected));
  }
}

TEST_CASE("one of several fermion fields is chosen with --field") {
  const ScratchFolder folder;
  const Numbers propagator = random_propagator(2);
  const std::string path = folder.write("three", usqcd_file(propagator, false, 3));
  const ProgramResult info = run_lattice({"info", path});
  CHECK(info.text("/fields/0/layout") == "a source");
  CHECK(info.text("/fields/3/content") == "spinor");
  check_bad_input({"convert", path, folder.path("out.npy")},
                  "--field: expected a number from 0 to 3");
  check_bad_input({"convert", path, folder.path("out.npy"), "--field", "0"}, "expected links");
  run_lattice({"convert", path, folder.path("one.scidac"), "--field", "2"});
  CHECK((numbers_in(folder, folder.path("one.scidac")) == column_of(propagator, 3)));
}

TEST_CASE("lattice correlators gives the sums that define the pion and the scalar") {
  const ScratchFolder folder;
  const Numbers quark = random_propagator(3);
  const Numbers antiquark = random_propagator(4);
  const Words words{"correlators",
                    folder.write("quark", usqcd_file(quark, true)),
                    folder.write("antiquark", io::format_npy(shape_with({4, 3, 4, 3}), antiquark)),
                    "--momenta",
                    "1",
                    "0",
                    "-1",
                    "--origin",
                    "2",
                    "0",
                    "1"};
  const ProgramResult table = run_lattice(words);
  const auto array = [&](const char* threads) {
    Words more = words;
    more.insert(more.end(), {"--nucleon", "-o", folder.path("out.npy")});
    const char* old = std::getenv("OMP_NUM_THREADS");
    const std::string saved = old != nullptr ? old : "";
    setenv("OMP_NUM_THREADS", threads, 1);
    run_lattice(more);
    saved.empty() ? unsetenv("OMP_NUM_THREADS") : setenv("OMP_NUM_THREADS", saved.c_str(), 1);
    return io::read_npy(folder.path("out.npy")).values<Complex>({1, 6, 17});
  };
  const Numbers out = array("1");
  CHECK(array("3") == out);

  for (int t = 0; t < 6; ++t) {
    Complex at_rest = 0;
    Complex pion = 0;
    Complex scalar = 0;
    for (int i = 144 * 96 * t; i < 144 * 96 * (t + 1); ++i) {
      const int x = i / 144 % 6;
      const int z = i / 144 / 24 % 4;
      const Complex phase = std::polar(1.0, 2 * std::numbers::pi * ((x - 2) / 6.0 - (z - 1) / 4.0));
      const Complex product = std::conj(antiquark[i]) * quark[i];
      at_rest += product;
      pion += phase * product;
      scalar += i % 144 / 72 == i % 12 / 6 ? phase * product : -phase * product;
    }
    const std::string row = "/correlators/" + std::to_string(15 * 6 + t);
    CHECK(std::abs(table.number("/pion/" + std::to_string(t)) - at_rest.real()) < 1e-11);
    CHECK(std::abs(Complex(table.number(row + "/real"), table.number(row + "/imag")) - pion) <
          1e-11);
    CHECK(std::abs(out[17 * t + 15] - pion) < 1e-11);
    CHECK(std::abs(out[17 * t] - scalar) < 1e-11);
  }
}

TEST_CASE("lattice correlators refuses what is no propagator, and bad options") {
  const ScratchFolder folder;
  const Numbers numbers = random_propagator(5);
  const std::string usqcd = usqcd_file(numbers, false);
  const auto check = [&](const std::string& bytes, Words words, const std::string& message) {
    words.insert(words.begin(),
                 {"correlators", folder.write("in", bytes), "-o", folder.path("out")});
    check_bad_input(words, message);
    CHECK_FALSE(std::filesystem::exists(folder.path("out")));
  };
  check(usqcd_file(numbers, false, 11), {}, "expected one propagator or its 12 solutions");
  check(replaced(usqcd, "<spin>1", "<spin>0"), {}, "a second solution for the source spin 0");
  check(replaced(usqcd, "<spin>1", "<spin>4"), {}, "<spin>: expected an integer from 0 to 3");
  std::string damaged = usqcd;
  damaged[damaged.size() - 1000] ^= 1;
  check(damaged, {}, "has the checksum");
  check(io::format_npy({6, 4, 8, 3, 12, 12}, numbers), {}, "expected even extents, got 3x8x4x6");
  check(io::format_npy(shape_with({144}), numbers), {}, "got the shape (6, 4, 4, 6, 144)");
  check(io::format_npy({2, 2, 2, 2, 12, 12}, std::vector<double>(2304)), {}, "expected complex");
  const std::string huge = io::format_npy({2, 2, 2, 2, 12, 12}, Numbers(2304, 1e100));
  check(huge, {"--storage", "half"}, "overflow");
  check(usqcd, {folder.write("small", huge)}, "6x4x4x6, got 2x2x2x2");
  check(usqcd, {"--momenta", "1", "0"}, "x y z for each momentum");
  check(usqcd, {"--momenta", "1", "0", "0", "--max-p2", "1"}, "got both");
  check(usqcd, {"--max-p2", "-1"}, "--max-p2");
  check(usqcd, {"--origin", "0", "4", "0"}, "origin: expected y from 0 to 3");
}

TEST_CASE("Chroma's propagator gives its pion, and MILC's colour vector its norm", "[data]") {
  const ProgramResult answers{0, read_bytes(data_path("lattice/data/answers.json")), ""};
  const std::string path = data_path("lattice/data/chroma_clover_propagator.npy");
  for (const auto& [storage, tolerance] : {std::pair("double", 1e-9), std::pair("half", 1e-4)}) {
    const ProgramResult result = run_lattice({"correlators", path, "--storage", storage});
    for (int t = 0; t < 8; ++t) {
      const std::string key = "/pion/" + std::to_string(t);
      CHECK(std::abs(result.number(key) / answers.number("/correlators/chroma_clover" + key) - 1) <
            tolerance);
    }
  }
  const std::string key = "/fields/ksvector.src.sample.l8";
  const ProgramResult info =
      run_lattice({"info", data_path("lattice/data/ksvector.src.sample.l8")});
  CHECK(info.text("/checksum") == answers.text(key + "/checksum"));
  CHECK(std::abs(info.number("/norm_squared") / answers.number(key + "/norm2") - 1) < 1e-12);
}

} // namespace tercet::test
