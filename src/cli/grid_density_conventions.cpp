// Finds out how a Molden file is meant, by trying each reading on its orbitals.

#include "cli/grid_density.hpp"
#include "io/molden_conventions.hpp"

#include <algorithm>
#include <limits>

namespace tercet::cli {
namespace {

/// Below this estimate of the error, no other reading can be better.
constexpr double perfect_fit = 1e-9;
/// Rounding alone makes one reading look a little better than another. So a less likely one must
/// have at most this share of the error.
constexpr double clear_gain = 0.5;

struct Fit {
  io::MoldenConvention convention = io::molden_conventions().front();
  bool is_crystal = false;
  std::vector<double> overlap{};
  double error = std::numeric_limits<double>::infinity();
};

std::vector<io::MoldenConvention> conventions_to_try(const io::Molden& file,
                                                     const ReadingOptions& options) {
  if (options.convention.empty()) {
    return io::distinct_conventions(file);
  }
  return {*std::ranges::find(io::molden_conventions(), options.convention,
                             &io::MoldenConvention::name)};
}

std::vector<double> overlap_under(const io::MoldenConvention& convention, const io::Molden& file,
                                  const std::optional<grid::Mat3>& cell) {
  grid::System system = system_of(file, io::standard_centres(file, convention));
  system.cell = cell;
  return grid::overlap_matrix(system);
}

Fit best_convention(const io::Molden& file, const ReadingOptions& options,
                    const std::optional<grid::Mat3>& cell) {
  std::array<std::vector<double>, 2> overlaps; // With normalised primitives, and without.
  std::optional<Fit> best;
  for (const io::MoldenConvention& convention : conventions_to_try(file, options)) {
    std::vector<double>& overlap = overlaps[convention.unnormalised_primitives ? 1 : 0];
    if (overlap.empty()) {
      overlap = overlap_under(convention, file, cell);
    }
    const double error = estimate_error(file, io::coefficient_factors(file, convention), overlap);
    if (!best || error < clear_gain * best->error) {
      best = Fit{.convention = convention, .is_crystal = cell.has_value(), .error = error};
    }
    if (error < perfect_fit) {
      break;
    }
  }
  Fit fit = std::move(best).value_or(Fit{});
  fit.overlap = std::move(overlaps[fit.convention.unnormalised_primitives ? 1 : 0]);
  return fit;
}

/// Tries the orbitals as those of a molecule and, if there is a cell, of a crystal.
Fit best_fit(const io::Molden& file, const ReadingOptions& options) {
  Fit alone = best_convention(file, options, std::nullopt);
  if (options.cell && alone.error >= perfect_fit) {
    Fit repeated = best_convention(file, options, options.cell);
    if (repeated.error < alone.error) {
      return repeated;
    }
  }
  return alone;
}

Wavefunction apply_fit(io::Molden file, const Fit& fit, const ReadingOptions& options) {
  io::make_standard(file, fit.convention);
  grid::System system = system_of(file, file.centres);
  system.cell = fit.is_crystal ? options.cell : std::nullopt;
  Orthonormality check = check_orbitals(file, fit.overlap);
  const bool passes = check.scaled_error <= options.tolerance;
  return {std::move(file), std::move(system), fit.convention.name, std::move(check), passes};
}

Wavefunction most_orthonormal(io::Molden file, const ReadingOptions& options) {
  Fit fit = best_fit(file, options);
  // Some programs leave out flags. Q-Chem 4, for one, means spherical g shells too by [5D].
  if (auto spherical = fit.error < perfect_fit ? std::nullopt : io::with_spherical_shells(file)) {
    if (Fit other = best_fit(*spherical, options); other.error < clear_gain * fit.error) {
      file = std::move(*spherical);
      fit = std::move(other);
    }
  }
  return apply_fit(std::move(file), fit, options);
}

/// The readings that remain for orbitals whose norms say nothing. The basis must then tell.
std::vector<Wavefunction> readings_without_norm(io::Molden file, const ReadingOptions& options) {
  if (auto spherical = io::with_spherical_shells(file);
      spherical && spherical->function_count == file.highest_function) {
    file = std::move(*spherical);
  }
  const bool is_named = !options.convention.empty();
  const std::optional<grid::Mat3> cell = file.cell ? options.cell : std::nullopt;
  std::vector<Wavefunction> readings;
  for (const io::MoldenConvention& convention : conventions_to_try(file, options)) {
    if (is_named || io::suits_basis(convention, file)) {
      const Fit fit{convention, cell.has_value(), overlap_under(convention, file, cell)};
      Wavefunction reading = apply_fit(file, fit, options);
      reading.passes = is_named || reading.check.excess <= options.tolerance;
      if (reading.passes) {
        readings.push_back(std::move(reading));
      }
    }
  }
  return readings;
}

} // namespace

Wavefunction interpret(io::Molden file, const ReadingOptions& options) {
  if (options.needs_norm) {
    return most_orthonormal(std::move(file), options);
  }
  Wavefunction best = most_orthonormal(file, options);
  if (best.passes) {
    return best;
  }
  std::vector<Wavefunction> readings = readings_without_norm(std::move(file), options);
  std::string names;
  for (const Wavefunction& reading : readings) {
    names += (names.empty() ? "" : "|") + reading.convention;
  }
  detail::require(readings.size() <= 1,
                  "the orbitals are not normalised, so they do not tell which program's convention "
                  "the file follows; name it with --convention ",
                  names);
  return readings.empty() ? std::move(best) : std::move(readings.front());
}

} // namespace tercet::cli
