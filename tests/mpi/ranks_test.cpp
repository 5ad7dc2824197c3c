// SPDX-License-Identifier: BSD-3-Clause

#include "support/listener.hpp"
#include "world.hpp"

#include <tercet/core/detail/exchange.hpp>
#include <tercet/core/error.hpp>
#include <tercet/core/views.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace tercet::test {
namespace {

using Catch::Matchers::StartsWith;

TEST_CASE("ranks sum, compare and gather") {
  const Ranks ranks = world();
  const int n = ranks.size();
  CHECK(2 * ranks.sum(ranks.rank() + 1) == n * (n + 1));
  CHECK(ranks.max(-ranks.rank() - 1) == -1);
  std::vector<double> many(1000, 2);
  ranks.sum_each(many);
  CHECK(many == std::vector<double>(1000, 2 * n));
  const auto all = ranks.gather(std::vector<int>(ranks.rank(), 7));
  for (int r = 0; r < n; ++r) {
    CHECK(all.at(r) == std::vector<int>(r, 7));
  }
}

TEST_CASE("ranks are those of the caller's communicator") {
  const Ranks all = world();
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, all.rank() % 2, 0, &half);
  const Ranks some = mpi::ranks_of(half);
  MPI_Comm_free(&half);
  const int alike = (all.size() + 1 - all.rank() % 2) / 2;
  CHECK(some.sum(1) == alike);
  CHECK_THROWS_WITH(mpi::ranks_of(MPI_COMM_NULL), StartsWith("communicator: expected"));
}

TEST_CASE("an error on one rank reaches all, wherever they wait, and they stay usable") {
  const Ranks ranks = world();
  const ExecutionSpace exec;
  const int n = ranks.size();
  constexpr Index bytes = 1 << 20;
  const std::function<void()> waits[] = {
      [] {}, [&] { static_cast<void>(ranks.sum(1)); }, [&] { static_cast<void>(ranks.max(1)); },
      [&] { static_cast<void>(ranks.gather(std::vector{1})); },
      [&] {
        const detail::Exchange ring(exec, "ring", ranks, {{(ranks.rank() + 1) % n, 0, 0, bytes}},
                                    {{(ranks.rank() + n - 1) % n, 0, 0, bytes}});
        for (int round = 0; round < n; ++round) {
          ring.start(exec);
          ring.finish(exec);
        }
      }};
  for (const auto& wait : waits) {
    for (int culprit = 0; culprit < n; ++culprit) {
      const auto work = [&] {
        static_cast<void>(ranks.sum(1));
        require(ranks.rank() != culprit, "the disk is full");
        wait();
      };
      CHECK_THROWS_WITH(ranks.together(work),
                        "the disk is full" +
                            (culprit == 0 ? "" : " (on rank " + std::to_string(culprit) + ")"));
      if (n > 1) {
        ranks.together(wait);
      }
      CHECK(ranks.sum(1) == n);
    }
  }
  CHECK_THROWS_WITH(ranks.together([] { fail("all at once"); }), "all at once");
}

TEST_CASE("lack of memory on one rank keeps its type on all, and other errors do not take it") {
  const Ranks ranks = world();
  const auto on_last = [&](const std::function<void()>& work) {
    ranks.together([&] {
      if (ranks.rank() == ranks.size() - 1) {
        work();
      }
    });
  };
  CHECK_THROWS_AS(on_last([] { allocate<double*>(ExecutionSpace(), "huge", Index{1} << 56); }),
                  OutOfMemory);
  try {
    on_last([] { fail("the disk is full"); });
    FAIL("nothing was thrown");
  } catch (const Error& error) {
    CHECK(dynamic_cast<const OutOfMemory*>(&error) == nullptr);
  }
}

#if defined(KOKKOS_ENABLE_OPENMP)
TEST_CASE("a rank's threads follow Kokkos' variable, then OpenMP's, and else its cores") {
  const auto threads = [] { return mpi::kokkos_settings(MPI_COMM_SELF).get_num_threads(); };
  const char* text = std::getenv("OMP_NUM_THREADS");
  const std::string given = text != nullptr ? text : "";
  const int before = omp_get_max_threads();
  unsetenv("OMP_NUM_THREADS");
  // OpenMP counts the cores of the process, also after it has bound this thread to one of them.
  CHECK(threads() == omp_get_num_procs());
  setenv("KOKKOS_NUM_THREADS", "3", 1);
  CHECK(threads() == 3);
  unsetenv("KOKKOS_NUM_THREADS");
  omp_set_num_threads(before);
  setenv("OMP_NUM_THREADS", given.c_str(), 1);
  CHECK((given.empty() || threads() == before));
}
#endif

TEST_CASE("sums through pinned memory allocate it once") {
  const Ranks ranks = world(true);
  const ExecutionSpace exec;
  const auto few = to_device(exec, "few", std::vector<double>(3, 1));
  const auto many = to_device(exec, "many", std::vector<float>(1'500'000, 2));
  detail::sum_over_ranks(exec, ranks, few);
  const Listener listener;
  detail::sum_over_ranks(exec, ranks, few);
  detail::sum_over_ranks(exec, ranks, many);
  CHECK(Listener::allocations == 0);
  CHECK(to_host(exec, few) == std::vector<double>(3, ranks.size() * ranks.size()));
  CHECK((to_host(exec, many) == std::vector<float>(many.size(), 2 * ranks.size())));
}

} // namespace
} // namespace tercet::test
