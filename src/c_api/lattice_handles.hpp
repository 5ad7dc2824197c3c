// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "c_api/caller_array.hpp"
#include "c_api/calls.hpp"

#include <tercet/lattice.hpp>

// NOLINTBEGIN(readability-identifier-naming): C's names
struct tercet_field : tercet::c_api::Object {
  static constexpr const char* name = "field";
  explicit tercet_field(const tercet::lattice::Field& made) : field(made) {}
  tercet::lattice::Field field;
};

struct tercet_gauge : tercet::c_api::Object {
  static constexpr const char* name = "gauge field";
  explicit tercet_gauge(tercet::lattice::GaugeField made) : gauge(std::move(made)) {}
  tercet::lattice::GaugeField gauge;
};

struct tercet_momenta : tercet::c_api::Object {
  static constexpr const char* name = "set of momenta";
  explicit tercet_momenta(const tercet::lattice::Plan& made) : plan(made) {}
  tercet::lattice::Plan plan;
};

struct tercet_solver : tercet::c_api::Object {
  static constexpr const char* name = "solver";
  explicit tercet_solver(const tercet::lattice::Solver& made) : solver(made) {}
  tercet::lattice::Solver solver;
};
// NOLINTEND(readability-identifier-naming)

namespace tercet::c_api {

using Numbers = CallerArray<Kokkos::complex<double>>;

inline lattice::Geometry geometry_of(const int* dims) {
  non_null("dims", dims);
  const lattice::Geometry geometry{dims[0], dims[1], dims[2], dims[3]};
  lattice::validate(geometry);
  return geometry;
}

inline lattice::Momentum momentum_of(const int* n) {
  non_null("momentum", n);
  return {n[0], n[1], n[2]};
}

/// x, y and z, on the first slice.
inline lattice::Coordinates origin_of(const int* origin) {
  non_null("origin", origin);
  return {origin[0], origin[1], origin[2], 0};
}

} // namespace tercet::c_api
