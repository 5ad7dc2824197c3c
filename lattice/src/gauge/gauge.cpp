#include <tercet/core/detail/arch/strict_math.hpp>
#include <tercet/core/detail/launch.hpp>
#include <tercet/core/detail/random.hpp>
#include <tercet/lattice/gauge.hpp>

#include "distributed/extended_halo.hpp"
#include "field/checks.hpp"

#include <cmath>

namespace tercet::lattice {
namespace detail {

/// Gram-Schmidt on the first two rows.
KOKKOS_INLINE_FUNCTION void make_special_unitary(ColourMatrix& u) {
  for (int row = 0; row < 2; ++row) {
    const Complex overlap = row == 0 ? Complex(0) : u.row_product(0, 1);
    for (int k = 0; k < 3; ++k) {
      u.at[row][k] -= overlap * u.at[0][k];
    }
    const double norm = Kokkos::sqrt(u.row_product(row, row).real());
    for (Complex& number : u.at[row]) {
      number /= norm;
    }
  }
  for (int k = 0; k < 3; ++k) {
    u.at[2][k] = u.third_row(k);
  }
}

/// Turns v in each SU(2) subgroup in turn, until Re tr(v w^+) is at its maximum.
KOKKOS_INLINE_FUNCTION void turn_towards(const ColourMatrix& w, ColourMatrix& v) {
  constexpr int most_sweeps = 1000;
  const ColourMatrix w_adjoint = w.adjoint();
  double turned = 1; // the sum of a sweep's squared sines
  for (int sweep = 0; sweep < most_sweeps && turned > 1e-29; ++sweep) {
    turned = 0;
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      const ColourMatrix p = v * w_adjoint;
      Complex a = Kokkos::conj(p.at[i][i]) + p.at[j][j];
      Complex b = Kokkos::conj(p.at[j][i]) - p.at[i][j];
      const double sine = a.imag() * a.imag() + b.real() * b.real() + b.imag() * b.imag();
      const double size = a.real() * a.real() + sine;
      if (size == 0) {
        continue;
      }
      turned += a.real() < 0 ? 1 : sine / size;
      a /= Kokkos::sqrt(size);
      b /= Kokkos::sqrt(size);
      for (int k = 0; k < 3; ++k) {
        const Complex upper = v.at[i][k];
        v.at[i][k] = a * upper + b * v.at[j][k];
        v.at[j][k] = Kokkos::conj(a) * v.at[j][k] - Kokkos::conj(b) * upper;
      }
    }
  }
}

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
        sum += (loop.at[0][0] + loop.at[1][1] + loop.at[2][2]).real();
      }
    }
  }
};

struct ApeStep {
  Links in;
  Links out;
  double factor;

  KOKKOS_FUNCTION void operator()(Index link) const {
    const Index lex = link / 4;
    const auto mu = static_cast<int>(link % 4);
    ColourMatrix u = in(lex, mu);
    if (mu < 3) {
      ColourMatrix sum{};
      sum.add(factor, u);
      for (int side = 0; side < 4; ++side) {
        Index site = lex;
        sum.add(1, in.staple(site, (mu + 1 + side / 2) % 3, side % 2 == 0 ? 1 : -1, mu, 1));
      }
      make_special_unitary(u);
      turn_towards(sum, u);
    }
    out(lex, mu) = u;
  }
};

inline GaugeField blank_gauge_field(const ExecutionSpace& exec, const std::string& label,
                                    const Partition& partition) {
  return {partition, allocate<Complex*>(exec, label, 36 * partition.local().volume())};
}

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

GaugeField ape_smear(const ExecutionSpace& exec, const ConstGaugeField& gauge, double factor,
                     int steps) {
  require(factor >= 0 && factor <= 1e6, "factor: expected 0 to 1e6, got ", factor);
  require(steps >= 1 && steps <= 1000, "steps: expected 1 to 1000, got ", steps);
  const double distance = distance_from_su3(exec, gauge);
  require(distance < 0.01, "gauge: expected links in SU(3), got one that is off by ", distance);
  const char* label = "tercet::lattice::ape_smear";
  const detail::ExtendedHalo halo(exec, gauge.partition(), 36);
  detail::Links links(halo.outer(), halo.padded(exec, detail::Links(gauge).numbers));
  for (int step = 0; step < steps; ++step) {
    const detail::Links next(halo.outer(),
                             allocate<detail::Complex*>(exec, label, links.numbers.size()));
    Kokkos::parallel_for(label, detail::RangePolicy<>(exec, 0, 4 * halo.outer().volume()),
                         detail::ApeStep{links, next, factor});
    halo.refresh(exec, next.numbers);
    links = next;
  }
  if (!halo.exist()) {
    return {gauge.partition(), links.numbers};
  }
  GaugeField result = detail::blank_gauge_field(exec, label, gauge.partition());
  halo.crop(exec, links.numbers, result.links());
  exec.fence(label);
  return result;
}

} // namespace tercet::lattice
