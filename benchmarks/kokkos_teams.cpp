// SPDX-License-Identifier: BSD-3-Clause

// The core of the force kernel, written twice: on Tercet's Warp and Lanes, and on Kokkos' teams and
// simd. A page pairs a cluster of 8 atoms with 256 partners, with Lennard-Jones and Coulomb terms
// in float. The partners are already gathered, so that only the two layers differ.

#include "cli/bench/machine.hpp"

#include <tercet/core/detail/arch/warp_lanes.hpp>
#include <tercet/core/detail/random.hpp>
#include <tercet/core/version.hpp>
#include <tercet/core/views.hpp>

// A Kokkos that was built for no particular CPU, as Debian's is, would have simd of one lane.
#if defined(__AVX2__) && !defined(TERCET_GPU_SCHEDULES) && !defined(KOKKOS_ARCH_AVX2) &&           \
    !defined(KOKKOS_ARCH_AVX512XEON)
#define KOKKOS_ARCH_AVX2
#endif
#include <Kokkos_SIMD.hpp>

#include <cstdio>

namespace tercet::detail {
namespace {

constexpr int cluster = 8;
constexpr int partners = 256;
constexpr int atoms = cluster + partners;
constexpr int distinct_pages = 64; // Few enough to stay in the cache.

struct Pages {
  View<const float*> xyz; // [distinct page][xyz][partner, then cluster]
  View<float*> forces;    // [page][xyz][partner, then cluster]

  [[nodiscard]] KOKKOS_FUNCTION const float* input(Index page) const {
    return xyz.data() + page % distinct_pages * 3 * atoms;
  }
  [[nodiscard]] KOKKOS_FUNCTION float* output(Index page) const {
    return forces.data() + page * 3 * atoms;
  }
};

/// Adds the forces between the cluster and one partner in each lane. `inverse_root(r2)` gives 1 / r
/// within the cutoff, and otherwise 0.
template <class V, class Broadcast, class InverseRoot>
KOKKOS_FORCEINLINE_FUNCTION void
add_pairs(const float* in, const V (&partner)[3], const Broadcast& broadcast,
          const InverseRoot& inverse_root, V (&on_cluster)[3][cluster], V (&on_partner)[3]) {
  TERCET_GPU_UNROLL
  for (int i = 0; i < cluster; ++i) {
    const V d[] = {broadcast(in[partners + i]) - partner[0],
                   broadcast(in[atoms + partners + i]) - partner[1],
                   broadcast(in[2 * atoms + partners + i]) - partner[2]};
    const V inverse_r = inverse_root(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
    const V inverse_r2 = inverse_r * inverse_r;
    const V inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
    const V scale =
        ((broadcast(12.0F) * inverse_r6 - broadcast(6.0F)) * inverse_r6 + inverse_r) * inverse_r2;
    TERCET_UNROLL
    for (int c = 0; c < 3; ++c) {
      on_cluster[c][i] += scale * d[c];
      on_partner[c] -= scale * d[c];
    }
  }
}

struct WithWarps : LightWarpKernel {
  using V = Lanes<float>;
  Pages pages;

  KOKKOS_FUNCTION void operator()(Index page, Scratch& /*scratch*/) const {
    const float* in = pages.input(page);
    float* out = pages.output(page);
    V on_cluster[3][cluster] = {};
    TERCET_NO_UNROLL
    for (int k = Warp::lane(); k < partners; k += warp_lanes<float>) {
      const V partner[] = {load_lanes(in + k), load_lanes(in + atoms + k),
                           load_lanes(in + 2 * atoms + k)};
      V on_partner[3] = {};
      add_pairs(
          in, partner, [](float x) { return x - V{}; },
          [](V r2) { return r2 < 144.0F ? rsqrt_lanes<float>(r2) : V{}; }, on_cluster, on_partner);
      for (int c = 0; c < 3; ++c) {
        store_lanes<float>(out + c * atoms + k, on_partner[c]);
      }
    }
    TERCET_UNROLL
    for (int c = 0; c < 3; ++c) {
      const WarpSums<float, cluster> sums(on_cluster[c]);
      for (int i = Warp::lane(); i < cluster; i += warp_width) {
        out[c * atoms + partners + i] = sums[i];
      }
    }
  }
};

/// A thread of a team takes a page. Its vector lanes share the partners, in registers of simd.
struct WithTeams {
  using V = Kokkos::Experimental::simd<float>;
  static constexpr int width = V::size();
  static constexpr int pages_per_team = has_device ? 4 : 1;
  Pages pages;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    namespace simd = Kokkos::Experimental;
    const Index page = Index{team.league_rank()} * pages_per_team + team.team_rank();
    const float* in = pages.input(page);
    float* out = pages.output(page);
    V on_cluster[3][cluster];
    for (int n = 0; n < 3 * cluster; ++n) {
      on_cluster[n / cluster][n % cluster] = 0.0F;
    }
    const auto inverse_root = [](const V& r2) {
      if constexpr (width == 1) { // Kokkos has a reciprocal root for numbers, but none for simd.
        return V(r2[0] < 144.0F ? Kokkos::rsqrt(r2[0]) : 0.0F);
      } else {
        return simd::condition(r2 < V(144.0F), V(1.0F) / Kokkos::sqrt(r2), V(0.0F));
      }
    };
    // Each vector lane keeps its own sums through this loop.
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, partners / width), [&](int number) {
      const int k = number * width;
      const V partner[] = {V(in + k, simd::simd_flag_default),
                           V(in + atoms + k, simd::simd_flag_default),
                           V(in + 2 * atoms + k, simd::simd_flag_default)};
      V on_partner[] = {0.0F, 0.0F, 0.0F};
      add_pairs(
          in, partner, [](float x) { return V(x); }, inverse_root, on_cluster, on_partner);
      for (int c = 0; c < 3; ++c) {
        simd::simd_unchecked_store(on_partner[c], out + c * atoms + k, simd::simd_flag_default);
      }
    });
    TERCET_UNROLL
    for (int c = 0; c < 3; ++c) {
      TERCET_UNROLL
      for (int i = 0; i < cluster; ++i) {
        float sum = 0;
        Kokkos::parallel_reduce(
            Kokkos::ThreadVectorRange(team, +warp_width),
            [&](int /*lane*/, float& part) { part += simd::reduce(on_cluster[c][i]); }, sum);
        Kokkos::single(Kokkos::PerThread(team), [&] { out[c * atoms + partners + i] = sum; });
      }
    }
  }
};

