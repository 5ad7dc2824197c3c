// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// A run of `tercet grid density`.

#include "io/common/text_reader.hpp"
#include "support/files.hpp"
#include "support/program.hpp"
#include <tercet/io/npy.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <iomanip>
#include <numbers>

namespace tercet::test {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Field = std::function<double(double, double, double)>;

struct Run {
  Run(const std::string& molden, const std::string& options, const std::string& name = "out.npy")
      : given(options), output(folder.path(name)) {
    std::vector<std::string> arguments{"grid", "density", folder.write("a\nb.molden", molden),
                                       "-o",   output,    "--json"};
    for (const std::string_view word : io::split(options)) {
      arguments.emplace_back(word);
    }
    result = run_program(arguments);
  }

  [[nodiscard]] double entry(const std::string& key, std::int64_t index) const {
    return result.number(std::string("/").append(key).append("/").append(std::to_string(index)));
  }

  [[nodiscard]] std::vector<double> values() const {
    INFO(given << ": " << result.err);
    REQUIRE(result.status == 0);
    return io::read_npy(output).values<double>();
  }

  /// The largest deviation from the field, at the points that the report states.
  [[nodiscard]] double error(const Field& field) const {
    INFO(given << ": " << result.err);
    REQUIRE(result.status == 0);
    const io::Shape shape{std::lround(entry("shape", 0)), std::lround(entry("shape", 1)),
                          std::lround(entry("shape", 2))};
    const std::vector<double> found = io::read_npy(output).values<double>(shape);
    std::array<std::array<double, 4>, 3> rows{};
    for (int e = 0; e < 3; ++e) {
      rows[e] = {entry("step_vectors", e), entry("step_vectors", 3 + e),
                 entry("step_vectors", 6 + e), entry("origin", e)};
    }
    double largest = 0;
    for (std::int64_t n = 0; n < std::ssize(found); ++n) {
      const std::array index{n / shape[2] / shape[1], n / shape[2] % shape[1], n % shape[2]};
      const auto r = [&](int e) {
        return index[0] * rows[e][0] + index[1] * rows[e][1] + index[2] * rows[e][2] + rows[e][3];
      };
      largest = std::max(largest, std::fabs(found[n] - field(r(0), r(1), r(2))));
    }
    return largest;
  }

  ScratchFolder folder;
  std::string given;
  std::string output;
  ProgramResult result;
};

/// The largest difference, as a share of the largest expected value.
inline double difference(const std::vector<double>& found, const std::vector<double>& expected) {
  REQUIRE(found.size() == expected.size());
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    error = std::max(error, std::fabs(found[i] - expected[i]));
    size = std::max(size, std::fabs(expected[i]));
  }
  return error / size;
}

} // namespace tercet::test
