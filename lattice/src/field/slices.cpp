// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/core/detail/arch/strict_math.hpp>
#include <tercet/core/views.hpp>

#include "field/any_field.hpp"
#include "field/slice_workspace.hpp"

#include <cmath>

namespace tercet::lattice {
namespace detail {

/// Cuts the sites of one parity on each time slice into packs.
struct SlicePacks {
  static constexpr int lanes = lane_count<double>;

  Index slice_sites; // of one parity
  int first_parity;
  int last_parity;

  explicit SlicePacks(const ConstField& field)
      : slice_sites(field.geometry().slice_volume() / 2),
        first_parity(field.sites() == Sites::odd ? 1 : 0),
        last_parity(field.sites() == Sites::even ? 0 : 1) {}

  KOKKOS_FORCEINLINE_FUNCTION Index per_slice() const {
    return ceil_div<Index>(slice_sites, +lanes);
  }

  KOKKOS_FORCEINLINE_FUNCTION SitePack operator()(Index t, int parity, Index pack) const {
    const Index left = slice_sites - pack * lanes;
    return {parity, t * slice_sites + pack * lanes, left < lanes ? static_cast<int>(left) : +lanes};
  }
};

/// The threads that share a slice. Each has a sum of its own, so the results repeat bit for bit.
inline constexpr Index slice_parts = tuned({.gpu = 256, .cpu = 8});

/// Runs over [slice][part].
template <int Spins>
struct SliceSquaresKernel {
  SlicePacks packs;
  Blocks field;
  View<SquareSum*> sums;

