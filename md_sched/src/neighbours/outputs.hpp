// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/arch/huge_pages.hpp>
#include <tercet/core/detail/arch/memory.hpp>
#include <tercet/core/detail/checks.hpp>
#include <tercet/md_sched/neighbours.hpp>

namespace tercet::md_sched::detail {

/// An atom may lie so many cells from the origin, which keeps a shift within an int.
inline constexpr double max_cells = 1e9;

/// The most pairs that a list of this form may have.
inline Index most_pairs(const NeighbourForm& form) {
  require(form.max_bytes >= 0, "max_bytes: expected 0 or more, got ", form.max_bytes);
  const std::size_t pair_bytes = (form.rows_only ? 1 : 2) * sizeof(int) + sizeof(Indices) +
                                 (form.vectors ? sizeof(Vector) : 0) +
                                 (form.distances ? sizeof(double) : 0);
  return form.max_bytes / static_cast<Index>(pair_bytes);
}

/// The View of no pairs has no data, which is how PairWriter knows to skip it.
/// @param given The caller's View, if `form` has an allocator.
template <class T>
View<T*> room_for_pairs(const ExecutionSpace& exec, const NeighbourForm& form,
                        const View<T*>& given, Index count) {
  if (count == 0) {
    return {};
  }
  if (form.allocate) {
    require_size("the Views of `allocate`", given, count);
    return given;
  }
  return with_huge_pages(allocate<T*>(exec, "tercet::md_sched::neighbours", count));
}

/// Makes room for the pairs.
/// @throws Error if they are too many.
inline Neighbours allocate_neighbours(const ExecutionSpace& exec, const View<Index*>& first,
                                      Index count, const NeighbourForm& form) {
  require(count <= most_pairs(form), "cutoff: expected a neighbour list of at most ",
          form.max_bytes, " bytes, but there are more than ", most_pairs(form), " pairs");
  const Neighbours given = form.allocate ? form.allocate(count) : Neighbours();
  return {first,
          room_for_pairs(exec, form, given.i, form.rows_only ? 0 : count),
          room_for_pairs(exec, form, given.j, count),
          room_for_pairs(exec, form, given.shift, count),
          room_for_pairs(exec, form, given.vectors, form.vectors ? count : 0),
          room_for_pairs(exec, form, given.distances, form.distances ? count : 0)};
}

/// Numbers of cells, to the nearest whole ones.
KOKKOS_INLINE_FUNCTION Indices rounded(const Vector& cells) {
  const auto whole = [](double x) { return static_cast<int>(x + (x < 0 ? -0.5 : 0.5)); };
  return {whole(cells[0]), whole(cells[1]), whole(cells[2])};
}

/// Whether the first entry that is not 0 is positive.
KOKKOS_INLINE_FUNCTION bool is_positive(const Indices& shift) {
  return (shift[0] != 0 ? shift[0] : shift[1] != 0 ? shift[1] : shift[2]) > 0;
}

/// Writes one pair to those Views that were asked for.
class PairWriter {
public:
  PairWriter() = default;
  explicit PairWriter(const Neighbours& out)
      : i_(out.i.data()), j_(out.j.data()), shift_(out.shift.data()), vectors_(out.vectors.data()),
        distances_(out.distances.data()) {}

  /// `vector_of()` is called only if d is needed.
  template <class VectorOf>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index at, int i, int j, const Indices& shift,
                                              const VectorOf& vector_of) const {
    if (i_ != nullptr) {
      i_[at] = i;
    }
    j_[at] = j;
    shift_[at] = shift;
    if (vectors_ != nullptr || distances_ != nullptr) {
      const Vector d = vector_of();
      if (vectors_ != nullptr) {
        vectors_[at] = d;
      }
      if (distances_ != nullptr) {
        distances_[at] = Kokkos::sqrt(dot(d, d));
      }
    }
  }

  /// Rows are written in the order of the bins, which is too scattered for a CPU to foresee.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(Index begin, Index end) const {
    constexpr Index at_most = 128;
    const auto lines = [&](const auto* values) {
      const std::size_t bytes = Kokkos::min(end - begin, +at_most) * sizeof(*values);
      for (std::size_t at = 0; at < bytes && values != nullptr; at += cache_line) {
        prefetch_l2(values + begin, at);
      }
    };
    lines(i_);
    lines(j_);
    lines(shift_);
    lines(vectors_);
    lines(distances_);
  }

private:
  int* i_ = nullptr;
  int* j_ = nullptr;
  Indices* shift_ = nullptr;
  Vector* vectors_ = nullptr;
  double* distances_ = nullptr;
};

} // namespace tercet::md_sched::detail
