// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// The files of lattice QCD as streams of sites in host memory: NERSC, ILDG, SciDAC (also as USQCD,
/// Grid and ETMC write it), MILC, openQCD and .npy. Whatever the file's order, sites pass in the
/// order [t][z][y][x], and their numbers in that of Content. lattice_fields.hpp reads and writes
/// whole fields. Every Error names the file.

#include <tercet/io/detail/input_file.hpp>
#include <tercet/io/detail/output_file.hpp>
#include <tercet/io/lattice_header.hpp>

#include <complex>
#include <functional>
#include <span>

namespace tercet::io {

/// The sites that one of several ranks reads or writes. It numbers them within the block.
struct LatticeBlock {
  Ranks ranks;  ///< All that take part.
  Dims origin;  ///< The first site.
  Dims extents; ///< Of the block.

  /// The number of its sites.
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
  double norm_squared = 0;                ///< The sum of the squares of all reals.
  std::optional<LinkAverages> links{};    ///< Of a gauge field, if one process read all of it.
};

/// Receives consecutive sites.
using SiteSink =
    std::function<void(std::int64_t first_site, std::span<const std::complex<double>> numbers)>;

/// Receives the share of a long read or write that is done, from 0 to 1.
using Progress = std::function<void(double share)>;

/// An open file. Its format is told from its content, and its size agrees with its headers.
class LatticeFile {
public:
  /// Reads the headers.
  /// @throws Error if the file is of no known format, or is cut short.
  explicit LatticeFile(const std::string& path);

  /// The fields of several files, as if they were one. Twelve solutions become a propagator.
  explicit LatticeFile(std::vector<LatticeFile> parts);

  /// That of the first file.
  [[nodiscard]] const std::string& path() const { return files_.front().path(); }

  /// What the headers say.
  [[nodiscard]] const LatticeHeader& header() const { return header_; }

  /// Passes a whole field to `sink`: a gauge field by time slices, any other in pieces of about
  /// 1 MiB that start at an even site. Throws if a checksum or the stated plaquette is wrong or a
  /// number is not finite, so `sink` must not publish anything.
  FieldSummary read(std::size_t index, const SiteSink& sink, const Progress& progress = {}) const {
    return read(index, sink, {Ranks(), {}, header_.dims}, progress);
  }

  /// Collective. The same for a block; the checksums are those of the whole field. With several
  /// ranks, the plaquette is left to the caller.
  FieldSummary read(std::size_t index, const SiteSink& sink, const LatticeBlock& block,
                    const Progress& progress = {}) const;

private:
  std::vector<detail::InputFile> files_;
  LatticeHeader header_;
};

/// Opens several files as one.
LatticeFile open_together(const std::vector<std::string>& paths);

/// The propagators in a list of files. Each is one file, or those that hold its twelve solutions,
/// and is field 0.
std::vector<LatticeFile> open_propagators(const std::vector<std::string>& paths);

/// The format that the ending of a name stands for. `.lime` is ILDG for links, and otherwise
/// SciDAC.
/// @throws Error for any ending but .nersc, .ildg, .scidac, .lime and .npy.
std::string format_by_ending(const std::string& path, Content content);

/// The choices of an output file.
struct LatticeOutput {
  std::string format; ///< nersc or ildg, which hold gauge fields alone; scidac or npy.
  Dims dims{};        ///< The whole lattice.
  Content content = Content::gauge; ///< What a site holds.
  int bits = 64;                    ///< Of a real: 32 or 64.
  FermionMetadata metadata{};       ///< Of a fermion field.
  std::string logical_name{};       ///< For ILDG; by default "lfn://unknown".
};

/// Writes one field, piece by piece. Until `finish`, an existing file stays as it was.
class LatticeWriter {
public:
  /// Starts the file.
  /// @throws Error if it cannot be written, or if the format cannot hold the content.
  LatticeWriter(const std::string& path, const LatticeOutput& output)
      : LatticeWriter(path, output, {Ranks(), {}, output.dims}) {}

  /// Collective, as is `finish`. Each rank writes its own block, on a file system that they share.
  LatticeWriter(const std::string& path, LatticeOutput output, LatticeBlock block);

  /// What is being written.
  [[nodiscard]] const LatticeOutput& output() const { return output_; }

  /// This rank's sites.
  [[nodiscard]] const LatticeBlock& block() const { return block_; }

  /// The name of the file.
  [[nodiscard]] const std::string& path() const { return path_; }

  /// Takes the next sites, which must be finite in the file's precision.
  void append(std::span<const std::complex<double>> numbers);

  /// After the last site. A NERSC header needs the averages of the links.
  void finish(const std::optional<LinkAverages>& links = std::nullopt);

private:
  void seek_site(detail::OutputFile& file, std::int64_t site) const;

  std::string path_;
  LatticeOutput output_;
  LatticeBlock block_;
  std::unique_ptr<detail::OutputFile> file_; // Null once `finish` has begun.
  LatticeRecord record_;
  std::int64_t sites_ = 0;
  std::string bytes_;
};

} // namespace tercet::io
