#include <tercet/core/launch.hpp>
#include <tercet/core/random.hpp>
#include <tercet/lattice/gauge.hpp>

#include "detail/checks.hpp"
#include "detail/links.hpp"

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
  double spread;
  std::uint64_t seed;

  KOKKOS_FUNCTION void operator()(Index link) const {
    ColourMatrix u{};
    for (int k = 0; k < 6; ++k) {
      const Index first = 12 * link + 2 * k;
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
      largest_square = Kokkos::isnan(square) ? Kokkos::Experimental::infinity_v<double>
                                             : Kokkos::max(largest_square, square);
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
                                    const Geometry& geometry) {
  validate(geometry);
  return {geometry, allocate<Complex*>(exec, label, 36 * geometry.volume())};
}

inline void draw_links(const ExecutionSpace& exec, const GaugeField& gauge, double spread,
                       std::uint64_t seed) {
  Kokkos::parallel_for("tercet::lattice::draw_links",
                       RangePolicy<>(exec, 0, 4 * gauge.geometry().volume()),
                       DrawLinks{Links(gauge), spread, seed});
}

} // namespace detail

GaugeField::GaugeField(const ExecutionSpace& exec, const std::string& label,
                       const Geometry& geometry)
    : GaugeField(detail::blank_gauge_field(exec, label, geometry)) {
  detail::draw_links(exec, *this, 0, 0);
}

GaugeField::GaugeField(const Geometry& geometry, const View<Kokkos::complex<double>*>& links)
    : geometry_(geometry), links_(links) {
  validate(geometry);
  detail::require_size("links", links, 36 * geometry.volume());
}

GaugeField random_gauge_field(const ExecutionSpace& exec, const Geometry& geometry, double spread,
                              std::uint64_t seed) {
  detail::require(spread >= 0 && spread <= 1e6, "spread: expected 0 to 1e6, got ", spread);
  GaugeField gauge = detail::blank_gauge_field(exec, "tercet::lattice::random_links", geometry);
  detail::draw_links(exec, gauge, spread, seed);
  return gauge;
}

double distance_from_su3(const ExecutionSpace& exec, const GaugeField& gauge) {
  double square = 0;
  Kokkos::parallel_reduce("tercet::lattice::distance_from_su3",
                          detail::RangePolicy<>(exec, 0, 4 * gauge.geometry().volume()),
                          detail::MeasureLinks{detail::Links(gauge)}, Kokkos::Max<double>(square));
  return std::sqrt(square);
}

GaugeField ape_smear(const ExecutionSpace& exec, const GaugeField& gauge, double factor,
                     int steps) {
  detail::require(factor >= 0 && factor <= 1e6, "factor: expected 0 to 1e6, got ", factor);
  detail::require(steps >= 1 && steps <= 1000, "steps: expected 1 to 1000, got ", steps);
  const double distance = distance_from_su3(exec, gauge);
  detail::require(distance < 0.01, "gauge: expected links in SU(3), got one that is off by ",
                  distance);
  GaugeField result = gauge;
  for (int step = 0; step < steps; ++step) {
    const GaugeField next =
        detail::blank_gauge_field(exec, "tercet::lattice::smeared_links", gauge.geometry());
    Kokkos::parallel_for("tercet::lattice::ape_smear",
                         detail::RangePolicy<>(exec, 0, 4 * gauge.geometry().volume()),
                         detail::ApeStep{detail::Links(result), detail::Links(next), factor});
    exec.fence("tercet::lattice::ape_smear");
    result = next;
  }
  return result;
}

} // namespace tercet::lattice
