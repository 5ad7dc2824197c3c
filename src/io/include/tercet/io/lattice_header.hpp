// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// What the headers of a lattice file say.

#include <tercet/io/lattice_checksum.hpp>
#include <tercet/io/lattice_metadata.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace tercet::io {

/// The extents x, y, z and t.
using Dims = std::array<int, 4>;

/// What a site holds.
enum class Content {
  gauge,         ///< [x, y, z, t][row][column]
  colour_vector, ///< [colour]
  spinor,        ///< [spin][colour]
  propagator,    ///< [sink spin][sink colour][source spin][source colour]
  other          ///< Unknown to Tercet; only its checksum is verified.
};

/// Such as "gauge field".
std::string name_of(Content content);

/// The complex numbers of a site; 0 for Content::other.
int numbers_per_site(Content content);

/// A run of bytes that holds something for every site.
struct LatticeRecord {
  std::int64_t offset = 0;     ///< Of its first byte.
  std::int64_t site_bytes = 0; ///< Of one site.
  int bits = 64;               ///< Of a real.
  bool big_endian = true;      ///< The byte order.
  std::vector<int> places{};   ///< Where each stored number belongs in a site of the field.
  LatticeChecksum checksum{};  ///< Its sums count only if `has_checksum`.
  bool has_checksum = false;   ///< Whether the file states one.
  bool by_odd_sites = false;   ///< The links are in openQCD's order.
  std::size_t file = 0;        ///< Which of several files holds it.
};

/// One field of a file, as the headers describe it.
struct StoredField {
  Content content = Content::other; ///< What a site holds.
  std::vector<LatticeRecord>
      records{};                     ///< One, or twelve for a propagator stored as its solutions.
  std::string layout{};              ///< How the records were understood, in words.
  std::optional<double> plaquette{}; ///< If the file states it.
  double plaquette_tolerance = 2e-5; ///< Some headers have only five digits.
  FermionMetadata metadata{};        ///< How it was made.
  bool basis_is_assumed = false; ///< The basis is the format's custom; the file does not state it.
  bool is_source = false;        ///< Whether it is the source of another field.
  std::optional<int> column{};   ///< 3 * spin + colour of its source, if a solution states that.

  /// The bits of a real in its widest record.
  [[nodiscard]] int bits() const {
    return std::ranges::max(records, {}, &LatticeRecord::bits).bits;
  }
};

/// What the headers of a file say.
struct LatticeHeader {
  std::string format;                ///< nersc, ildg, scidac, etmc, milc, openqcd or npy.
  Dims dims{};                       ///< The whole lattice.
  std::vector<StoredField> fields{}; ///< At least one. A propagator comes before its sources.
  std::string logical_name{};        ///< ILDG's, if there is one.
  int flavours = 1;                  ///< An ETMC doublet has two solutions for each source.
  /// What tmLQCD notes beside its solutions, such as "gauge checksum", with every value found.
  std::map<std::string, std::set<std::string>> inversions{};

  /// The spinors that are neither sources nor part of a propagator.
  [[nodiscard]] std::int64_t solution_count() const;

  /// The sites of one time slice.
  [[nodiscard]] std::int64_t slice_volume() const {
    return std::int64_t{dims[0]} * dims[1] * dims[2];
  }

  /// All sites.
  [[nodiscard]] std::int64_t volume() const { return slice_volume() * dims[3]; }
};

/// Means of Re tr / 3 over a gauge field.
struct LinkAverages {
  double spatial_plaquette = 0;  ///< Over the plaquettes without t.
  double temporal_plaquette = 0; ///< Over those with t.
  double link_trace = 0;         ///< Over the links.

  /// Over all plaquettes.
  [[nodiscard]] double plaquette() const { return (spatial_plaquette + temporal_plaquette) / 2; }
};

} // namespace tercet::io
