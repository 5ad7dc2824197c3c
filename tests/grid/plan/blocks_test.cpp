// SPDX-License-Identifier: BSD-3-Clause

// The public building blocks, on the device where users would call them.

#include "grid/fixtures.hpp"

namespace tercet::grid::test {
namespace {

double evaluate(const double* polynomial, int degree, const Vec3& r) {
  double sum = 0;
  for (int i = 0; i < cartesian_count(degree); ++i) {
    const Int3 p = cartesian_powers(i);
    sum += polynomial[i] * std::pow(r[0], p[0]) * std::pow(r[1], p[1]) * std::pow(r[2], p[2]);
  }
  return sum;
}

/// Runs f(values) in a kernel, and returns the values.
template <class F>
Values on_device(const Values& input, const F& f) {
  const ExecutionSpace exec;
  const View<double*> values = to_device(exec, "values", input);
  Kokkos::parallel_for(
      "test", Kokkos::RangePolicy(exec, 0, 1), KOKKOS_LAMBDA(int) { f(values.data()); });
  return to_host(exec, values);
}

struct NumberMonomials {
  KOKKOS_FUNCTION void operator()(double* out) const {
    Int3 walked{};
    for (int i = 0; i < cartesian_count(18); ++i, walked = next_powers(walked)) {
      out[i] = cartesian_index(cartesian_powers(i)) + 10000 * (cartesian_index(walked) - i);
    }
  }
};

struct Expand {
  int degree;
  Vec3 shift;
  KOKKOS_FUNCTION void operator()(double* c) const { expand_binomials(c, degree, shift); }
};

/// The values are the pair matrix, then the polynomial.
struct Convert {
  PairExpansion shells;
  bool back;
  KOKKOS_FUNCTION void operator()(double* pair) const {
    double* polynomial =
        pair + std::ptrdiff_t{cartesian_count(shells.la)} * cartesian_count(shells.lb);
    if (back) {
      polynomial_to_pair(shells, polynomial, shells.la + shells.lb, pair);
    } else {
      pair_to_polynomial(shells, pair, shells.la + shells.lb, polynomial);
    }
  }
};

struct Geometry {
  KOKKOS_FUNCTION void operator()(double* out) const {
    const Mat3 axes{{{2, 0, 0}, {1, 2, 0}, {0, 1, 4}}};
    const Vec3 r = position_of({1, -2, 0.5}, axes);
    const Vec3 g = coordinates_of(r, inverse(axes));
    const Interval sphere = sphere_bounds(0.3, 10, planes_per_length(inverse(axes))[2]);
    const Interval stepped = stepped_bounds(stepped_radius(0.95, 0.1), 0.2);
    const Interval low = masked_window(20, 3, 0b000110, 1);
    const Interval high = masked_window(20, 3, 0b000110, 0);
    const Interval intervals[] = {sphere, stepped, low, high};
    for (int d = 0; d < 3; ++d) {
      *out++ = r[d];
      *out++ = g[d];
    }
    for (const Interval& interval : intervals) {
      *out++ = interval.first;
      *out++ = interval.last;
    }
    *out++ = determinant(axes);
    *out = wrap(-7, 5);
  }
};

} // namespace

TEST_CASE("monomials are numbered as CP2K numbers them") {
  const std::vector<Int3> order{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {2, 0, 0}, {1, 1, 0},
                                {1, 0, 1}, {0, 2, 0}, {0, 1, 1}, {0, 0, 2}, {3, 0, 0}};
  for (int i = 0; i < std::ssize(order); ++i) {
    CHECK(cartesian_index(order[i]) == i);
  }
  CHECK(cartesian_count(-1) == 0);
  CHECK(cartesian_count(7) == 120);
  Values numbers(cartesian_count(18));
  std::iota(numbers.begin(), numbers.end(), 0);
  CHECK(on_device(Values(numbers.size()), NumberMonomials{}) == numbers);
}

TEST_CASE("the binomial expansion keeps a polynomial's values") {
  const int degree = GENERATE(range(0, 10));
  Random random(degree);
  const Values about_a = random_values(random, cartesian_count(degree));
  const Vec3 shift = random_vector(random, 1);
  const Vec3 from_p = random_vector(random, 1);
  const Values about_p = on_device(about_a, Expand{degree, shift});
  CHECK(std::abs(evaluate(about_p.data(), degree, from_p) -
                 evaluate(about_a.data(), degree, displaced(from_p, 1, shift))) < 1e-11);
}

TEST_CASE("a pair matrix becomes its polynomial, and moments come back by the transpose") {
  const int la = GENERATE(0, 1, 3, 5);
  const int lb = GENERATE(0, 2, 4);
  Random random(10 * la + lb);
  const PairExpansion shells{la, lb, random_vector(random, 1), random_vector(random, 1)};
  const std::ptrdiff_t rows = cartesian_count(la);
  const std::ptrdiff_t entries = rows * cartesian_count(lb);
  const Values input = random_values(random, entries + cartesian_count(la + lb));
  const Values forth = on_device(input, Convert{shells, false});
  const Values back = on_device(input, Convert{shells, true});

  const Vec3 r = random_vector(random, 1);
  Values in_b;
  for (int b = 0; b < cartesian_count(lb); ++b) {
    in_b.push_back(evaluate(&input[rows * b], la, displaced(r, 1, shells.from_a)));
  }
  CHECK(std::abs(evaluate(&forth[entries], la + lb, r) -
                 evaluate(in_b.data(), lb, displaced(r, 1, shells.from_b))) < 1e-11);
  CHECK(std::abs(
            std::inner_product(forth.begin() + entries, forth.end(), input.begin() + entries, 0.0) -
            std::inner_product(back.begin(), back.begin() + entries, input.begin(), 0.0)) < 1e-10);
}

TEST_CASE("cell coordinates and bounds have their worked values") {
  CHECK(on_device(Values(16), Geometry{}) ==
        Values{0, 1, -3.5, -2, 2, 0.5, /* sphere */ -2, 2, /* stepped */ -5, 6,
               /* masks */ 3, 19, 0, 16, /* volume */ 16, /* wrap */ 3});
}

} // namespace tercet::grid::test
