// SPDX-License-Identifier: BSD-3-Clause

// Finds out how a Molden file is meant, by trying each reading on its orbitals.

#include "io/chemistry/molden_conventions.hpp"
#include "io/chemistry/molden_occupations.hpp"
#include "io/chemistry/orthonormality.hpp"
#include <tercet/io/wavefunction.hpp>

#include <tercet/core/error.hpp>

#include <algorithm>
#include <limits>

namespace tercet::io {
namespace {

/// Below this estimate of the error, no other reading can be better.
constexpr double perfect_fit = 1e-9;
/// Rounding alone makes one reading look a little better than another. So a less likely one must
/// have at most this share of the error.
constexpr double clear_gain = 0.5;

/// The options of one file, with their defaults filled in.
struct Reading {
  ExecutionSpace exec;
  std::string convention;
  std::optional<grid::Mat3> cell;
  double tolerance = 0;
};

grid::Vec3 to_vec3(const Point& point) {
  return {point[0], point[1], point[2]};
}

/// The basis, with open boundaries and an atom for each centre.
grid::System system_of(const Molden& file, const std::vector<MoldenCentre>& centres) {
  grid::System system;
  std::vector<std::vector<MoldenShell>> kinds;
  for (const MoldenCentre& centre : centres) {
    const auto kind = std::ranges::find(kinds, centre.shells) - kinds.begin();
    if (kind == std::ssize(kinds)) {
      kinds.push_back(centre.shells);
      grid::Basis& basis = system.kinds.emplace_back();
      for (const MoldenShell& shell : centre.shells) {
        const auto make = shell.spherical ? grid::spherical_shell : grid::cartesian_shell;
        basis.push_back(make(shell.l, shell.exponents, shell.weights));
      }
    }
    system.atoms.push_back({to_vec3(file.atoms[centre.atom].position), static_cast<int>(kind)});
  }
  return system;
}

struct Fit {
  MoldenConvention convention = molden_conventions().front();
  bool is_crystal = false;
  std::vector<double> overlap{};
  double error = std::numeric_limits<double>::infinity();
};

std::vector<MoldenConvention> conventions_to_try(const Molden& file, const Reading& options) {
  if (options.convention.empty()) {
    return distinct_conventions(file);
  }
  return {*std::ranges::find(molden_conventions(), options.convention, &MoldenConvention::name)};
}

std::vector<double> overlap_under(const MoldenConvention& convention, const Molden& file,
                                  const std::optional<grid::Mat3>& cell) {
  grid::System system = system_of(file, standard_centres(file, convention));
  system.cell = cell;
  return grid::overlap_matrix(system);
}

Fit best_convention(const Molden& file, const Reading& options,
                    const std::optional<grid::Mat3>& cell) {
  std::array<std::vector<double>, 2> overlaps; // With normalised primitives, and without.
  std::optional<Fit> best;
  for (const MoldenConvention& convention : conventions_to_try(file, options)) {
    std::vector<double>& overlap = overlaps[convention.unnormalised_primitives ? 1 : 0];
    if (overlap.empty()) {
      overlap = overlap_under(convention, file, cell);
    }
    const double error = estimate_error(file, coefficient_factors(file, convention), overlap);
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
Fit best_fit(const Molden& file, const Reading& options) {
  Fit alone = best_convention(file, options, std::nullopt);
  if (options.cell && alone.error >= perfect_fit) {
    Fit repeated = best_convention(file, options, options.cell);
    if (repeated.error < alone.error) {
      return repeated;
    }
  }
  return alone;
}

Wavefunction apply_fit(Molden file, const Fit& fit, const Reading& options) {
  make_standard(file, fit.convention);
  grid::System system = system_of(file, file.centres);
  system.cell = fit.is_crystal ? options.cell : std::nullopt;
  Orthonormality check = check_orbitals(options.exec, file, fit.overlap);
  const bool passes = check.scaled_error <= options.tolerance;
  return {std::move(file), std::move(system), fit.convention.name, std::move(check), passes};
}

Wavefunction most_orthonormal(Molden file, const Reading& options) {
  Fit fit = best_fit(file, options);
  // Some programs leave out flags. Q-Chem 4, for one, means spherical g shells too by [5D].
  if (auto spherical = fit.error < perfect_fit ? std::nullopt : with_spherical_shells(file)) {
    if (Fit other = best_fit(*spherical, options); other.error < clear_gain * fit.error) {
      file = std::move(*spherical);
      fit = std::move(other);
    }
  }
  return apply_fit(std::move(file), fit, options);
}

/// The readings that remain for orbitals whose norms say nothing. The basis must then tell.
std::vector<Wavefunction> readings_without_norm(Molden file, const Reading& options) {
  if (auto spherical = with_spherical_shells(file);
      spherical && spherical->function_count == file.highest_function) {
    file = std::move(*spherical);
  }
  const bool is_named = !options.convention.empty();
  const std::optional<grid::Mat3> cell = file.cell ? options.cell : std::nullopt;
  std::vector<Wavefunction> readings;
  for (const MoldenConvention& convention : conventions_to_try(file, options)) {
    if (is_named || suits_basis(convention, file)) {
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

/// For single orbitals: the orthonormal reading if there is one, and else the only one that
/// remains.
Wavefunction most_plausible(Molden file, const Reading& options) {
  Wavefunction best = most_orthonormal(file, options);
  if (best.passes) {
    return best;
  }
  std::vector<Wavefunction> readings = readings_without_norm(std::move(file), options);
  std::string names;
  for (const Wavefunction& reading : readings) {
    names += (names.empty() ? "" : "|") + reading.convention;
  }
  require(readings.size() <= 1,
          "the orbitals are not normalised, so they do not tell which program's convention "
          "the file follows; name it with `convention` ",
          names);
  return readings.empty() ? std::move(best) : std::move(readings.front());
}

/// Rounding the coefficients, and leaving out those below the last digit, moves an overlap by a few
/// units of that digit. An error above 0.02 would no longer tell the conventions apart.
double tolerance_for(const Molden& file) {
  return std::clamp(10 * file.precision, 1e-4, 0.02);
}

/// The parser ensures all this, but a caller may have filled in or changed the struct.
void require_consistent(const Molden& file) {
  require(!file.orbitals.empty() && file.function_count > 0, "expected a basis and an orbital");
  std::size_t functions = 0;
  for (const MoldenCentre& centre : file.centres) {
    require(centre.atom < file.atoms.size(), "expected centres on the ", file.atoms.size(),
            " atoms, got the atom ", centre.atom);
    for (const MoldenShell& shell : centre.shells) {
      functions += shell.size();
    }
  }
  require(functions == file.function_count, "function_count: expected the shells' ", functions,
          ", got ", file.function_count);
  for (const MoldenOrbital& orbital : file.orbitals) {
    require(orbital.coefficients.size() == functions, "expected ", functions,
            " coefficients for each orbital, got ", orbital.coefficients.size());
  }
}

/// Makes the occupations count electrons, and returns what they counted, unless that is in doubt.
std::optional<Occupations> resolve_occupations(Molden& file, const MoldenOptions& options) {
  const std::optional<Occupations> meaning =
      options.occupations ? options.occupations : settled_occupations(file);
  require(meaning || !options.for_density, "the file has orbitals of one spin only, with ",
          electron_count(file).value_or(0), " electrons for atoms of charge ", nuclear_charge(file),
          ". That may be a closed shell whose occupations count pairs, an ion, or one "
          "spin of an open shell; say which with `occupations` paired|listed");
  if (meaning == Occupations::paired) {
    pair_occupations(file);
  }
  return meaning;
}

std::optional<grid::Mat3> cell_for(const Molden& file, const MoldenOptions& options) {
  std::optional<grid::Mat3> cell = options.cell;
  if (!cell && file.cell) {
    const auto& [a, b, c] = *file.cell;
    cell = grid::Mat3{to_vec3(a), to_vec3(b), to_vec3(c)};
  }
  if (cell) {
    grid::validate_cell(options.cell ? "`cell`" : "[Cell]", *cell, file.atoms.size());
  }
  return cell;
}

std::vector<grid::WeightedOrbital> weighted_orbitals(const Wavefunction& wavefunction, bool spin) {
  require(wavefunction.occupations.has_value(),
          "the occupations may count pairs or electrons; say which with `occupations`");
  const Molden& file = wavefunction.file;
  const std::vector<double> weights = orbital_weights(file, spin);
  std::vector<grid::WeightedOrbital> orbitals;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] != 0) {
      orbitals.push_back({file.orbitals[i].coefficients, weights[i]});
    }
  }
  return orbitals;
}

} // namespace

std::vector<std::string> convention_names() {
  std::vector<std::string> names;
  for (const MoldenConvention& convention : molden_conventions()) {
    names.push_back(convention.name);
  }
  return names;
}

void validate(const MoldenOptions& options) {
  const double tolerance = options.tolerance.value_or(0.1);
  require(tolerance > 0 && tolerance <= 0.1, "`tolerance`: expected above 0 and at most 0.1, got ",
          tolerance);
  require(options.convention.empty() ||
              std::ranges::count(convention_names(), options.convention) > 0,
          "`convention`: expected one of convention_names(), got ", options.convention);
  grid::validate({.cell = options.cell});
}

Wavefunction interpret(const ExecutionSpace& exec, Molden file, const MoldenOptions& options) {
  validate(options);
  require_consistent(file);
  const std::optional<Occupations> occupations = resolve_occupations(file, options);
  const Reading reading{exec, options.convention, cell_for(file, options),
                        options.tolerance.value_or(tolerance_for(file))};
  Wavefunction result =
      (options.for_density ? most_orthonormal : most_plausible)(std::move(file), reading);
  result.tolerance = reading.tolerance;
  result.cell = reading.cell;
  result.occupations = occupations;
  return result;
}

std::string describe_failure(const Wavefunction& wavefunction, const MoldenOptions& options) {
  const Orthonormality& check = wavefunction.check;
  std::ostringstream text;
  text << "the orbitals are not orthonormal under "
       << (options.convention.empty() ? "any known convention. Under the closest, "
                                      : "the convention ")
       << wavefunction.convention << ", <" << check.first + 1 << '|' << check.second + 1 << "> is "
       << check.overlap << ". ";
  if (check.scaled_error < 1e-2) {
    text << "If the file is just imprecise, raise `tolerance` above " << check.scaled_error << ". ";
  }
  if (!options.for_density) {
    text << "If they are not meant to be orthonormal, name the file's `convention`. ";
  }
  text << "The file may be damaged, hold several sets of orbitals, or be periodic and in need of "
       << (wavefunction.cell ? "another `cell`." : "`cell`.");
  return text.str();
}

Wavefunction read_wavefunction(const ExecutionSpace& exec, const std::string& path,
                               const MoldenOptions& options) {
  Molden file = read_molden(path);
  return about(path, [&] {
    Wavefunction wavefunction = interpret(exec, std::move(file), options);
    if (!wavefunction.passes) {
      fail(describe_failure(wavefunction, options));
    }
    return wavefunction;
  });
}

std::vector<grid::WeightedOrbital> occupied_orbitals(const Wavefunction& wavefunction) {
  return weighted_orbitals(wavefunction, false);
}

grid::WeightedOrbital numbered_orbital(const Molden& file, int number) {
  require(number >= 1 && number <= std::ssize(file.orbitals), "`orbital`: expected 1 to ",
          file.orbitals.size(), ", got ", number);
  const std::vector<double>& coefficients = file.orbitals[number - 1].coefficients;
  require(std::ranges::any_of(coefficients, [](double c) { return c != 0; }),
          "`orbital`: all coefficients of orbital ", number, " are zero");
  return {coefficients};
}

std::vector<grid::WeightedOrbital> unpaired_orbitals(const Wavefunction& wavefunction) {
  return weighted_orbitals(wavefunction, true);
}

} // namespace tercet::io
