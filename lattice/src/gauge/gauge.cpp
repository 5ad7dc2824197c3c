// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/core/detail/arch/strict_math.hpp>
#include <tercet/core/detail/launch.hpp>
#include <tercet/core/detail/random.hpp>
#include <tercet/lattice/gauge.hpp>

#include "distributed/extended_halo.hpp"
#include "field/checks.hpp"

#include <cmath>

namespace tercet::lattice {
namespace detail {

struct DrawLinks {
  Links links;
  Window window;
  double spread;
  std::uint64_t seed;

  KOKKOS_FUNCTION void operator()(Index link) const {
    const Index in_whole = 4 * window(link / 4) + link % 4;
    ColourMatrix u{};
    for (int k = 0; k < 6; ++k) {
      const Index first = 12 * in_whole + 2 * k;
      u.at[k / 3][k % 3] =
          Complex(k % 4 == 0 ? 1 : 0, 0) +
          spread * Complex(2 * random_unit(seed, first) - 1, 2 * random_unit(seed, first + 1) - 1);
    }
    make_special_unitary(u);
    links(link / 4, static_cast<int>(link % 4)) = u;
  }
};

struct MeasureLinks {
  Links links;

  KOKKOS_FUNCTION void operator()(Index link, double& largest_square) const {
    const ColourMatrix u = links(link / 4, static_cast<int>(link % 4));
    const Complex errors[] = {u.row_product(0, 0) - 1.0,   u.row_product(1, 1) - 1.0,
                              u.row_product(0, 1),         u.at[2][0] - u.third_row(0),
                              u.at[2][1] - u.third_row(1), u.at[2][2] - u.third_row(2)};
    for (const Complex& error : errors) {
      const double square = error.real() * error.real() + error.imag() * error.imag();
      largest_square = is_nan(square) ? Kokkos::Experimental::infinity_v<double>
                                      : Kokkos::max(largest_square, square);
    }
  }
};

struct SumPlaquettes {
  PaddedLinks gauge;

  KOKKOS_FUNCTION void operator()(Index lex, double& sum) const {
    for (int nu = 1; nu < 4; ++nu) {
      for (int mu = 0; mu < nu; ++mu) {
        Index site = gauge.window(lex);
        const ColourMatrix staple = gauge.links.staple(site, mu, 1, nu, 1);
        const ColourMatrix loop = staple * gauge.links.walk(site, nu, -1);
        sum += loop.trace().real();
      }
    }
  }
};

/// Sums wrap around, so their order does not matter.
struct HashLinks {
  View<const Complex*> numbers;
  Window window;

  KOKKOS_FUNCTION void operator()(Index lex, std::uint64_t& sum) const {
    const Index first = 72 * window(lex);
    for (int k = 0; k < 36; ++k) {
      const Complex number = numbers(36 * lex + k);
      sum += random_bits(random_bits(0, first + 2 * k),
                         Kokkos::bit_cast<std::uint64_t>(number.real())) +
             random_bits(random_bits(0, first + 2 * k + 1),
                         Kokkos::bit_cast<std::uint64_t>(number.imag()));
    }
  }
};

inline void draw_links(const ExecutionSpace& exec, const ConstGaugeField& gauge, double spread,
                       std::uint64_t seed) {
  Kokkos::parallel_for("tercet::lattice::draw_links",
                       RangePolicy<>(exec, 0, 4 * gauge.geometry().volume()),
                       DrawLinks{Links(gauge), window_of(gauge.partition()), spread, seed});
}

} // namespace detail

GaugeField::GaugeField(const ExecutionSpace& exec, const std::string& label,
                       const Geometry& geometry)
    : GaugeField(detail::blank_gauge_field(exec, label, Partition(geometry))) {
  detail::draw_links(exec, *this, 0, 0);
}

GaugeField random_gauge_field(const ExecutionSpace& exec, const Geometry& geometry, double spread,
                              std::uint64_t seed) {
  return random_gauge_field(exec, Partition(geometry), spread, seed);
}

GaugeField random_gauge_field(const ExecutionSpace& exec, const Partition& partition, double spread,
                              std::uint64_t seed) {
  require(spread >= 0 && spread <= 1e6, "spread: expected 0 to 1e6, got ", spread);
  GaugeField gauge = detail::blank_gauge_field(exec, "tercet::lattice::random_links", partition);
  detail::draw_links(exec, gauge, spread, seed);
  return gauge;
}

double distance_from_su3(const ExecutionSpace& exec, const ConstGaugeField& gauge) {
  double square = 0;
  Kokkos::parallel_reduce("tercet::lattice::distance_from_su3",
                          detail::RangePolicy<>(exec, 0, 4 * gauge.geometry().volume()),
                          detail::MeasureLinks{detail::Links(gauge)}, Kokkos::Max<double>(square));
  return std::sqrt(gauge.partition().ranks().max(square));
}

double plaquette(const ExecutionSpace& exec, const ConstGaugeField& gauge) {
  double sum = 0;
  Kokkos::parallel_reduce("tercet::lattice::plaquette",
                          detail::RangePolicy<>(exec, 0, gauge.geometry().volume()),
                          detail::SumPlaquettes{detail::padded_links(exec, gauge)}, sum);
  return gauge.partition().sum(sum) /
         (18.0 * static_cast<double>(gauge.partition().whole().volume()));
}

std::uint64_t fingerprint(const ExecutionSpace& exec, const ConstGaugeField& gauge) {
  std::uint64_t block_sum = 0;
  Kokkos::parallel_reduce(
      "tercet::lattice::fingerprint", detail::RangePolicy<>(exec, 0, gauge.geometry().volume()),
      detail::HashLinks{gauge.links(), detail::window_of(gauge.partition())}, block_sum);
  std::uint64_t sum = 0;
  for (const auto& of_rank : gauge.partition().ranks().gather(std::vector{block_sum})) {
    sum += of_rank.front();
  }
  return sum;
}

} // namespace tercet::lattice
