// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace tercet::io {

/// The bytes of a whole file, unpacked if it is gzipped.
/// @throws Error that names the file, if it cannot be read.
std::string read_file(const std::string& path);

/// Writes the parts one after the other under a temporary name, and renames that to `path`. A
/// failure or a kill leaves an existing file as it was.
/// @throws Error that names the file, if it cannot be written.
void write_file(const std::string& path, std::initializer_list<std::string_view> parts);

/// The ending of a file's name in lower case, such as ".npy"; empty if it has none.
std::string ending_of(const std::string& path);

/// Throws what writing to `path` would, but changes nothing and does not wait for the reader of a
/// pipe.
void require_writable(const std::string& path);

/// Removes the temporary files of all outputs that are not complete. A signal handler may call it.
void remove_unfinished_outputs();

namespace detail {

/// Refuses a compressed bomb: data that unpacks to more than 256 MiB and more than 100 times its
/// packed size.
void require_plausible_expansion(const std::string& name, std::uint64_t packed,
                                 std::uint64_t unpacked);

} // namespace detail
} // namespace tercet::io
