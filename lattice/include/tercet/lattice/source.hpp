#pragma once

/// @file
/// Right-hand sides for a solver. Each call allocates a temporary copy of its field, and fences
/// `exec`.

#include <tercet/lattice/field.hpp>
#include <tercet/lattice/gauge.hpp>

#include <array>

namespace tercet::lattice {

/// What a source is on its time slice. It is zero on the others.
enum class Profile {
  point,    ///< 1 at its site.
  gaussian, ///< exp(-d^2 / radius^2) of the shortest periodic distance d, with no links.
  noise     ///< One of (+-1 +- i) / sqrt(2) at each site, drawn from the seed.
};

/// A function of the site, which `make_source` puts into one component.
struct Source {
  Profile profile = Profile::point; ///< Its shape.
  std::array<int, 4> at{};          ///< x, y, z and t, within the lattice.
  double radius = 0;                ///< Positive; read only for `gaussian`.
  std::uint64_t seed = 0;           ///< Read only for `noise`.
};

/// Sets one spin and colour of a field to the source, and all else to zero.
/// @throws Error for a site, spin or colour that the field lacks, or a radius that is not positive.
void make_source(const ExecutionSpace& exec, const Source& source, int spin, int colour,
                 const Field& field);

/// The same for this rank's block of a field.
void make_source(const ExecutionSpace& exec, const Partition& partition, const Source& source,
                 int spin, int colour, const Field& field);

/// Sets every component to one of (+-1 +- i) / sqrt(2). Every backend draws the same.
void fill_with_noise(const ExecutionSpace& exec, std::uint64_t seed, const Field& field);

/// The same for this rank's block of a field.
void fill_with_noise(const ExecutionSpace& exec, const Partition& partition, std::uint64_t seed,
                     const Field& field);

/// Chroma's gauge-invariant Gaussian smearing.
struct Smearing {
  double width = 0;                    ///< In lattice units.
  int steps = 0;                       ///< From about 1.5 width^2 (see `validate`) to 100,000.
  std::optional<int> t = std::nullopt; ///< The one slice to smear; by default all.
};

/// Throws an Error, which names the least number of steps, unless they suit the width. The
/// Laplacian's eigenvalues reach -12, so with fewer than 1.5 width^2 steps the roughest modes grow
/// exponentially. A width up to 2 may take one step less, as Chroma's tests do with width 2 in 5
/// steps: no mode then grows more than 5.4-fold.
void validate(const Smearing& smearing);

/// `steps` times, s += width^2 / (4 steps) Lap s, with the covariant spatial Laplacian.
/// @param field Holds all sites of the gauge field's geometry.
/// @throws Error for another field, for a slice outside the lattice, and as `validate` does.
void smear(const ExecutionSpace& exec, const ConstGaugeField& gauge, const Smearing& smearing,
           const Field& field);

} // namespace tercet::lattice
