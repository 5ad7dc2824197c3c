// SPDX-License-Identifier: BSD-3-Clause

#include "cli/bench/machine.hpp"

#include <tercet/core/detail/arch/simd.hpp>
#include <tercet/core/views.hpp>

#include <algorithm>
#include <limits>

namespace tercet::cli {
namespace {

struct Copy {
  View<const double*> from;
  View<double*> to;

  KOKKOS_FUNCTION void operator()(Index i) const { to(i) = from(i); }
};

struct FmaChains {
  using Vector = detail::Lanes<double>;
  static constexpr int lanes = detail::lane_count<double>;
  /// Enough to fill two pipelines of latency 5, and few enough for 16 registers.
  static constexpr int chains = 12;
  static constexpr int steps = detail::has_device ? 1 << 13 : 1 << 20;
  static constexpr double flops = 2.0 * chains * steps * lanes;

  View<double*> sums;
  double factor;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const auto broadcast = [](double value) {
      return detail::make_lanes<double>([=](int /*lane*/) { return value; });
    };
    const Vector scale = broadcast(factor);
    const Vector shift = broadcast(1 - factor);
    Vector x[chains];
    for (int c = 0; c < chains; ++c) {
      x[c] = broadcast(static_cast<double>(i + c));
    }
    for (int step = 0; step < steps; ++step) {
      for (Vector& chain : x) {
        chain = chain * scale + shift;
      }
    }
    Vector sum{};
    for (const Vector& chain : x) {
      sum += chain;
    }
    sums(i) = detail::reduce_lanes<double>(sum, [](double a, double b) { return a + b; });
  }
};

} // namespace

double seconds_of(const std::function<void()>& work) {
  Kokkos::fence("tercet::cli::start_timer");
  static_cast<void>(ranks().sum(0)); // all start at once
  const Kokkos::Timer timer;
  work();
  Kokkos::fence("tercet::cli::stop_timer");
  return ranks().max(timer.seconds());
}

double best_seconds(const std::function<void()>& work, int repeats) {
  work();
  double best = seconds_of(work);
  for (int i = 1; i < repeats; ++i) {
    best = std::min(best, seconds_of(work));
  }
  return best;
}

double seconds_per_call(const std::function<void()>& work, int repeats) {
  constexpr int calls = detail::has_device ? 8 : 1;
  const auto batch = [&] {
    for (int call = 0; call < calls; ++call) {
      work();
    }
  };
  return best_seconds(batch, repeats) / calls;
}

double measure_copy_bandwidth() {
  const ExecutionSpace exec;
  const Index bytes = Index{detail::has_device ? 1024 : 512 / std::min(ranks().size(), 4)} << 20;
  const Index count = bytes / sizeof(double);
  const auto from = allocate<double*>(exec, "tercet::cli::copy::from", count);
  const auto to = allocate<double*>(exec, "tercet::cli::copy::to", count);
  Kokkos::deep_copy(exec, from, 1.0);
  const auto by_library = [&] { Kokkos::deep_copy(exec, to, from); };
  const auto by_kernel = [&] {
    Kokkos::parallel_for("tercet::cli::copy", detail::RangePolicy<>(exec, 0, count),
                         Copy{from, to});
  };
  // After memory is freed, an H100 copies 14% slower for about 3 ms for each gigabyte.
  constexpr double settling_seconds = 0.4;
  double best = std::numeric_limits<double>::infinity();
  for (const Kokkos::Timer timer; ranks().max(timer.seconds()) < settling_seconds;) {
    best = std::min({best, best_seconds(by_library), best_seconds(by_kernel)});
  }
  return 2.0 * ranks().size() * bytes / best;
}

double measure_fma_rate() {
  const ExecutionSpace exec;
  const Index count = Index{4} * exec.concurrency();
  const FmaChains kernel{allocate<double*>(exec, "tercet::cli::fma::sums", count), 0.999};
  const double seconds = best_seconds([&] {
    Kokkos::parallel_for("tercet::cli::fma", detail::RangePolicy<>(exec, 0, count), kernel);
  });
  return FmaChains::flops * ranks().sum(static_cast<double>(count)) / seconds;
}

} // namespace tercet::cli
