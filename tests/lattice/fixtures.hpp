#pragma once

#include <tercet/core/random.hpp>
#include <tercet/lattice.hpp>
#include <tercet/lattice/reference.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace tercet::lattice::test {

using Catch::Matchers::ContainsSubstring;
using Complex = Kokkos::complex<double>;
using Numbers = std::vector<Complex>;

/// The smallest lattice, unequal extents, rows of odd half length, and slices of several tiles.
inline constexpr Geometry geometries[] = {{2, 2, 2, 2}, {4, 2, 6, 8}, {2, 6, 4, 2}, {10, 6, 6, 4}};

inline constexpr Sites all_subsets[] = {Sites::even, Sites::odd, Sites::all};

/// Bounds the error of a few operations in the arithmetic type, relative to the largest number.
template <class Storage>
inline constexpr double arithmetic_error = 8 * std::numeric_limits<RealOf<Storage>>::epsilon();

/// The same, with the rounding to storage.
template <class Storage>
inline constexpr double storage_error = arithmetic_error<Storage> +
                                        (std::is_same_v<Storage, Half> ? 0.5 / 32767 : 0.0);

/// Numbers with both parts in [-scale, scale], exact in float above its subnormal range.
inline Numbers random_numbers(Index count, std::uint64_t seed, double scale = 1) {
  tercet::detail::RandomStream random(seed);
  // Built from integers: g++ 12 drops a vectorised cast to float and back.
  const double unit = scale == 0 ? 0 : std::ldexp(1.0, std::ilogb(scale) - 24);
  const auto draw = [&] { return unit * random.integer(-(1 << 24), 1 << 24); };
  Numbers numbers(count);
  for (Complex& number : numbers) {
    number.real() = draw();
    number.imag() = draw();
  }
  return numbers;
}

template <class Storage>
SpinorField<Storage> field_of(const Geometry& geometry, const Numbers& numbers,
                              Sites sites = Sites::all) {
  const ExecutionSpace exec;
  const SpinorField<Storage> field(exec, "field", geometry, {.sites = sites});
  import_field(exec, to_device(exec, "numbers", numbers), field);
  return field;
}

template <class Storage>
SpinorField<Storage> random_field(const Geometry& geometry, std::uint64_t seed, double scale = 1) {
  return field_of<Storage>(geometry, random_numbers(12 * geometry.volume(), seed, scale));
}

/// What a field holds, in lexicographic order, with zeros at the sites that it lacks.
template <class Storage>
Numbers numbers_of(const SpinorField<Storage>& field) {
  const ExecutionSpace exec;
  const View<Complex*> numbers("numbers", 12 * field.geometry().volume());
  export_field(exec, field, numbers);
  return to_host(exec, numbers);
}

/// A contraction's output that starts with `numbers`.
template <class Storage>
ContractionView<Storage> output_of(const Numbers& numbers) {
  const std::vector<Kokkos::complex<RealOf<Storage>>> rounded(numbers.begin(), numbers.end());
  const ContractionView<Storage> out("out", numbers.size() / 16);
  Kokkos::deep_copy(View<Kokkos::complex<RealOf<Storage>>*>(out.data(), out.size()),
                    to_device(ExecutionSpace(), "start", rounded));
  return out;
}

template <class Real>
Numbers numbers_of(const View<Kokkos::complex<Real>* [16]>& out) {
  const auto numbers = to_host(ExecutionSpace(), out);
  return {numbers.begin(), numbers.end()};
}

/// The largest difference of any part over the largest expected part. NaN gives infinity.
inline double relative_error(const Numbers& got, const Numbers& expected) {
  REQUIRE(got.size() == expected.size());
  double difference = 0;
  double largest = std::numeric_limits<double>::min();
  for (std::size_t i = 0; i < got.size(); ++i) {
    const Complex d = got[i] - expected[i];
    if (std::isnan(d.real() + d.imag())) {
      return std::numeric_limits<double>::infinity();
    }
    difference = std::max({difference, std::abs(d.real()), std::abs(d.imag())});
    largest = std::max({largest, std::abs(expected[i].real()), std::abs(expected[i].imag())});
  }
  return difference / largest;
}

} // namespace tercet::lattice::test
