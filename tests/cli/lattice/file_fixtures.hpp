// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Lattice files built by hand, and runs of the program on them.

#include "io/lattice/formats/lime.hpp"
#include "support/files.hpp"
#include "support/program.hpp"
#include <tercet/io/lattice_checksum.hpp>
#include <tercet/io/npy.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <filesystem>
#include <iterator>
#include <sstream>

namespace tercet::test {

using Catch::Matchers::ContainsSubstring;
using Complex = std::complex<double>;
using Numbers = std::vector<Complex>;
using Words = std::vector<std::string>;

template <class T>
std::string bytes_in(T value, bool big_endian) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
  return big_endian ? std::string(bytes.rbegin(), bytes.rend())
                    : std::string(bytes.begin(), bytes.end());
}

template <class Real>
std::string payload_of(const Numbers& numbers, bool big_endian = true) {
  std::string bytes;
  for (const Complex& z : numbers) {
    bytes += bytes_in(static_cast<Real>(z.real()), big_endian);
    bytes += bytes_in(static_cast<Real>(z.imag()), big_endian);
  }
  return bytes;
}

inline std::string replaced(std::string text, const std::string& old, const std::string& with) {
  REQUIRE(text.find(old) != std::string::npos);
  return text.replace(text.find(old), old.size(), with);
}

/// Runs `tercet lattice WORDS --json`, which must succeed.
inline ProgramResult run_lattice(Words words) {
  words.insert(words.begin(), "lattice");
  words.emplace_back("--json");
  ProgramResult result = run_program(words);
  INFO(result.err);
  REQUIRE(result.status == 0);
  return result;
}

inline void check_bad_input(Words words, const std::string& message) {
  words.insert(words.begin(), "lattice");
  const ProgramResult result = run_program(words);
  CHECK(result.status == 2);
  CHECK(result.out.empty());
  CHECK_THAT(result.err, ContainsSubstring(message));
}

/// The numbers of a file, by way of .npy.
inline Numbers numbers_in(const ScratchFolder& folder, const std::string& path,
                          const Words& options = {}) {
  Words words{"convert", path, folder.path("numbers.npy")};
  words.insert(words.end(), options.begin(), options.end());
  run_lattice(words);
  return io::read_npy(folder.path("numbers.npy")).values<Complex>();
}

inline std::string unit_links(const ScratchFolder& folder, const std::string& name,
                              io::Shape shape) {
  Numbers links(36 * shape[0] * shape[1] * shape[2] * shape[3]);
  for (std::size_t k = 0; k < links.size(); ++k) {
    links[k] = k % 9 % 4 == 0 ? 1 : 0;
  }
  shape.insert(shape.end(), {4, 3, 3});
  io::write_npy(folder.path(name), shape, links);
  return folder.path(name);
}

inline Words spectrum_words(const std::string& gauge, const std::string& options, Words more = {}) {
  more.insert(more.begin(), {"spectrum", gauge});
  std::istringstream stream(options);
  more.insert(more.end(), std::istream_iterator<std::string>(stream), {});
  return more;
}

} // namespace tercet::test
