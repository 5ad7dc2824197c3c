// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/io/molden.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace tercet::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinRel;
using Reals = std::vector<double>;

const std::string atoms = "[Molden Format]\n[Atoms] AU\nO 1 8 0 0 1\nH 2 1 0 2 0\n";
const std::string two_functions = "[GTO]\n1 0\ns 1 1.00\n2 1\n\n2 0\ns 1 1.00\n3 1\n\n";
const std::string one_orbital = "[MO]\nOccup= 2\n1 1\n";

io::Molden parse(const std::string& text) {
  return io::parse_molden("x.molden", text);
}

/// An orbital whose coefficients are the file's own indices.
Reals order_of(const std::string& shell, int count, const std::string& flags) {
  std::string text = atoms + flags + "[GTO]\n1 0\n" + shell + " 1\n1 1\n[MO]\n";
  for (int i = 1; i <= count; ++i) {
    text += std::to_string(i) + ' ' + std::to_string(i) + '\n';
  }
  return parse(text).orbitals.at(0).coefficients;
}

TEST_CASE("Molden flags choose spherical shells wherever they stand") {
  const std::string first = "[GTO]\n1 0\nd 1\n1 1\n";
  const std::string second = "2 0\nf 1\n1 1\ng 1\n1 1\n";
  const auto check = [&](const std::string& flags, std::size_t count) {
    INFO(flags);
    CHECK(parse(flags + atoms + first + second + one_orbital).function_count == count);
    CHECK(parse(atoms + first + flags + second + one_orbital).function_count == count);
    CHECK(parse(atoms + first + second + one_orbital + flags).function_count == count);
  };
  check("", 6 + 10 + 15);
  check("[6d]\n[10f]\n[15g]\n", 6 + 10 + 15);
  check("[5D]\n", 5 + 7 + 15);
  check("[5d7F]\n", 5 + 7 + 15);
  check("[5D10F]\n", 5 + 10 + 15);
  check("[10F]\n[5D]\n", 5 + 10 + 15);
  check("[7F]\n", 6 + 7 + 15);
  check(" [5d] [9g]\n", 5 + 7 + 9);
}

TEST_CASE("Molden coefficients come out in the library's order") {
  CHECK(order_of("p", 3, "[5D]\n") == Reals{1, 2, 3});
  CHECK(order_of("d", 5, "[5D]\n") == Reals{5, 3, 1, 2, 4});
  CHECK(order_of("h", 11, "[9G]\n") == Reals{11, 9, 7, 5, 3, 1, 2, 4, 6, 8, 10});
  CHECK(order_of("d", 6, "") == Reals{1, 4, 5, 2, 6, 3});
  CHECK(order_of("f", 10, "") == Reals{1, 5, 6, 4, 10, 7, 2, 9, 8, 3});
  CHECK(order_of("g", 15, "") == Reals{1, 4, 5, 10, 13, 11, 6, 14, 15, 8, 2, 7, 12, 9, 3});
}

TEST_CASE("Molden files may be spelled as Fortran and Windows do") {
  const io::Molden file = parse("[ATOMS] (Angs)\r\n\r\nh\t1 1 0 0 .529177210903D+00\r\n"
                                "he 2 2 0 0 0\r\n[gto]\r\n2 0\r\n SP 2 2.0\r\n"
                                "1.5D0 0.25 0\r\n\r\n0.5d0 0.5 0.75\r\n1\r\ns 1 0.00\r\n3 1\r\n"
                                "[FREQ]\r\n100\r\n[mo]\r\nOCCUP=0.5\r\nSym=\r\nspin = BETA\r\n"
                                "5 0.5-100\r\n2 -1\r\n[MO]\r\nEne= -0.25\r\n1 1");
  CHECK_THAT(file.atoms.at(0).position[2], WithinRel(1.0, 1e-15));
  REQUIRE(file.centres.size() == 2);
  CHECK(file.centres[0].atom == 1);
  CHECK(file.centres[0].shells ==
        std::vector<io::MoldenShell>{{0, false, {6, 2}, {0.25, 0.5}}, {1, false, {2}, {0.75}}});
  CHECK(file.centres[1].shells.at(0).exponents == Reals{3});
  REQUIRE(file.orbitals.size() == 2);
  CHECK(file.orbitals[0].coefficients == Reals{0, -1, 0, 0, 0.5e-100});
  CHECK(file.orbitals[0].beta);
  CHECK(file.orbitals[0].occupation == 0.5);
  CHECK(file.orbitals[1].energy == -0.25);
  CHECK_FALSE(file.orbitals[1].beta);
  CHECK_FALSE(file.orbitals[1].occupation);
}

TEST_CASE("Molden atoms keep their element under a pseudopotential") {
  const auto check = [](const std::string& atom, const std::string& more, int element, int charge) {
    const io::Molden file =
        parse("[Atoms] AU\n" + atom + " 0 0 0\nH 2 1 0 0 1\n" + two_functions + more + one_orbital);
    INFO(atom << more);
    CHECK(file.atoms.at(0).element == element);
    CHECK(file.atoms.at(0).charge == charge);
    CHECK(file.atoms.at(1).charge == 1);
  };
  check("O 1 6", "[core]\n1 : 2\n", 8, 6);
  check("Au1 1 19", "", 79, 19);
  check("I 1 53", "[Pseudo]\nI 1 25\n", 53, 25);
  check("Cl 1 17", "[Nval]\nCl 7\n", 17, 7);
  check("CA 1 6", "", 6, 6);
  check("He 1 0", "", 0, 0);
}

