// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// A caller's arrays, and its checks of a status.

#include <tercet/tercet.h>

#include "lattice/fixtures.hpp"

#include <catch2/matchers/catch_matchers_string.hpp>

namespace tercet::test {

using Catch::Matchers::ContainsSubstring;
using lattice::test::Complex;
using lattice::test::Numbers;

enum class Place { host, device, device_unaligned };

/// An array of doubles as a caller holds it.
class Array {
public:
  Array(Place place, std::vector<double> values) : place_(place), host_(std::move(values)) {
    host_.insert(host_.begin(), offset(), 0.0);
    device_ = to_device({}, "array", host_);
  }

  Array(Place place, Numbers numbers)
      : Array(place,
              std::vector(&numbers.front().real(), &numbers.front().real() + 2 * numbers.size())) {}

  double* data() { return (place_ == Place::host ? host_.data() : device_.data()) + offset(); }

  [[nodiscard]] std::vector<double> values() const {
    const std::vector<double> all = place_ == Place::host ? host_ : to_host({}, device_);
    return {all.begin() + offset(), all.end()};
  }

  [[nodiscard]] Numbers numbers() const {
    const std::vector<double> reals = values();
    Numbers numbers;
    for (std::size_t i = 0; i < reals.size(); i += 2) {
      numbers.emplace_back(reals[i], reals[i + 1]);
    }
    return numbers;
  }

private:
  [[nodiscard]] int offset() const { return place_ == Place::device_unaligned ? 1 : 0; }

  Place place_;
  std::vector<double> host_;
  View<double*> device_;
};

inline void succeed(int status) {
  INFO(tercet_last_error());
  REQUIRE(status == TERCET_SUCCESS);
}

inline void refuse(int status, const char* cause, int expected = TERCET_BAD_INPUT) {
  CHECK(status == expected);
  CHECK_THAT(tercet_last_error(), ContainsSubstring(cause));
}

} // namespace tercet::test
