#pragma once

// What the commands that report correlators share.

#include "cli/module.hpp"
#include "io/lattice_metadata.hpp"

#include <tercet/lattice/correlators.hpp>

#include <complex>

namespace tercet::cli {

inline constexpr int pion_channel = 15;
inline constexpr int nucleon_channel = 16;

/// Which correlators to find, and where to put them.
struct HadronArguments {
  std::vector<int> momenta;
  std::optional<int> max_square;
  bool nucleon = false;
  std::string output;
};

/// `options`, followed by --momenta, --max-p2 and -o.
std::vector<Option> with_hadron_options(std::vector<Option> options, HadronArguments& args);

/// The slice of the source, and the sign that a hadron takes where it crosses the boundary in t.
struct SourceTime {
  int t = 0;
  int meson_boundary = 1;
  std::optional<int> nucleon_boundary{}; ///< If it is known.
};

/// From what is known of two propagators; nothing if neither has a source. Where only one has a
/// boundary, the mesons take it for both.
std::optional<SourceTime> source_time(const io::FermionMetadata& antiquark,
                                      const io::FermionMetadata& quark);

/// The correlators of one run.
class Hadrons {
public:
  /// Checks the arguments. The phases are 1 at `origin`.
  Hadrons(const ExecutionSpace& exec, const lattice::Partition& partition,
          const HadronArguments& args, const std::array<int, 4>& origin);

  /// Returns whether all values are finite, and throws if a slice is too small for double.
  [[nodiscard]] bool contract(const ExecutionSpace& exec, const lattice::Propagator& antiquark,
                              const lattice::Propagator& quark);

  /// The real part of a channel at zero momentum, by absolute t.
  [[nodiscard]] std::vector<double> at_rest(int channel) const;

  [[nodiscard]] bool has_nucleon() const { return channels_ > nucleon_channel; }

  /// Whether any momentum is not zero, so that the origin matters.
  [[nodiscard]] bool has_phases() const;

  /// Adds the table of correlators, or writes them to the output.
  void report(const std::optional<SourceTime>& time, Report& report) const;

private:
  void require_no_underflow(const ExecutionSpace& exec, const lattice::Propagator& antiquark,
                            const lattice::Propagator& quark) const;

  lattice::Partition partition_;
  std::vector<lattice::Momentum> momenta_;
  Index rest_; // follows the momenta if it is not among them
  lattice::Plan plan_;
  int channels_;
  std::string output_;
  std::vector<std::complex<double>> values_; // [momentum][t][channel]
};

} // namespace tercet::cli
