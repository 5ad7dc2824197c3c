// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "helpers.hpp"

#include <tercet/core/detail/random.hpp>
#include <tercet/md_sched/reference.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <tuple>

/// Generated systems, and pair lists of host data.
namespace tercet::md_sched::test {

using tercet::detail::RandomStream;

/// Atoms with a force field.
struct Sample {
  Box box;
  std::vector<Vector> atoms;
  PatchOptions patches;
  std::vector<AtomPair> exclusions{};
  std::vector<double> charges{};
  std::vector<int> types{};
  std::vector<double> c12{};
  std::vector<double> c6{};
  std::vector<Exception> exceptions{};

  [[nodiscard]] ForceField field() const { return {charges, types, c12, c6, exceptions}; }
  [[nodiscard]] PatchGrid grid() const { return grid_for(box, atoms, patches); }
  [[nodiscard]] std::vector<reference::Pair> expected_pairs() const {
    return reference::pairs(box, atoms, patches.cutoff, exclusions);
  }

  [[nodiscard]] reference::Forces expected_forces(const NonbondedOptions& options) const {
    return reference::forces(expected_pairs(), field(), options,
                             reference::excluded_pairs(box, atoms, exclusions));
  }

  /// A built list, with the sample's cutoff, skin and exclusions.
  [[nodiscard]] PairList list(ListOptions options = {}) const {
    const ExecutionSpace exec;
    options.cutoff = patches.cutoff;
    options.skin = patches.skin;
    options.exclusions = to_device(exec, "exclusions", exclusions);
    PairList list(exec, grid(), std::ssize(atoms), options);
    build_list(exec, list, upload(atoms));
    return list;
  }
};

/// A tilted cell of 1 to 8 sites along each axis, any of which may be open or thinner than the
/// cutoff. The atoms are jittered about the sites and then scattered over periodic images.
inline Sample random_sample(RandomStream& random) {
  const Indices sites{random.integer(1, 8), random.integer(1, 8), random.integer(3, 12)};
  const auto tilt = [&](int n) { return random.real(-0.8, 0.8) * n; };
  const Lattice lattice{{2.2 * sites[0], 0, 0},
                        {tilt(sites[1]), 2.2 * sites[1], 0},
                        {tilt(sites[2]), tilt(sites[2]), 2.2 * sites[2]}};
  const auto often = [&] { return random.integer(0, 3) > 0; };
  Sample sample{Box(lattice, {often(), often(), often()}),
                {},
                {.cutoff = random.real(3, 8),
                 .skin = often() ? random.real(0.1, 1) : 0,
                 .padding = often() ? 0 : 2.5,
                 .two_away = {!often(), !often(), !often()},
                 .min_atoms_per_patch = often() ? 0 : 40}};
  const int count = sites[0] * sites[1] * sites[2];
  const int type_count = often() ? random.integer(1, 6) : random.integer(17, 80);
  for (int atom = 0; atom < count; ++atom) {
    const Indices site{atom % sites[0], atom / sites[0] % sites[1], atom / sites[0] / sites[1]};
    Vector fractional{};
    for (int d = 0; d < 3; ++d) {
      fractional[d] = (site[d] + random.real(-0.15, 0.15)) / sites[d] +
                      (sample.box.periodic(d) ? random.integer(-2, 2) : 0);
    }
    sample.atoms.push_back(lattice.cartesian(fractional));
    sample.charges.push_back(random.real(-1, 1));
    sample.types.push_back(random.integer(0, type_count - 1));
    for (const int step : {1, sites[0], random.integer(1, count)}) {
      if (step % count != 0 && !often()) {
        sample.exclusions.push_back({atom, (atom + step) % count});
      }
    }
  }
  for (int k = 0; k < type_count * type_count; ++k) {
    const int unordered = k / type_count * (k % type_count) + k / type_count + k % type_count;
    sample.c12.push_back(2000 * tercet::detail::random_unit(1, unordered));
    sample.c6.push_back(100 * tercet::detail::random_unit(2, unordered));
  }
  return sample;
}

/// Gives about half of the excluded pairs an exception, some of them without a term.
inline void add_exceptions(Sample& sample, RandomStream& random) {
  for (const auto& [i, j, d] :
       reference::excluded_pairs(sample.box, sample.atoms, sample.exclusions)) {
    if (const int kind = random.integer(0, 5); kind < 3) {
      sample.exceptions.push_back({kind == 1 ? j : i, kind == 1 ? i : j,
                                   kind * random.real(-0.3, 0.3), random.real(1, 2), kind * 0.1});
    }
  }
}

/// Moves each atom by whole periodic vectors, as wrapping it does.
inline void hop_to_other_images(Sample& sample, RandomStream& random) {
  for (Vector& atom : sample.atoms) {
    const auto cells = [&](int d) { return sample.box.periodic(d) ? random.integer(-2, 2) : 0.0; };
    const Vector hop = sample.box.lattice().cartesian({cells(0), cells(1), cells(2)});
    atom = {atom[0] + hop[0], atom[1] + hop[1], atom[2] + hop[2]};
  }
}

/// Moves each atom by just under half the skin.
inline void jiggle(Sample& sample, RandomStream& random) {
  for (Vector& atom : sample.atoms) {
    const Vector way{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)};
    for (int k = 0; k < 3; ++k) {
      atom[k] += 0.499 * sample.patches.skin * way[k] / std::hypot(way[0], way[1], way[2]);
    }
  }
}

