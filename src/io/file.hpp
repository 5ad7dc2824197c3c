#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace tercet::io {

/// The bytes of a whole file, unpacked if it is gzipped.
std::string read_file(const std::string& path);

/// Writes the parts one after the other under a temporary name, and renames that to `path`. A
/// failure or a kill leaves an existing file as it was.
void write_file(const std::string& path, std::initializer_list<std::string_view> parts);

/// Refuses a compressed bomb: data that unpacks to more than 256 MiB and more than 100 times its
/// packed size.
void require_plausible_expansion(const std::string& name, std::uint64_t packed,
                                 std::uint64_t unpacked);

} // namespace tercet::io