TEST_CASE("A second Molden file may follow, with the other spin or as a copy") {
  const std::string alpha = atoms + two_functions + "[MO]\nOccup= 1\n1 1\n";
  const io::Molden both =
      parse(alpha + atoms + two_functions + "[MO]\nSpin= Beta\nOccup= 1\n2 1\n");
  REQUIRE(both.orbitals.size() == 2);
  CHECK((both.atoms.size() == 2 && both.orbitals[1].beta));
  CHECK(parse(alpha + alpha + alpha).orbitals.size() == 1);
}

TEST_CASE("Molden indices may touch their coefficient, or overflow") {
  CHECK(parse(atoms + two_functions + "[MO]\n1-0.25\n2-1.5D-1\n").orbitals.at(0).coefficients ==
        Reals{-0.25, -0.15});
  CHECK(parse(atoms +
              "[GTO]\n1 0\nf 1\n1 1\n[MO]\n1 0\n2 0\n3 0\n4 0\n5 0\n6 0\n7 0\n8 0\n9 0\n*-2\n")
            .orbitals.at(0)
            .coefficients[4] == -2);
}

TEST_CASE("The precision of a Molden file is that of its longest coefficient") {
  const auto precision = [](const std::string& lines) {
    return parse(atoms + two_functions + "[MO]\n" + lines).precision;
  };
  CHECK_THAT(precision("1 7.720E-01\n2 -4.659E-03\n"), WithinRel(1e-3, 1e-9));
  CHECK_THAT(precision("1 123.45600\n2 0.00001\n"), WithinRel(1e-5, 1e-9));
  CHECK_THAT(precision("1 1\n2 0.1234567890123\n"), WithinRel(1e-12, 1e-9));
}

TEST_CASE("A Molden cell is three edges, or lengths and angles") {
  const auto cell = [](const std::string& section) {
    return parse(section + atoms + two_functions + one_orbital).cell;
  };
  using Cell = std::array<io::Point, 3>;
  CHECK_FALSE(cell(""));
  CHECK(cell(" [Cell] AU\n0 5 5\n5 0 5\n5 5 0\n") == Cell{{{0, 5, 5}, {5, 0, 5}, {5, 5, 0}}});
  CHECK(cell("[CELL] (AU)\n4 5 6 90 90 90\n") == Cell{{{4, 0, 0}, {0, 5, 0}, {0, 0, 6}}});
  CHECK_THAT(cell("[Cell] Angs\n1 0 0 0 1 0 0 0 1\n").value_or(Cell{})[0][0],
             WithinRel(1.889726, 1e-6));
}

TEST_CASE("Broken Molden files are refused with the place and the cause") {
  const auto check = [](const std::string& text, const std::string& cause) {
    CHECK_THROWS_WITH(parse(text), ContainsSubstring("x.molden") && ContainsSubstring(cause));
  };
  const std::string head = atoms + two_functions;
  check("", "one [Atoms] section");
  check(atoms, "one [GTO] section");
  check(head, "[MO]");
  check(head + one_orbital + "[Atoms] AU\nO 1 8 0 0 2\n", "differs from the first");
  check(head + one_orbital + head + "[MO]\nOccup= 2\n2 1\n", "a second one starts");
  check("[Cell]\n9 9 9 90 90 90\n" + head + one_orbital, "the unit of length");
  check("[Cell] AU\n9 9 9\n" + head + one_orbital, "three edges");
  check("[Atoms]\nH 1 1 0 0 0\n", ":1: expected the unit");
  check(atoms + "H 2 1 0 0 0\n", ":5: expected a label, a new atom number");
  check(atoms + "[STO]\n", "Slater");
  check(atoms + "[GTO]\n3 0\n", "an atom in [Atoms]");
  check(atoms + "[GTO]\n1 0\nh 1\n1 1\n", "up to g");
  check(atoms + "[GTO]\n1 0\ns 2\n1 1\n", "the end of the file");
  check(atoms + "[GTO]\n1 0\ns 1\n-1 1\n", "an exponent from");
  check(atoms + "[GTO]\n1 0\ns 1\n1 0\n", "not zero");
  check(head + one_orbital + "3 1\n", "from 1 to 2");
  check(head + one_orbital + "1 1\n", "once");
  check(head + one_orbital + "2 NaN\n", "finite");
  check(head + one_orbital + "2", "an index and a coefficient");
  check(head + one_orbital + "Spin= Up\n", "Alpha or Beta");
  check(head + one_orbital + "Occup= 20\n", "at most about 2");
  check(head + one_orbital + "Occup= 0\n", "truncated");
  check(head + one_orbital + "2 1\nOccup= 0\n1 1\n", "coefficient 2 of orbital 2");
}

} // namespace
} // namespace tercet::test
