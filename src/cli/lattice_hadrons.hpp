#pragma once

// What the commands that report correlators share.

#include "cli/module.hpp"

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

/// The correlators of one run.
class Hadrons {
public:
  /// Checks the arguments. The phases are 1 at `origin`.
  Hadrons(const ExecutionSpace& exec, const lattice::Partition& partition,
          const HadronArguments& args, const std::array<int, 4>& origin);

  /// Returns whether all values are finite.
  [[nodiscard]] bool contract(const ExecutionSpace& exec, const lattice::Propagator& antiquark,
                              const lattice::Propagator& quark);

  /// The real part of a channel at zero momentum, by absolute t.
  [[nodiscard]] std::vector<double> at_rest(int channel) const;

  /// Adds the table of correlators, or writes them to the output.
  void report(Report& report) const;

private:
  std::vector<lattice::Momentum> momenta_;
  Index rest_; // follows the momenta if it is not among them
  lattice::Plan plan_;
  int channels_;
  std::string output_;
  std::vector<std::complex<double>> values_; // [momentum][t][channel]
};

} // namespace tercet::cli
