#include "fixtures.hpp"

#include <string_view>

namespace tercet::lattice::test {
namespace {

// Counts, while it lives, what Kokkos reports to a profiling tool.
struct Listener {
  static inline int allocations = 0;
  static inline int global_fences = 0;

  Listener() {
    namespace tools = Kokkos::Tools::Experimental;
    allocations = global_fences = 0;
    tools::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t) { ++allocations; });
    tools::set_begin_fence_callback([](const char* name, std::uint32_t device, std::uint64_t*) {
      const auto global = tools::device_id_root<ExecutionSpace>() +
                          tools::int_for_synchronization_reason(
                              tools::SpecialSynchronizationCases::GlobalDeviceSynchronization);
      // Kokkos fences around each kernel while a tool listens.
      const bool for_the_tool = std::string_view(name).starts_with("Kokkos::Tools::");
      global_fences += device == global && !for_the_tool ? 1 : 0;
    });
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() {
    Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
    Kokkos::Tools::Experimental::set_begin_fence_callback(nullptr);
  }
};

} // namespace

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
