#include <tercet/core/detail/arch/strict_math.hpp>
#include <tercet/core/detail/launch.hpp>
#include <tercet/core/detail/random.hpp>
#include <tercet/lattice/convert.hpp>
#include <tercet/lattice/source.hpp>

#include "distributed/extended_halo.hpp"
#include "field/checks.hpp"

#include <cmath>

namespace tercet::lattice {
namespace detail {

KOKKOS_INLINE_FUNCTION Complex noise_number(std::uint64_t seed, Index index) {
  constexpr double part = Kokkos::numbers::sqrt2 / 2;
  const std::uint64_t bits = random_bits(seed, index);
  return {(bits & 1U) == 0 ? part : -part, (bits & 2U) == 0 ? part : -part};
}

/// Runs over [lex][component].
struct DrawSource {
  Window window;
  View<Complex*> numbers;
  Profile profile;
  Kokkos::Array<int, 4> at;
  double radius;
  std::uint64_t seed;
  int components;
  int component; // -1 for noise in all of them, on every slice

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Torus& torus = window.outer;
    const Index lex = window(i / components);
    if (component < 0) {
      numbers(i) = noise_number(seed, lex * components + i % components);
    } else if (i % components != component || torus.coordinate(lex, 3) != at[3]) {
      numbers(i) = 0;
    } else if (profile == Profile::noise) {
      numbers(i) = noise_number(seed, lex);
    } else {
      double square = 0;
      for (int mu = 0; mu < 3; ++mu) {
        const int apart = Kokkos::abs(torus.coordinate(lex, mu) - at[mu]);
        const double distance = Kokkos::min(apart, torus.extent(mu) - apart);
        square += distance * distance;
      }
      const bool spread = profile == Profile::gaussian;
      numbers(i) = square == 0 ? 1 : spread ? Kokkos::exp(-square / radius / radius) : 0;
    }
  }
};

/// Runs over [site][spin] of some time slices.
struct SmearStep {
  Links links;
  View<const Complex*> in;
  View<Complex*> out;
  int spins;
  double weight;

