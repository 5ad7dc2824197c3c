// SPDX-License-Identifier: BSD-3-Clause

#include "md_sched/helpers.hpp"

#include <tercet/core/detail/random.hpp>
#include <tercet/md_sched/reference.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tercet::md_sched::test {
namespace {

using detail::RandomStream;

Lattice rectangular(double a, double b, double c) {
  return {{a, 0, 0}, {0, b, 0}, {0, 0, c}};
}

std::vector<Vector> random_atoms(RandomStream& random, const Lattice& lattice, int count,
                                 double spread = 0.5) {
  std::vector<Vector> atoms(count);
  for (Vector& atom : atoms) {
    atom = lattice.cartesian(
        {random.real(-spread, spread), random.real(-spread, spread), random.real(-spread, spread)});
  }
  return atoms;
}

Lattice random_lattice(RandomStream& random) {
  const auto tilt = [&] { return random.real(-4, 4); };
  const auto edge = [&] { return random.real(10, 45); };
  return {{edge(), tilt(), tilt()}, {2 * tilt(), edge(), tilt()}, {tilt(), tilt(), -edge()}};
}

/// Every pair of atoms in every image up to `images` cells away, with no patches.
Index pairs_by_brute_force(const Lattice& lattice, const AxisFlags& periodic,
                           const std::vector<Vector>& atoms, double cutoff, int images) {
  const Indices reach{periodic[0] ? images : 0, periodic[1] ? images : 0, periodic[2] ? images : 0};
  Index ordered_pairs = -std::ssize(atoms); // an atom does not pair with itself
  for (int a = -reach[0]; a <= reach[0]; ++a) {
    for (int b = -reach[1]; b <= reach[1]; ++b) {
      for (int c = -reach[2]; c <= reach[2]; ++c) {
        const Vector shift = lattice.cartesian({1.0 * a, 1.0 * b, 1.0 * c});
        for (const Vector& p : atoms) {
          for (const Vector& q : atoms) {
            const Vector d{p[0] - q[0] + shift[0], p[1] - q[1] + shift[1], p[2] - q[2] + shift[2]};
            ordered_pairs += d[0] * d[0] + d[1] * d[1] + d[2] * d[2] < cutoff * cutoff ? 1 : 0;
          }
        }
      }
    }
  }
  return ordered_pairs / 2;
}

/// With the smallest patches that the cutoff allows, so that a misplaced atom loses pairs.
Index pairs_in_tight_patches(const Box& box, const std::vector<Vector>& atoms, double cutoff) {
  const PatchOptions options{.cutoff = cutoff, .padding = 0, .min_atoms_per_patch = 0};
  return pairs_in_computes(grid_for(box, atoms, options), atoms, cutoff);
}

} // namespace

TEST_CASE("computes hold every pair once, in random cells of every periodicity") {
  for (int seed = 0; seed < 64; ++seed) {
    CAPTURE(seed);
    RandomStream random(seed);
    const Lattice lattice = random_lattice(random);
    const AxisFlags periodic{(seed & 1) == 0, (seed & 2) == 0, (seed & 4) == 0};
    const auto atoms = random_atoms(random, lattice, 60, 1.0);
    const auto coin = [&] { return random.integer(0, 2) == 0; };
    const PatchOptions options{.cutoff = random.real(6, 16),
                               .padding = 0,
                               .two_away = {coin(), coin(), coin()},
                               .min_atoms_per_patch = coin() ? 3 : 0};
    const PatchGrid grid = grid_for(Box(lattice, periodic), atoms, options);

    CHECK(pairs_in_computes(grid, atoms, options.cutoff) ==
          pairs_by_brute_force(lattice, periodic, atoms, options.cutoff, 5));
    CHECK(same_computes(computes_of(grid), reference::list_computes(grid)));
    std::vector<std::vector<int>> expected(grid.patch_count());
    for (int atom = 0; atom < std::ssize(atoms); ++atom) {
      expected[reference::patch_of(grid, atoms[atom])].push_back(atom);
    }
    CHECK(bins_of(grid, atoms) == expected);
  }
}

TEST_CASE("binning many atoms equals the reference") {
  RandomStream random(1);
  const Lattice lattice{{150, 0, 0}, {40, 140, 0}, {-30, 20, 160}};
  const auto atoms = random_atoms(random, lattice, 50000, 0.7);
  const PatchGrid grid = grid_for(Box(lattice, {true, true, false}), atoms, {.cutoff = 12});
  REQUIRE(grid.patch_count() > 256);
  std::vector<std::vector<int>> expected(grid.patch_count());
  for (int atom = 0; atom < std::ssize(atoms); ++atom) {
    expected[reference::patch_of(grid, atoms[atom])].push_back(atom);
  }
  CHECK((bins_of(grid, atoms) == expected));
  CHECK(same_computes(computes_of(grid), reference::list_computes(grid)));
}

