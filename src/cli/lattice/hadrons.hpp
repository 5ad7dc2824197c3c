// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// What the commands that report correlators share.

#include "cli/shell/module.hpp"
#include <tercet/io/array.hpp>
#include <tercet/io/lattice_metadata.hpp>

#include <tercet/lattice/hadrons/two_point.hpp>

#include <complex>

namespace tercet::cli {

/// Which correlators to find, and where to put them.
struct HadronArguments {
  std::vector<int> momenta;
  std::optional<int> max_square;
  bool nucleon = false;
  std::string output;
};

/// `options`, followed by --momenta, --max-p2 and -o.
std::vector<Option> with_hadron_options(std::vector<Option> options, HadronArguments& args);

/// From what is known of two propagators; nothing if neither has a source. Where only one has a
/// boundary, the mesons take it for both.
std::optional<lattice::SourceTime> source_time(const io::FermionMetadata& antiquark,
                                               const io::FermionMetadata& quark);

/// The momenta that the arguments ask for.
std::vector<lattice::Momentum> momenta_of(const HadronArguments& args);

/// The same, followed by zero if they lack it, since the masses need that.
std::vector<lattice::Momentum> momenta_and_rest(const HadronArguments& args);

/// A plan for those.
lattice::Plan hadron_plan(const ExecutionSpace& exec, const lattice::Partition& partition,
                          const HadronArguments& args, const std::array<int, 4>& origin);

/// One of a command's correlators.
struct Channel {
  std::string name;
  bool is_baryon = false;
  std::optional<int> sink_distance{}; ///< From the source, for a three-point function.
};

/// Consecutive channels that share a table.
struct ChannelTable {
  std::string key;
  std::vector<Channel> channels;
};

/// Such as "g1g4" for Chroma's G(9).
std::string gamma_name(int n);

/// The 16 mesons, and then the nucleon if it is wanted.
std::vector<Channel> hadron_channels(bool with_nucleon);

/// The sign that a channel has from the boundary in t, at a distance from the source.
std::optional<int> boundary_sign(const Channel& channel, const lattice::SourceTime& time,
                                 int slices, int distance);

/// The values of all of a command's channels.
struct Correlators {
  std::vector<lattice::Momentum> momenta;
  int slices = 0;
  int channels = 0;
  std::vector<std::complex<double>> values{}; ///< Indexed [momentum][slice][channel].

  /// Adds further channels, whose values are indexed likewise.
  void append(const std::vector<std::complex<double>>& more);

  /// Some of the channels, at zero momentum alone.
  [[nodiscard]] Correlators at_rest(int first_channel, int count) const;

  /// The same values, if they are those of hadron_channels.
  [[nodiscard]] lattice::TwoPointFunctions hadrons() const {
    return {momenta, slices, channels, values};
  }
};

/// Adds the tables of correlators at the arguments' momenta, or writes them to the output.
void report_correlators(const HadronArguments& args, const Correlators& correlators,
                        const std::vector<ChannelTable>& tables,
                        const std::optional<lattice::SourceTime>& time, Report& report);

/// Writes an array whose shape has the arguments' momenta to their output, and says so.
void write_output(const HadronArguments& args, const io::Shape& shape,
                  const std::vector<std::complex<double>>& values, Report& report);

/// x, y and z, for a report.
std::vector<std::int64_t> components_of(const lattice::Momentum& p);

} // namespace tercet::cli
