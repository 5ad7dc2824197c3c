// SPDX-License-Identifier: BSD-3-Clause

#include "lattice/fixtures.hpp"

#include "support/listener.hpp"

namespace tercet::lattice::test {

using tercet::test::Listener;

TEST_CASE("calls on fields neither allocate nor fence globally") {
  const ExecutionSpace exec;
  const Geometry geometry{4, 4, 4, 4};
  const Plan plan(exec, geometry, {momenta_up_to(1)});
  const MesonFieldPlan products(exec, plan, {.left = 1, .right = 1});
  const View<Complex*> numbers("numbers", 12 * geometry.volume());
  const ContractionView<float> out("out", geometry.volume());
  const auto sums = correlator_for(plan);
  const auto one_sum = correlator_for(plan, 1);
  const MesonFieldView fields("fields", 1, 1, plan.slice_count(), plan.momentum_count());
  for (const Precision precision : precisions) {
    const Field x = random_field(geometry, 1, precision);
    const Field y = random_field(geometry, 2, precision);
    const Field single = random_field(geometry, 3, Precision::float32);
    const Propagator quark(std::vector(12, x));
    const Propagator source(exec, "source", geometry, precision, x.basis());
    const auto call_all = [&] {
      export_field(exec, x, numbers);
      import_field(exec, numbers, y);
      convert(exec, x, y);
      convert(exec, x, single);
      contract(exec, x, y, out);
      axpy(exec, norm_squared(exec, x) / dot(exec, x, y).real(), x, y);
      combine_and_dot(exec, {{1, x}, {2, single}}, y, x);
      project(exec, plan, x, y, sums);
      mesons(exec, plan, quark, quark, sums);
      nucleon(exec, plan, quark, one_sum);
      meson_pairs(exec, plan, quark, quark, {{7, 15}}, one_sum);
      baryons(exec, plan, {quark, quark}, {{}}, one_sum);
      baryon_sequential_source(exec, plan.partition(), {quark, quark}, {}, Flavour::up, {}, source);
      meson_sequential_source(exec, plan.partition(), quark, {}, {}, source);
      three_point(exec, plan, source, quark, sums);
      apply_gamma(exec, 5, x, y);
      keep_slice(exec, plan.partition(), 1, source);
      meson_fields(exec, products, {&x, 1}, {&y, 1}, fields);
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
}

} // namespace tercet::lattice::test
