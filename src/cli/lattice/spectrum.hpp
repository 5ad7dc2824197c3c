// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// `tercet lattice spectrum` and `threepoint`: from gauge files to hadron correlators.

#include "cli/lattice/hadrons.hpp"

#include <tercet/lattice/hadrons/three_point.hpp>

namespace tercet::cli {

/// One mass and one source.
struct Quark {
  lattice::DiracParameters parameters;
  lattice::Source source;
  io::FermionMetadata metadata;  ///< The same and the smearing, for files and reports.
  std::optional<double> kappa{}; ///< If the mass was given so.

  /// The source's slice, and the signs of the boundary.
  [[nodiscard]] lattice::SourceTime time() const {
    return source_time(metadata, metadata).value_or(lattice::SourceTime{});
  }
};

/// What `threepoint` adds.
struct FixedSink {
  lattice::Hadron hadron;
  int t; ///< For the first source. The others keep its distance.
};

/// A run, as the arguments describe it.
struct Spectrum {
  std::vector<std::string> gauge_files{};
  std::vector<std::vector<Quark>> quarks{}; ///< [mass][source]
  lattice::SolverOptions solver{};
  std::optional<lattice::Smearing> smearing{}; ///< Of the sources.
  std::optional<lattice::ApeLinks> ape{};      ///< For the smearing.
  std::optional<lattice::StoutLinks> stout{};  ///< For the operator.
  bool sink_smear = false;
  std::optional<FixedSink> sink{};
  HadronArguments hadrons{.momenta = {}, .max_square = {}, .nucleon = true, .output = {}};
  std::string propagator{}; ///< The file to save it in, if any.
  std::string plot{};
  std::string results{}; ///< The folder of a campaign's measurements; empty for a single run.
  std::vector<int> process_grid{};

  /// Checks the sources and the sink against the lattice.
  void validate(const lattice::Geometry& geometry) const;

  /// From each source to its sink, or 0 without one.
  [[nodiscard]] int sink_distance(int slices) const;

  /// The channels of each measurement.
  [[nodiscard]] std::vector<ChannelTable> tables(int slices) const;

  /// Adds the choices for the sink, with its slice under `key`.
  void report_sink(const char* key, int slice, Report& report) const;
};

/// Measures one quark on one gauge file, and reports.
void run_single(const Spectrum& spectrum, Report& report);

/// Measures every quark on every gauge file, unless that is saved, and reports the averages.
void run_campaign(const Spectrum& spectrum, Report& report);

} // namespace tercet::cli
