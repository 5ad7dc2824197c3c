// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/core/detail/arch/gpu_occupancy.hpp>
#include <tercet/core/detail/arena.hpp>
#include <tercet/core/detail/checks.hpp>
#include <tercet/core/detail/divisor.hpp>
#include <tercet/core/detail/random.hpp>
#include <tercet/core/version.hpp>
#include <tercet/core/views.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <set>

using Catch::Matchers::ContainsSubstring;
using namespace tercet;

namespace {

void draw(const ExecutionSpace& exec, const View<std::uint64_t*>& bits) {
  Kokkos::parallel_for(
      "test::draw", detail::RangePolicy<>(exec, 0, bits.extent(0)),
      KOKKOS_LAMBDA(Index i) { bits(i) = detail::random_bits(0, i); });
}

} // namespace

TEST_CASE("a Divisor divides like the operator, up to the ends of its range") {
  constexpr std::uint32_t most = (1U << 31U) - 1;
  for (const std::uint32_t d :
       {1U, 2U, 3U, 7U, 12U, 641U, 65537U, (1U << 30U) + 1, most, most + 1}) {
    const tercet::detail::Divisor divisor(d);
    for (const std::uint32_t n :
         {0U, 1U, d - 1, d & most, most / d * d, (most / d * d - 1) & most, most}) {
      CAPTURE(d, n);
      CHECK(n / divisor == n / d);
      CHECK(n % divisor == n % d);
    }
  }
}

TEST_CASE("a failed requirement throws its parts as one sentence") {
  CHECK_NOTHROW(require(true, "unused"));
  CHECK_THROWS_AS(require(false, "x"), Error);
  CHECK_THROWS_WITH(require(false, "n: expected ", 3, ", got ", 2.5), "n: expected 3, got 2.5");
}

TEST_CASE("values survive the trip to the device and back") {
  const ExecutionSpace exec;
  for (const auto& values : {std::vector<int>{3, 1, 4}, std::vector<int>{}}) {
    CHECK(to_host(exec, to_device(exec, "values", values)) == values);
  }
}

TEST_CASE("a strided View is not copied as if it were contiguous") {
  const ExecutionSpace exec;
  const View<int**> matrix("matrix", 3, 4);
  CHECK_THROWS_WITH(to_host(exec, Kokkos::subview(matrix, 1, Kokkos::ALL)),
                    ContainsSubstring("contiguous"));
}

TEST_CASE("an impossible allocation is an error that states the size") {
  const ExecutionSpace exec;
  CHECK_THROWS_WITH(allocate<double*>(exec, "huge", Index{1} << 56),
                    "huge: out of memory; cannot allocate 576460752303423488 bytes");
  CHECK_THROWS_AS(allocate<double**>(exec, "wraps", Index{1} << 40, Index{1} << 40), Error);
  CHECK_THROWS_AS(allocate<double*>(exec, "negative", -1), Error);
}

TEST_CASE("an allocation that fails for another reason is not called out of memory") {
  const auto explain = [](const auto& cause) {
    try {
      throw cause;
    } catch (const std::exception&) {
      detail::explain_failed_allocation("view", "allocate", 8);
    }
  };
  CHECK_THROWS_AS(explain(std::bad_alloc()), OutOfMemory);
  CHECK_THROWS_WITH(explain(std::runtime_error("invalid device")), "invalid device");
  CHECK_THROWS_AS(explain(std::logic_error("a tool's fault")), std::logic_error);
}

TEST_CASE("wrong sizes and overlaps are refused by name") {
  const View<double*> all("all", 10);
  const auto part = [&](int begin, int end) {
    return Kokkos::subview(all, Kokkos::pair(begin, end));
  };
  CHECK_NOTHROW(detail::require_size("rho", all, 10));
  CHECK_THROWS_WITH(detail::require_size("rho", all, 11), "rho: expected 11 elements, got 10");
  CHECK_NOTHROW(detail::require_disjoint("a", part(0, 5), "b", part(5, 10)));
  CHECK_THROWS_WITH(detail::require_disjoint("a", part(0, 6), "b", part(5, 10)),
                    ContainsSubstring("overlaps b"));
  CHECK_THROWS_AS(detail::require_disjoint("a", part(5, 10), "b", part(0, 6)), Error);
}

