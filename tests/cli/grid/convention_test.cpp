// SPDX-License-Identifier: BSD-3-Clause

// One wavefunction, written as each program would, gives one density.

#include "cli/grid/density_run.hpp"

#include <tercet/core/detail/random.hpp>
#include <tercet/grid/system.hpp>

#include <numeric>

namespace tercet::test {
namespace {

const std::string some_points = "--origin -1.1 -1.3 -0.9 --step 0.6 --shape 5 6 5 ";

/// A basis function as a Molden file lists it.
struct ListedFunction {
  int l;
  int m;               ///< If it is spherical.
  int monomial_weight; ///< (2a - 1)!! (2b - 1)!! (2c - 1)!!, if it is Cartesian.
  int place;           ///< In the library's order.
};

int odd_factorial(int n) {
  return n < 2 ? 1 : (2 * n - 1) * odd_factorial(n - 1);
}

/// How a program departs from the standard.
struct Dialect {
  std::string header{};
  bool unnormalised_primitives = false;
  /// The file's coefficient times this is that of a function with norm 1.
  std::function<double(const ListedFunction&)> factor = [](const ListedFunction&) { return 1; };
};

/// Two atoms with contracted shells from s to g, and five random, orthonormal orbitals.
class Molecule {
public:
  explicit Molecule(bool spherical) {
    const auto shell = spherical ? grid::spherical_shell : grid::cartesian_shell;
    grid::System system{{}, {{}}, {{{0, 0, 0}, 0}, {{0.7, -0.5, 1.1}, 0}}};
    for (int l = 0; l <= 4; ++l) {
      system.kinds[0].push_back(shell(l, exponents_, weights_));
    }
    for (int n = 0; n < 10; ++n) {
      list_shell(n % 5, spherical);
    }
    const std::vector<double> overlap = grid::overlap_matrix(system);
    detail::RandomStream random(3);
    while (orbitals_.size() < 5) {
      std::vector<double> c(functions_.size());
      std::ranges::generate(c, [&] { return random.real(-1, 1); });
      add_orthonormal(c, overlap);
    }
  }

  [[nodiscard]] std::string text(const Dialect& dialect, double occupation = 2) const {
    std::ostringstream out;
    out << std::setprecision(15) << dialect.header
        << "[Atoms] AU\nB 1 5 0 0 0\nB 2 5 0.7 -0.5 1.1\n[GTO]\n";
    for (int n = 0; n < 10; ++n) {
      const int l = n % 5;
      out << (l == 0 ? std::to_string(1 + n / 5) + " 0\n" : "") << "spdfg"[l] << " 2 1.00\n";
      for (int e = 0; e < 2; ++e) {
        const double norm = std::pow(2 * exponents_[e], 0.75 + l / 2.0);
        out << exponents_[e] << ' ' << weights_[e] * (dialect.unnormalised_primitives ? norm : 1)
            << '\n';
      }
    }
    out << "[MO]\n";
    for (const std::vector<double>& c : orbitals_) {
      out << "Occup= " << occupation << '\n';
      for (std::size_t i = 0; i < functions_.size(); ++i) {
        out << i + 1 << ' ' << c[functions_[i].place] / dialect.factor(functions_[i]) << '\n';
      }
    }
    return out.str();
  }

private:
  void list_shell(int l, bool spherical) {
    constexpr std::array monomials{
        "1", "x y z", "xx yy zz xy xz yz", "xxx yyy zzz xyy xxy xxz xzz yzz yyz xyz",
        "xxxx yyyy zzzz xxxy xxxz xyyy yyyz xzzz yzzz xxyy xxzz yyzz xxyz xyyz xyzz"};
    const auto first = static_cast<int>(functions_.size());
    for (int i = 0; spherical && i <= 2 * l; ++i) {
      const int m = l == 1 ? std::array{1, -1, 0}[i] : i % 2 == 1 ? (i + 1) / 2 : -i / 2;
      functions_.push_back({l, m, 0, first + l + m});
    }
    for (const std::string_view name : io::split(spherical ? "" : monomials[l])) {
      const auto power = [&](char axis) {
        return static_cast<int>(std::ranges::count(name, axis));
      };
      const grid::Int3 p{power('x'), power('y'), power('z')};
      functions_.push_back({l, 0, odd_factorial(p[0]) * odd_factorial(p[1]) * odd_factorial(p[2]),
                            first + grid::cartesian_index(p) - grid::cartesian_count(l - 1)});
    }
  }

