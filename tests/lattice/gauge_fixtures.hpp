// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "fixtures.hpp"

#include <numbers>

namespace tercet::lattice::test {

inline constexpr Precision operator_precisions[] = {Precision::float64, Precision::float32,
                                                    Precision::half};
inline constexpr FieldOptions in_dr{.basis = Basis::degrand_rossi};

/// Every coefficient differs from the others.
inline DiracParameters lopsided_parameters(bool clover) {
  return {4.3, 0.4, 0.55, clover ? 0.3 : 0, clover ? 0.6 : 0, {-1, 1, 0, -1}, {0.1, 0, -0.3, 0.05}};
}

inline std::array<int, 4> coordinates_of(const Geometry& g, Index lex) {
  return {static_cast<int>(lex % g.x), static_cast<int>(lex / g.x % g.y),
          static_cast<int>(lex / g.x / g.y % g.z), static_cast<int>(lex / g.slice_volume())};
}

/// This rank's sites of an array in the order [lex][number].
inline Numbers block_of(const Partition& partition, const Numbers& numbers) {
  const Geometry& g = partition.whole();
  const Index per_site = std::ssize(numbers) / g.volume();
  Numbers block;
  for (Index lex = 0; lex < partition.local().volume(); ++lex) {
    Coordinates r = coordinates_of(partition.local(), lex);
    std::ranges::transform(r, partition.origin(), r.begin(), std::plus());
    const auto first =
        numbers.begin() + per_site * (r[0] + g.x * (r[1] + g.y * (r[2] + g.z * r[3])));
    block.insert(block.end(), first, first + per_site);
  }
  return block;
}

/// A random SU(3) matrix at each site, and what it does to fields.
class GaugeRotation {
public:
  explicit GaugeRotation(const Geometry& g)
      : g_(g), matrices_(numbers_of(random_gauge_field({}, g, 5, 99).links())) {}

  [[nodiscard]] Numbers operator()(const Numbers& psi) const {
    Numbers result(psi.size());
    for (Index k = 0; k < 3 * std::ssize(psi); ++k) {
      result[k / 3] += at(k / 36, k / 3 % 3, k % 3) * psi[k / 9 * 3 + k % 3];
    }
    return result;
  }

  /// Rotates the sink of a propagator.
  [[nodiscard]] Propagator operator()(const Propagator& quark) const {
    std::vector<Field> columns;
    columns.reserve(12);
    for (int j = 0; j < 12; ++j) {
      columns.push_back(field_of(g_, (*this)(numbers_of(quark.column(j / 3, j % 3))),
                                 quark.precision(), {.basis = quark.basis()}));
    }
    return Propagator(columns);
  }

  [[nodiscard]] GaugeField operator()(const GaugeField& gauge) const {
    const Numbers links = numbers_of(gauge.links());
    Numbers result(links.size());
    for (Index link = 0; link < 4 * g_.volume(); ++link) {
      auto r = coordinates_of(g_, link / 4);
      ++r[link % 4];
      const Index next = r[0] % g_.x + g_.x * (r[1] % g_.y + g_.y * (r[2] % g_.z)) +
                         g_.slice_volume() * (r[3] % g_.t);
      for (int k = 0; k < 81; ++k) {
        result[9 * link + k / 9] += at(link / 4, k / 27, k / 3 % 3) * links[9 * link + k % 9] *
                                    Kokkos::conj(at(next, k / 9 % 3, k % 3));
      }
    }
    return {g_, to_device({}, "links", result)};
  }

private:
  [[nodiscard]] Complex at(Index lex, Index row, Index column) const {
    return matrices_[36 * lex + 3 * row + column];
  }

  Geometry g_;
  Numbers matrices_;
};

} // namespace tercet::lattice::test