inline View<const std::uint64_t*> random_urgency(const PatchGrid& grid, RandomStream& random) {
  std::vector<std::uint64_t> keys(grid.patch_count());
  for (auto& key : keys) {
    key = random.integer(0, 20);
  }
  return to_device(ExecutionSpace(), "urgency", keys);
}

template <class Real>
std::vector<Vector> download(const View<Real* [3]>& forces) {
  const auto flat = to_host(ExecutionSpace(), forces);
  const std::size_t count = forces.extent(0);
  std::vector<Vector> result(count);
  for (std::size_t i = 0; i < count; ++i) {
    result[i] = {flat[i], flat[count + i], flat[2 * count + i]};
  }
  return result;
}

template <class Real>
reference::Forces forces_of(PairList& list, const Sample& sample, const NonbondedOptions& options) {
  const ExecutionSpace exec;
  const View<Real* [3]> forces("forces", sample.atoms.size());
  Totals totals;
  compute_forces(exec, list, upload(sample.atoms), Nonbonded(exec, sample.field(), options), forces,
                 {.totals = &totals});
  return {download(forces), totals};
}

/// ‖a - b‖ / ‖b‖, which is NaN if a is.
inline double relative_error(std::span<const Vector> a, std::span<const Vector> b) {
  REQUIRE(a.size() == b.size());
  double error = 0;
  double size = 1e-300;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (int k = 0; k < 3; ++k) {
      error += (a[i][k] - b[i][k]) * (a[i][k] - b[i][k]);
      size += b[i][k] * b[i][k];
    }
  }
  return std::sqrt(error / size);
}

inline std::span<const Vector> rows_of(const Totals& totals) {
  return {totals.virial.data(), 3};
}

/// The relative error of the energies and virials of some atoms, whose rows come first in the
/// Views.
template <class Real>
double atom_sum_error(const View<Real*>& energies, const View<Real* [6]>& virials,
                      const reference::Forces& expected, std::span<const int> atoms) {
  const auto found_energies = to_host(ExecutionSpace(), energies);
  const auto found_virials = to_host(ExecutionSpace(), virials);
  double error = 0;
  double size = 1e-300;
  for (std::size_t k = 0; k < atoms.size(); ++k) {
    for (std::size_t n = 0; n < 7; ++n) {
      const double wanted =
          n == 6 ? expected.atom_energies[atoms[k]] : expected.atom_virials[atoms[k]][n];
      error += std::pow(
          wanted - (n == 6 ? found_energies[k] : found_virials[n * energies.size() + k]), 2);
      size += wanted * wanted;
    }
  }
  return std::sqrt(error / size);
}

