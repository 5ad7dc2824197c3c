#pragma once

#include "io/structure.hpp"

#include <cstdint>

namespace tercet::io {

/// Values at the points origin + i steps[0] + j steps[1] + k steps[2], in bohr.
struct Volume {
  Point origin{};
  std::array<Point, 3> steps{};
  std::array<int, 3> shape{};
  std::vector<double> values{}; ///< Indexed [i][j][k].

  [[nodiscard]] std::int64_t size() const { return std::int64_t{shape[0]} * shape[1] * shape[2]; }
};

} // namespace tercet::io