TEST_CASE("patches are sized by NAMD's rules") {
  const std::vector<Vector> many(92224);
  const Box apoa1(rectangular(108.8612, 108.8612, 77.758));
  const PatchGrid grid = grid_for(apoa1, many, {.cutoff = 12, .skin = 1.5});
  CHECK(counts_of(grid) == std::vector{6, 6, 4});
  CHECK(grid.compute_count() == Index{144} * 14);
  CHECK(counts_of(grid_for(apoa1, many, {.cutoff = 12, .margin = 4})) == std::vector{5, 5, 4});
  CHECK(counts_of(grid_for(Box(rectangular(49, 98, 147)), many, {.cutoff = 46.5})) ==
        std::vector{1, 2, 3});

  const PatchGrid halved = grid_for(apoa1, many, {.cutoff = 13.5, .two_away = {true, true, true}});
  CHECK(counts_of(halved) == std::vector{13, 13, 9});
  CHECK(halved.compute_count() == halved.patch_count() * 63);
  CHECK(counts_of(grid_for(apoa1, many, {.cutoff = 13.5, .min_patches = 400})) ==
        std::vector{13, 13, 4});

  // 40 atoms a patch allow 100 patches.
  CHECK(counts_of(grid_for(apoa1, std::vector<Vector>(4000), {.cutoff = 13.5})) ==
        std::vector{5, 5, 4});
}

TEST_CASE("an open grid is centred on the atoms and ignores outliers") {
  RandomStream random(2);
  auto atoms = random_atoms(random, rectangular(60, 40, 10), 3000);
  for (Vector& atom : atoms) {
    atom[0] += 500;
  }
  atoms[17] = {1e6, -1e6, 1e6};
  const PatchGrid grid = grid_for(Box(), atoms, {.cutoff = 13.5});
  CHECK(counts_of(grid) == std::vector{4, 3, 2});
  CHECK(grid.axis(0).length == 64);
  CHECK(std::abs(grid.axis(0).origin - 468) < 0.2);
  CHECK(grid.locate(atoms[17]).pid == grid.pid({3, 0, 1}));
}

TEST_CASE("moving atoms by whole cell vectors keeps the pairs") {
  RandomStream random(3);
  const Lattice lattice{{40, 0, 0}, {18, 38, 0}, {-15, 17, 35}};
  auto atoms = random_atoms(random, lattice, 300);
  const Index expected = pairs_by_brute_force(lattice, {true, true, true}, atoms, 9, 1);
  for (Vector& atom : atoms) {
    const Vector move =
        lattice.cartesian({0, 2.0 * random.integer(-1, 1), 2.0 * random.integer(-50, 50)});
    atom = {atom[0] + move[0], atom[1] + move[1], atom[2] + move[2]};
  }
  CHECK(pairs_in_tight_patches(Box(lattice), atoms, 9) == expected);
}

TEST_CASE("a strongly tilted cell is cut by its widths, not its edges") {
  const auto cosine = [](double degrees) { return std::cos(degrees * std::numbers::pi / 180); };
  const double bx = cosine(17.52);
  const double by = std::sqrt(1 - bx * bx);
  const double cx = cosine(56.39);
  const double cy = (cosine(41.55) - cx * bx) / by;
  const Lattice lattice{
      {20, 0, 0}, {20 * bx, 20 * by, 0}, {20 * cx, 20 * cy, 20 * std::sqrt(1 - cx * cx - cy * cy)}};
  const std::vector<Vector> atoms{{8.029, 5.236, 5.067}, {13.771, 5.666, 14.13}};
  // The nearest image is 6.975 away.
  const Index below = pairs_in_tight_patches(Box(lattice), atoms, 6.97);
  CHECK(pairs_in_tight_patches(Box(lattice), atoms, 6.98) == below + 1);
  CHECK(below == pairs_by_brute_force(lattice, {true, true, true}, atoms, 6.97, 12));
}

TEST_CASE("atoms on cell and patch faces are neither lost nor doubled") {
  const Lattice primitive{{0, 2, 2}, {2, 0, 2}, {2, 2, 0}};
  // Half of the 12 + 6 + 24 neighbours in the first three shells of an fcc lattice.
  CHECK(pairs_in_tight_patches(Box(primitive), {{0, 0, 0}}, 5) == 21);
  std::vector<Vector> crystal;
  for (int i = 0; i < 512; ++i) {
    const Indices cell{i % 8, i / 8 % 8, i / 64};
    crystal.push_back(primitive.cartesian({1.0 * cell[0], 1.0 * cell[1], 1.0 * cell[2]}));
  }
  const Lattice supercell{{0, 16, 16}, {16, 0, 16}, {16, 16, 0}};
  CHECK(pairs_in_tight_patches(Box(supercell), crystal, 4.5) == Index{512} * 9);

  std::vector<Vector> atoms;
  for (const double x : {-1e-52, 0.0, 30.0, 15.0, -15.0, std::nextafter(-15.0, -16.0), 5.0}) {
    atoms.push_back({x, 0.25 * static_cast<double>(atoms.size()), x});
  }
  const Lattice cube = rectangular(30, 30, 30);
  CHECK(pairs_in_tight_patches(Box(cube), atoms, 10) ==
        pairs_by_brute_force(cube, {true, true, true}, atoms, 10, 2));
  const PatchAxis from_zero{.count = 3, .origin = 0};
  CHECK(PatchGrid(Box(cube), {from_zero, from_zero, from_zero}).locate({-1e-52, 0, 0}).pid == 2);
}

