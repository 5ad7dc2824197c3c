// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// A campaign's measurements in their folder. docs/formats.md describes the files.

#include "cli/lattice/spectrum.hpp"

namespace tercet::cli {

/// The place of one quark's correlators on one configuration. Its name follows from all that they
/// depend on, so a run with other links or parameters never takes them for its own.
class SavedResult {
public:
  /// @param links The fingerprint of the configuration.
  SavedResult(const Spectrum& spectrum, const lattice::Geometry& geometry, const std::string& links,
              const Quark& quark);

  /// Collective. What the first rank finds, if that is whole. Otherwise it makes sure that `save`
  /// can write, before any time is spent.
  [[nodiscard]] std::optional<Correlators> load() const;

  /// The first rank writes the files.
  void save(const Correlators& correlators) const;

private:
  [[nodiscard]] std::vector<std::complex<double>> read_values() const;

  std::string folder_;
  std::string stem_;        // of both files' paths
  std::string description_; // the JSON file's text
  Correlators shape_;
};

} // namespace tercet::cli
