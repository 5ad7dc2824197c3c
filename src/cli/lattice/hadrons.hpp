#pragma once

// What the commands that report correlators share.

#include "cli/shell/module.hpp"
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

/// A plan for them, followed by zero if they lack it, since the masses need that.
lattice::Plan hadron_plan(const ExecutionSpace& exec, const lattice::Partition& partition,
                          const HadronArguments& args, const std::array<int, 4>& origin);

/// Adds the table of correlators at the arguments' momenta, or writes them to the output.
void report_correlators(const HadronArguments& args, const lattice::TwoPointFunctions& functions,
                        const std::optional<lattice::SourceTime>& time, Report& report);

} // namespace tercet::cli
