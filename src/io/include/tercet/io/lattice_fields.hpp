// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// Gauge fields and propagators to and from their files. The calls allocate and fence `exec`. With
/// several ranks they are collective: each rank reads or writes its own block, on a file system
/// that they share, and an Error on one is thrown on all. Every Error names the file.

#include <tercet/io/lattice_file.hpp>
#include <tercet/lattice/gauge.hpp>
#include <tercet/lattice/propagator.hpp>

namespace tercet::io {

/// The file's lattice.
/// @throws Error unless its extents are even.
lattice::Geometry geometry_of(const LatticeFile& file);

/// The basis that the metadata names, or else `otherwise`.
/// @throws Error for a name that is none of basis_names().
lattice::Basis basis_of(const FermionMetadata& metadata, lattice::Basis otherwise);

/// As files name it.
std::string name_of(lattice::Basis basis);

/// Reads this rank's block of a gauge field, and verifies its checksum and its plaquette.
/// @param partition Cuts geometry_of(file).
/// @throws Error if the file holds no gauge field of that geometry, or is damaged.
lattice::GaugeField read_gauge_field(const ExecutionSpace& exec,
                                     const lattice::Partition& partition, const LatticeFile& file,
                                     const Progress& progress = {});

/// The same from a file of any known format, cut with the least surface. The result has the
/// partition.
lattice::GaugeField read_gauge_field(const ExecutionSpace& exec, const Ranks& ranks,
                                     const std::string& path);

/// The same in this process alone.
lattice::GaugeField read_gauge_field(const ExecutionSpace& exec, const std::string& path);

/// How a propagator is read.
struct PropagatorOptions {
  std::optional<lattice::Precision> precision{}; ///< Of the result; by default the file's.
  std::optional<lattice::Basis> basis{};         ///< Of the result; by default the file's.
  /// Of the file, in place of what it states. A file that states none is in DeGrand-Rossi's.
  std::optional<lattice::Basis> file_basis{};
  /// If given, it is an Error that the propagator peaks at another x, y and z, as one from a point
  /// source elsewhere does. This guards momentum phases when a file does not state its source.
  std::optional<lattice::Coordinates> origin{};
  Progress progress{}; ///< Called as the sites pass.
};

/// Reads this rank's block of a propagator, and verifies its checksums. Only a piece of the file is
/// in memory at a time. The file's header has its metadata.
/// @param file One file, or twelve solutions from open_together or open_propagators.
/// @throws Error if the file holds no propagator of the partition's geometry, if it is damaged, or
///   if the precision would round a time slice to zero.
lattice::Propagator read_propagator(const ExecutionSpace& exec, const lattice::Partition& partition,
                                    const LatticeFile& file, const PropagatorOptions& options = {});

/// The same from one file, in this process alone.
lattice::Propagator read_propagator(const ExecutionSpace& exec, const std::string& path,
                                    const PropagatorOptions& options = {});

/// How a field is written. Until a call succeeds, an existing file stays as it was.
struct WriteOptions {
  std::string format{}; ///< nersc, ildg, scidac or npy; by default format_by_ending.
  int bits = 64;        ///< Of a real: 32 or 64.
};

/// Writes a gauge field, from all the ranks that it spans.
/// @throws Error if the file cannot be written, or a number is not finite in it.
void write_gauge_field(const ExecutionSpace& exec, const std::string& path,
                       const lattice::ConstGaugeField& gauge, const WriteOptions& options = {});

/// Starts the file of a propagator, so that a bad name is refused before a long solve.
/// @param metadata Its basis is by default DeGrand-Rossi's.
/// @throws Error if the file cannot be written, or the metadata does not suit the lattice.
LatticeWriter start_propagator_file(const lattice::Partition& partition, const std::string& path,
                                    FermionMetadata metadata, const WriteOptions& options = {});

/// Completes that file with this rank's block.
/// @throws Error if the propagator has another geometry or basis than the file, or a time slice
///   that its bits cannot hold.
void write_propagator(const ExecutionSpace& exec, LatticeWriter& file,
                      const lattice::ConstPropagator& quark, const Progress& progress = {});

/// Both steps in this process alone. The file states the propagator's basis.
void write_propagator(const ExecutionSpace& exec, const std::string& path,
                      const lattice::ConstPropagator& quark, FermionMetadata metadata = {},
                      const WriteOptions& options = {});

/// Copies one field of a file to a new file, piece by piece and in this process alone.
/// @param index Among the fields of the header.
/// @throws Error as reading and writing do, or if fewer bits would round a time slice to zero.
FieldSummary copy_field(const LatticeFile& file, std::size_t index, const std::string& path,
                        const LatticeOutput& output, const Progress& progress = {});

} // namespace tercet::io
