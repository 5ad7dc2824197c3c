// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// A density or an orbital at the points of a box, as for a cube file. Lengths are in bohr. The
/// calls build their own plans, allocate, and fence `exec`.

#include <tercet/core/ranks.hpp>
#include <tercet/core/types.hpp>
#include <tercet/grid/func.hpp>
#include <tercet/grid/system.hpp>

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace tercet::grid {

/// An orbital, and how much its square counts in a density.
struct WeightedOrbital {
  std::vector<double> coefficients; ///< One for each basis function of the system.
  double weight = 1;                ///< Its occupation; negative for beta in a spin density.
};

/// The points origin + i steps[0] + j steps[1] + k steps[2].
struct Box {
  Vec3 origin{};              ///< The first point.
  Mat3 steps{};               ///< Between neighbours along each axis.
  Int3 shape{};               ///< The number of points along each axis.
  std::optional<Mat3> cell{}; ///< If there is one, the values repeat with it.
  bool fills_cell = false;    ///< If not, a box with a cell is a window into the crystal.

  /// The number of points.
  [[nodiscard]] Index size() const { return Index{shape[0]} * shape[1] * shape[2]; }
};

/// What is already decided about a box.
struct BoxOptions {
  std::optional<Vec3> origin{}; ///< By default, such that the atoms are in the middle; 0 in a cell.
  std::optional<double>
      step{}; ///< By default 0.2, or more if that would give over 8 million points.
  std::optional<Int3> shape{}; ///< By default, enough to hold the orbitals or to fill the cell.
  std::optional<Mat3> cell{};  ///< By default the system's. With an open system, it repeats that.
};

/// Checks what can be checked without a system.
/// @throws Error that names the option which is out of range.
void validate(const BoxOptions& options);

/// Checks that a cell can hold so many atoms, which also bounds the work of sums over its images.
/// @throws Error that starts with `name` if the edges lie in a plane, if two faces are within 1
///   bohr, or if an atom has less than 2 bohr^3.
void validate_cell(const char* name, const Mat3& cell, std::size_t atoms);

/// Chooses what the options leave open. Without a cell, the box reaches at least 6 bohr beyond the
/// atoms, and further if the orbitals are diffuse.
/// @throws Error as `validate` does, for a cell too small for its atoms, or for over 2^27 points.
Box choose_box(const System& system, std::span<const WeightedOrbital> orbitals,
               const BoxOptions& options = {});

/// Values in a box, in host memory.
struct Volume {
  Box box;                    ///< The points.
  std::vector<double> values; ///< Indexed [i][j][k], with k fastest.
};

/// Called between the steps of a long call, about every second on a CPU. An exception from it ends
/// the call. Giving one may change the last bits of the values.
using Checkpoint = std::function<void()>;

/// The sum over orbitals of their weight times their square. If the system has a cell, each basis
/// function is a sum over its images; if only the box has one, the result is.
/// @param ranks Share the work. Each gives the same arguments, and receives all values.
/// @param func Func::density, or Func::tau for half the squared gradient in place of the square.
/// @throws Error if an orbital has the wrong length or is not finite, if the box lacks the system's
///   cell, or if its steps are too fine for the reach of the basis.
Volume sample_density(const ExecutionSpace& exec, const Ranks& ranks, const System& system,
                      std::span<const WeightedOrbital> orbitals, const Box& box,
                      Func func = Func::density, const Checkpoint& checkpoint = {});

/// The same in this process alone.
inline Volume sample_density(const ExecutionSpace& exec, const System& system,
                             std::span<const WeightedOrbital> orbitals, const Box& box,
                             Func func = Func::density) {
  return sample_density(exec, Ranks(), system, orbitals, box, func);
}

/// One signed orbital, summed over images if the box has a cell.
/// @param ranks Share the work. Each gives the same arguments, and receives all values.
/// @param coefficients One for each basis function of the system.
/// @throws Error as sample_density does.
Volume sample_orbital(const ExecutionSpace& exec, const Ranks& ranks, const System& system,
                      std::span<const double> coefficients, const Box& box,
                      const Checkpoint& checkpoint = {});

/// The same in this process alone.
inline Volume sample_orbital(const ExecutionSpace& exec, const System& system,
                             std::span<const double> coefficients, const Box& box) {
  return sample_orbital(exec, Ranks(), system, coefficients, box);
}

} // namespace tercet::grid
