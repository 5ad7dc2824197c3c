// SPDX-License-Identifier: BSD-3-Clause

// The three symbols that Debian's Kokkos takes from a newer C and C++ runtime than Debian 12's.
// OldRuntime.cmake builds this file.

#include <cstdlib>
#include <ios>
#include <string>

namespace {
const std::ios_base::Init standard_streams;
} // namespace

// NOLINTBEGIN(*-reserved-identifier, readability-identifier-naming): the runtime chose the names
extern "C" {

/// C23's strtol, which differs from the older one only in reading the prefix 0b.
long __isoc23_strtol(const char* text, char** end, int base) {
  return std::strtol(text, end, base);
}

/// std::ios_base_library_init(), which only marks a library that expects the runtime to construct
/// the standard streams. The object above constructs them.
void _ZSt21ios_base_library_initv() {}

/// std::string::_M_replace_cold: within a string that has the room, replaces the `old_size`
/// characters at `place`, which `tail` more follow, by a text that lies in the same string.
void _ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE15_M_replace_coldEPcmPKcmm(
    void* /*string*/, char* place, std::size_t old_size, const char* text, std::size_t size,
    std::size_t tail) {
  const std::string copy(text, size);
  std::string::traits_type::move(place + size, place + old_size, tail);
  copy.copy(place, size);
}
}
// NOLINTEND(*-reserved-identifier, readability-identifier-naming)
