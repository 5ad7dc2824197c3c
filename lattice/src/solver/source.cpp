// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/core/detail/arch/strict_math.hpp>
#include <tercet/core/detail/launch.hpp>
#include <tercet/core/detail/random.hpp>
#include <tercet/lattice/convert.hpp>
#include <tercet/lattice/source.hpp>

#include "field/site_factor.hpp"
#include "gauge/links.hpp"

namespace tercet::lattice {
namespace detail {

KOKKOS_INLINE_FUNCTION Complex noise_number(std::uint64_t seed, Index index) {
  constexpr double part = Kokkos::numbers::sqrt2 / 2;
  const std::uint64_t bits = random_bits(seed, index);
  return {(bits & 1U) == 0 ? part : -part, (bits & 2U) == 0 ? part : -part};
}

/// A Source at a site of the whole lattice.
struct SourceValue {
  Torus torus;
  PlaneWave wave;
  Profile profile;
  int at[3];
  double radius;
  std::uint64_t seed;

  KOKKOS_FUNCTION Complex operator()(Index lex, int /*component*/) const {
    const Pair<double> phase = wave(lex);
    return Complex(phase.re, phase.im) * envelope(lex);
  }

  KOKKOS_FUNCTION Complex envelope(Index lex) const {
    if (profile == Profile::noise) {
      return noise_number(seed, lex);
    }
    double square = 0;
    for (int mu = 0; mu < 3 && profile != Profile::wall; ++mu) {
      const int apart = Kokkos::abs(torus.coordinate(lex, mu) - at[mu]);
      const double distance = Kokkos::min(apart, torus.extent(mu) - apart);
      square += distance * distance;
    }
    const bool spread = profile == Profile::gaussian;
    return square == 0 ? 1 : spread ? Kokkos::exp(-square / radius / radius) : 0;
  }
};

/// Another number for each component.
struct NoiseValue {
  std::uint64_t seed;
  int components;

  KOKKOS_FUNCTION Complex operator()(Index lex, int component) const {
    return noise_number(seed, lex * components + component);
  }
};

/// Runs over [lex][component], and writes a value to those of a Dilution.
template <class Value>
struct FillPart {
  Value value;
  Window window;
  View<Complex*> numbers;
  int components;
  int spin;   // or -1 for all
  int colour; // likewise
  int t;
  int t_period;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const auto component = static_cast<int>(i % components);
    numbers(i) = 0;
    if ((spin < 0 || component / 3 == spin) && (colour < 0 || component % 3 == colour)) {
      if (const Index lex = window(i / components);
          (window.outer.coordinate(lex, 3) - t) % t_period == 0) {
        numbers(i) = value(lex, component);
      }
    }
  }
};

template <class Value>
void fill_part(const ExecutionSpace& exec, const Partition& partition, const Value& value,
               const Dilution& part, const Field& field) {
  require_block(partition, "field", field);
  const int spin = part.spin.value_or(0);
  const int colour = part.colour.value_or(0);
  require(spin >= 0 && spin < field.spins() && colour >= 0 && colour < 3,
          "source: expected a spin below ", field.spins(), " and a colour below 3, got ", spin,
          " and ", colour);
  const int slices = partition.whole().t;
  require_slice(partition.whole(), part.t.value_or(0));
  require(part.t || !part.t_period, "t_period: expected t too");
  const int period = part.t ? part.t_period.value_or(slices) : 1;
  require(period > 0 && slices % period == 0, "t_period: expected a divisor of ", slices, ", got ",
          period);

  const int components = 3 * field.spins();
  const Index count = components * field.geometry().volume();
  const auto numbers = allocate<Complex*>(exec, "tercet::lattice::source", count);
  Kokkos::parallel_for("tercet::lattice::source", RangePolicy<>(exec, 0, count),
                       FillPart<Value>{value, window_of(partition), numbers, components,
                                       part.spin.value_or(-1), part.colour.value_or(-1),
                                       part.t.value_or(0), period});
  import_field(exec, numbers, field);
  exec.fence("tercet::lattice::source");
}

} // namespace detail

void make_source(const ExecutionSpace& exec, const Source& source, int spin, int colour,
                 const Field& field) {
  make_source(exec, Partition(field.geometry()), source, spin, colour, field);
}

void make_source(const ExecutionSpace& exec, const Partition& partition, const Source& source,
                 int spin, int colour, const Field& field) {
  detail::require_enumerator("profile", source.profile, Profile::wall,
                             "point, gaussian, noise or wall");
  const Geometry& whole = partition.whole();
  const auto& at = source.at;
  detail::require_site("source", whole, at);
  require(source.profile != Profile::gaussian ||
              (source.radius > 0 && detail::is_finite(source.radius)),
          "radius: expected a positive, finite number, got ", source.radius);
  const detail::SourceValue value{{whole},        {whole, source.momentum, at},
                                  source.profile, {at[0], at[1], at[2]},
                                  source.radius,  source.seed};
  detail::fill_part(exec, partition, value, {spin, colour, at[3]}, field);
}

void fill_with_noise(const ExecutionSpace& exec, std::uint64_t seed, const Field& field,
                     const Dilution& part) {
  fill_with_noise(exec, Partition(field.geometry()), seed, field, part);
}

void fill_with_noise(const ExecutionSpace& exec, const Partition& partition, std::uint64_t seed,
                     const Field& field, const Dilution& part) {
  detail::fill_part(exec, partition, detail::NoiseValue{seed, 3 * field.spins()}, part, field);
}

} // namespace tercet::lattice
