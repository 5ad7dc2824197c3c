#include <tercet/md_sched/reference.hpp>

#include <algorithm>
#include <array>
#include <cmath>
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

/// Erases the nearest of the images from `first` on. If that is out of range, so are all.
void erase_nearest(const Vector& unshifted, std::size_t first, std::vector<Pair>& found) {
  const double along =
      unshifted[0] * image_tie[0] + unshifted[1] * image_tie[1] + unshifted[2] * image_tie[2];
  const double sign = along < 0 ? -1 : 1;
  const auto distance = [&](const Pair& image) {
    const Vector& d = image.separation;
    return length_of(
        {d[0] - sign * image_tie[0], d[1] - sign * image_tie[1], d[2] - sign * image_tie[2]});
  };
  if (first < found.size()) {
    found.erase(std::ranges::min_element(found.begin() + first, found.end(), {}, distance));
  }
}

/// A function of r, and its derivative.
struct Curve {
  double value;
  double slope;
};

Curve switch_at(double r, const NonbondedOptions& options) {
  const double rc = options.cutoff;
  const double rs = options.switch_distance;
  if (options.lj == LennardJones::plain || r <= rs) {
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
  std::set<std::pair<int, int>> excluded;
  for (const auto [i, j] : exclusions) {
    excluded.emplace(std::min(i, j), std::max(i, j));
  }
  std::vector<Pair> found;
  for (int i = 0; i < std::ssize(positions); ++i) {
    for (int j = i; j < std::ssize(positions); ++j) {
      const Vector& u = positions[i];
      const Vector& v = positions[j];
      const Vector unshifted{u[0] - v[0], u[1] - v[1], u[2] - v[2]};
      const std::size_t first = found.size();
      add_images(box, {i, j, unshifted}, cutoff - cutoff_tie, found);
      if (excluded.contains({i, j})) {
        erase_nearest(unshifted, first, found);
      }
    }
  }
  return found;
}

Forces forces(std::span<const Pair> pairs, const ForceField& field,
              const NonbondedOptions& options) {
  const auto type_count = std::lround(std::sqrt(field.c6.size()));
  Forces result{std::vector<Vector>(field.charges.size()), {}};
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
    const double repulsion = c12 / std::pow(r, 12);
    const double attraction = c6 / std::pow(r, 6);
    const Curve lj{repulsion - attraction, (6 * attraction - 12 * repulsion) / r};
    const Curve taper = switch_at(r, options);
    const Curve coulomb = charges == 0 ? Curve{} : coulomb_at(r, options);
    result.totals.energy[0] += lj.value * taper.value;
    result.totals.energy[1] += charges * coulomb.value;
    const double slope = lj.slope * taper.value + lj.value * taper.slope + charges * coulomb.slope;
    for (int k = 0; k < 3; ++k) {
      const double force = -slope * d[k] / r;
      result.forces[i][k] += force;
      result.forces[j][k] -= force;
      for (int l = 0; l < 3; ++l) {
        result.totals.virial[l][k] += d[l] * force;
      }
    }
  }
  return result;
}

} // namespace tercet::md_sched::reference
