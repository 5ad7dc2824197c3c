// SPDX-License-Identifier: BSD-3-Clause

// `tercet grid density`, on recorded wavefunctions and on ones with a closed form.

#include "cli/grid/density_run.hpp"

#include <tercet/io/npz.hpp>

#include <zlib.h>

namespace tercet::test {
namespace {

/// Normalised functions of exponent 1 at the origin, in the file's order: s, x, y, z.
const std::string lithium = "[Atoms] AU\nLi 1 3 0 0 0\n[GTO]\n1 0\nsp 1 1.00\n1 1 1\n[MO]\n";
const std::string open_shell = lithium + "Occup= 2\n1 1\nOccup= 1\n3 -1\n";

double s_function(double x, double y, double z) {
  return std::pow(2 / std::numbers::pi, 0.75) * std::exp(-x * x - y * y - z * z);
}

double y_function(double x, double y, double z) {
  return 2 * y * s_function(x, y, z);
}

double open_shell_density(double x, double y, double z) {
  return 2 * std::pow(s_function(x, y, z), 2) + std::pow(y_function(x, y, z), 2);
}

const std::string skewed_cell = "--cell 3 0 0 1 3 0 0.5 -1 4 ";

Field over_skewed_cells(const Field& field) {
  return [=](double x, double y, double z) {
    double sum = 0;
    for (int i = -5; i <= 5; ++i) {
      for (int j = -5; j <= 5; ++j) {
        for (int k = -4; k <= 4; ++k) {
          sum += field(x + 3 * i + j + 0.5 * k, y + 3 * j - k, z + 4 * k);
        }
      }
    }
    return sum;
  };
}

TEST_CASE("recorded Molden files give their density and tau") {
  const std::string name = GENERATE("water_ccpvqz", "nh2_631gs_cartesian", "water_gth");
  const std::string quantity = GENERATE("density", "tau");
  const io::Npz answers(data_path("grid/molden/" + name + ".npz"));
  const io::Array answer = answers.array(quantity);
  std::ostringstream options;
  options << (quantity == "tau" ? "--tau" : "") << std::setprecision(17) << " --step "
          << answers.array("step").scalar<double>() << " --origin";
  for (const double coordinate : answers.array("origin").values<double>()) {
    options << ' ' << coordinate;
  }
  options << " --shape " << answer.shape()[0] << ' ' << answer.shape()[1] << ' '
          << answer.shape()[2];
  const Run run(read_bytes(data_path("grid/molden/" + name + ".molden")), options.str());
  REQUIRE(run.result.status == 0);
  CHECK(run.result.number("/electrons") == answers.array("electrons").scalar<double>());
  CHECK(run.result.number("/charge") == 0);
  CHECK(run.result.number("/orthonormality_error") < 1e-11);
  CHECK(difference(run.values(), answer.values<double>()) < 1e-11);
}

TEST_CASE("density, spin, tau and orbitals match their closed forms") {
  const std::string box = "--origin -1.1 -2 -0.3 --step 0.35 --shape 7 9 5 ";
  const auto y_squared = [](double x, double y, double z) {
    return std::pow(y_function(x, y, z), 2);
  };
  CHECK(Run(open_shell, box).error(open_shell_density) < 1e-12);
  CHECK(Run(open_shell, box + "--spin").error(y_squared) < 1e-12);
  CHECK(Run(open_shell, box + "--orbital 2").error([](double x, double y, double z) {
    return -y_function(x, y, z);
  }) < 1e-12);
  CHECK(Run(lithium + "Ene= 0\n1 1\n", box + "--orbital 1").error(s_function) < 1e-12);
  CHECK(Run(lithium + "Occup= 0.5\n1 1\n", box + "--tau --occupations listed")
            .error([](double x, double y, double z) {
              return (x * x + y * y + z * z) * std::pow(s_function(x, y, z), 2);
            }) < 1e-12);
  const std::string unrestricted =
      lithium + "Occup= 1\n1 1\nOccup= 1\nSpin= Beta\n1 1\nSpin= Beta\nOccup= 0.25\n3 1\n";
  CHECK(Run(unrestricted, box + "--spin").error([&](double x, double y, double z) {
    return -0.25 * y_squared(x, y, z);
  }) < 1e-12);
}

TEST_CASE("the box holds the molecule unless it is placed") {
  for (const char* options :
       {"", "--step 0.3", "--shape 41 45 43", "--origin -5 -5 -5", "--step 0.3 --shape 35 36 37",
        "--origin -5 -5 -5 --shape 40 40 40"}) {
    const Run run(open_shell, options);
    CHECK(run.error(open_shell_density) < 1e-12);
    CHECK_THAT(run.result.number("/grid_integral"), WithinAbs(3, 1e-7));
  }
  CHECK(Run(open_shell, "--step 1e-4 --shape 5 5 5").error(open_shell_density) < 1e-12);
  CHECK(Run(open_shell, "--step 50 --shape 3 3 3").error(open_shell_density) < 1e-12);
  CHECK(Run(open_shell, "--origin 99 0 0 --step 1 --shape 2 2 2").error(open_shell_density) == 0);
}

TEST_CASE("the box follows a diffuse basis") {
  const Run run("[Atoms] AU\nH 1 1 0 0 0\n[GTO]\n1 0\ns 1\n0.02 1\n[MO]\nOccup= 1\n1 1\n",
                "--step 1");
  CHECK_THAT(run.result.number("/grid_integral"), WithinAbs(1, 1e-4));
}

TEST_CASE("a cell repeats a molecule, or the basis of a crystal") {
  const std::string box =
      GENERATE("--step 0.7", "--shape 4 5 6 --origin 1 -2 0.5", "--step 0.9 --shape 6 3 4");
  const Run molecule(open_shell, skewed_cell + box);
  CHECK(molecule.error(over_skewed_cells(open_shell_density)) < 1e-11);
  CHECK(molecule.result.text("/boundaries") == "repeated molecule");

  // Two of the s functions at a distance R overlap by exp(-R^2 / 2).
  const double norm = std::sqrt(over_skewed_cells([](double x, double y, double z) {
    return std::exp(-(x * x + y * y + z * z) / 2);
  })(0, 0, 0));
  std::ostringstream crystal;
  crystal << lithium << "Occup= 2\n1 " << std::setprecision(17) << 1 / norm << '\n';
  const Field orbital = [&](double x, double y, double z) {
    return over_skewed_cells(s_function)(x, y, z) / norm;
  };
  const Run density(crystal.str(), skewed_cell + box);
  CHECK(density.error([&](double x, double y, double z) {
    return 2 * std::pow(orbital(x, y, z), 2);
  }) < 1e-11);
  CHECK(density.result.text("/boundaries") == "crystal");
  CHECK(Run(crystal.str(), skewed_cell + box + " --orbital 1").error(orbital) < 1e-11);
  const std::string with_cell = "[Cell] AU\n3 0 0\n1 3 0\n0.5 -1 4\n" + crystal.str();
  CHECK(Run(with_cell, box).values() == density.values());
  CHECK(Run(with_cell, box + " --tau").error([&](double x, double y, double z) {
    const auto slope = [&](int d) {
      return over_skewed_cells([d](double u, double v, double w) {
               return -2 * std::array{u, v, w}[d] * s_function(u, v, w);
             })(x, y, z) /
             norm;
    };
    return std::pow(slope(0), 2) + std::pow(slope(1), 2) + std::pow(slope(2), 2);
  }) < 1e-11);
  CHECK_THAT(Run(crystal.str(), "").result.err, ContainsSubstring("in need of --cell"));
}

TEST_CASE("orbitals that are not orthonormal fail the check, and nothing is written") {
  const std::string orbitals =
      GENERATE("Occup= 2\n1 1.0010000\n", "Occup= 2\n1 1\nOccup= 0\n1 0.6\n2 0.8\n",
               "Occup= 2\n1 1e200\n", "Occup= 2\n1 0\n");
  const Run run(lithium + orbitals, "");
  CHECK(run.result.status == 1);
  CHECK_THAT(run.result.err, ContainsSubstring("not orthonormal under any known convention"));
  CHECK(run.result.number("/electrons") == 2);
  CHECK_FALSE(std::filesystem::exists(run.output));
}

TEST_CASE("the tolerance follows the file's digits, unless it is given") {
  const std::string few_digits = lithium + "Occup= 2\n1 1.001E+00\n";
  CHECK(Run(few_digits, "--tolerance 1e-4 --step 1").result.status == 1);
  CHECK(Run(lithium + "Occup= 2\n1 1.0010000\n", "--tolerance 0.01 --step 1").result.status == 0);
  const Run run(few_digits, "--step 1");
  CHECK(run.result.status == 0);
  CHECK_THAT(run.result.number("/orthonormality_error"), WithinAbs(0.002001, 1e-12));
}

TEST_CASE("impossible density requests are refused") {
  const auto check = [](const Run& run, const std::string& cause) {
    CHECK(run.result.status == 2);
    CHECK_THAT(run.result.err, ContainsSubstring(cause));
    CHECK_FALSE(std::filesystem::exists(run.output));
  };
  check({open_shell, "", "out.txt"}, ".cube or .npy or .png");
  check({open_shell, "--step 0"}, "--step");
  check({open_shell, "--step 1e-4"}, "at most 134217728 points");
  check({open_shell, "--shape 3 0 3"}, "at least 1 point");
  check({open_shell, "--origin 0 0"}, "expected 3 numbers");
  check({open_shell, "--origin 0 nan 0"}, "--origin");
  check({open_shell, "--origin 0 20 0"}, "beyond them");
  check({open_shell, "--cell 4 0 0 0 4 0 4 4 0"}, "in a plane");
  check({open_shell, "--cell 0.1 0 0 0 9 0 0 0 9"}, "between faces");
  check({open_shell, skewed_cell + "--step 0.01"}, "too fine");
  check({open_shell, skewed_cell + "--step 100 --shape 9 9 9"}, "too much work");
  check({open_shell, "--orbital 3"}, "expected 1 to 2");
  check({"not read", "--orbital 0"}, "--orbital");
  check({"not read", "--shape 9 9 9999"}, "along an axis");
  check({open_shell, "--orbital 1 --tau"}, "neither");
  check({lithium + "Occup= 1.5\n1 1\n", "--spin"}, "Alpha and Beta");
  check({lithium + "Ene= 0\n1 1\n", ""}, "no Occup=");
  check({lithium + "Occup= 0\n1 1\n", ""}, "no orbital is occupied");
}

TEST_CASE("a cube file has two title lines, its header, and z running fastest") {
  const Run run(open_shell, "--origin -1 -0.5 0 --step 0.25 --shape 2 3 7", "out.cube");
  REQUIRE(run.result.status == 0);
  const std::string text = read_bytes(run.output);
  const auto lines = io::split(text, "\n");
  REQUIRE(lines.size() == 7 + 2 * 3 * 2);
  CHECK(lines[0] == "Tercet: density of a?b.molden");
  std::istringstream stream(text.substr(text.find(lines[2])));
  const auto next = [&] {
    double number = 0;
    REQUIRE(stream >> number);
    return number;
  };
  for (const double expected : std::initializer_list<double>{
           1, -1, -0.5, 0, 2, 0.25, 0, 0, 3, 0, 0.25, 0, 7, 0, 0, 0.25, 3, 3, 0, 0, 0}) {
    CHECK(next() == expected);
  }
  for (const double x : {-1.0, -0.75}) {
    for (const double y : {-0.5, -0.25, 0.0}) {
      for (int k = 0; k < 7; ++k) {
        CHECK_THAT(next() / open_shell_density(x, y, 0.25 * k), WithinAbs(1, 1e-5));
      }
    }
  }
}

TEST_CASE("a picture avoids the nodal plane, and shows signs as red and blue") {
  const Run run(open_shell, "--orbital 2 --step 0.2 --shape 21 21 21", "out.png");
  REQUIRE(run.result.status == 0);
  CHECK(run.result.text("/slice_axis") == "z");
  CHECK(run.result.number("/slice_index") == 10);
  const std::string png = read_bytes(run.output);
  REQUIRE(png.substr(12, 12) == std::string("IHDR\0\0\3\0\0\0\3\0", 12)); // 768 by 768
  constexpr std::size_t row = 1 + 3 * 768;
  std::vector<Bytef> rows(768 * row);
  uLongf size = rows.size();
  const std::string data = png.substr(png.find("IDAT") + 4);
  REQUIRE(uncompress(rows.data(), &size, reinterpret_cast<const Bytef*>(data.data()),
                     data.size()) == Z_OK);
  REQUIRE(size == rows.size());
  const auto redness = [&](std::size_t y) {
    const Bytef* middle = &rows[y * row + 1 + 3 * 384];
    return middle[0] - middle[2];
  };
  CHECK(redness(256) < -50); // The orbital is -y, and y points up.
  CHECK(redness(512) > 50);
}

} // namespace
} // namespace tercet::test
