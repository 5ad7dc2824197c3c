// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/lattice/batch.hpp>

#include "field/checks.hpp"
#include "field/field_list.hpp"

namespace tercet::lattice {

ConstFieldBatch::ConstFieldBatch(std::vector<ConstField> fields) : fields_(std::move(fields)) {
  require(!fields_.empty(), "fields: expected at least one");
  detail::FieldList<1> first;
  first.add(fields_.front());
  for (const ConstField& field : fields_) {
    detail::require_alike("the first", fields_.front(), "fields", field);
    require(first.is_like(field),
            "fields: expected the precision, layout, vector width and pad of the first");
  }
}

ConstFieldBatch::ConstFieldBatch(const ConstPropagator& quark)
    : ConstFieldBatch(detail::columns_of<ConstField>(quark)) {}

int ConstFieldBatch::checked(int j) const {
  require(j >= 0 && j < size(), "batch: expected a field from 0 to ", size() - 1, ", got ", j);
  return j;
}

ConstFieldBatch ConstFieldBatch::subset(Sites sites) const {
  std::vector<ConstField> parts = fields_;
  for (ConstField& part : parts) {
    part = part.subset(sites);
  }
  return ConstFieldBatch(parts);
}

FieldBatch::FieldBatch(std::vector<Field> fields)
    : ConstFieldBatch(std::vector<ConstField>(fields.begin(), fields.end())),
      fields_(std::move(fields)) {
  for (int j = 0; j < size(); ++j) {
    for (int k = 0; k < j; ++k) {
      require(!detail::overlap(fields_[j], fields_[k]),
              "fields: expected memory of its own for each, but ", j, " overlaps ", k);
    }
  }
}

FieldBatch::FieldBatch(const Propagator& quark) : FieldBatch(detail::columns_of<Field>(quark)) {}

FieldBatch FieldBatch::subset(Sites sites) const {
  std::vector<Field> parts = fields_;
  for (Field& part : parts) {
    part = part.subset(sites);
  }
  return FieldBatch(parts);
}

void detail::require_apart(const char* output_name, const ConstFieldBatch& output,
                           const char* input_name, const ConstFieldBatch& input, bool in_place) {
  require(output.size() == input.size(), output_name, ": expected as many fields as ", input_name,
          ", ", input.size(), ", got ", output.size());
  for (int j = 0; j < output.size(); ++j) {
    for (int k = 0; k < input.size(); ++k) {
      const bool same = in_place && j == k && state_of(output[j]) == state_of(input[k]);
      require(same || !overlap(output[j], input[k]), output_name,
              ": expected memory of its own, but it overlaps ", input_name);
    }
  }
}

} // namespace tercet::lattice