  void add_orthonormal(std::vector<double> c, const std::vector<double>& overlap) {
    const auto product_with = [&](const std::vector<double>& other) {
      double sum = 0;
      for (std::size_t m = 0; m < c.size(); ++m) {
        sum += other[m] * std::inner_product(c.begin(), c.end(), &overlap[m * c.size()], 0.0);
      }
      return sum;
    };
    for (const std::vector<double>& other : orbitals_) {
      const double product = product_with(other);
      std::ranges::transform(c, other, c.begin(),
                             [&](double own, double theirs) { return own - product * theirs; });
    }
    const double norm = std::sqrt(product_with(c));
    std::ranges::transform(c, c.begin(), [&](double value) { return value / norm; });
    orbitals_.push_back(c);
  }

  std::vector<double> exponents_{1.7, 0.5};
  std::vector<double> weights_{0.4, 0.7};
  std::vector<ListedFunction> functions_;
  std::vector<std::vector<double>> orbitals_;
};

const Dialect spherical_flags{"[5D7F]\n[9G]\n"};

TEST_CASE("each program's convention is found, and gives the standard's density") {
  const auto check = [](bool spherical, const Dialect& dialect, const std::string& name) {
    CAPTURE(name);
    const Molecule molecule(spherical);
    const Run standard(molecule.text(spherical ? spherical_flags : Dialect{}), some_points);
    const Run run(molecule.text(dialect), some_points);
    CHECK(difference(run.values(), standard.values()) < 1e-12);
    CHECK(standard.result.text("/convention") == "standard");
    CHECK(run.result.text("/convention") == name);
  };
  using F = const ListedFunction&;
  check(true, {spherical_flags.header, true, [](F f) { return std::abs(f.m) >= 3 ? -1 : 1; }},
        "orca");
  check(true, {spherical_flags.header, true}, "psi4-before-1.0");
  check(true, {"[5D]\n"}, "standard");
  check(true, {""}, "standard");
  check(false,
        {"", false, [](F f) { return std::sqrt(1.0 * f.monomial_weight / odd_factorial(f.l)); }},
        "psi4-cartesian");
  check(false, {"", false, [](F f) { return std::sqrt(odd_factorial(f.l)); }}, "turbomole");
  check(false, {"", false, [](F f) { return std::sqrt(f.monomial_weight); }}, "cfour");
  const auto contraction_norm = [](F f) {
    return std::sqrt(0.16 + 0.49 + 0.56 * std::pow(2 * std::sqrt(0.85) / 2.2, f.l + 1.5));
  };
  check(false, {"", false, contraction_norm}, "unnormalised-contractions");
}

TEST_CASE("ORCA's title settles the signs that an atom's orbitals cannot") {
  const std::string atom = "[Atoms] AU\nHe 1 2 0 0 0\n[GTO]\n1 0\nf 1\n1 1\n[5D]\n[MO]\nOccup= 2\n";
  const Run orca("[Title]\nMolden file created by orca_2mkl\n" + atom + "2 0.6\n6 0.8\n",
                 some_points);
  CHECK(difference(orca.values(), Run(atom + "2 0.6\n6 -0.8\n", some_points).values()) < 1e-14);
  CHECK(difference(orca.values(), Run(atom + "2 0.6\n6 0.8\n", some_points).values()) > 0.1);
}

TEST_CASE(
    "occupations of 1 count pairs if that makes the molecule neutral, or else must be named") {
  const Molecule molecule(true);
  const std::vector<double> expected = Run(molecule.text(spherical_flags), some_points).values();
  const std::string halves = molecule.text(spherical_flags, 1);
  const Run paired(halves, some_points);
  CHECK(paired.values() == expected);
  CHECK(paired.result.number("/electrons") == 10);
  CHECK(std::ranges::max(Run(halves, some_points + "--spin").values()) == 0);
  CHECK(Run(halves, some_points + "--occupations listed").result.number("/electrons") == 5);

  const std::string ion = std::string(halves).replace(halves.find("B 1 5"), 5, "C 1 6");
  const std::string hydrogens =
      "[Atoms] AU\nH 1 1 0 0 0\nH 2 1 0 0 2\n[GTO]\n1 0\ns 1\n1 1\n[MO]\n";
  for (const std::string& ambiguous : {ion, hydrogens + "Occup= 1\n1 1\n"}) {
    const Run run(ambiguous, some_points);
    CHECK(run.result.status == 2);
    CHECK_THAT(run.result.err, ContainsSubstring("--occupations paired|listed"));
  }
  CHECK(Run(ion, some_points + "--occupations paired").values() == expected);
  CHECK(Run(hydrogens + "Occup= 2\n1 1\n", "--occupations paired").result.status == 2);
}

TEST_CASE("an orbital need not be normalised, if the convention is known") {
  const auto shrunk = [](const ListedFunction&) { return 1 / 0.9; };
  const std::string options = some_points + "--orbital 2 ";
  for (const bool spherical : {true, false}) {
    const Molecule molecule(spherical);
    const std::string flags = spherical ? spherical_flags.header : "";
    std::vector<double> expected = Run(molecule.text({flags}), options).values();
    std::ranges::transform(expected, expected.begin(), [](double value) { return 0.9 * value; });
    const std::string dyson = molecule.text({flags, false, shrunk});
    const Run run(dyson, options + "--convention standard");
    CHECK(difference(run.values(), expected) < 1e-12);
    CHECK_THAT(run.result.number("/norm"), WithinAbs(0.9, 1e-12));
    CHECK(Run(dyson, some_points).result.status == 1);
  }
  const std::string start = "[Atoms] AU\nH 1 1 0 0 0\n[GTO]\n1 0\ns 1\n1 1\n";
  CHECK_THAT(Run(start + "[MO]\n1 0.900000\n", "--orbital 1").result.number("/norm"),
             WithinAbs(0.9, 1e-12));
  const Run cartesian(start + "d 1\n1 1\n[MO]\n2 0.400000\n", "--orbital 1");
  CHECK(cartesian.result.status == 2);
  CHECK_THAT(cartesian.result.err, ContainsSubstring("--convention standard|"));
}

TEST_CASE("the recorded files of other programs give their values", "[data]") {
  const std::string name =
      GENERATE("half_occupied_rhf", "nh3_orca", "orca_cuh_cc_pvqz_pure", "nh3_psi4",
               "h2o_psi4_1.3.2_6-31G_d_cart", "nh3_turbomole", "cfour_c2h4", "g_shells_5d_only",
               "molpro_uhf", "glued_index", "dyson_like", "cp2k_si2", "cp2k_water");
  CAPTURE(name);
  const std::string path = data_path("faults/grid/" + name + ".molden");
  const bool has_three_digits = name == "cp2k_water";
  const std::string box =
      has_three_digits     ? "--cell 11.3383567 0 0 0 11.3383567 0 0 0 11.3383567 --shape 18 18 18"
      : name == "cp2k_si2" ? "--shape 12 12 12"
                           : "--origin -2.1 -2.3 -2.2 --step 0.7 --shape 7 8 9";
  const Run run(read_bytes(path), box + (name == "dyson_like" ? " --orbital 1" : ""));
  CHECK(difference(run.values(), io::read_npy(path + ".npy").values<double>()) <
        (has_three_digits ? 2e-3 : 1e-8));
}

} // namespace
} // namespace tercet::test
