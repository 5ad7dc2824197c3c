// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/lattice/propagator.hpp>

#include "field/any_field.hpp"
#include "field/checks.hpp"

namespace tercet::lattice {

namespace {

std::vector<Field> zero_columns(const ExecutionSpace& exec, const std::string& label,
                                const Geometry& geometry, Precision precision, Basis basis) {
  std::vector<Field> columns;
  columns.reserve(12);
  for (int j = 0; j < 12; ++j) {
    columns.emplace_back(exec, label, geometry, precision, 4,
                         FieldOptions{.basis = basis, .pad = detail::cache_pad(geometry)});
  }
  return columns;
}

} // namespace

Propagator::Propagator(const ExecutionSpace& exec, const std::string& label,
                       const Geometry& geometry, Precision precision, Basis basis)
    : Propagator(zero_columns(exec, label, geometry, precision, basis)) {}

Propagator::Propagator(std::vector<Field> columns)
    : ConstPropagator(std::vector<ConstField>(columns.begin(), columns.end())),
      columns_(std::move(columns)) {}

ConstPropagator::ConstPropagator(std::vector<ConstField> columns) : columns_(std::move(columns)) {
  require(columns_.size() == 12, "columns: expected 12 fields, got ", columns_.size());
  const ConstField& first = columns_.front();
  require(first.spins() == 4 && first.sites() == Sites::all,
          "columns: expected four spins on all sites, got ", first.spins(), " on ", first.sites());
  for (const ConstField& column : columns_) {
    detail::require_alike("the first", first, "columns", column);
    require(
        column.precision() == first.precision() && column.vector_width() == first.vector_width() &&
            column.stride() == first.stride() && column.options().layout == first.options().layout,
        "columns: expected the precision, layout, vector width and pad of the first");
  }
}

void detail::require_output(const char* output_name, const ConstPropagator& output,
                            const char* input_name, const ConstPropagator& input) {
  require_alike(input_name, input.column(0, 0), output_name, output.column(0, 0));
  const ConstFieldBatch columns(output);
  for (int j = 0; j < 12; ++j) {
    for (int k = 0; k < j; ++k) {
      require(!overlap(columns[j], columns[k]), output_name,
              ": expected memory of its own, but it overlaps another of its columns");
    }
  }
  require_apart(output_name, columns, input_name, ConstFieldBatch(input), true);
}

int ConstPropagator::index_of(int spin, int colour) {
  require(spin >= 0 && spin < 4 && colour >= 0 && colour < 3,
          "column: expected a spin from 0 to 3 and a colour from 0 to 2, got ", spin, " and ",
          colour);
  return 3 * spin + colour;
}

} // namespace tercet::lattice
