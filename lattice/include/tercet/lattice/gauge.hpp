// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/checks.hpp>
#include <tercet/lattice/partition.hpp>

#include <cstdint>
#include <string>

namespace tercet::lattice {

/// A read-only gauge field: a 3x3 complex matrix on each link, in double and in the order of files,
/// [lex][x, y, z, t][row][column]. Like a View, it is a handle. A GaugeField converts to it.
class ConstGaugeField {
public:
  /// Shares the links of this rank's block. Operators, solvers and smearing on this field then span
  /// the ranks.
  /// @param links 36 numbers for each site.
  /// @throws Error for another size.
  ConstGaugeField(const Partition& partition,
                  const PackedView<const Kokkos::complex<double>*>& links)
      : partition_(partition), links_(links) {
    detail::require_size("links", links_, 36 * geometry().volume());
  }

  /// The same in this process alone.
  ConstGaugeField(const Geometry& geometry, const PackedView<const Kokkos::complex<double>*>& links)
      : ConstGaugeField(Partition(geometry), links) {}

  /// The lattice, or this rank's block of it.
  const Geometry& geometry() const { return partition_.local(); }

  /// How the lattice is shared out.
  const Partition& partition() const { return partition_; }

  /// The numbers.
  const View<const Kokkos::complex<double>*>& links() const { return links_; }

private:
  Partition partition_;
  View<const Kokkos::complex<double>*> links_;
};

/// A gauge field whose links may be written.
class GaugeField : public ConstGaugeField {
public:
  /// Allocates unit links.
  GaugeField(const ExecutionSpace& exec, const std::string& label, const Geometry& geometry);

  /// Shares the links of this rank's block, as a ConstGaugeField does.
  GaugeField(const Partition& partition, const PackedView<Kokkos::complex<double>*>& links)
      : ConstGaugeField(partition, links), links_(links) {}

  /// The same in this process alone.
  GaugeField(const Geometry& geometry, const PackedView<Kokkos::complex<double>*>& links)
      : GaugeField(Partition(geometry), links) {}

  /// The numbers.
  const View<Kokkos::complex<double>*>& links() const { return links_; }

private:
  View<Kokkos::complex<double>*> links_;
};

/// Allocates seeded SU(3) links. Every backend draws the same.
/// @param spread Each link is the unit matrix plus this times numbers that are uniform in [-1, 1],
///   made unitary.
/// @throws Error for a spread that is negative or not finite.
GaugeField random_gauge_field(const ExecutionSpace& exec, const Geometry& geometry, double spread,
                              std::uint64_t seed);

/// This rank's block of the same field.
GaugeField random_gauge_field(const ExecutionSpace& exec, const Partition& partition, double spread,
                              std::uint64_t seed);

/// The mean of Re tr / 3 over all plaquettes. Fences `exec`.
double plaquette(const ExecutionSpace& exec, const ConstGaugeField& gauge);

/// The largest error of a link's row norms, of their products, or of its third row against the
/// conjugate of the cross product of the others. It is infinite if a number is not finite. Fences
/// `exec`.
double distance_from_su3(const ExecutionSpace& exec, const ConstGaugeField& gauge);

/// A hash of all links and their places, which tells one configuration from another. It does not
/// depend on the backend or the ranks. Fences `exec`.
std::uint64_t fingerprint(const ExecutionSpace& exec, const ConstGaugeField& gauge);

/// The arguments of ape_smear.
struct ApeLinks {
  double factor = 0; ///< The weight of the old link.
  int steps = 1;     ///< How often it is smeared.
};

/// Throws an Error unless they are in range.
void validate(const ApeLinks& ape);

/// APE smearing: a new field in which each spatial link U became the SU(3) matrix nearest to
/// `factor` * U plus its four spatial staples. Allocates, and fences `exec`.
/// @param factor From 0 to 1e6.
/// @param steps How often that is done, from 1 to 1000.
/// @throws Error for those ranges, or for links that are not in SU(3).
GaugeField ape_smear(const ExecutionSpace& exec, const ConstGaugeField& gauge, double factor,
                     int steps = 1);

/// The choices of stout_smear.
struct StoutLinks {
  double rho = 0;       ///< The weight of each staple, from 0 to 1.
  int steps = 1;        ///< From 1 to 1000.
  bool spatial = false; ///< Smears only the spatial links, and only with spatial staples.
};

/// Throws an Error unless they are in range.
void validate(const StoutLinks& stout);

/// Stout smearing (Morningstar and Peardon, 2004): a new field in which each link U became
/// exp(X) U, where X is the traceless, antihermitian part of rho C U^+, and C the sum of U's
/// staples. Allocates, and fences `exec`.
/// @throws Error as `validate` does, or for links that are not in SU(3).
GaugeField stout_smear(const ExecutionSpace& exec, const ConstGaugeField& gauge,
                       const StoutLinks& stout);

} // namespace tercet::lattice
