// SPDX-License-Identifier: BSD-3-Clause

#include "field/checks.hpp"
#include "field/torus.hpp"
#include "hadrons/plan_data.hpp"

#include <tercet/core/detail/exchange.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tercet::lattice {
namespace {

using detail::Window;

void append_wave(std::vector<detail::Pair<double>>& table, Wave wave, Index n, int origin,
                 const Window& window, int mu) {
  const int extent = window.outer.extent(mu);
  detail::require_enumerator("waves", wave, Wave::i_sin, "exp, cos or i_sin");
  for (int r = window.offset[mu]; r < window.offset[mu] + window.inner.extent(mu); ++r) {
    const double angle =
        2 * std::numbers::pi * static_cast<double>(n % extent * (r - origin) % extent) / extent;
    table.push_back(
        {wave == Wave::i_sin ? 0 : std::cos(angle), wave == Wave::cos ? 0 : std::sin(angle)});
  }
}

detail::Phases tabulate(const ExecutionSpace& exec, const Partition& partition,
                        const PlanOptions& options) {
  const Geometry& geometry = partition.whole();
  const Window window = detail::window_of(partition);
  detail::require_site("origin", geometry, options.origin);
  std::vector<std::pair<int, Wave>> waves;
  std::vector<int> x_wave;
  std::vector<detail::Pair<double>> along_x;
  std::vector<detail::Pair<double>> others;
  for (const Momentum& p : options.momenta) {
    const std::pair wave(p.x % geometry.x, p.waves[0]);
    x_wave.push_back(static_cast<int>(std::find(waves.begin(), waves.end(), wave) - waves.begin()));
    if (x_wave.back() == std::ssize(waves)) {
      waves.push_back(wave);
      append_wave(along_x, p.waves[0], p.x, options.origin[0], window, 0);
    }
    const int n[] = {p.x, p.y, p.z, p.t};
    for (int d = 1; d < 4; ++d) {
      append_wave(others, p.waves[d], n[d], options.origin[d], window, d);
    }
  }
  return {to_device(exec, "tercet::lattice::plan::along_x", along_x),
          to_device(exec, "tercet::lattice::plan::x_wave", x_wave),
          to_device(exec, "tercet::lattice::plan::others", others), partition.local()};
}

struct UpdateSums {
  const Kokkos::complex<double>* sums;
  detail::SliceSums out;
  Update update;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Index column = i / out.extent(0);
    const Index slice = column / out.extent(1);
    Kokkos::complex<double>& value = out(i % out.extent(0), column % out.extent(1),
                                         slice % out.extent(2), slice / out.extent(2));
    value = update == Update::write ? sums[i]
            : update == Update::add ? value + sums[i]
                                    : value - sums[i];
  }
};

} // namespace

void detail::sum_over_blocks(const ExecutionSpace& exec, const PlanData& plan, const SliceSums& out,
                             Update update,
                             const std::function<void(const SliceSums&, Update)>& work) {
  const Ranks& ranks = plan.partition.ranks();
  if (ranks.size() == 1) {
    return work(out, update);
  }
  const char* label = "tercet::lattice::sum_over_blocks";
  const auto reals = allocate<double*>(exec, label, 2 * out.size());
  Kokkos::deep_copy(exec, reals, 0.0);
  const View<Kokkos::complex<double>****> sums(
      reinterpret_cast<Kokkos::complex<double>*>(reals.data()), out.extent(0), out.extent(1),
      out.extent(2), out.extent(3));
  work(sums, Update::write);
  sum_over_ranks(exec, ranks, reals);
  Kokkos::parallel_for(label, RangePolicy<>(exec, 0, out.size()),
                       UpdateSums{sums.data(), out, update});
  exec.fence(label);
}

