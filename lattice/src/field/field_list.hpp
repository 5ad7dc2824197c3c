// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "field/any_field.hpp"

namespace tercet::lattice::detail {

/// Up to Most fields that differ only in their addresses, as an argument of a kernel.
template <int Most>
class FieldList {
public:
  /// Whether a field differs from these only in its addresses.
  [[nodiscard]] bool is_like(const ConstField& field) const {
    Blocks other = state_of(field);
    other.values = first_.values;
    other.norms = first_.norms;
    return other == first_;
  }

  void add(const ConstField& field) {
    const Blocks& blocks = state_of(field);
    first_ = size_ == 0 ? blocks : first_;
    values_[size_] = blocks.values;
    norms_[size_++] = blocks.norms;
  }

  KOKKOS_FORCEINLINE_FUNCTION int size() const { return size_; }

  /// What all have in common.
  KOKKOS_FORCEINLINE_FUNCTION const Blocks& format() const { return first_; }

  KOKKOS_FORCEINLINE_FUNCTION Blocks operator[](int j) const {
    Blocks field = first_;
    field.values = values_[j];
    field.norms = norms_[j];
    return field;
  }

  friend bool operator==(const FieldList&, const FieldList&) = default;

private:
  Blocks first_;
  int size_ = 0;
  std::byte* values_[Most] = {};
  float* norms_[Most] = {};
};

/// The most sources that one kernel of the operator or the solver takes.
inline constexpr int most_sources = 12;

using SourceList = FieldList<most_sources>;

} // namespace tercet::lattice::detail
