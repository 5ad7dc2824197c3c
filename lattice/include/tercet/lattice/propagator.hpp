// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/lattice/field.hpp>

#include <vector>

namespace tercet::lattice {

/// A read-only quark propagator: a four-spin field for each source spin and colour. The fields'
/// basis is that of both its spin indices. Like a field, it is a handle. A Propagator converts to
/// it.
class ConstPropagator {
public:
  /// Shares twelve fields, in the order 3 * spin + colour of their sources.
  /// @throws Error unless they hold the whole of one lattice, with the same precision and options.
  explicit ConstPropagator(std::vector<ConstField> columns);

  ConstPropagator(const ConstPropagator&) = default; ///< Shares the data. A move does the same.
  ConstPropagator& operator=(const ConstPropagator&) = default; ///< Likewise.

  /// The field that belongs to one source.
  /// @throws Error unless the spin is 0 to 3 and the colour 0 to 2.
  const ConstField& column(int spin, int colour) const { return columns_[index_of(spin, colour)]; }

  /// The lattice.
  const Geometry& geometry() const { return columns_.front().geometry(); }

  /// How the numbers are stored.
  Precision precision() const { return columns_.front().precision(); }

  /// The gamma basis.
  Basis basis() const { return columns_.front().basis(); }

protected:
  /// 3 * spin + colour, checked.
  static int index_of(int spin, int colour);

private:
  std::vector<ConstField> columns_;
};

/// A propagator that may be written.
class Propagator : public ConstPropagator {
public:
  /// Allocates twelve fields of zeros on the whole lattice.
  /// @throws Error for a geometry that is not valid, and OutOfMemory.
  Propagator(const ExecutionSpace& exec, const std::string& label, const Geometry& geometry,
             Precision precision, Basis basis);

  /// Shares twelve fields, as a ConstPropagator does.
  explicit Propagator(std::vector<Field> columns);

  Propagator(const Propagator&) = default;            ///< Shares the data. A move does the same.
  Propagator& operator=(const Propagator&) = default; ///< Likewise.

  /// The field that belongs to one source.
  /// @throws Error unless the spin is 0 to 3 and the colour 0 to 2.
  const Field& column(int spin, int colour) const { return columns_[index_of(spin, colour)]; }

private:
  std::vector<Field> columns_;
};

} // namespace tercet::lattice
