// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The headers of each lattice format, for LatticeFile and LatticeWriter. Each reader returns
// nothing if the file does not start as its format does.

#include "io/lattice/links.hpp"
#include "io/lattice/metadata.hpp"

#include <tercet/io/lattice_file.hpp>

namespace tercet::io::detail {

std::optional<LatticeHeader> read_nersc_header(const InputFile& file);
std::optional<LatticeHeader> read_milc_header(const InputFile& file);
std::optional<LatticeHeader> read_lime_header(const InputFile& file);
std::optional<LatticeHeader> read_openqcd_header(const InputFile& file);

/// Fills `bytes` with the links of one of a block's time slices, in the order of Content::gauge.
void read_openqcd_slice(const InputFile& file, const Dims& dims, const LatticeBlock& block,
                        int slice, char* bytes);

/// If there are twelve solutions, puts their propagator first in place of them.
void gather_propagator(const std::vector<std::string>& paths, LatticeHeader& header);

/// Replaces `file` by a converted copy in memory, unless it holds complex numbers in C order.
std::optional<LatticeHeader> read_npy_header(InputFile& file);

/// Its length depends on `output` alone.
std::string nersc_header(const LatticeOutput& output, const LatticeChecksum& checksum,
                         const LinkAverages& links);

/// The records before the numbers, and those after them.
std::string lime_header(const LatticeOutput& output);
std::string lime_trailer(const LatticeChecksum& checksum);

std::string npy_header(const LatticeOutput& output);

/// The sum that a header gives in hexadecimal. `name` starts the message if it is none.
std::uint32_t parse_checksum(const std::string& name, std::string_view text);

/// Checks that each extent is at least 1 and the volume at most 2^40.
Dims checked_dims(const std::string& path, const std::array<std::int64_t, 4>& extents);

/// Checks that the `present` bytes of a record are what the header needs.
void require_payload(const std::string& path, const LatticeHeader& header,
                     const LatticeRecord& record, std::int64_t present);

/// Places for numbers that are stored in the order of their Content.
std::vector<int> places_in_order(Content content);

/// Places for links of two rows or three.
std::vector<int> link_places(int rows);

/// Places for a propagator stored as [sink spin][source spin][sink colour][source colour].
std::vector<int> spin_major_places();

} // namespace tercet::io::detail
