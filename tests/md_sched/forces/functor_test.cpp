// SPDX-License-Identifier: BSD-3-Clause

// Functors that take the separation, or whole registers.

#include "md_sched/forces/samples.hpp"

#include <tercet/md_sched/traverse.hpp>

namespace tercet::md_sched::test {
namespace {

/// U = (i + j) (d_x d_y + d_z²), whose force is not along d.
struct Saddle {
  View<int*> calls;

  KOKKOS_FUNCTION PairForce<double> operator()(int i, int j, double /*r2*/,
                                               const Kokkos::Array<double, 3>& d) const {
    Kokkos::atomic_inc(&calls(0));
    const double k = i + j;
    return {{-k * d[1], -k * d[0], -2 * k * d[2]}, k * (d[0] * d[1] + d[2] * d[2])};
  }
};

/// Lennard-Jones and qi qj exp(-r) / r.
struct ScreenedLanes {
  View<const double*> charges;
  View<const int*> types;
  TypeTable<float> c12;
  TypeTable<float> c6;

  [[nodiscard]] KOKKOS_FUNCTION double weight(int atom) const { return charges(atom); }
  [[nodiscard]] KOKKOS_FUNCTION int tag(int atom) const { return types(atom); }

  KOKKOS_FUNCTION PairTerm<Lanes<float>> operator()(const PairLanes<float>& pair) const {
    const Lanes<float> inverse_r = lanes::rsqrt(pair.r2);
    const Lanes<float> r = pair.r2 * inverse_r;
    const Lanes<float> inverse_r6 = 1 / (pair.r2 * pair.r2 * pair.r2);
    const Lanes<float> repulsion = c12(pair) * inverse_r6 * inverse_r6;
    const Lanes<float> attraction = c6(pair) * inverse_r6;
    const Lanes<float> screened = pair.weight_i * pair.weight_j * lanes::exp(-r) * inverse_r;
    return {(12 * repulsion - 6 * attraction + screened * (1 + r)) / pair.r2,
            repulsion - attraction, screened};
  }
};

/// Springs with the stiffness qi qj, which it reads by the atoms' indices.
struct SpringLanes {
  View<const double*> charges;

  KOKKOS_FUNCTION PairForce<Lanes<double>> operator()(const PairLanes<double>& pair) const {
    const Lanes<double> k = charges(pair.tag_i) * lanes::each<double>(pair.tag_j, charges);
    return {{-k * pair.separation[0], -k * pair.separation[1], -k * pair.separation[2]}};
  }
};

/// The forces and the symmetric virial of `force_of(pair)`.
reference::Forces sum_over(const Sample& sample, const auto& force_of) {
  reference::Forces sums{std::vector<Vector>(sample.atoms.size()), {}};
  for (const reference::Pair& pair : sample.expected_pairs()) {
    const Vector force = force_of(pair);
    for (int a = 0; a < 3; ++a) {
      sums.forces[pair.i][a] += force[a];
      sums.forces[pair.j][a] -= force[a];
      for (int b = 0; b < 3; ++b) {
        sums.totals.virial[a][b] +=
            (pair.separation[a] * force[b] + pair.separation[b] * force[a]) / 2;
      }
    }
  }
  return sums;
}

} // namespace

TEST_CASE("a functor takes the separation, and gives a force in any direction") {
  for (int seed = 0; seed < 8; ++seed) {
    CAPTURE(seed);
    RandomStream random(800 + seed);
    const Sample sample = random_sample(random);
    const Saddle saddle{View<int*>("calls", 1)};
    const View<double* [3]> forces("forces", sample.atoms.size());
    const View<double*> energies("energies", sample.atoms.size());
    Totals totals;
    traverse(ExecutionSpace(), sample.list(), upload(sample.atoms), saddle, forces,
             {.totals = &totals, .atom_energies = energies});
    const auto expected = sum_over(sample, [](const reference::Pair& pair) {
      const double k = pair.i + pair.j;
      return Vector{-k * pair.separation[1], -k * pair.separation[0], -2 * k * pair.separation[2]};
    });
    CHECK(to_host(ExecutionSpace(), saddle.calls)[0] == std::ssize(sample.expected_pairs()));
    CHECK(relative_error(download(forces), expected.forces) < 1e-9);
    CHECK(relative_error(rows_of(totals), rows_of(expected.totals)) < 1e-9);
    // U is of degree 2 in d, so the virial's trace is -2 U.
    const auto& w = expected.totals.virial;
    const double energy = -(w[0][0] + w[1][1] + w[2][2]) / 2;
    const auto by_atom = to_host(ExecutionSpace(), energies);
    CHECK(std::abs(totals.energy[0] / energy - 1) < 1e-9);
    CHECK(std::abs(std::accumulate(by_atom.begin(), by_atom.end(), 0.0) / energy - 1) < 1e-9);
  }
}

TEST_CASE("a functor takes whole registers, with gathered parameters or by index") {
  const ExecutionSpace exec;
  for (int seed = 0; seed < 8; ++seed) {
    CAPTURE(seed);
    RandomStream random(900 + seed);
    const Sample sample = random_sample(random);
    const PairList list = sample.list();
    const auto charges = to_device(exec, "charges", sample.charges);
    const auto types = static_cast<int>(std::lround(std::sqrt(sample.c6.size())));
    const auto along = [](const Vector& d, double scale) {
      return Vector{scale * d[0], scale * d[1], scale * d[2]};
    };

    const View<float* [3]> single("forces", sample.atoms.size());
    traverse(exec, list, upload(sample.atoms),
             ScreenedLanes{charges,
                           to_device(exec, "types", sample.types),
                           {exec, types, sample.c12},
                           {exec, types, sample.c6}},
             single);
    const auto screened = sum_over(sample, [&](const reference::Pair& pair) {
      const auto& [i, j, d] = pair;
      const double r = std::hypot(d[0], d[1], d[2]);
      const int k = sample.types[i] * types + sample.types[j];
      return along(d, 12 * sample.c12[k] / std::pow(r, 14) - 6 * sample.c6[k] / std::pow(r, 8) +
                          sample.charges[i] * sample.charges[j] * std::exp(-r) * (1 + r) /
                              (r * r * r));
    });
    CHECK(relative_error(download(single), screened.forces) < 1e-4);

    const View<double* [3]> forces("forces", sample.atoms.size());
    traverse(exec, list, upload(sample.atoms), SpringLanes{charges}, forces);
    const auto springs = sum_over(sample, [&](const reference::Pair& pair) {
      return along(pair.separation, -sample.charges[pair.i] * sample.charges[pair.j]);
    });
    CHECK(relative_error(download(forces), springs.forces) < 1e-9);
  }
  CHECK_THROWS_WITH(TypeTable<float>(exec, 2, std::vector<double>(3)), ContainsSubstring("2 x 2"));
}

} // namespace tercet::md_sched::test
