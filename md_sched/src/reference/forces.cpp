// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/md_sched/reference.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

namespace tercet::md_sched::reference {
namespace {

double length_of(const Vector& v) {
  return std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

/// Appends each image of j that is within `range` of i.
void add_images(const Box& box, const Pair& unshifted, double range, std::vector<Pair>& found) {
  const Vector fractional = box.fractional(unshifted.separation);
  std::array<Index, 3> low{};
  std::array<Index, 3> high{};
  for (int d = 0; d < 3; ++d) {
    if (box.periodic(d)) {
      low[d] = static_cast<Index>(std::ceil(fractional[d] - range / box.width(d) - 1e-6));
      high[d] = static_cast<Index>(std::floor(fractional[d] + range / box.width(d) + 1e-6));
    }
  }
  const auto& [a, b, c] = box.lattice();
  for (Index na = low[0]; na <= high[0]; ++na) {
    for (Index nb = low[1]; nb <= high[1]; ++nb) {
      for (Index nc = low[2]; nc <= high[2]; ++nc) {
        Pair image = unshifted;
        for (int k = 0; k < 3; ++k) {
          image.separation[k] -= na * a[k] + nb * b[k] + nc * c[k];
        }
        const bool counts = image.i != image.j || std::array{na, nb, nc} > std::array<Index, 3>{};
        if (counts && length_of(image.separation) < range) {
          found.push_back(image);
        }
      }
    }
  }
}

/// The nearest of the images from `first` on, of which there must be one.
std::vector<Pair>::iterator nearest_of(const Vector& unshifted, std::size_t first,
                                       std::vector<Pair>& found) {
  const double along =
      unshifted[0] * image_tie[0] + unshifted[1] * image_tie[1] + unshifted[2] * image_tie[2];
  const double sign = along < 0 ? -1 : 1;
  const auto distance = [&](const Pair& image) {
    const Vector& d = image.separation;
    return length_of(
        {d[0] - sign * image_tie[0], d[1] - sign * image_tie[1], d[2] - sign * image_tie[2]});
  };
  return std::ranges::min_element(found.begin() + first, found.end(), {}, distance);
}

std::set<std::pair<int, int>> set_of(std::span<const AtomPair> pairs) {
  std::set<std::pair<int, int>> ordered;
  for (const auto [i, j] : pairs) {
    ordered.emplace(std::min(i, j), std::max(i, j));
  }
  return ordered;
}

/// A function of r, and its derivative.
struct Curve {
  double value;
  double slope;
};

Curve switch_at(double r, const NonbondedOptions& options) {
  const double rc = options.cutoff;
  const double rs = options.switch_distance;
  if ((options.lj != LennardJones::namd_switch && options.lj != LennardJones::openmm_switch) ||
      r <= rs) {
    return {1, 0};
  }
  if (options.lj == LennardJones::namd_switch) {
    const double u = rc * rc - r * r;
    const double v = rc * rc + 2 * r * r - 3 * rs * rs;
    const double scale = std::pow(rc * rc - rs * rs, 3);
    return {u * u * v / scale, (4 * r * u * u - 4 * r * u * v) / scale};
  }
  const double y = (r - rs) / (rc - rs);
  return {1 - 10 * std::pow(y, 3) + 15 * std::pow(y, 4) - 6 * std::pow(y, 5),
          (-30 * y * y + 60 * std::pow(y, 3) - 30 * std::pow(y, 4)) / (rc - rs)};
}

/// r^-n with a shift, or with a switch of its force.
Curve power_at(double r, int n, const NonbondedOptions& options) {
  const double rc = options.cutoff;
  const double rs = options.switch_distance;
  const Curve plain{std::pow(r, -n), -n * std::pow(r, -n - 1)};
  if (options.lj == LennardJones::shifted) {
    return {plain.value - std::pow(rc, -n), plain.slope};
  }
  if (options.lj == LennardJones::force_switch) {
    const double m = n / 2.0;
    const double k = std::pow(rc, m) / (std::pow(rc, m) - std::pow(rs, m));
    const double gap = std::pow(r, -m) - std::pow(rc, -m);
    return r <= rs ? Curve{plain.value - std::pow(rs * rc, -m), plain.slope}
                   : Curve{k * gap * gap, -n * k * gap * std::pow(r, -m - 1)};
  }
  if (options.lj == LennardJones::gromacs_switch) {
    // The cubic that cancels the force and its slope at rc, by Hermite's interpolation.
    const double width = rc - rs;
    const double force = n * std::pow(rc, -n - 1);
    const double slope = -n * (n + 1) * std::pow(rc, -n - 2) * width;
    const auto added = [&](double y) {
      return Curve{width * (force * (y * y * y - y * y * y * y / 2) +
                            slope * (y * y * y * y / 4 - y * y * y / 3)),
                   force * (3 * y * y - 2 * y * y * y) + slope * (y * y * y - y * y)};
    };
    const Curve here = added(std::max(r - rs, 0.0) / width);
    return {plain.value + here.value - std::pow(rc, -n) - added(1).value, plain.slope + here.slope};
  }
  return plain;
}

/// -erf(α r) / r.
Curve correction_at(double r, double alpha) {
  const double gaussian = 2 * alpha * std::numbers::inv_sqrtpi * std::exp(-alpha * alpha * r * r);
  if (r == 0) {
    return {-gaussian, 0};
  }
  return {-std::erf(alpha * r) / r, (std::erf(alpha * r) / r - gaussian) / r};
}

/// Adds the forces and the virial of a pair with the energy U(r), and its atoms' halves of both.
void add_pair(const Pair& pair, const Curve& u, Forces& result) {
  const Vector& d = pair.separation;
  const double scale = u.slope == 0 ? 0 : -u.slope / length_of(d);
  for (int k = 0; k < 3; ++k) {
    result.forces[pair.i][k] += scale * d[k];
    result.forces[pair.j][k] -= scale * d[k];
    for (int l = 0; l < 3; ++l) {
      result.totals.virial[l][k] += scale * d[l] * d[k];
    }
  }
  const std::array products{d[0] * d[0], d[1] * d[1], d[2] * d[2],
                            d[0] * d[1], d[0] * d[2], d[1] * d[2]};
  for (const int atom : {pair.i, pair.j}) {
    result.atom_energies[atom] += u.value / 2;
    for (int k = 0; k < 6; ++k) {
      result.atom_virials[atom][k] += scale * products[k] / 2;
    }
  }
}

void add_excluded_terms(std::span<const Pair> excluded, const ForceField& field,
                        const NonbondedOptions& options, Forces& result) {
  const double k = options.coulomb == Coulomb::none ? 0 : options.coulomb_constant;
  std::map<std::pair<int, int>, Exception> exceptions;
  for (const Exception& pair : field.exceptions) {
    exceptions[{std::min(pair.i, pair.j), std::max(pair.i, pair.j)}] = pair;
  }
  for (const Pair& pair : excluded) {
    const double r = length_of(pair.separation);
    if (options.correct_exclusions) {
      const double charges = k * field.charges[pair.i] * field.charges[pair.j];
      const Curve curve = correction_at(r, options.ewald_alpha);
      result.totals.exclusion_energy += charges * curve.value;
      add_pair(pair, {charges * curve.value, charges * curve.slope}, result);
    }
    const Exception own = exceptions[{pair.i, pair.j}];
    if (own.epsilon != 0 || k * own.charge_product != 0) {
      const double ratio = std::pow(own.sigma / r, 6);
      const double lj = 4 * own.epsilon * (ratio * ratio - ratio);
      const double coulomb = k * own.charge_product / r;
      result.totals.exception_energy[0] += lj;
      result.totals.exception_energy[1] += coulomb;
      const double slope = -(4 * own.epsilon * (12 * ratio * ratio - 6 * ratio) + coulomb) / r;
      add_pair(pair, {lj + coulomb, slope}, result);
    }
  }
}

Curve coulomb_at(double r, const NonbondedOptions& options) {
  if (options.coulomb == Coulomb::plain) {
    return {1 / r, -1 / (r * r)};
  }
  if (options.coulomb == Coulomb::ewald) {
    const double alpha = options.ewald_alpha;
    const double gaussian = 2 * alpha * std::numbers::inv_sqrtpi * std::exp(-alpha * alpha * r * r);
    return {std::erfc(alpha * r) / r, -(std::erfc(alpha * r) / r + gaussian) / r};
  }
  const double rc = options.cutoff;
  const double krf = (options.dielectric - 1) / ((2 * options.dielectric + 1) * std::pow(rc, 3));
  return {1 / r + krf * r * r - (1 / rc + krf * rc * rc), -1 / (r * r) + 2 * krf * r};
}

} // namespace

std::vector<Pair> pairs(const Box& box, std::span<const Vector> positions, double cutoff,
                        std::span<const AtomPair> exclusions) {
  const auto excluded = set_of(exclusions);
  std::vector<Pair> found;
  for (int i = 0; i < std::ssize(positions); ++i) {
    for (int j = i; j < std::ssize(positions); ++j) {
      const Vector& u = positions[i];
      const Vector& v = positions[j];
      const Vector unshifted{u[0] - v[0], u[1] - v[1], u[2] - v[2]};
      const std::size_t first = found.size();
      add_images(box, {i, j, unshifted}, cutoff - cutoff_tie, found);
      // If the nearest image is out of range, so are all.
      if (excluded.contains({i, j}) && first < found.size()) {
        found.erase(nearest_of(unshifted, first, found));
      }
    }
  }
  return found;
}

std::vector<Pair> excluded_pairs(const Box& box, std::span<const Vector> positions,
                                 std::span<const AtomPair> exclusions) {
  std::vector<Pair> nearest;
  for (const auto& [i, j] : set_of(exclusions)) {
    const Vector& u = positions[i];
    const Vector& v = positions[j];
    const Vector unshifted{u[0] - v[0], u[1] - v[1], u[2] - v[2]};
    std::vector<Pair> images;
    for (int doublings = 0; images.empty(); ++doublings) {
      add_images(box, {i, j, unshifted}, std::ldexp(1.0, doublings), images);
    }
    nearest.push_back(*nearest_of(unshifted, 0, images));
  }
  return nearest;
}

Forces forces(std::span<const Pair> pairs, const ForceField& field, const NonbondedOptions& options,
              std::span<const Pair> excluded) {
  const auto type_count = std::lround(std::sqrt(field.c6.size()));
  const std::size_t atoms = field.charges.size();
  Forces result{std::vector<Vector>(atoms),
                {},
                std::vector<double>(atoms),
                std::vector<Kokkos::Array<double, 6>>(atoms)};
  add_excluded_terms(excluded, field, options, result);
  for (const auto& [i, j, d] : pairs) {
    const double c12 = field.c12[field.types[i] * type_count + field.types[j]];
    const double c6 = field.c6[field.types[i] * type_count + field.types[j]];
    const double charges = options.coulomb == Coulomb::none
                               ? 0
                               : options.coulomb_constant * field.charges[i] * field.charges[j];
    if (c12 == 0 && c6 == 0 && charges == 0) {
      continue; // They may lie on top of each other.
    }
    const double r = length_of(d);
    const Curve twelve = power_at(r, 12, options);
    const Curve six = power_at(r, 6, options);
    const Curve lj{c12 * twelve.value - c6 * six.value, c12 * twelve.slope - c6 * six.slope};
    const Curve taper = switch_at(r, options);
    const Curve coulomb = charges == 0 ? Curve{} : coulomb_at(r, options);
    result.totals.energy[0] += lj.value * taper.value;
    result.totals.energy[1] += charges * coulomb.value;
    const double slope = lj.slope * taper.value + lj.value * taper.slope + charges * coulomb.slope;
    add_pair({i, j, d}, {lj.value * taper.value + charges * coulomb.value, slope}, result);
  }
  return result;
}

} // namespace tercet::md_sched::reference
