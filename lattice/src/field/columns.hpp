// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/lattice/propagator.hpp>

#include "field/field_list.hpp"

namespace tercet::lattice::detail {

using Sum = Pair<Lanes<double>>;
using Column = SiteValues<double, 4>;

/// The twelve fields of a propagator.
class Columns : public FieldList<12> {
public:
  explicit Columns(const ConstPropagator& propagator) {
    for (int j = 0; j < 12; ++j) {
      add(propagator.column(j / 3, j % 3));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Blocks operator()(int spin, int colour) const {
    return (*this)[3 * spin + colour];
  }

  KOKKOS_FORCEINLINE_FUNCTION Precision precision() const { return format().precision; }
};

} // namespace tercet::lattice::detail
