// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Sums over the lattice for each source of a batch.
//
// A warp adds up one part of one source, and a team then adds the parts. The parts depend on the
// lattice alone, so a source's sums have the same bits in any batch. The totals stay on the device,
// where the next kernel takes its factors from them, and the host reads a copy once an iteration.

#include <tercet/core/detail/arch/warp.hpp>
#include <tercet/core/views.hpp>
#include <tercet/lattice/partition.hpp>

#include "blas/site_products.hpp"
#include "field/field_list.hpp"

#include <algorithm>

namespace tercet::lattice::detail {

/// The totals that are kept for each source.
inline constexpr int total_slots = 12;

/// Runs a step on all packs of some sources. A Step has the type `Real` that it computes in and a
/// `sum_count`. `factors(source)` is passed on to operator()(source, factors, sites, sums).
template <class Step>
struct PartKernel : LightWarpKernel {
  static constexpr int min_blocks_per_sm = sizeof(typename Step::Real) == 8 ? 2 : 4;
  static constexpr int chunk_size = 1;

  Step step;
  PackRange<typename Step::Real> packs;
  Index part_packs;
  unsigned parts;
  double* partial_sums; // [source][sum][part]

  KOKKOS_FUNCTION void operator()(Index item, Scratch& /*scratch*/) const {
    const auto source = static_cast<int>(static_cast<unsigned>(item) / parts);
    const Index part = static_cast<unsigned>(item) % parts;
    const auto factors = step.factors(source);
    Lanes<double> sums[Step::sum_count + 1] = {};
    const Index end = Kokkos::min((part + 1) * part_packs, packs.count());
    TERCET_NO_UNROLL
    for (Index i = part * part_packs + Warp::lane(); i < end; i += warp_width) {
      step(source, factors, packs(i), sums);
    }
    if constexpr (Step::sum_count > 0) {
      for (int k = 0; k < Step::sum_count; ++k) {
        const double sum = Warp::sum_every<1>(lane_sum(sums[k]));
        if (Warp::lane() == 0) {
          partial_sums[Index{source * Step::sum_count + k} * parts + part] = sum;
        }
      }
    }
  }
};

/// The workspace for those sums.
class SourceSums {
public:
  SourceSums(const ExecutionSpace& exec, const Partition& partition);

  /// Runs a step on fields like `shape`, and leaves its sums in the slots from `first_slot` on. It
  /// is collective if there are any, but otherwise only enqueues.
  template <class Step>
  void run(const char* label, const ExecutionSpace& exec, const ConstField& shape, int sources,
           const Step& step, int first_slot = 0) const {
    const PackRange<typename Step::Real> packs(shape);
    const Index part_packs = ceil_div<Index>(packs.count(), most_parts * warp_width) * warp_width;
    const Index parts = ceil_div(packs.count(), part_packs);
    for_each_warp(
        label, exec, parts * sources,
        PartKernel<Step>{
            {}, step, packs, part_packs, static_cast<unsigned>(parts), partial_sums_.data()});
    if (Step::sum_count > 0 && first_slot >= 0) {
      add_parts(exec, sources, Step::sum_count, parts, first_slot);
    }
  }

  /// A `first_slot` for sums that nobody needs.
  static constexpr int unused = -1;

  /// For kernels: [source][slot].
  [[nodiscard]] const double* totals() const { return totals_.data(); }

  /// A total, once the caller has fenced.
  [[nodiscard]] double real(int source, int slot) const {
    return on_host_(source * total_slots + slot);
  }

  /// The same, with the next slot as its imaginary part.
  [[nodiscard]] Kokkos::complex<double> complex(int source, int slot) const {
    return {real(source, slot), real(source, slot + 1)};
  }

private:
  static constexpr Index most_parts = tuned({.gpu = 4096, .cpu = 256});

  /// All parts but the last have at least a site for each lane of a warp.
  static Index most_parts_of(const Geometry& block) {
    return std::min(most_parts, ceil_div<Index>(block.volume(), warp_width));
  }

  void add_parts(const ExecutionSpace& exec, int sources, int count, Index parts,
                 int first_slot) const;

  Ranks ranks_;
  View<double*> partial_sums_;
  View<double*> totals_;
  PinnedView<double> on_host_;
};

} // namespace tercet::lattice::detail