void compare() {
  const ExecutionSpace exec;
  const int count = has_device ? 8192 : 256;
  RandomStream random(1);
  std::vector<float> xyz(std::size_t{distinct_pages} * 3 * atoms);
  for (std::size_t n = 0; n < xyz.size(); ++n) {
    xyz[n] = static_cast<float>(n % atoms < partners ? random.real(2, 9) : random.real(0, 1));
  }
  const Pages pages{to_device(exec, "xyz", xyz),
                    allocate<float*>(exec, "forces", count * 3 * atoms)};
  const double own = cli::seconds_per_call(
      [&] {
        for_each_warp("warps", exec, count, WithWarps{{}, pages});
      },
      50);
  const std::vector<float> expected = to_host(exec, pages.forces);
  Kokkos::deep_copy(exec, pages.forces, 0.0F);
  const auto policy = by_argument(
      TeamPolicy<>(exec, count / WithTeams::pages_per_team, WithTeams::pages_per_team, warp_width));
  const double kokkos =
      cli::seconds_per_call([&] { Kokkos::parallel_for("teams", policy, WithTeams{pages}); }, 50);
  require(
      std::ranges::equal(to_host(exec, pages.forces), expected,
                         [](float a, float b) { return std::abs(a - b) <= 1e-4F * std::abs(b); }),
      "the two kernels differ");
  std::printf(
      "%s, %d pages: Warp and Lanes (%d wide) %.1f us, Kokkos' teams and simd (%d wide) %.1f us\n",
      info().device.c_str(), count, warp_lanes<float>, 1e6 * own, warp_width * WithTeams::width,
      1e6 * kokkos);
}

} // namespace
} // namespace tercet::detail

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  tercet::detail::compare();
}