TEST_CASE("the open axis of a slab does not wrap") {
  const Box slab(rectangular(30, 30, 30), {true, true, false});
  CHECK(pairs_in_tight_patches(slab, {{1, 1, 1}, {1, 1, 32}, {29, 1, 33}}, 5) == 1);
  CHECK(Box(rectangular(30, 30, 0), {true, true, false}).lattice().c == Vector{0, 0, 1});
}

TEST_CASE("flat, sparse, tiny and crowded systems get small grids") {
  const std::vector<Vector> two{{3, 3, 3}, {4, 3, 3}};
  const PatchGrid flat = grid_for(Box(), two, {.cutoff = 5});
  CHECK(flat.patch_count() == 8);
  CHECK(flat.compute_count() == 36);
  CHECK(pairs_in_computes(flat, two, 5) == 1);
  const PatchGrid sparse = grid_for(Box(rectangular(2e4, 2e4, 2e4)), two, {.cutoff = 5});
  CHECK(sparse.patch_count() == 1);
  CHECK(pairs_in_computes(sparse, two, 5) == 1);

  RandomStream random(4);
  for (const int count : {0, 1, 32, 33, 65, 3000}) {
    const auto ball = random_atoms(random, rectangular(2, 2, 2), count);
    CHECK(pairs_in_computes(grid_for(Box(), ball, {.cutoff = 5}), ball, 5) ==
          count * (count - 1) / 2);
  }
}

TEST_CASE("a coordinate that is not finite is refused by atom, and the plan lives on") {
  const ExecutionSpace exec;
  RandomStream random(5);
  const auto good = random_atoms(random, rectangular(30, 30, 30), 100);
  BinningPlan plan(exec, 100);
  const View<int*> atoms("atoms", 100);
  for (const double value : {std::nan(""), -HUGE_VAL, 1e300}) {
    auto bad = good;
    bad[41][1] = bad[77][0] = value;
    const PatchGrid grid = grid_for(Box(), bad, {.cutoff = 9});
    const View<Index*> first("first", grid.patch_count() + 1);
    Kokkos::deep_copy(atoms, -1);
    CHECK_THROWS_WITH(bin_atoms(exec, plan, grid, upload(bad), atoms, first),
                      ContainsSubstring("atom 41"));
    CHECK(to_host(exec, atoms) == std::vector<int>(100, -1));
    bin_atoms(exec, plan, grid, upload(good), atoms, first);
    CHECK(to_host(exec, first).back() == 100);
  }
}

TEST_CASE("bad cells, options and extents are refused") {
  const ExecutionSpace exec;
  CHECK_THROWS_WITH(Box(rectangular(10, 0, 10)), ContainsSubstring("independent"));
  CHECK_THROWS_WITH(Box({{1, 2, 3}, {2, 4, 6}, {0, 0, 1}}, {true, true, false}),
                    ContainsSubstring("independent"));
  CHECK_THROWS_WITH(Box(rectangular(10, std::nan(""), 10)), ContainsSubstring("lattice.b"));

  const Box box(rectangular(20, 20, 20));
  const std::vector<Vector> two(2);
  for (const double cutoff : {0.0, -1.0, std::nan(""), HUGE_VAL, 1e6}) {
    CHECK_THROWS_WITH(grid_for(box, two, {.cutoff = cutoff}), ContainsSubstring("cutoff"));
  }
  CHECK_THROWS_WITH(grid_for(box, two, {.cutoff = 9, .skin = -1}), ContainsSubstring("skin"));
  CHECK_THROWS_WITH(grid_for(box, two, {.cutoff = 1e-9, .padding = 0, .min_atoms_per_patch = 0}),
                    ContainsSubstring("computes"));
  CHECK_THROWS_WITH(PatchGrid(box, {PatchAxis{.count = 0}}), ContainsSubstring("axis a"));

  const PatchGrid grid = grid_for(box, two, {.cutoff = 9});
  CHECK_THROWS_WITH(list_computes(exec, grid, View<Compute*>("computes", 13)),
                    ContainsSubstring("expected 14"));
  BinningPlan plan(exec, 1);
  CHECK_THROWS_WITH(
      bin_atoms(exec, plan, grid, upload(two), View<int*>("atoms", 2), View<Index*>("first", 2)),
      ContainsSubstring("positions"));
}

} // namespace tercet::md_sched::test
