#pragma once

#include <tercet/core/launch.hpp>
#include <tercet/lattice/geometry.hpp>

namespace tercet::lattice::detail {

/// Numbers a field's sites in the order of its memory, for kernels that touch fields alone.
class StorageOrder {
public:
  template <class Field>
  explicit StorageOrder(const Field& field)
      : half_volume_(field.geometry().half_volume()),
        first_parity_(field.sites() == Sites::odd ? 1 : 0) {}

  KOKKOS_FORCEINLINE_FUNCTION Site operator()(Index i) const {
    return i < half_volume_ ? Site{first_parity_, i} : Site{1, i - half_volume_};
  }

private:
  Index half_volume_;
  int first_parity_;
};

/// Numbers a field's sites by rising lex, for kernels that also touch a lexicographic array.
/// Neighbouring threads then share that array's cache lines, and still read each parity's block
/// of the field without gaps.
class LexOrder {
public:
  struct Position {
    Site site;
    Index lex;
  };

  template <class Field>
  explicit LexOrder(const Field& field) : geometry_(field.geometry()), sites_(field.sites()) {}

  KOKKOS_FORCEINLINE_FUNCTION Position operator()(Index i) const {
    if (sites_ == Sites::all) {
      return {geometry_.site(i), i};
    }
    const Site site{sites_ == Sites::odd ? 1 : 0, i};
    return {site, geometry_.lex(site)};
  }

  /// The number of the field's sites below an even lex.
  Index count_below(Index lex) const { return sites_ == Sites::all ? lex : lex / 2; }

private:
  Geometry geometry_;
  Sites sites_;
};

} // namespace tercet::lattice::detail
