// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// Right-hand sides for a solver. Each call allocates a temporary copy of its field, and fences
/// `exec`.

#include <tercet/lattice/covariant.hpp>
#include <tercet/lattice/momentum.hpp>

#include <array>

namespace tercet::lattice {

/// What a source is on its time slice. It is zero on the others.
enum class Profile {
  point,    ///< 1 at its site.
  gaussian, ///< exp(-d^2 / radius^2) of the shortest periodic distance d, with no links.
  noise,    ///< One of (+-1 +- i) / sqrt(2) at each site, drawn from the seed.
  wall      ///< 1 at every site. With a momentum, it is a plane wave.
};

/// A function of the site, which `make_source` puts into one component.
struct Source {
  Profile profile = Profile::point; ///< Its shape.
  std::array<int, 4> at{};          ///< x, y, z and t, within the lattice.
  double radius = 0;                ///< Positive; read only for `gaussian`.
  std::uint64_t seed = 0;           ///< Read only for `noise`.
  Momentum momentum{};              ///< Multiplies the profile by exp(+i p.(r - at)).
};

/// Sets one spin and colour of a field to the source, and all else to zero.
/// @throws Error for a site, spin or colour that the field lacks, or a radius that is not positive.
void make_source(const ExecutionSpace& exec, const Source& source, int spin, int colour,
                 const Field& field);

/// The same for this rank's block of a field.
void make_source(const ExecutionSpace& exec, const Partition& partition, const Source& source,
                 int spin, int colour, const Field& field);

/// A part of a field's components. What is not given is not restricted.
struct Dilution {
  std::optional<int> spin = std::nullopt;   ///< The one spin.
  std::optional<int> colour = std::nullopt; ///< The one colour.
  std::optional<int> t = std::nullopt;      ///< The one time slice.
  /// With `t`, all slices that differ from it by a multiple of this, which divides their number.
  std::optional<int> t_period = std::nullopt;
};

/// Sets each component of the part to one of (+-1 +- i) / sqrt(2), and all others to zero. Every
/// backend draws the same, and the parts of one seed add up to its whole field.
/// @throws Error for a part that the field lacks.
void fill_with_noise(const ExecutionSpace& exec, std::uint64_t seed, const Field& field,
                     const Dilution& part = {});

/// The same for this rank's block of a field.
void fill_with_noise(const ExecutionSpace& exec, const Partition& partition, std::uint64_t seed,
                     const Field& field, const Dilution& part = {});

} // namespace tercet::lattice