TEST_CASE("the device draws the published SplitMix64 sequence") {
  const ExecutionSpace exec;
  const View<std::uint64_t*> bits("bits", 3);
  draw(exec, bits);
  CHECK(to_host(exec, bits) ==
        std::vector<std::uint64_t>{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4, 0x06c45d188009454f});
}

TEST_CASE("random integers cover their closed range") {
  detail::RandomStream random(7);
  std::set<int> seen;
  for (int i = 0; i < 200; ++i) {
    seen.insert(random.integer(-2, 2));
  }
  CHECK(seen == std::set{-2, -1, 0, 1, 2});
}

TEST_CASE("info names the backend and the vector width that the compiler targets") {
  const Info build = info();
  CHECK(build.backend == ExecutionSpace::name());
  CHECK_FALSE(build.device.empty());
  if (detail::Processor::has_warps) {
    CHECK((build.simd_width == 32 || build.simd_width == 64));
  } else {
#if defined(__AVX512F__)
    CHECK(build.simd_width == 8);
#elif defined(__AVX__)
    CHECK(build.simd_width == 4);
#else
    CHECK(build.simd_width == 2);
#endif
  }
}

TEST_CASE("launch bounds ask for no more teams than a card holds") {
  using detail::nvidia_gpu;
  using detail::teams_that_fit;
  constexpr std::size_t kib = 1024;
  SECTION("shared memory") {
    CHECK(teams_that_fit(nvidia_gpu(90), 5, 128, 33 * kib) == 5);
    CHECK(teams_that_fit(nvidia_gpu(80), 5, 128, 33 * kib) == 4);
    CHECK(teams_that_fit(nvidia_gpu(86), 5, 128, 33 * kib) == 2);
    CHECK(teams_that_fit(nvidia_gpu(75), 5, 128, 33 * kib) == 1);
  }
  SECTION("threads and teams") {
    CHECK(teams_that_fit(nvidia_gpu(75), 8, 256, 0) == 4);
    CHECK(teams_that_fit(nvidia_gpu(86), 32, 32, 0) == 16);
  }
  SECTION("one team that is too large, with Kokkos' own words") {
    CHECK(teams_that_fit(nvidia_gpu(90), 1, 128, 48 * kib) == 0);
    CHECK(teams_that_fit(detail::amd_gpu, 1, 64, 48 * kib) == 1);
  }
  SECTION("an unknown card counts as the smallest") {
    for (const detail::GpuTraits& card : detail::nvidia_gpus) {
      CHECK(teams_that_fit(nvidia_gpu(999), 32, 32, 8 * kib) <=
            teams_that_fit(card, 32, 32, 8 * kib));
    }
  }
}

TEST_CASE("an arena counts the bytes that its aligned Views then take") {
  const auto take_from = [](detail::Arena& arena) {
    return std::tuple{arena.take<int*>(3), arena.take<char*>(0), arena.take<double* [4]>(5),
                      arena.take<char*>(1)};
  };
  detail::Arena counter(nullptr, 64);
  CHECK(std::get<0>(take_from(counter)).data() == nullptr);
  REQUIRE(counter.used() == 64 + 192 + 64);

  const auto memory = allocate<std::byte*>(ExecutionSpace(), "test::arena", counter.used());
  detail::Arena arena(memory.data(), 64);
  const auto [ints, empty, table, last] = take_from(arena);
  const auto offset = [&](const auto& view) {
    return reinterpret_cast<std::byte*>(view.data()) - memory.data();
  };
  CHECK(std::array{offset(ints), offset(table), offset(last)} ==
        std::array<std::ptrdiff_t, 3>{0, 64, 256});
  CHECK(std::array{ints.size(), empty.size(), table.size()} ==
        std::array<std::size_t, 3>{3, 0, 20});
  CHECK(arena.used() == counter.used());
}
