// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/checks.hpp>
#include <tercet/lattice/batch.hpp>
#include <tercet/lattice/contract.hpp>
#include <tercet/lattice/partition.hpp>

namespace tercet::lattice::detail {

inline void require_valid(Basis basis) {
  require_enumerator("basis", basis, Basis::dirac_pauli,
                     "degrand_rossi, ukqcd, chiral or dirac_pauli");
}

inline void require_valid(Update update) {
  require_enumerator("update", update, Update::subtract, "write, add or subtract");
}

inline void require_slice(const Geometry& geometry, int t) {
  require(t >= 0 && t < geometry.t, "t: expected a time slice from 0 to ", geometry.t - 1, ", got ",
          t);
}

inline void require_site(const char* name, const Geometry& geometry, const Coordinates& site) {
  const int extents[] = {geometry.x, geometry.y, geometry.z, geometry.t};
  for (int mu = 0; mu < 4; ++mu) {
    require(site[mu] >= 0 && site[mu] < extents[mu], name, ": expected ", "xyzt"[mu], " from 0 to ",
            extents[mu] - 1, ", got ", site[mu]);
  }
}

/// Checks that a field has the geometry of a rank's block.
inline void require_block(const Partition& partition, const char* name, const ConstField& field) {
  require(field.geometry() == partition.local(), name,
          ": expected the geometry of the partition's blocks, ", partition.local(), ", got ",
          field.geometry());
}

/// Checks that field b has the geometry, sites and spins of field a.
void require_same_shape(const char* name_a, const ConstField& a, const char* name_b,
                        const ConstField& b);

/// Checks that, and the basis.
void require_alike(const char* name_a, const ConstField& a, const char* name_b,
                   const ConstField& b);

/// Checks that an output is the very same field as an input, or shares no memory with it.
void require_same_or_apart(const char* output_name, const ConstField& output,
                           const char* input_name, const ConstField& input);

/// Checks that an output has the geometry and basis of an input, that each of its columns is that
/// of the input or shares no memory with it, and that no two of its own columns share any.
void require_output(const char* output_name, const ConstPropagator& output, const char* input_name,
                    const ConstPropagator& input);

/// Checks that an output has as many fields as an input, and shares no memory with it. With
/// `in_place`, its field j may be that of the input.
void require_apart(const char* output_name, const ConstFieldBatch& output, const char* input_name,
                   const ConstFieldBatch& input, bool in_place = false);

/// Whether two fields share memory.
bool overlap(const ConstField& a, const ConstField& b);

/// The columns of a propagator, in the order 3 * spin + colour.
template <class FieldType, class PropagatorType>
std::vector<FieldType> columns_of(const PropagatorType& quark) {
  std::vector<FieldType> columns;
  columns.reserve(12);
  for (int j = 0; j < 12; ++j) {
    columns.push_back(quark.column(j / 3, j % 3));
  }
  return columns;
}

/// Checks that a View shares no memory with a field.
template <class ViewType>
void require_outside(const char* name, const ViewType& view, const char* field_name,
                     const ConstField& field) {
  require_disjoint(name, view, field_name, field.bytes());
  require_disjoint(name, view, field_name, field.norms());
}

/// Checks the options, and returns the number of sites of the lattice or slice that they name.
inline Index contraction_rows(const Geometry& geometry, const ContractOptions& options,
                              int spins = 4) {
  require_enumerator("kind", options.kind, Contraction::bilinears,
                     "plain, gamma5, time_slice or bilinears");
  require_valid(options.update);
  require(spins == 4 || options.kind == Contraction::plain ||
              options.kind == Contraction::time_slice,
          "kind: expected no gamma matrices for fields of one spin");
  const int t = options.t.value_or(0);
  if (options.kind != Contraction::time_slice) {
    require(!options.t, "t: expected none unless the kind is time_slice, got ", t);
    return geometry.volume();
  }
  require(options.t.has_value(), "t: expected a time slice from 0 to ", geometry.t - 1,
          ", got none");
  require_slice(geometry, t);
  return geometry.slice_volume();
}

} // namespace tercet::lattice::detail
