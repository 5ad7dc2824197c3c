// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The lattice module's types from Python's plain values.

#include "array.hpp"

#include <tercet/lattice.hpp>

namespace tercet::python {

using Complex = Kokkos::complex<double>;

/// x, y, z and t.
using Dims = std::array<int, 4>;

inline lattice::Geometry geometry_from(const Dims& dims) {
  const lattice::Geometry geometry{dims[0], dims[1], dims[2], dims[3]};
  about("dims", [&] { validate(geometry); });
  return geometry;
}

inline Dims dims_of(const lattice::Geometry& g) {
  return {g.x, g.y, g.z, g.t};
}

/// (t, z, y, x), and then the extents of a site.
inline Shape shape_of(const lattice::Geometry& g, std::initializer_list<Index> site) {
  Shape shape{g.t, g.z, g.y, g.x};
  shape.insert(shape.end(), site);
  return shape;
}

inline lattice::Precision storage_named(const std::string& name) {
  return choice<lattice::Precision>("storage", name, {"double", "float", "half", "quarter"});
}

inline lattice::Basis basis_named(const std::string& name) {
  return choice<lattice::Basis>("basis", name, {"degrand-rossi", "ukqcd", "chiral", "dirac-pauli"});
}

inline lattice::Momentum momentum_from(const std::array<int, 3>& n) {
  return {n[0], n[1], n[2]};
}

} // namespace tercet::python
