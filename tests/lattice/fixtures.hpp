// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/random.hpp>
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

/// The smallest lattice, unequal extents, rows of odd half length, and slices of several groups.
inline constexpr Geometry geometries[] = {{2, 2, 2, 2}, {4, 2, 6, 8}, {2, 6, 4, 2}, {10, 6, 6, 4}};
inline constexpr Sites all_subsets[] = {Sites::even, Sites::odd, Sites::all};
inline constexpr Precision precisions[] = {Precision::float64, Precision::float32, Precision::half,
                                           Precision::quarter};
inline constexpr Basis bases[] = {Basis::degrand_rossi, Basis::ukqcd, Basis::chiral,
                                  Basis::dirac_pauli};

/// Bounds the error of a few operations in the arithmetic type, relative to the largest number.
inline double arithmetic_error(Precision precision) {
  return 8 * (precision == Precision::float64 ? std::numeric_limits<double>::epsilon()
                                              : std::numeric_limits<float>::epsilon());
}

/// The same, with the rounding to storage.
inline double storage_error(Precision precision) {
  return arithmetic_error(precision) + (precision == Precision::half      ? 0.5 / 32767
                                        : precision == Precision::quarter ? 0.5 / 127
                                                                          : 0.0);
}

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

/// The spin count follows from the number of values.
inline Field field_of(const Geometry& geometry, const Numbers& numbers,
                      Precision precision = Precision::float64, const FieldOptions& options = {}) {
  const ExecutionSpace exec;
  Field field(exec, "field", geometry, precision,
              static_cast<int>(std::ssize(numbers) / 3 / geometry.volume()), options);
  import_field(exec, to_device(exec, "numbers", numbers), field);
  return field;
}

inline Field random_field(const Geometry& geometry, std::uint64_t seed,
                          Precision precision = Precision::float64,
                          const FieldOptions& options = {}, int spins = 4, double scale = 1) {
  return field_of(geometry, random_numbers(3 * spins * geometry.volume(), seed, scale), precision,
                  options);
}

/// What a field holds, by default in lexicographic order, with zeros at the sites that it lacks.
inline Numbers numbers_of(const ConstField& field, const ArrayOptions& options = {}) {
  const ExecutionSpace exec;
  const View<Complex*> numbers("numbers", 3 * field.spins() * field.geometry().volume());
  export_field(exec, field, numbers, options);
  return to_host(exec, numbers);
}

inline Propagator propagator_of(const Geometry& geometry, const Numbers& numbers,
                                Precision precision = Precision::float64,
                                Basis basis = Basis::degrand_rossi) {
  const ExecutionSpace exec;
  Propagator propagator(exec, "propagator", geometry, precision, basis);
  import_propagator(exec, to_device(exec, "numbers", numbers), propagator);
  return propagator;
}

inline Numbers numbers_of(const Propagator& propagator) {
  const View<Complex*> numbers("numbers", 144 * propagator.geometry().volume());
  export_propagator({}, propagator, numbers);
  return to_host({}, numbers);
}

template <class DataType>
Numbers numbers_of(const View<DataType>& out) {
  const auto numbers = to_host(ExecutionSpace(), out);
  return {numbers.begin(), numbers.end()};
}

/// The output of `contract`, in double or float, when it starts as `start`.
template <class Real>
Numbers contracted_in(const Field& x, const Field& y, const Numbers& start,
                      const ContractOptions& options) {
  const auto out = to_device(ExecutionSpace(), "out",
                             std::vector<Kokkos::complex<Real>>(start.begin(), start.end()));
  contract({}, x, y, ContractionView<Real>(out.data(), out.size() / 16), options);
  return numbers_of(out);
}

/// The same, in the arithmetic of x.
inline Numbers contracted(const Field& x, const Field& y, const Numbers& start,
                          const ContractOptions& options = {}) {
  return x.precision() == Precision::float64 ? contracted_in<double>(x, y, start, options)
                                             : contracted_in<float>(x, y, start, options);
}

inline Numbers contracted_by_parity(const Field& x, const Field& y,
                                    const ContractOptions& options = {}) {
  const View<Complex*> out("out", x.spins() * x.spins() * x.site_count() /
                                      (options.t ? x.geometry().t : 1));
  contract_by_parity({}, x, y, out, options);
  return numbers_of(out);
}

/// An output that shows every element left unwritten.
inline CorrelatorView correlator_for(const Plan& plan, int channels = 16) {
  CorrelatorView out("out", channels, plan.slice_count(), plan.momentum_count());
  Kokkos::deep_copy(View<Complex*>(out.data(), out.size()),
                    to_device(ExecutionSpace(), "poison", Numbers(out.size(), std::nan(""))));
  return out;
}

inline int parity_by_coordinates(const Geometry& g, Index lex) {
  return static_cast<int>(
      (lex % g.x + lex / g.x % g.y + lex / g.x / g.y % g.z + lex / g.slice_volume()) % 2);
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
