// SPDX-License-Identifier: BSD-3-Clause

#include "support/archive.hpp"
#include "support/files.hpp"
#include <tercet/io/structure.hpp>

#include <tercet/core/error.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>

namespace tercet::io {
namespace {

using Catch::Matchers::ContainsSubstring;
using Points = std::vector<Point>;
using Flags = std::array<bool, 3>;

const std::string cryst1 =
    "CRYST1   30.000   40.000   50.000  90.00  90.00  90.00 P 1           1\n";
const std::string pdb_atoms =
    "ATOM      1  O   HOH A   1       1.250  -2.500   3.750  1.00  0.00           O\n"
    "HETATM    2  H1  HOH A   1    -100.250-200.500 300.750  1.00  0.00           H\n";
const std::string gro_atoms = "    1SOL     OW    1    .125  -0.250   0.375\n"
                              "    1SOL    HW1    2-100.250-200.5001300.750\n";
const std::string gro_box = "   3.00000   4.00000   5.00000\n";
const std::string xyz_lattice = R"(Lattice="30 0 0 0 40 0 0 0 50")";
const std::string xyz_atoms = "O 1.25 -2.5 3.75\nH -100.25 -200.5 300.75\n";

const Points two_atoms{{1.25, -2.5, 3.75}, {-100.25, -200.5, 300.75}};
const std::array<Point, 3> cell{{{30, 0, 0}, {0, 40, 0}, {0, 0, 50}}};

Structure pdb(const std::string& text) {
  return parse_pdb("a.pdb", text);
}
Structure gro(const std::string& text) {
  return parse_gro("a.gro", text);
}
Structure xyz(const std::string& text) {
  return parse_xyz("a.xyz", text);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (auto i = text.find(from); i != std::string::npos; i = text.find(from, i + to.size())) {
    text.replace(i, from.size(), to);
  }
  return text;
}

struct Sample {
  Structure (*parse)(const std::string&);
  std::string extension;
  std::string text;
};

const Sample samples[] = {{pdb, ".pdb", "REMARK water\n" + cryst1 + pdb_atoms + "END\n"},
                          {gro, ".gro", "water\n2\n" + gro_atoms + gro_box},
                          {xyz, ".xyz", "2\n" + xyz_lattice + " pbc=\"T T T\"\n" + xyz_atoms}};

} // namespace

TEST_CASE("structures read the same however their text was saved") {
  for (const auto& [parse, extension, text] : samples) {
    const Structure clean = parse(text);
    REQUIRE(clean.positions.size() == 2);
    std::string lower = text;
    std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
    for (const std::string& variant :
         {replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"), replaced(text, "\n", " \t\n"),
          "\xEF\xBB\xBF" + text, "\n \n" + text + "\n\n", replaced(text, "\n", "\n\n"),
          text.substr(0, text.size() - 1), lower, text + replaced(text, "1", "7")}) {
      CAPTURE(variant);
      const Structure structure = parse(variant);
      CHECK(structure.positions == clean.positions);
      CHECK(structure.cell == cell);
      CHECK(structure.periodic == Flags{true, true, true});
    }
  }
}

TEST_CASE("the file name tells the format, gzipped or not") {
  const test::ScratchFolder folder;
  for (const auto& [parse, extension, text] : samples) {
    CHECK(read_structure(folder.write("é 1.0" + extension, text)).cell == cell);
    test::write_gzip(folder.path("a" + extension + ".GZ"), text);
    CHECK(read_structure(folder.path("a" + extension + ".GZ")).positions == parse(text).positions);
  }
  CHECK_THROWS_WITH(read_structure(folder.write("a.cif", pdb_atoms)), ContainsSubstring(".cif'"));
  CHECK_THROWS_WITH(read_structure(folder.write("a.xyz", std::string("\xFF\xFE\x32\0", 4))),
                    ContainsSubstring("UTF-16"));
}

TEST_CASE("PDB serials may overflow in any way") {
  CHECK(pdb(pdb_atoms).positions == two_atoms);
  for (const char* start : {"ATOM  A0000", "ATOM  186a0", "ATOM  *****", "ATOM 100000",
                            "ATOM1000000", "ATOM  100000", "HETATM100000"}) {
    CAPTURE(start);
    CHECK(pdb(replaced(pdb_atoms, "HETATM    2", start)).positions == two_atoms);
  }
  CHECK(pdb("ATOM\t1\tO\tHOH\tA\t1\t1.25\t-2.5\t3.75\t1.00\t0.00\n").positions[0] == two_atoms[0]);
  CHECK(pdb(replaced(pdb_atoms, "   1.250", "12500.25")).positions[0][0] == 12500.25);
}

TEST_CASE("only the first PDB model is read") {
  CHECK(pdb("MODEL 1\n" + pdb_atoms + "ENDMDL\nMODEL 2\n" + pdb_atoms).positions == two_atoms);
  CHECK(pdb("MODEL 1\n" + pdb_atoms + "MODEL 2\n" + pdb_atoms).positions == two_atoms);
  CHECK(pdb(cryst1 + pdb_atoms + cryst1 + pdb_atoms).positions == two_atoms);
  CHECK(pdb(pdb_atoms + "TER\n" + pdb_atoms).positions.size() == 4);
}

TEST_CASE("CRYST1 gives the cell, unless it is a placeholder") {
  for (const char* line : {"CRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1\n",
                           "CRYST1    0.000    0.000    0.000   0.00   0.00   0.00 P 1\n", ""}) {
    CHECK(pdb(line + pdb_atoms).periodic == Flags{});
  }
  CHECK(pdb("CRYST1 30 40 50 90 90 90\n" + pdb_atoms).cell == cell);
  CHECK(pdb("CRYST120000.00020000.00030000.000  90.00  90.00  90.00\n" + pdb_atoms).cell[2] ==
        Point{0, 0, 30000});

  const auto tilted = pdb("CRYST1   10.000   20.000   30.000  60.00  90.00 120.00\n" + pdb_atoms);
  const auto dot = [&](int i, int j) {
    const auto& m = tilted.cell;
    return std::round(1e6 * (m[i][0] * m[j][0] + m[i][1] * m[j][1] + m[i][2] * m[j][2])) / 1e6;
  };
  CHECK(std::vector{dot(0, 0), dot(1, 1), dot(2, 2), dot(1, 2), dot(0, 2), dot(0, 1)} ==
        std::vector<double>{100, 400, 900, 300, 0, -100});
}

TEST_CASE("GRO columns follow the decimal points") {
  CHECK(gro("\n2\n" + gro_atoms + gro_box).positions ==
        Points{{1.25, -2.5, 3.75}, {-1002.5, -2005, 13007.5}});
  CHECK(gro("17\n2\n" + gro_atoms + gro_box).positions.size() == 2);
  for (const char* line :
       {"    1SOL     OW    1   0.125  -0.250   0.375  0.1227 -0.0580  0.0434",
        "    1SOL     OW    1   0.125  -0.250   0.375-10.1227-10.0580-10.0434",
        "    1SOL     OW    1   0.12500000  -0.25000000   0.37500000  0.12270000",
        "99999SOL     OW100000   0.125  -0.250   0.375",
        "    1LIG    C.3    1   0.125  -0.25 0.375",
        "    1SOL     OW    1     0.12500000    -0.25000000     0.37500000",
        "1SOL OW 1 0.125 -0.250 0.375 0.1 0.2 0.3", "1SOL\tOW\t1\t1.25D-1\t-0.25\t+3.75e-1"}) {
    CAPTURE(line);
    CHECK(gro("title\n1\n" + std::string(line) + '\n' + gro_box).positions == Points{two_atoms[0]});
  }
}

TEST_CASE("the GRO box may be triclinic, huge or absent") {
  const std::string atoms = "title\n2\n" + gro_atoms;
  CHECK(gro(atoms + "1 2 3 4 5 6 7 8 9\n").cell ==
        std::array<Point, 3>{{{10, 40, 50}, {60, 20, 70}, {80, 90, 30}}});
  CHECK(gro(atoms + "2000.000002000.000003000.00000\n").cell[2] == Point{0, 0, 30000});
  CHECK(gro(atoms + "   0.00000   0.00000   0.00000\n").periodic == Flags{});
}

TEST_CASE("extended XYZ gives the cell, its periodicity and the columns") {
  const auto with_comment = [](const std::string& line) {
    return xyz("2\n" + line + '\n' + xyz_atoms);
  };
  for (const char* line : {"", "Bob's water, E = -3.2 lattice = fcc", "pbc=\"F F F\"",
                           R"(note="not a \" Lattice=1 2 3")"}) {
    CAPTURE(line);
    CHECK(with_comment(line).positions == two_atoms);
    CHECK(with_comment(line).periodic == Flags{});
  }
  CHECK(with_comment(xyz_lattice).periodic == Flags{true, true, true});
  CHECK(with_comment("pbc='T True f' " + xyz_lattice).periodic == Flags{true, true, false});
  CHECK(with_comment("LATTICE = [[3D1, 0, 0], [0, 40, 0], [0, 0, 50]] pbc=[T,T,T]").cell == cell);
  CHECK(xyz("1\nProperties=id:I:1:species:S:1:vel:R:3:pos:R:3\n1 O 9 9 9\t0.125D+01 -25d-1 +3.75")
            .positions == Points{two_atoms[0]});
}

TEST_CASE("no punctuation in an XYZ comment hides the cell") {
  for (const std::string& line :
       {"'90s run " + xyz_lattice, "'90s run " + xyz_lattice + " of Bob's", "[draft " + xyz_lattice,
        "\"big " + xyz_lattice, '(' + xyz_lattice + ')', xyz_lattice + R"( "old lattice"="1 2 3")",
        std::string("Lattice=“30 0 0 0 40 0 0 0 50”"),
        std::string("Lattice=‘30\u00a00 0 0 40 0 0 0 50’")}) {
    CAPTURE(line);
    CHECK(xyz(("2\n" + line).append("\n").append(xyz_atoms)).cell == cell);
  }
  CHECK_THROWS_WITH(xyz("2\nera='90s " + xyz_lattice + '\n' + xyz_atoms),
                    ContainsSubstring("a.xyz:2: expected a closing '"));
}

TEST_CASE("a column of nuclear charges is never taken for x") {
  const std::string gamess = "O 8.0 1.25 -2.5 3.75\nH 1.0 -100.25 -200.5 300.75\n";
  CHECK_THROWS_WITH(xyz("2\n\n" + gamess), ContainsSubstring("the nuclear charge"));
  CHECK(xyz("2\nProperties=species:S:1:Z:R:1:pos:R:3\n" + gamess).positions == two_atoms);
  CHECK(xyz("2\n\n" + replaced(xyz_atoms, "\n", " 0.4\n")).positions == two_atoms);
  CHECK(xyz("2\n\nAr 1 0 0 0.4\nAr 2 0 0 0.4\n").positions == Points{{1, 0, 0}, {2, 0, 0}});
}

TEST_CASE("a file that is cut within its last number is refused") {
  const std::string box = "title\n2\n" + gro_atoms + "   3.00000   4.00000  15.12345";
  const std::string atoms = "2\n\nO 1.25000 2.50000 3.75000\nH 1.00000 2.00000 13.12345";
  for (std::size_t lost = 1; lost <= 7; ++lost) {
    CHECK_THROWS_WITH(gro(box.substr(0, box.size() - lost)), ContainsSubstring("seems to be cut"));
    CHECK_THROWS_WITH(xyz(atoms.substr(0, atoms.size() - lost)), ContainsSubstring("to be cut"));
  }
  CHECK(gro(box).cell[2][2] == 10 * 15.12345);
  CHECK(xyz(atoms).positions[1][2] == 13.12345);
  CHECK(gro("title\n2\n" + gro_atoms + "3.5 4.5 5\n").cell[2][2] == 50);
}

TEST_CASE("a damaged structure is refused with its file and line") {
  const auto refused = [](auto parse, const std::string& text, const std::string& message) {
    CAPTURE(text);
    CHECK_THROWS_WITH(parse(text), ContainsSubstring(message));
  };
  refused(pdb, cryst1, "a.pdb:2: expected an ATOM");
  refused(pdb, pdb_atoms.substr(0, 52), "a.pdb:1: expected x, y and z");
  refused(pdb, replaced(pdb_atoms, "-100.250", "********"), "a.pdb:2: expected a finite number");
  refused(pdb, replaced(pdb_atoms, "   3.750", "     nan"), "a.pdb:1: expected a finite number");
  refused(pdb, "ATOM\t1\tO\tHOH\t1\tnan\t-2.5\t3.75\t1.00\n", "a.pdb:1");
  refused(pdb, "CRYST1 30 40\n" + pdb_atoms, "a.pdb:1: expected a finite number for the edge c");
  refused(pdb, "CRYST1 30 40 50 10 10 90\n" + pdb_atoms, "enclose a volume");

  refused(gro, "", "a.gro:2: expected the number of atoms");
  refused(gro, "title\n2\n" + gro_atoms, "a.gro:5: expected a box");
  refused(gro, "title\n1\n" + gro_atoms + gro_box, "a.gro:4: expected a box");
  refused(gro, "title\n999999999999\n" + gro_atoms + gro_box, "a.gro:5: expected atom 3 of");
  refused(gro, "title\n1\n    1SOL     OW    1     nan  -0.250   0.375   0.122\n" + gro_box,
          "a.gro:3");

  refused(xyz, xyz_atoms, "a.xyz:1: expected the number of atoms");
  refused(xyz, "999999999999\n\n" + xyz_atoms, "a.xyz:5: expected atom 3 of");
  refused(xyz, "1\n\n" + xyz_atoms, "a.xyz:4: expected the frame to end");
  refused(xyz, "1\n\nO 1,5 2,5 3,5\n", "a.xyz:3: expected a finite number for x");
  refused(xyz, "2\nLattice=\"30 40 50\"\n" + xyz_atoms, "a.xyz:2: expected 9 numbers");
  refused(xyz, "2\npbc=\"T T F\"\n" + xyz_atoms, "a.xyz:2: expected a Lattice");
  refused(xyz, "2\npbc=\"T T\" " + xyz_lattice + '\n' + xyz_atoms, "a.xyz:2: expected three");
  refused(xyz, "2\nProperties=species:S:1:vel:R:3\n" + xyz_atoms, "a.xyz:2: expected pos:R:3");
}

} // namespace tercet::io