  KOKKOS_FUNCTION void operator()(Index i) const {
    // A GPU's threads read neighbouring sites, and a CPU's thread reads a run.
    const Index count = packs.per_slice();
    const Index part = i % slice_parts;
    const Index begin = Processor::coalesces_accesses ? part : count * part / slice_parts;
    const Index end = Processor::coalesces_accesses ? count : count * (part + 1) / slice_parts;
    SquareSum sum;
    for (int parity = packs.first_parity; parity <= packs.last_parity; ++parity) {
      for (Index pack = begin; pack < end;
           pack += Processor::coalesces_accesses ? slice_parts : 1) {
        SiteValues<double, Spins> values;
        load(field, packs(i / slice_parts, parity, pack), values);
        add(values, sum);
      }
    }
    sums(i) = sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add(const SiteValues<double, Spins>& values,
                                              SquareSum& sum) {
    Lanes<double> squares{};
    for (const Lanes<double>& real : values.reals) {
      squares += real * real;
    }
    const double total = reduce_lanes<double>(squares, [](double a, double b) { return a + b; });
    if (total > 0x1p-800 && total < 0x1p800) {
      sum.ordinary += total;
      return;
    }
    for (const Lanes<double>& real : values.reals) {
      for (int lane = 0; lane < SlicePacks::lanes; ++lane) {
        sum.add(lane_of(real, lane));
      }
    }
  }
};

/// Runs over [slice][pack].
struct ScaleSlicesKernel {
  SlicePacks packs;
  View<const double*> factors;
  Blocks in;
  Blocks out;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Index t = i / packs.per_slice();
    const double factor = factors(t);
    for (int parity = packs.first_parity; parity <= packs.last_parity; ++parity) {
      const SitePack sites = packs(t, parity, i % packs.per_slice());
      SiteValues<double, 4> values;
      load(in, sites, values);
      for (Lanes<double>& real : values.reals) {
        real *= factor;
      }
      store(out, sites, values, TransferMode{});
    }
  }
};

/// Collective. The sizes of all slices, from the sums of this rank's slices, which have the same
/// number of parts each.
inline std::vector<double> sizes_from_sums(const Partition& partition,
                                           std::span<const SquareSum> sums, Index reals_per_site) {
  const Index parts = std::ssize(sums) / partition.local().t;
  std::vector<double> totals(std::size_t{3} * partition.whole().t);
  for (Index i = 0; i < std::ssize(sums); ++i) {
    double* total = &totals[3 * (partition.origin()[3] + i / parts)];
    total[0] += sums[i].tiny;
    total[1] += sums[i].ordinary;
    total[2] += sums[i].huge;
  }
  partition.ranks().sum_each(totals);
  const auto reals = static_cast<double>(reals_per_site * partition.whole().slice_volume());
  std::vector<double> sizes(partition.whole().t);
  for (std::size_t t = 0; t < sizes.size(); ++t) {
    const auto root = [&](int k) { return std::sqrt(totals[3 * t + k] / reals); };
    sizes[t] =
        std::hypot(std::hypot(root(0) / SquareSum::unit, root(1)), root(2) * SquareSum::unit);
  }
  return sizes;
}

SliceWorkspace::SliceWorkspace(const ExecutionSpace& exec, const Partition& partition)
    : partition_(partition), sums_(allocate<SquareSum*>(exec, "tercet::lattice::slices::sums",
                                                        slice_parts * partition.local().t)),
      factors_(allocate<double*>(exec, "tercet::lattice::slices::factors", partition.local().t)) {}

std::vector<double> SliceWorkspace::sizes(const ExecutionSpace& exec,
                                          const ConstField& field) const {
  require(field.geometry() == partition_.local(),
          "field: expected the geometry of the partition's blocks, ", partition_.local(), ", got ",
          field.geometry());
  const char* label = "tercet::lattice::slices::squares";
  const RangePolicy<> policy(exec, 0, static_cast<Index>(sums_.size()));
  const SlicePacks packs(field);
  if (field.spins() == 4) {
    Kokkos::parallel_for(label, policy, SliceSquaresKernel<4>{packs, state_of(field), sums_});
  } else {
    Kokkos::parallel_for(label, policy, SliceSquaresKernel<1>{packs, state_of(field), sums_});
  }
  return sizes_from_sums(partition_, to_host(exec, sums_),
                         (field.sites() == Sites::all ? 6 : 3) * field.spins());
}

void SliceWorkspace::scale(const ExecutionSpace& exec, std::span<const double> factors,
                           const ConstField& in, const Field& out) const {
  const char* label = "tercet::lattice::slices::scale";
  Kokkos::deep_copy(exec, factors_,
                    HostSpan<const double>(&factors[partition_.origin()[3]], factors_.size()));
  const SlicePacks packs(in);
  Kokkos::parallel_for(label, RangePolicy<>(exec, 0, packs.per_slice() * in.geometry().t),
                       ScaleSlicesKernel{packs, factors_, state_of(in), state_of(out)});
  exec.fence(label);
}

} // namespace detail

std::vector<double> slice_sizes(const ExecutionSpace& exec, const ConstField& field) {
  return slice_sizes(exec, Partition(field.geometry()), field);
}

std::vector<double> slice_sizes(const ExecutionSpace& exec, const Partition& partition,
                                const ConstField& field) {
  std::vector<double> sizes;
  partition.ranks().together(
      [&] { sizes = detail::SliceWorkspace(exec, partition).sizes(exec, field); });
  return sizes;
}

// Each is about 100 times the number below which the storage loses digits or gives zero.
double least_slice_size(Precision storage) {
  return storage == Precision::float64 ? 1e-306 : storage == Precision::float32 ? 1e-36 : 1e-32;
}

void require_storable(const std::string& name, std::span<const double> sizes, Precision storage) {
  const double least = least_slice_size(storage);
  const double most = storage == Precision::float64 ? 1e306 : 3e36;
  for (std::size_t t = 0; t < sizes.size(); ++t) {
    const double size = sizes[t];
    require(size == 0 || !detail::is_finite(size) || (size >= least && size <= most), name,
            ": expected slices of a size from ", least, " to ", most, ", got ", size, " at t = ", t,
            ", which would ", size < least ? "underflow" : "overflow", " in ", storage, " storage");
  }
}

} // namespace tercet::lattice
