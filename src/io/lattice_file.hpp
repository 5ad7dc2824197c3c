#pragma once

// The files of lattice QCD: NERSC, ILDG, SciDAC (also as USQCD, Grid and ETMC write it), MILC,
// openQCD and .npy. Whatever the file's order, sites pass in the order [t][z][y][x], and their
// numbers in that of Content.

#include "io/binary_file.hpp"
#include "io/lattice_checksum.hpp"
#include "io/lattice_links.hpp"
#include "io/lattice_metadata.hpp"
#include "io/output_file.hpp"

#include <functional>
#include <map>
#include <optional>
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
  std::int64_t offset = 0;
  std::int64_t site_bytes = 0;
  int bits = 64; ///< Of a real.
  bool big_endian = true;
  std::vector<int> places{};  ///< Where each stored number belongs in a site of the field.
  LatticeChecksum checksum{}; ///< Its sums count only if `has_checksum`.
  bool has_checksum = false;
  bool by_odd_sites = false; ///< The links are in openQCD's order.
  std::size_t file = 0;      ///< Which of several files holds it.
};

/// One field of a file, as the headers describe it.
struct StoredField {
  Content content = Content::other;
  std::vector<LatticeRecord> records{};
  std::string layout{};              ///< How the records were understood, in words.
  std::optional<double> plaquette{}; ///< If the file states it.
  double plaquette_tolerance = 2e-5; ///< Some headers have only five digits.
  FermionMetadata metadata{};
  bool basis_is_assumed = false; ///< The basis is the format's custom; the file does not state it.
  bool is_source = false;
  std::optional<int> column{}; ///< 3 * spin + colour of its source, if a solution states that.
};

/// What the headers of a file say.
struct LatticeHeader {
  std::string format; ///< nersc, ildg, scidac, etmc, milc, openqcd or npy.
  Dims dims{};
  std::vector<StoredField> fields{}; ///< At least one. A propagator comes before its sources.
  std::string logical_name{};        ///< ILDG's, if there is one.
  int flavours = 1;                  ///< An ETMC doublet has two solutions for each source.
  /// What tmLQCD notes beside its solutions, such as "gauge checksum", with every value found.
  std::map<std::string, std::set<std::string>> inversions{};

  /// The spinors that are neither sources nor part of a propagator.
  [[nodiscard]] std::int64_t solution_count() const;

  [[nodiscard]] std::int64_t slice_volume() const {
    return std::int64_t{dims[0]} * dims[1] * dims[2];
  }
  [[nodiscard]] std::int64_t volume() const { return slice_volume() * dims[3]; }
};

/// The sites that one of several ranks reads or writes. It numbers them within the block.
struct LatticeBlock {
  Ranks ranks;
  Dims origin;
  Dims extents;

  [[nodiscard]] std::int64_t volume() const { return LatticeHeader{"", extents}.volume(); }

  /// Calls visit(site of the file, count) for each run that the block's sites from `first` on make
  /// in a file with the extents `dims`.
  void for_each_run(const Dims& dims, std::int64_t first, std::int64_t count,
                    const std::function<void(std::int64_t, std::int64_t)>& visit) const;
};

/// Throws if the field states another plaquette.
void verify_plaquette(const std::string& path, const StoredField& field, double plaquette);

/// What reading a field found.
struct FieldSummary {
  std::vector<LatticeChecksum> checksums; ///< For each record, from its data.
  double norm_squared = 0;
  std::optional<LinkAverages> links{}; ///< Of a gauge field, if one process read all of it.
};

/// Receives consecutive sites.
using SiteSink =
    std::function<void(std::int64_t first_site, std::span<const std::complex<double>> numbers)>;

/// An open file. Its format is told from its content, and its size agrees with its headers.
class LatticeFile {
public:
  explicit LatticeFile(const std::string& path);

  /// The fields of several files, as if they were one. Twelve solutions become a propagator.
  explicit LatticeFile(std::vector<LatticeFile> parts);

  /// That of the first file.
  [[nodiscard]] const std::string& path() const { return files_.front().path(); }
  [[nodiscard]] const LatticeHeader& header() const { return header_; }

  /// Passes a whole field to `sink`: a gauge field by time slices, any other in pieces of about
  /// 1 MiB that start at an even site. Throws if a checksum or the stated plaquette is wrong or a
  /// number is not finite, so `sink` must not publish anything.
  FieldSummary read(std::size_t index, const SiteSink& sink) const {
    return read(index, sink, {Ranks(), {}, header_.dims});
  }

  /// Collective. The same for a block; the checksums are those of the whole field. With several
  /// ranks, the plaquette is left to the caller.
  FieldSummary read(std::size_t index, const SiteSink& sink, const LatticeBlock& block) const;

private:
  std::vector<InputFile> files_;
  LatticeHeader header_;
};

/// Opens several files as one.
LatticeFile open_together(const std::vector<std::string>& paths);

/// The propagators in a list of files. Each is one file, or those that hold its twelve solutions,
/// and is field 0.
std::vector<LatticeFile> open_propagators(const std::vector<std::string>& paths);

/// The choices of an output file.
struct LatticeOutput {
  std::string format; ///< nersc or ildg, which hold gauge fields alone; scidac or npy.
  Dims dims{};
  Content content = Content::gauge;
  int bits = 64; ///< Of a real: 32 or 64.
  FermionMetadata metadata{};
  std::string logical_name{}; ///< For ILDG; by default "lfn://unknown".
};

/// Writes one field, piece by piece. Until `finish`, an existing file stays as it was.
class LatticeWriter {
public:
  LatticeWriter(const std::string& path, const LatticeOutput& output)
      : LatticeWriter(path, output, {Ranks(), {}, output.dims}) {}

  /// Collective, as is `finish`. Each rank writes its own block, on a file system that they share.
  LatticeWriter(const std::string& path, LatticeOutput output, LatticeBlock block);

  /// Takes the next sites, which must be finite in the file's precision.
  void append(std::span<const std::complex<double>> numbers);

  /// After the last site. A NERSC header needs the averages of the links.
  void finish(const std::optional<LinkAverages>& links = std::nullopt);

private:
  void seek_site(std::int64_t site);

  std::string path_;
  LatticeOutput output_;
  LatticeBlock block_;
  std::unique_ptr<OutputFile> file_;
  LatticeRecord record_;
  std::int64_t sites_ = 0;
  std::string bytes_;
};

} // namespace tercet::io
