#include "fixtures.hpp"

namespace tercet::lattice::test {
namespace {

// The public calls, in the shape of the implementations that they choose from.
template <class Storage>
struct PublicBlas {
  static constexpr auto norm_squared = &lattice::norm_squared<Storage>;
  static constexpr auto dot = &lattice::dot<Storage>;
  static constexpr auto axpy = &lattice::axpy<Storage>;
};

template <class Blas, class Storage>
void check_blas(const Geometry& geometry, Sites sites, double scale) {
  CAPTURE(geometry, sites, scale);
  const auto x = random_field<Storage>(geometry, 1, scale).subset(sites);
  const auto whole_y = random_field<Storage>(geometry, 2, scale);
  const auto y = whole_y.subset(sites);
  const Numbers x_numbers = numbers_of(x);
  Numbers y_numbers = numbers_of(whole_y);

  // Products or sums in float would miss this bound, and underflow at the smallest scale.
  const double norm = reference::dot(x_numbers, x_numbers).real();
  CHECK(std::abs(Blas::norm_squared({}, x) - norm) <= 1e-13 * norm);
  CHECK(Kokkos::abs(Blas::dot({}, x, y) - reference::dot(x_numbers, y_numbers)) <= 1e-13 * norm);
  CHECK(Blas::dot({}, x, y) == Blas::dot({}, x, y));

  Blas::axpy({}, -0.75, x, y);
  for (std::size_t i = 0; i < y_numbers.size(); ++i) {
    y_numbers[i] -= 0.75 * x_numbers[i];
  }
  CHECK(relative_error(numbers_of(whole_y), y_numbers) <= storage_error<Storage>);

  Blas::axpy({}, -1, x, x);
  CHECK(Blas::norm_squared({}, x) <= 1e-13 * norm);
}

} // namespace

TEMPLATE_TEST_CASE("norm, dot and axpy equal the reference", "", double, float, Half) {
  for (const Geometry& geometry : geometries) {
    for (const Sites sites : all_subsets) {
      for (const double scale : {1.0, 0.0, 1e-25}) {
        check_blas<PublicBlas<TestType>, TestType>(geometry, sites, scale);
        if constexpr (std::is_floating_point_v<TestType>) {
          check_blas<detail::SiteBlas<TestType>, TestType>(geometry, sites, scale);
          check_blas<detail::KokkosKernelsBlas<TestType>, TestType>(geometry, sites, scale);
        }
      }
    }
  }
}

TEST_CASE("dot and axpy refuse bad arguments") {
  const SpinorField<float> x({}, "x", {2, 2, 2, 4});
  const SpinorField<float> other({}, "other", {2, 2, 4, 2});
  CHECK_THROWS_WITH(dot({}, x, other), ContainsSubstring("got 2x2x4x2"));
  CHECK_THROWS_WITH(axpy({}, 1, x.subset(Sites::even), x), ContainsSubstring("got all"));
  CHECK_THROWS_WITH(axpy({}, std::nan(""), x, x), ContainsSubstring("a: expected"));
  CHECK_THROWS_WITH(axpy({}, 1e300, x, x), ContainsSubstring("got 1e+300"));
}

} // namespace tercet::lattice::test
