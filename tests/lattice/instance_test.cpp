#include "fixtures.hpp"

#include "support/listener.hpp"

namespace tercet::lattice::test {

using tercet::test::Listener;

TEMPLATE_TEST_CASE("calls on fields neither allocate nor fence globally", "", double, float, Half) {
  const ExecutionSpace exec;
  const Geometry geometry{4, 4, 4, 4};
  const auto x = random_field<TestType>(geometry, 1);
  const auto y = random_field<TestType>(geometry, 2);
  const auto single = random_field<float>(geometry, 3);
  const View<Complex*> numbers("numbers", 12 * geometry.volume());
  const ContractionView<TestType> out("out", geometry.volume());
  const auto call_all = [&] {
    export_field(exec, x, numbers);
    import_field(exec, numbers, y);
    convert(exec, x, y);
    convert(exec, x, single);
    contract(exec, x, y, out);
    axpy(exec, norm_squared(exec, x) / dot(exec, x, y).real(), x, y);
  };
  call_all(); // Kokkos keeps the workspace of its first sum

  const Listener listener;
  call_all();
  CHECK(Listener::allocations == 0);
  CHECK(Listener::global_fences == 0);

  const View<double*> heard("heard", 1);
  Kokkos::fence();
  CHECK(Listener::allocations > 0);
  CHECK(Listener::global_fences > 0);
}

} // namespace tercet::lattice::test
