#pragma once

#include <tercet/lattice/propagator.hpp>

#include "field/any_field.hpp"

namespace tercet::lattice::detail {

using Sum = Pair<Lanes<double>>;
using Column = SiteValues<double, 4>;

/// The twelve fields of a propagator, which differ only in their addresses.
class Columns {
public:
  explicit Columns(const ConstPropagator& propagator) : first_(state_of(propagator.column(0, 0))) {
    for (int j = 0; j < 12; ++j) {
      values_[j] = state_of(propagator.column(j / 3, j % 3)).values;
      norms_[j] = state_of(propagator.column(j / 3, j % 3)).norms;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Blocks operator()(int spin, int colour) const {
    Blocks column = first_;
    column.values = values_[3 * spin + colour];
    column.norms = norms_[3 * spin + colour];
    return column;
  }

  KOKKOS_FORCEINLINE_FUNCTION Precision precision() const { return first_.precision; }

  friend bool operator==(const Columns&, const Columns&) = default;

private:
  Blocks first_;
  std::byte* values_[12];
  float* norms_[12];
};

} // namespace tercet::lattice::detail
