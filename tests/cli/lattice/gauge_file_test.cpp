// SPDX-License-Identifier: BSD-3-Clause

// Gauge files, through `tercet lattice info` and `tercet lattice convert`.

#include "cli/lattice/file_fixtures.hpp"

#include "support/archive.hpp"

#include <numbers>

namespace tercet::test {
namespace {

// On 3x4x2x5, U_y = diag(w^x, w^-x, 1) with w^3 = 1, U_t permutes the colours, and the other links
// are 1. The xy plaquettes then have the trace 0, and the yt plaquettes 3 w^2x, whose mean is 0.
constexpr double flux_plaquette = 4.0 / 6;

Numbers flux_links(int rows = 3) {
  Numbers links;
  for (int link = 0; link < 4 * 120; ++link) {
    const int mu = link % 4;
    const double angle = mu == 1 ? 2 * std::numbers::pi * (link / 4 % 3) / 3 : 0;
    const Complex entries[] = {std::polar(1.0, angle), std::polar(1.0, -angle), 1};
    for (int i = 0; i < 3 * rows; ++i) {
      links.push_back(i % 3 == (i / 3 + (mu == 3 ? 1 : 0)) % 3 ? entries[i / 3] : 0);
    }
  }
  return links;
}

io::LatticeChecksum checksum_of(io::LatticeChecksum::Kind kind, const std::string& payload,
                                bool big_endian) {
  io::LatticeChecksum checksum{kind};
  checksum.add(payload, 0, std::ssize(payload) / 120, big_endian);
  return checksum;
}

std::string nersc_file(int rows = 3, bool big_endian = true, const std::string& end = "\n") {
  const std::string payload = payload_of<double>(flux_links(rows), big_endian);
  std::string text;
  for (const std::string& line :
       Words{"BEGIN_HEADER", rows == 2 ? "DATATYPE = 4D_SU3_GAUGE" : "DATATYPE = 4D_SU3_GAUGE_3x3",
             "DIMENSION_1 = 3", "DIMENSION_2 = 4", "DIMENSION_3 = 2", "DIMENSION_4 = 5",
             "PLAQUETTE = 0.66666",
             "CHECKSUM = " +
                 checksum_of(io::LatticeChecksum::Kind::nersc, payload, big_endian).text(),
             big_endian ? "FLOATING_POINT = IEEE64BIG" : "FLOATING_POINT = IEEE64LITTLE",
             "END_HEADER"}) {
    text += line + end;
  }
  return text + payload;
}

std::string milc_file(bool big_endian) {
  const std::string payload = payload_of<float>(flux_links(), big_endian);
  const auto sums = checksum_of(io::LatticeChecksum::Kind::milc, payload, big_endian);
  std::string bytes;
  for (const int word : {20103, 3, 4, 2, 5}) {
    bytes += bytes_in(word, big_endian);
  }
  return bytes + std::string(68, '\0') + bytes_in(sums.a, big_endian) +
         bytes_in(sums.b, big_endian) + payload;
}

void check_flux(const std::string& path, const std::string& format, double tolerance = 1e-15) {
  const ProgramResult info = run_lattice({"info", path});
  CHECK(info.text("/format") == format);
  CHECK(info.text("/dims") == "[3,4,2,5]");
  CHECK(std::abs(info.number("/plaquette") - flux_plaquette) <= tolerance);
  CHECK(std::abs(info.number("/spatial_plaquette") - 2.0 / 3) <= tolerance);
}

std::string with_flipped_bit(std::string bytes) {
  bytes[bytes.size() / 2] ^= 1;
  return bytes;
}

} // namespace

TEST_CASE("the three checksums are those worked out by hand") {
  const auto text = [](io::LatticeChecksum::Kind kind, const std::string& site, int index) {
    io::LatticeChecksum checksum{kind};
    checksum.add(site, index, std::ssize(site), true);
    return checksum.text();
  };
  // The CRC-32 of these digits is cbf43926, and 33 is 4 modulo 29 and 2 modulo 31.
  CHECK(text(io::LatticeChecksum::Kind::scidac, "123456789", 33) == "bf43926c 2fd0e49b");
  const std::string words = bytes_in(0x80000001U, true) + bytes_in(0x80000010U, true);
  CHECK(text(io::LatticeChecksum::Kind::nersc, words, 7) == "00000011");
  CHECK(text(io::LatticeChecksum::Kind::milc, words, 15) == "00000041 e0000010");
}

TEST_CASE("a gauge field passes through every format unchanged") {
  const ScratchFolder folder;
  std::string path = folder.write("flux é", nersc_file());
  for (const std::string format : {"ildg", "npy", "scidac", "nersc"}) {
    const std::string next = folder.path("flux." + format);
    run_lattice({"convert", path, next});
    check_flux(next, format);
    path = next;
  }
  CHECK(numbers_in(folder, path) == flux_links());
  CHECK(read_bytes(path).ends_with("END_HEADER\n" + payload_of<double>(flux_links())));
  check_bad_input({"convert", path, path, "--format", "ildg"}, "it is the input");
  const std::string single = folder.path("single");
  run_lattice({"convert", path, single, "--format", "ildg", "--bits", "32"});
  check_flux(single, "ildg", 1e-7);
  CHECK(run_lattice({"info", single}).number("/bits") == 32);
}

TEST_CASE("an ILDG file has a logical name, and Grid's extents are found in its own record") {
  const ScratchFolder folder;
  const std::string nersc = folder.write("flux", nersc_file());
  run_lattice({"convert", nersc, folder.path("flux.ildg")});
  const std::string ildg = read_bytes(folder.path("flux.ildg"));
  CHECK(ildg.find("ildg-data-lfn") < ildg.find("ildg-binary-data"));

  run_lattice({"convert", nersc, folder.path("flux.scidac")});
  const std::string without_extents = replaced(
      read_bytes(folder.path("flux.scidac")), "scidac-private-file-xml", "record-that-is-not-read");
  check_bad_input({"info", folder.write("bare", without_extents)}, "with the extents");
  const std::string grid = io::lime_text_record(
      "grid-format", "<?xml version=\"1.0\"?>\n<FieldMetaData>\n<dimension><elem>3</elem>\n"
                     "<elem>4</elem><elem>2</elem><elem>5</elem></dimension></FieldMetaData>");
  check_flux(folder.write("grid", grid + without_extents), "scidac");
}

TEST_CASE("openQCD's links are gathered from the odd sites") {
  const ScratchFolder folder;
  const std::array extents{4, 2, 6, 4}; // x, y, z and t
  const int volume = 192;
  Numbers links(std::size_t{36} * volume);
  for (std::size_t i = 0; i < links.size(); ++i) {
    links[i] = std::polar(0.5, static_cast<double>(i));
  }
  const std::string npy = folder.write("npy", io::format_npy({4, 6, 2, 4, 4, 3, 3}, links));
  std::string bytes;
  for (const int d : {3, 0, 1, 2}) {
    bytes += bytes_in(extents[d], false);
  }
  bytes += bytes_in(3 * run_lattice({"info", npy}).number("/plaquette"), false);
  const auto link = [&](const std::array<int, 4>& r, int mu) {
    const auto first = links.begin() + 9 * (4 * (((r[3] * 6 + r[2]) * 2 + r[1]) * 4 + r[0]) + mu);
    return payload_of<double>(Numbers(first, first + 9), false);
  };
  for (int n = 0; n < volume; ++n) {
    const std::array r{n / 12 % 4, n / 6 % 2, n % 6, n / 48};
    for (const int mu : {3, 0, 1, 2}) {
      std::array behind = r;
      behind[mu] = (r[mu] + extents[mu] - 1) % extents[mu];
      bytes += (r[0] + r[1] + r[2] + r[3]) % 2 == 1 ? link(r, mu) + link(behind, mu) : "";
    }
  }
  CHECK((numbers_in(folder, folder.write("config", bytes)) == links));
  check_bad_input({"info", folder.write("cut", bytes.substr(0, bytes.size() - 8))}, "header needs");
  bytes[24 + 7] ^= '\x80';
  check_bad_input({"info", folder.write("damaged", bytes)}, "plaquette");
}

TEST_CASE("the recorded files of Grid and openQCD give their fields", "[data]") {
  const ScratchFolder folder;
  const ProgramResult grid =
      run_lattice({"info", data_path("faults/lattice/grid_scidac_gauge.lime")});
  CHECK(std::abs(grid.number("/plaquette") - 0.5948501589) < 1e-9);
  CHECK((numbers_in(folder, data_path("faults/lattice/l4448.openqcd")) ==
         numbers_in(folder, data_path("lattice/data/lat.sample.l4448"))));
}

TEST_CASE("gauge files are read as other codes and editors save them") {
  const ScratchFolder folder;
  const std::string clean = nersc_file();
  for (const std::string& bytes :
       {nersc_file(2), nersc_file(2, false), nersc_file(3, false, "\r\n"), "\xef\xbb\xbf" + clean,
        nersc_file(3, true, " \n\n"), replaced(clean, "DIMENSION_1 = 3", "dimension_1\t=\t03"),
        replaced(clean, "0.66666", "6.666667D-01"), replaced(clean, "CHECKSUM = ", "CHECKSUM=0x"),
        replaced(clean, "CHECKSUM", "COMMENT")}) {
    check_flux(folder.write("flux", bytes), "nersc");
  }
  write_gzip(folder.path("flux.gz"), clean);
  check_flux(folder.path("flux.gz"), "nersc");
  check_flux(folder.write("little", milc_file(false)), "milc", 1e-7);
  check_flux(folder.write("big", milc_file(true)), "milc", 1e-7);

  const std::string format = "<ildgFormat a=\"><precision> 64 </precision><rows>2</rows>"
                             "<lx>3</lx><ly>4</ly><lz>2</lz><lt>\r\n5\r\n</lt>";
  const std::string bare = folder.write(
      "bare", io::lime_text_record("unknown", "x") + io::lime_text_record("ildg-format", format) +
                  io::lime_text_record("ildg-binary-data", payload_of<double>(flux_links(2))));
  check_flux(bare, "ildg");
  CHECK(run_lattice({"info", bare}).text("/checksum_verified") == "false");
}

TEST_CASE("a damaged gauge file is refused, and an existing output stays") {
  const ScratchFolder folder;
  const std::string out = folder.write("out.ildg", "precious");
  const auto check = [&](const std::string& bytes, const std::string& message) {
    check_bad_input({"convert", folder.write("bad", bytes), out}, message);
  };
  const std::string nersc = nersc_file();
  run_lattice({"convert", folder.write("bad", nersc), folder.path("good.scidac")});
  const std::string scidac = read_bytes(folder.path("good.scidac"));
  for (const std::string& bytes : {nersc, scidac, milc_file(false)}) {
    check(with_flipped_bit(bytes), "has the checksum");
    for (const std::size_t size : {std::size_t{3}, std::size_t{50}, bytes.size() - 1000}) {
      check(bytes.substr(0, size), "bad: ");
    }
    check(bytes + "extra", "bad: ");
  }
  check(scidac.substr(0, scidac.find("scidac-checksum") - 16), "expected a scidac-checksum record");
  check(replaced(scidac, "<dims>3 4", "<dims>4 4"), "576 bytes for each of 4x4x2x5 sites");
  check(replaced(scidac, "<volfmt>0", "<volfmt>2"), "expected a single file");
  check(replaced(nersc_file(2), "GAUGE", "GAUGE_3x3"), "69120 in all, but the data from byte");
  check(replaced(nersc, "_SU3_", "_SU2_"), "DATATYPE");
  check(replaced(nersc, "IEEE64", "VAX64"), "FLOATING_POINT");
  check(replaced(nersc, "DIMENSION_4 = 5", ""), "DIMENSION_4");
  check(replaced(nersc, "DIMENSION_4 = 5", "DIMENSION_4 = 1000000"), "3x4x2x1000000");
  check(replaced(nersc, "DIMENSION_4 = 5", "DIMENSION_4 = -5"), "expected extents from 1");
  check(replaced(replaced(nersc, "_1 = 3", "_1 = 4"), "_2 = 4", "_2 = 3"), "have the plaquette");
  check("", "empty");
  check("some text", "expected a NERSC, ILDG, SciDAC, MILC, openQCD or .npy file");

  Numbers links = flux_links();
  links[36 * 31] = std::nan("");
  check(io::format_npy({5, 2, 4, 3, 4, 3, 3}, links), "NaN or infinity at x y z t = 1 2 0 1");
  CHECK(read_bytes(out) == "precious");
  const std::filesystem::directory_iterator files(folder.path(""));
  CHECK(std::distance(begin(files), end(files)) == 3);
}

TEST_CASE("lattice convert refuses an output that it cannot write") {
  const ScratchFolder folder;
  const std::string path = folder.write("flux", nersc_file());
  check_bad_input({"convert", path, folder.path("out.dat")}, "or else --format");
  check_bad_input({"convert", path, folder.path("absent/out.npy")}, "cannot write");
  check_bad_input({"convert", path, folder.path("out.npy"), "--field", "1"}, "from 0 to 0");
  check_bad_input({"info", folder.path("absent")}, "cannot open");
  const std::string huge = folder.write("huge", io::format_npy({1, 1, 1, 1, 3}, Numbers(3, 1e100)));
  check_bad_input({"convert", huge, folder.path("out.npy"), "--bits", "32"}, "finite in 32 bits");
  check_bad_input({"convert", huge, folder.path("out.nersc")}, "holds no colour vector");
}

TEST_CASE("other codes' gauge files give their checksums and plaquettes", "[data]") {
  const ProgramResult answers{0, read_bytes(data_path("lattice/data/answers.json")), ""};
  const ScratchFolder folder;
  for (const std::string name :
       {"weak_field.lime", "nersc.l8t4b3360", "ildg.l8t4b3360", "ildg.l8t4b3360_QUDA",
        "t_nersc.cfg", "lat.sample.l4444", "lat.sample.l4444.ildg", "l4444_coulomb.nersc",
        "lat.sample.l4448", "lat.sample.l4448.scidac", "lat.sample.l4448.foreign"}) {
    CAPTURE(name);
    const std::string path = data_path("lattice/data/" + name);
    const std::string key = "/gauge/" + name;
    const ProgramResult info = run_lattice({"info", path});
    CHECK(answers.text(key + "/format").starts_with(info.text("/format")));
    CHECK(info.text("/dims") == answers.text(key + "/dims"));
    CHECK(info.text("/checksum") == answers.text(key + "/checksum"));
    CHECK(info.text("/checksum_verified") == answers.text(key + "/checksum_in_file"));
    const auto difference = [&](const std::string& ours, const std::string& theirs) {
      return std::abs(info.number(ours) - answers.number(key + theirs));
    };
    CHECK(difference("/plaquette", "/plaquette_all_space_time/0") < 1e-13);
    CHECK(difference("/spatial_plaquette", "/plaquette_all_space_time/1") < 1e-13);
    CHECK(difference("/link_trace", "/link_trace") < 1e-13);
    if (info.text("/checksum_verified") == "true") {
      check_bad_input({"info", folder.write(name, with_flipped_bit(read_bytes(path)))}, "checksum");
    }
  }
  // Other codes wrote these pairs from one field, so a conversion must give their checksum.
  for (const auto& [from, to] : {std::pair("lat.sample.l4444", "lat.sample.l4444.ildg"),
                                 std::pair("lat.sample.l4448", "lat.sample.l4448.scidac")}) {
    const ProgramResult theirs = run_lattice({"info", data_path("lattice/data/") + to});
    run_lattice({"convert", data_path("lattice/data/") + from, folder.path("ours"), "--format",
                 theirs.text("/format")});
    CHECK(run_lattice({"info", folder.path("ours")}).text("/checksum") == theirs.text("/checksum"));
  }
}

} // namespace tercet::test
