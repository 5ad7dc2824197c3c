#include <tercet/lattice/propagator.hpp>

#include "detail/any_field.hpp"
#include "detail/checks.hpp"

namespace tercet::lattice {

Propagator::Propagator(const ExecutionSpace& exec, const std::string& label,
                       const Geometry& geometry, Precision precision, Basis basis) {
  for (int j = 0; j < 12; ++j) {
    columns_.emplace_back(exec, label, geometry, precision, 4,
                          FieldOptions{.basis = basis, .pad = detail::cache_pad(geometry)});
  }
}

Propagator::Propagator(std::vector<Field> columns) : columns_(std::move(columns)) {
  detail::require(columns_.size() == 12, "columns: expected 12 fields, got ", columns_.size());
  const Field& first = columns_.front();
  detail::require(first.spins() == 4 && first.sites() == Sites::all,
                  "columns: expected four spins on all sites, got ", first.spins(), " on ",
                  first.sites());
  for (const Field& column : columns_) {
    detail::require_alike("the first", first, "columns", column);
    detail::require(
        column.precision() == first.precision() && column.vector_width() == first.vector_width() &&
            column.stride() == first.stride() && column.options().layout == first.options().layout,
        "columns: expected the precision, layout, vector width and pad of the first");
  }
}

const Field& Propagator::column(int spin, int colour) const {
  detail::require(spin >= 0 && spin < 4 && colour >= 0 && colour < 3,
                  "column: expected a spin from 0 to 3 and a colour from 0 to 2, got ", spin,
                  " and ", colour);
  return columns_[3 * spin + colour];
}

} // namespace tercet::lattice
