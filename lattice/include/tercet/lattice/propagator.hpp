#pragma once

#include <tercet/lattice/field.hpp>

#include <vector>

namespace tercet::lattice {

/// A quark propagator: a four-spin field for each source spin and colour. The fields' basis is that
/// of both its spin indices. Like a Field, it is a handle.
class Propagator {
public:
  /// Allocates twelve fields of zeros on the whole lattice.
  Propagator(const ExecutionSpace& exec, const std::string& label, const Geometry& geometry,
             Precision precision, Basis basis);

  /// Shares twelve fields, in the order 3 * spin + colour of their sources. They must hold the
  /// whole of one lattice, with the same precision and options.
  explicit Propagator(std::vector<Field> columns);

  Propagator(const Propagator&) = default;            ///< Shares the data. A move does the same.
  Propagator& operator=(const Propagator&) = default; ///< Likewise.

  /// The field that belongs to one source.
  const Field& column(int spin, int colour) const;

  /// The lattice.
  const Geometry& geometry() const { return columns_.front().geometry(); }

  /// How the numbers are stored.
  Precision precision() const { return columns_.front().precision(); }

  /// The gamma basis.
  Basis basis() const { return columns_.front().basis(); }

private:
  std::vector<Field> columns_;
};

} // namespace tercet::lattice
