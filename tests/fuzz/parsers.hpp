// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tercet::test {

/// A parser, as a fuzzer and the tests drive it.
struct Parser {
  std::string_view name;
  /// Refuses the bytes with a tercet::Error, or checks that the result keeps the parser's promises
  /// and throws std::logic_error if not.
  void (*read)(const std::string& bytes);
  /// Files that `read` accepts.
  std::vector<std::string> (*seeds)();
};

const std::vector<Parser>& parsers();

std::vector<std::string> gro_seeds();
std::vector<std::string> lattice_npy_seeds();
std::vector<std::string> lime_seeds();
std::vector<std::string> milc_seeds();
std::vector<std::string> molden_seeds();
std::vector<std::string> nersc_seeds();
std::vector<std::string> npy_seeds();
std::vector<std::string> npz_seeds();
std::vector<std::string> openqcd_seeds();
std::vector<std::string> pdb_seeds();
std::vector<std::string> task_seeds();
std::vector<std::string> xyz_seeds();

} // namespace tercet::test