std::vector<Momentum> momenta_up_to(int limit) {
  require(limit >= 0 && limit <= 1024, "momenta: expected a largest square from 0 to 1024, got ",
          limit);
  const int most = static_cast<int>(std::sqrt(limit));
  std::vector<std::vector<Momentum>> shells(limit + 1);
  for (int z = -most; z <= most; ++z) {
    for (int y = -most; y <= most; ++y) {
      for (int x = -most; x <= most; ++x) {
        if (const int square = x * x + y * y + z * z; square <= limit) {
          shells[square].push_back({x, y, z});
        }
      }
    }
  }
  std::vector<Momentum> momenta;
  for (const auto& shell : shells) {
    momenta.insert(momenta.end(), shell.begin(), shell.end());
  }
  return momenta;
}

Plan::Plan(const ExecutionSpace& exec, const Geometry& geometry, const PlanOptions& options)
    : Plan(exec, Partition(geometry), options) {}

Plan::Plan(const ExecutionSpace& exec, const Partition& partition, const PlanOptions& options) {
  const Geometry& geometry = partition.local();
  detail::require_enumerator("along", options.along, Along::z, "t or z");
  require(!options.momenta.empty() && options.momenta.size() <= 1U << 20U,
          "momenta: expected from 1 to 2^20, got ", options.momenta.size());
  const auto data = std::make_shared<detail::PlanData>(detail::PlanData{partition});
  data->phases = tabulate(exec, partition, options);
  data->wanted = options.momenta;
  data->along = options.along;
  data->momenta = static_cast<int>(options.momenta.size());
  data->x_waves = static_cast<int>(data->phases.along_x.size() / geometry.x);
  data->segment = detail::tile_sites;
  while (geometry.x % data->segment != 0) {
    data->segment -= 2;
  }
  const auto is_flat = [](const Momentum& p) {
    return p.x == 0 && p.y == 0 && p.waves[0] == Wave::exp && p.waves[1] == Wave::exp;
  };
  if (std::ranges::all_of(options.momenta, is_flat)) {
    data->rest_rows =
        std::clamp(detail::tuned({.gpu = 128, .cpu = 1024}) / geometry.x, 1, geometry.y);
    while (geometry.y % data->rest_rows != 0) {
      --data->rest_rows;
    }
  }
  // The segment sums get about 3 doubles per site of the lattice: 2% of a float propagator.
  const Index per_segment = Index{data->x_waves} * detail::sum_size;
  const Index slabs = detail::ceil_div<Index>(per_segment, 3 * data->segment);
  data->slab =
      std::max<Index>(detail::ceil_div<Index>(geometry.t, slabs) * geometry.z, detail::most_rounds);
  const auto room = [&](const char* label, Index sums, Index size) {
    require(sums <= (Index{1} << 56) / size, "momenta: too many for this lattice");
    return allocate<double*>(exec, label, sums * size);
  };
  const Index per_plane = Index{data->momenta} * detail::sum_size;
  data->segment_sums =
      room("tercet::lattice::plan::segment_sums",
           Index{geometry.x} / data->segment * geometry.y * data->slab, per_segment);
  data->plane_sums = room("tercet::lattice::plan::plane_sums", data->slab, per_plane);
  data->slice_sums = room("tercet::lattice::plan::slice_sums",
                          Index{detail::most_rounds} * data->local_slices(), per_plane);
  exec.fence("tercet::lattice::Plan");
  state_ = data;
}

const Geometry& Plan::geometry() const {
  return detail::state_of(*this).phases.geometry;
}

const Partition& Plan::partition() const {
  return detail::state_of(*this).partition;
}

const std::vector<Momentum>& Plan::momenta() const {
  return detail::state_of(*this).wanted;
}

int Plan::slice_count() const {
  const Geometry& whole = detail::state_of(*this).partition.whole();
  return detail::state_of(*this).along == Along::t ? whole.t : whole.z;
}

int Plan::momentum_count() const {
  return detail::state_of(*this).momenta;
}

} // namespace tercet::lattice