  KOKKOS_FUNCTION void operator()(Index i) const {
    Complex sum[3];
    for (int c = 0; c < 3; ++c) {
      sum[c] = (1 - 6 * weight) * in(3 * i + c);
    }
    for (int side = 0; side < 6; ++side) {
      Index lex = i / spins;
      const ColourMatrix u = links.walk(lex, side / 2, side % 2 == 0 ? 1 : -1);
      const Complex* there = &in(3 * (lex * spins + i % spins));
      for (int c = 0; c < 3; ++c) {
        sum[c] += weight * (u.at[c][0] * there[0] + u.at[c][1] * there[1] + u.at[c][2] * there[2]);
      }
    }
    for (int c = 0; c < 3; ++c) {
      out(3 * i + c) = sum[c];
    }
  }
};

inline void draw_source(const ExecutionSpace& exec, const Partition& partition,
                        const Source& source, int component, const Field& field) {
  require(field.geometry() == partition.local(),
          "field: expected the geometry of the partition's blocks, ", partition.local(), ", got ",
          field.geometry());
  const int components = 3 * field.spins();
  const Index count = components * field.geometry().volume();
  const auto numbers = allocate<Complex*>(exec, "tercet::lattice::source", count);
  const auto& at = source.at;
  Kokkos::parallel_for("tercet::lattice::source", RangePolicy<>(exec, 0, count),
                       DrawSource{window_of(partition),
                                  numbers,
                                  source.profile,
                                  {at[0], at[1], at[2], at[3]},
                                  source.radius,
                                  source.seed,
                                  components,
                                  component});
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
  detail::require_enumerator("profile", source.profile, Profile::noise, "point, gaussian or noise");
  for (int mu = 0; mu < 4; ++mu) {
    const int extent = detail::Torus{partition.whole()}.extent(mu);
    require(source.at[mu] >= 0 && source.at[mu] < extent, "source: expected ", "xyzt"[mu],
            " from 0 to ", extent - 1, ", got ", source.at[mu]);
  }
  require(source.profile != Profile::gaussian ||
              (source.radius > 0 && detail::is_finite(source.radius)),
          "radius: expected a positive, finite number, got ", source.radius);
  require(spin >= 0 && spin < field.spins() && colour >= 0 && colour < 3,
          "source: expected a spin below ", field.spins(), " and a colour below 3, got ", spin,
          " and ", colour);
  detail::draw_source(exec, partition, source, 3 * spin + colour, field);
}

void fill_with_noise(const ExecutionSpace& exec, std::uint64_t seed, const Field& field) {
  fill_with_noise(exec, Partition(field.geometry()), seed, field);
}

void fill_with_noise(const ExecutionSpace& exec, const Partition& partition, std::uint64_t seed,
                     const Field& field) {
  detail::draw_source(exec, partition, {.seed = seed}, -1, field);
}

void validate(const Smearing& smearing) {
  constexpr int most_steps = 100000;
  const double width = smearing.width;
  require(width >= 0 && detail::is_finite(width),
          "width: expected a finite number of 0 or more, got ", width);
  require(smearing.steps >= 0 && smearing.steps <= most_steps, "steps: expected 0 to ", most_steps,
          ", got ", smearing.steps);
  // Stable means width^2 / (4 steps) <= 1 / 6, forgiving the rounding of the width.
  const double stable = std::ceil(1.5 * width * width * (1 - 1e-12));
  const double least = width == 0 ? 0 : std::max(width <= 2 ? stable - 1 : stable, 1.0);
  require(least <= most_steps, "width: expected one that is stable in ", most_steps, " steps, got ",
          width, ", which needs at least ", least);
  require(smearing.steps >= least, "steps: expected at least ", least, " for a smearing width of ",
          width,
          stable > least ? " (" + std::to_string(static_cast<int>(stable)) + " to damp every mode)"
                         : "",
          ", got ", smearing.steps,
          smearing.steps > 0 ? ", which is unstable" : ", which would not smear");
}

void smear(const ExecutionSpace& exec, const ConstGaugeField& gauge, const Smearing& smearing,
           const Field& field) {
  using detail::Complex;
  const Geometry& geometry = gauge.geometry();
  require(field.geometry() == geometry && field.sites() == Sites::all,
          "field: expected all sites of ", geometry, ", got ", field.sites(), " of ",
          field.geometry());
  validate(smearing);
  const Partition& partition = gauge.partition();
  const int t = smearing.t.value_or(0);
  require(t >= 0 && t < partition.whole().t, "t: expected a time slice from 0 to ",
          partition.whole().t - 1, ", got ", t);
  const int first = smearing.t ? t - partition.origin()[3] : 0;
  if (first < 0 || first >= geometry.t) {
    return;
  }

  const int slices = smearing.t ? 1 : geometry.t;
  const auto slices_of = [&](const View<Complex*>& numbers) {
    const Index per_slice = static_cast<Index>(numbers.size()) / geometry.t;
    return View<Complex*>(numbers.data() + first * per_slice, slices * per_slice);
  };
  const char* label = "tercet::lattice::smear";
  const int per_site = 3 * field.spins();
  const auto whole = allocate<Complex*>(exec, label, per_site * geometry.volume());
  export_field(exec, field, whole);
  const detail::ExtendedHalo halo(exec, partition, per_site, slices);
  const detail::Links links(halo.outer(),
                            detail::ExtendedHalo(exec, partition, 36, slices)
                                .padded(exec, slices_of(detail::Links(gauge).numbers)));
  View<Complex*> in = halo.padded(exec, slices_of(whole));
  View<Complex*> out = allocate<Complex*>(exec, label, in.size());
  for (int step = 0; step < smearing.steps; ++step) {
    Kokkos::parallel_for(label, detail::RangePolicy<>(exec, 0, static_cast<Index>(in.size()) / 3),
                         detail::SmearStep{links, in, out, field.spins(),
                                           smearing.width * smearing.width / (4 * smearing.steps)});
    halo.refresh(exec, out);
    std::swap(in, out);
  }
  halo.crop(exec, in, slices_of(whole));
  import_field(exec, whole, field);
  exec.fence(label);
}

} // namespace tercet::lattice
