// SPDX-License-Identifier: BSD-3-Clause

// Whole gauge fields and propagators, to their files and back.

#include "lattice/fixtures.hpp"
#include "support/files.hpp"

#include <tercet/io.hpp>

#include <catch2/generators/catch_generators.hpp>

#include <filesystem>

namespace tercet::lattice::test {

using tercet::test::ScratchFolder;

TEST_CASE("a gauge field returns from each format as it was") {
  const std::string name = GENERATE("u.nersc", "u.ildg", "u.lime", "u.scidac", "u.npy");
  const ExecutionSpace exec;
  const ScratchFolder folder;
  const GaugeField gauge = random_gauge_field(exec, Geometry{4, 2, 6, 4}, 0.4, 1);
  io::write_gauge_field(exec, folder.path(name), gauge);
  const GaugeField read = io::read_gauge_field(exec, folder.path(name));
  CHECK(read.geometry() == gauge.geometry());
  CHECK(to_host(exec, read.links()) == to_host(exec, gauge.links()));

  io::write_gauge_field(exec, folder.path(name), gauge, {.bits = 32});
  const auto rounded = to_host(exec, io::read_gauge_field(exec, folder.path(name)).links());
  CHECK(relative_error(rounded, to_host(exec, gauge.links())) < 1e-7);
  CHECK_THROWS_WITH(io::read_propagator(exec, folder.path(name)),
                    ContainsSubstring("expected a propagator"));
}

TEST_CASE("a propagator keeps its basis and its metadata, and can be read in another basis") {
  const std::string name = GENERATE("s.scidac", "s.npy");
  const ExecutionSpace exec;
  const ScratchFolder folder;
  const Geometry g{2, 4, 2, 4};
  const Numbers numbers = random_numbers(144 * g.volume(), 2);
  const Propagator quark = propagator_of(g, numbers, Precision::float64, Basis::ukqcd);
  io::write_propagator(exec, folder.path(name), quark, {.mass = 0.25});
  CHECK(io::LatticeFile(folder.path(name)).header().fields[0].metadata.mass == 0.25);
  const Propagator read = io::read_propagator(exec, folder.path(name));
  CHECK(read.basis() == Basis::ukqcd);
  CHECK(numbers_of(read) == numbers);

  const Propagator rotated = io::read_propagator(exec, folder.path(name), {.basis = Basis::chiral});
  const Plan plan(exec, g);
  CHECK(numbers_of(rotated) != numbers);
  CHECK(std::abs(two_point_functions(exec, plan, rotated, rotated).at_rest(4)[1] /
                     two_point_functions(exec, plan, quark, quark).at_rest(4)[1] -
                 1) < 1e-12);
}

TEST_CASE("a write that would lose a propagator is refused, and leaves no file") {
  const ExecutionSpace exec;
  const ScratchFolder folder;
  const Geometry g{2, 2, 2, 2};
  Numbers numbers = random_numbers(144 * g.volume(), 2);
  for (Complex& number : numbers) {
    number *= 1e-50;
  }
  const Propagator quark = propagator_of(g, numbers, Precision::float64, Basis::ukqcd);
  const std::string path = folder.path("s.lime");
  CHECK_THROWS_WITH(io::write_propagator(exec, path, quark, {}, {.bits = 32}),
                    ContainsSubstring("underflow"));
  CHECK_THROWS_WITH(io::write_propagator(exec, path, quark, {.basis = "chiral"}),
                    ContainsSubstring("basis"));
  CHECK_THROWS_WITH(io::write_propagator(exec, folder.path("s.dat"), quark),
                    ContainsSubstring("format"));
  CHECK(std::filesystem::is_empty(std::filesystem::path(path).parent_path()));
}

TEST_CASE("a writer takes one field, and only what a reader would accept") {
  const ExecutionSpace exec;
  const ScratchFolder folder;
  const Geometry g{2, 2, 2, 2};
  const Propagator quark = propagator_of(g, random_numbers(144 * g.volume(), 3), Precision::float64,
                                         Basis::degrand_rossi);
  const std::string path = folder.path("s.lime");
  io::LatticeWriter writer = io::start_propagator_file(Partition(g), path, {}, {});
  io::write_propagator(exec, writer, quark);
  CHECK_THROWS_WITH(io::write_propagator(exec, writer, quark), ContainsSubstring("finished"));
  CHECK_THROWS_WITH(writer.finish(), ContainsSubstring("finished"));
  CHECK_THROWS_WITH(io::read_propagator(exec, path, {.origin = Coordinates{2, 0, 0, 0}}),
                    ContainsSubstring("`origin` on the lattice"));

  io::LatticeOutput output{"scidac", {2, 2, 2, 2}, io::Content::spinor};
  CHECK_THROWS_WITH(io::LatticeWriter(path, output).append(std::vector<std::complex<double>>(204)),
                    ContainsSubstring("expected 16 sites, got 17"));
  output.metadata.basis = "foo";
  CHECK_THROWS_WITH(io::LatticeWriter(path, output), ContainsSubstring("basis"));
  CHECK_THROWS_AS(io::LatticeWriter(path, {"npy", {2, 0, 2, 2}}), Error);
}

TEST_CASE("structs that the caller has filled in are checked before they are used") {
  const ExecutionSpace exec;
  const TwoPointFunctions short_of_values{{Momentum{}}, 4, 16, {}};
  CHECK_THROWS_WITH(short_of_values.at_rest(0), ContainsSubstring("values"));

  const Geometry g{2, 2, 2, 2};
  const Propagator quark = propagator_of(g, random_numbers(144 * g.volume(), 4), Precision::float64,
                                         Basis::degrand_rossi);
  const Plan plan(exec, g);
  const auto before = two_point_functions(exec, plan, quark, quark).values;
  CHECK_THROWS_AS(make_sources(exec, random_gauge_field(exec, g, 0.4, 1),
                               {.smearing = Smearing{1, 5, 2}}, quark),
                  Error);
  CHECK(two_point_functions(exec, plan, quark, quark).values == before);

  CHECK_THROWS_WITH(io::interpret(exec, {}), ContainsSubstring("expected a basis"));
  io::Molden helium = io::parse_molden(
      "he", "[Atoms] AU\nHe 1 2 0 0 0\n[GTO]\n1 0\ns 1 1.00\n1 1\n[MO]\nOccup= 1\n1 1\n");
  CHECK_THROWS_WITH(io::occupied_orbitals(io::interpret(exec, helium, {.for_density = false})),
                    ContainsSubstring("pairs or electrons"));
  helium.orbitals[0].coefficients.clear();
  CHECK_THROWS_WITH(io::interpret(exec, helium), ContainsSubstring("coefficients"));
}

TEST_CASE("a propagator that does not converge is an error") {
  const ExecutionSpace exec;
  const GaugeField gauge = random_gauge_field(exec, Geometry{2, 2, 2, 4}, 0.4, 1);
  CHECK_THROWS_WITH(
      solve_propagator(exec, gauge, chroma_parameters(0.1), {}, {.max_iterations = 2}),
      ContainsSubstring("solve 1 did not converge"));
}

} // namespace tercet::lattice::test
