#pragma once

#include <tercet/core/views.hpp>
#include <tercet/lattice/contract.hpp>

namespace tercet::lattice::detail {

/// Checks that field b covers the same sites of the same lattice as field a.
template <class A, class B>
void require_same_sites(const char* name_a, const A& a, const char* name_b, const B& b) {
  require(a.geometry() == b.geometry(), name_b, ": expected the geometry of ", name_a, ", ",
          a.geometry(), ", got ", b.geometry());
  require(a.sites() == b.sites(), name_b, ": expected the sites of ", name_a, ", ", a.sites(),
          ", got ", b.sites());
}

/// Checks that a View shares no memory with a field.
template <class ViewType, class Field>
void require_outside(const char* name, const ViewType& view, const char* field_name,
                     const Field& field) {
  require_disjoint(name, view, field_name, field.values());
  require_disjoint(name, view, field_name, field.norms());
}

/// Checks the options, and returns the number of rows of the output.
inline Index contraction_rows(const Geometry& geometry, const ContractOptions& options) {
  require(options.kind >= Contraction::plain && options.kind <= Contraction::time_slice,
          "kind: expected plain, gamma5 or time_slice, got ", static_cast<int>(options.kind));
  require(options.update >= Update::write && options.update <= Update::subtract,
          "update: expected write, add or subtract, got ", static_cast<int>(options.update));
  const int t = options.t.value_or(0);
  if (options.kind != Contraction::time_slice) {
    require(!options.t, "t: expected none unless the kind is time_slice, got ", t);
    return geometry.volume();
  }
  require(options.t.has_value(), "t: expected a time slice from 0 to ", geometry.t - 1,
          ", got none");
  require(t >= 0 && t < geometry.t, "t: expected a time slice from 0 to ", geometry.t - 1, ", got ",
          t);
  return geometry.slice_volume();
}

} // namespace tercet::lattice::detail