inline std::vector<int> first_atoms(std::size_t count) {
  std::vector<int> atoms(count);
  std::iota(atoms.begin(), atoms.end(), 0);
  return atoms;
}

/// Both atoms, and a number that tells the images apart. An atom's own image has either sign.
inline std::tuple<int, int, double> signature(int i, int j, const Vector& d) {
  const double along = d[0] + std::numbers::e * d[1] + std::numbers::pi * d[2];
  return {i, j, i == j ? std::abs(along) : along};
}

/// Compares the exported pairs with those of brute force.
inline void check_pairs(PairList& list, const Sample& sample) {
  const ExecutionSpace exec;
  const auto positions = upload(sample.atoms);
  const Pairs pairs = export_pairs(exec, list, positions, true);
  const auto atoms = to_host(exec, pairs.atoms);
  const auto separations = to_host(exec, pairs.separations);
  std::vector<std::tuple<int, int, double>> found;
  std::vector<std::tuple<int, int, double>> expected;
  found.reserve(atoms.size());
  for (std::size_t k = 0; k < atoms.size(); ++k) {
    found.push_back(signature(atoms[k].i, atoms[k].j, separations[k]));
  }
  for (const auto& [i, j, d] : sample.expected_pairs()) {
    expected.push_back(signature(i, j, d));
  }
  CHECK(count_pairs(exec, list, positions) == std::ssize(expected));
  std::ranges::sort(found);
  std::ranges::sort(expected);
  CHECK(std::ranges::equal(found, expected, [](const auto& a, const auto& b) {
    return get<0>(a) == get<0>(b) && get<1>(a) == get<1>(b) &&
           std::abs(get<2>(a) - get<2>(b)) < 1e-6;
  }));
}

inline std::vector<Vector> cloud(int count, double edge, int seed = 1) {
  RandomStream random(seed);
  std::vector<Vector> atoms(count);
  for (Vector& atom : atoms) {
    atom = {random.real(0, edge), random.real(0, edge), random.real(0, edge)};
  }
  return atoms;
}

inline Box cube(double edge, const AxisFlags& periodic = {true, true, true}) {
  return Box({{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}, periodic);
}

/// side³ atoms of one type and random charges, jittered about a cubic lattice that starts at 0.
inline Sample block_of(int side, const Box& box, const PatchOptions& patches) {
  constexpr double spacing = 2.5;
  RandomStream random(side);
  Sample sample{box, {}, patches};
  for (int atom = 0; atom < side * side * side; ++atom) {
    const auto place = [&](int site) { return spacing * (site % side + random.real(-0.2, 0.2)); };
    sample.atoms.push_back({place(atom), place(atom / side), place(atom / side / side)});
    sample.charges.push_back(random.real(-1, 1));
  }
  sample.types.resize(sample.atoms.size());
  sample.c12 = {900};
  sample.c6 = {30};
  return sample;
}

/// Carries the cell and the atoms along with a linear map, given by its images of x, y and z.
inline void deform(Sample& sample, const Lattice& strain) {
  const auto [a, b, c] = sample.box.lattice();
  sample.box = Box({strain.cartesian(a), strain.cartesian(b), strain.cartesian(c)},
                   {sample.box.periodic(0), sample.box.periodic(1), sample.box.periodic(2)});
  for (Vector& atom : sample.atoms) {
    atom = strain.cartesian(atom);
  }
}

inline Lattice scaling(double factor) {
  return {{factor, 0, 0}, {0, factor, 0}, {0, 0, factor}};
}

/// The larger error of the forces and the virial against the reference.
template <class Real>
double force_error(PairList& list, const Sample& sample, const NonbondedOptions& options) {
  const auto expected = sample.expected_forces(options);
  const auto found = forces_of<Real>(list, sample, options);
  return std::max(relative_error(found.forces, expected.forces),
                  relative_error(rows_of(found.totals), rows_of(expected.totals)));
}

} // namespace tercet::md_sched::test
