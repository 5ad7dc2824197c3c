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

/// Checks what can be checked without the file.
void check_box_options(const BoxOptions& options);

/// Chooses what the options leave open. An open box holds the orbitals that have these weights.
DensityBox choose_box(const BoxOptions& options, const io::Molden& file,
                      const std::vector<double>& weights);

/// The basis, with open boundaries and an atom for each centre.
grid::System system_of(const io::Molden& file, const std::vector<io::MoldenCentre>& centres);

/// How far C^T S C is from the identity, within each spin.
struct Orthonormality {
  double error = 0; ///< The largest deviation of an entry.
  /// The largest deviation over |c_i| |c_j|, kept from 1 to 1000, since rounding in the file grows
  /// with the coefficients of a nearly dependent basis.
  double scaled_error = 0;
  std::size_t first = 0, second = 0; ///< The orbitals of scaled_error, from 0.
  double overlap = 0;                ///< Their overlap.
  /// Like scaled_error, for orbitals that need not be normalised. Dyson orbitals, for example, only
  /// have <i|j>^2 <= (1 - <i|i>) (1 - <j|j>), and this is how far an overlap passes that bound.
  double excess = 0;
  std::vector<double> norms{}; ///< Of each orbital.
};

Orthonormality check_orbitals(const io::Molden& file, const std::vector<double>& overlap);

/// An estimate of the size of C^T S C - 1, in a time that grows only with the size of C and S. The
/// coefficients are first multiplied by `factors`.
double estimate_error(const io::Molden& file, const std::vector<double>& factors,
                      const std::vector<double>& overlap);

/// P = sum_i weights[i] c_i c_i^T.
std::vector<double> density_matrix(const io::Molden& file, const std::vector<double>& weights);

struct ReadingOptions {
  std::string convention; ///< If empty, the orbitals decide.
  std::optional<grid::Mat3> cell;
  double tolerance = 0;
  bool needs_norm = true; ///< A density needs orthonormal orbitals, and a single orbital does not.
};

/// A file as one convention reads it.
struct Wavefunction {
  io::Molden file;     ///< In the standard convention.
  grid::System system; ///< It has the cell if the orbitals are those of a crystal.
  std::string convention;
  Orthonormality check;
  bool passes = false;
};

/// Finds the convention, the kind of shells and the boundaries under which the orbitals are
/// closest to orthonormal.
Wavefunction interpret(io::Molden file, const ReadingOptions& options);

/// The sum over orbitals of their weight times their density or tau, in the box. If the system has
/// a cell, each basis function is a sum over images; if only the box has one, the result is.
io::Volume sample_density(const Wavefunction& wavefunction, const std::vector<double>& weights,
                          grid::Func func, const DensityBox& box);

/// sum_m coefficients[m] m(r) in the box, summed over images if that has a cell.
io::Volume sample_orbital(const grid::System& system, const std::vector<double>& coefficients,
                          const DensityBox& box);

} // namespace tercet::cli
