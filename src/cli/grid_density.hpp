#pragma once

// The parts of `tercet grid density`. Lengths are in bohr.

#include "io/molden.hpp"
#include "io/volume.hpp"

#include <tercet/grid.hpp>

#include <optional>
#include <vector>

namespace tercet::cli {

inline grid::Vec3 to_vec3(const io::Point& point) {
  return {point[0], point[1], point[2]};
}

/// What the user said about the points. An empty list is an option not given.
struct BoxOptions {
  std::vector<double> origin;
  std::optional<double> step;
  std::vector<int> shape;
  std::vector<double> cell;
};

/// The points origin + i steps[0] + j steps[1] + k steps[2].
struct DensityBox {
  grid::Vec3 origin{};
  grid::Mat3 steps{};
  grid::Int3 shape{};
  std::optional<grid::Mat3> cell{};
  bool fills_cell = false; ///< If not, a box with a cell is a window into the crystal.
};

/// Checks the options, and chooses what they leave open.
DensityBox choose_box(const BoxOptions& options, const std::vector<io::Nucleus>& atoms);

/// The file's basis, with open boundaries and an atom for each centre.
grid::System system_of(const io::Molden& file);

/// How far C^T S C is from the identity, within each spin.
struct Orthonormality {
  double error = 0; ///< The largest deviation of an entry.
  /// The largest deviation over |c_i| |c_j|, kept from 1 to 1000, since rounding in the file grows
  /// with the coefficients of a nearly dependent basis.
  double scaled_error = 0;
  std::size_t first = 0, second = 0; ///< The orbitals of scaled_error, from 0.
  double overlap = 0;                ///< Their overlap.
};

Orthonormality check_orbitals(const io::Molden& file, const grid::System& system);

/// The occupation of each orbital or, for `spin`, its alpha minus its beta electrons.
std::vector<double> orbital_weights(const io::Molden& file, bool spin);

/// P = sum_i weights[i] c_i c_i^T.
std::vector<double> density_matrix(const io::Molden& file, const std::vector<double>& weights);

/// sum_mn P_mn func(m, n) in the box. If the system has a cell, each basis function is a sum over
/// images; if only the box has one, the result is.
io::Volume sample_density(const grid::System& system, const std::vector<double>& matrix,
                          grid::Func func, const DensityBox& box);

/// sum_m coefficients[m] m(r) in the box, summed over images if that has a cell.
io::Volume sample_orbital(const grid::System& system, const std::vector<double>& coefficients,
                          const DensityBox& box);

} // namespace tercet::cli
