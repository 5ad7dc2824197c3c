// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Checks of arguments that all modules make. Each throws an Error that starts with the name.

#include <tercet/core/views.hpp>

#include <cstdint>

namespace tercet::detail {

/// Checks that a value is one of the enumerators from the first to `last`.
template <class Enum>
void require_enumerator(const char* name, Enum value, Enum last, const char* choices) {
  require(value >= Enum{} && value <= last, name, ": expected ", choices, ", got ",
          static_cast<int>(value));
}

/// Checks that a View or a range holds exactly `expected` elements.
template <class ViewType>
void require_size(const char* name, const ViewType& view, Index expected) {
  require(static_cast<Index>(view.size()) == expected, name, ": expected ", expected,
          " elements, got ", view.size());
}

/// The bytes that a View may touch: from `start` to `end`, the first `width` of every `period`.
struct Footprint {
  std::uintptr_t start, end, period, width;
};

template <class DataType>
Footprint footprint_of(const AnyView<DataType>& view) {
  constexpr Index bytes = sizeof(typename AnyView<DataType>::value_type);
  Index period = 1;
  Index width = view.span();
  for (int d = 0; d < view.dimensions; ++d) {
    if (view.extent(d) > 1 && view.stride(d) > period) {
      period = view.stride(d);
      width = view.span() - (view.extent(d) - 1) * period;
    }
  }
  const auto start = reinterpret_cast<std::uintptr_t>(view.data());
  return {start, start + view.span() * bytes, static_cast<std::uintptr_t>(period * bytes),
          static_cast<std::uintptr_t>(width * bytes)};
}

template <class DataType, class... Properties>
Footprint footprint_of(const Kokkos::View<DataType, Properties...>& view) {
  return footprint_of(AnyView<typename View<DataType>::const_data_type>(view));
}

/// True if two Views share no byte, either because one ends before the other starts or because
/// they interleave, as the positions and the forces in one array of records do.
inline bool are_disjoint(const Footprint& a, const Footprint& b) {
  if (a.start == a.end || b.start == b.end || a.end <= b.start || b.end <= a.start) {
    return true;
  }
  if (b.start < a.start) {
    return are_disjoint(b, a);
  }
  const std::uintptr_t shift = (b.start - a.start) % a.period;
  return a.period == b.period && shift >= a.width && shift + b.width <= a.period;
}

/// Checks that an output shares no memory with another argument.
template <class A, class B>
void require_disjoint(const char* name_a, const A& a, const char* name_b, const B& b) {
  require(are_disjoint(footprint_of(a), footprint_of(b)), name_a,
          ": expected memory of its own, but it overlaps ", name_b);
}

} // namespace tercet::detail
