// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The measurements on one gauge field.

#include "cli/lattice/spectrum.hpp"

namespace tercet::cli {

/// What one quark gave.
struct Measurement {
  std::vector<lattice::SolveResult> solves; ///< Up to the first that did not converge.
  double solve_seconds = 0;
  Correlators correlators{}; ///< Empty unless all converged.

  [[nodiscard]] bool converged() const { return solves.back().converged; }
};

/// A gauge field with its smeared links, and the solver of the latest mass.
class Configuration {
public:
  /// `spectrum` must outlive it.
  Configuration(const ExecutionSpace& exec, const Spectrum& spectrum,
                const lattice::ConstGaugeField& gauge);
  Configuration(const Configuration&) = delete;
  Configuration& operator=(const Configuration&) = delete;
  ~Configuration() = default;

  /// @param heading Starts each line of progress.
  /// @param save If given, receives the propagator once every solve has converged.
  Measurement measure(const Quark& quark, const std::string& heading,
                      const std::function<void(const lattice::ConstPropagator&)>& save = {});

private:
  const lattice::Solver& solver_for(const Quark& quark);
  void show_iteration(int iteration, double residual);

  ExecutionSpace exec_;
  const Spectrum& spectrum_;
  lattice::ConstGaugeField smearing_links_;
  lattice::ConstGaugeField operator_links_;
  std::optional<lattice::Solver> solver_;
  std::optional<double> solver_mass_;

  // For the progress of a measurement.
  std::string heading_;
  int solves_ = 0;
  Kokkos::Timer shown_;
};

} // namespace tercet::cli
