#pragma once

#include <tercet/lattice/partition.hpp>

#include <cstdint>
#include <string>

namespace tercet::lattice {

/// A 3x3 complex matrix on each link, in double and in the order of files:
/// [lex][x, y, z, t][row][column]. Like a View, it is a handle.
class GaugeField {
public:
  /// Allocates unit links.
  GaugeField(const ExecutionSpace& exec, const std::string& label, const Geometry& geometry);

  /// Shares 36 numbers for each site.
  GaugeField(const Geometry& geometry, const View<Kokkos::complex<double>*>& links);

  /// Shares 36 numbers for each site of this rank's block. Operators, solvers and smearing on this
  /// field then span the ranks.
  GaugeField(const Partition& partition, const View<Kokkos::complex<double>*>& links);

  /// The lattice, or this rank's block of it.
  const Geometry& geometry() const { return partition_.local(); }

  /// How the lattice is shared out.
  const Partition& partition() const { return partition_; }

  /// The numbers.
  const View<Kokkos::complex<double>*>& links() const { return links_; }

private:
  Partition partition_;
  View<Kokkos::complex<double>*> links_;
};

/// Seeded SU(3) links: each is the unit matrix plus `spread` times numbers that are uniform in
/// [-1, 1], made unitary. Every backend draws the same.
GaugeField random_gauge_field(const ExecutionSpace& exec, const Geometry& geometry, double spread,
                              std::uint64_t seed);

/// This rank's block of the same field.
GaugeField random_gauge_field(const ExecutionSpace& exec, const Partition& partition, double spread,
                              std::uint64_t seed);

/// The mean of Re tr / 3 over all plaquettes. Waits.
double plaquette(const ExecutionSpace& exec, const GaugeField& gauge);

/// The largest error of a link's row norms, of their products, or of its third row against the
/// conjugate of the cross product of the others. Infinite if a number is not finite. Waits.
double distance_from_su3(const ExecutionSpace& exec, const GaugeField& gauge);

/// A new field in which, `steps` times, each spatial link U became the SU(3) matrix nearest to
/// `factor` * U plus its four spatial staples.
GaugeField ape_smear(const ExecutionSpace& exec, const GaugeField& gauge, double factor,
                     int steps = 1);

} // namespace tercet::lattice
