// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Finds the partners of one cluster: first the blocks whose bounds are in range, then those of
// their atoms that are in range of an atom of the cluster. It works in float and errs only towards
// too many, since a traversal tests each distance again.

#include "pair_list/cluster_kernels.hpp"

#include <tercet/core/detail/arch/compaction.hpp>
#include <tercet/core/detail/arch/warp_lanes.hpp>

namespace tercet::md_sched::detail {

/// Added to the count of pages by a patch with too many atoms.
inline constexpr Index overfull_mark = Index{1} << 36;

/// Pages are taken from a counter in any order. Until they are put in order, each draft's `storage`
/// names the cluster's previous page.
struct SearchPartners {
  static constexpr int warps_per_team = 4;
  static constexpr int min_blocks_per_sm = 6;
  static constexpr int chunk_size = 16;

  struct Scratch {
    std::uint32_t entries[page_size + 2 * block_size];
  };

  Slots slots;
  Links links;
  View<const int*> link_atoms;
  Pages pages;
  SlotCoordinates xyz;
  View<const Bounds*> bounds;
  View<Page*> drafts;
  View<Index*> pages_taken;
  Index max_pages;
  float range;
  int own_count;
  bool has_ghosts;

  /// With coordinates from the cluster's centre, |i - j|² = (|i|² - 2 i·j) + |j|².
  struct Cluster {
    Bounds bounds;
    Quad<float> atoms[cluster_size]; // -2 i, and |i|²
    int place;
    std::uint32_t mask;
    std::uint32_t own_mask; // without its ghosts, which meet no other ghost
  };

  struct Progress {
    int cluster;
    int first_link;
    int filled = 0;
    int page_count = 0;
    Index last_page = -1;
  };

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index index, Scratch& scratch) const {
    const auto id = static_cast<int>(index);
    const int pid = slots.patch_of_cluster(id);
    const int place = id * cluster_size - slots.begin(pid);
    const int size = Kokkos::min(slots.count(pid) - place, +cluster_size);
    Progress progress{id, links.first(pid)};
    if (size > 0) {
      const Cluster cluster = load_cluster(id, place, size);
      const int end = links.first(pid + 1);
      const int self = links.self(pid);
      for (int link = progress.first_link; link < end && progress.last_page < max_pages; ++link) {
        if (link - progress.first_link == Entry::max_links) {
          flush(progress, scratch);
          progress.first_link = link;
        }
        search_link(cluster, link, link == self, progress, scratch);
      }
      flush(progress, scratch);
    }
    if (Warp::lane() == 0) {
      pages.of_cluster(id) = {static_cast<int>(progress.last_page), progress.page_count};
      if (progress.page_count > 0) {
        Kokkos::atomic_add(&pages.of_patch(pid).count, progress.page_count);
      }
      if (place == 0 && slots.overfull(pid)) {
        Kokkos::atomic_add(&pages_taken(0), overfull_mark);
      }
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cluster load_cluster(int id, int place,
                                                                 int size) const {
    const auto along = [&](int c) {
      return interval_of<cluster_size>(xyz, c, id * cluster_size, size);
    };
    const Interval box[] = {along(0), along(1), along(2)};
    Cluster cluster{{{box[0].centre, box[1].centre, box[2].centre, 0},
                     {box[0].half, box[1].half, box[2].half, 0}},
                    {},
                    place,
                    (1U << size) - 1,
                    0};
    TERCET_UNROLL
    for (int i = 0; i < cluster_size; ++i) {
      const int slot = id * cluster_size + (i < size ? i : 0);
      const float x = xyz(slot, 0) - cluster.bounds.centre.x;
      const float y = xyz(slot, 1) - cluster.bounds.centre.y;
      const float z = xyz(slot, 2) - cluster.bounds.centre.z;
      cluster.atoms[i] = {-2 * x, -2 * y, -2 * z, x * x + y * y + z * z};
      cluster.own_mask |= has_ghosts && slots.atom(slot) < own_count ? 1U << i : 0;
    }
    return cluster;
  }

  KOKKOS_FORCEINLINE_FUNCTION static float magnitude(const Quad<float>& v) {
    return Kokkos::abs(v.x) + Kokkos::abs(v.y) + Kokkos::abs(v.z);
  }

  /// Bounds the rounding error of a few operations, relative to their largest operand.
  static constexpr float rounding = 1e-6F;

  KOKKOS_FORCEINLINE_FUNCTION static bool near(const Bounds& block, const Quad<float>& shift,
                                               const Quad<float>& half, float reach) {
    const auto gap = [](float centre, float by, float half_a, float half_b) {
      const float width = Kokkos::abs(centre + by) - half_a * (1 + rounding) - half_b;
      return (width + Kokkos::abs(width)) / 2;
    };
    const float x = gap(block.centre.x, shift.x, block.half.x, half.x);
    const float y = gap(block.centre.y, shift.y, block.half.y, half.y);
    const float z = gap(block.centre.z, shift.z, block.half.z, half.z);
    return x * x + y * y + z * z < reach * reach;
  }

  /// The patch that a link leads to, as the cluster sees it.
  struct Target {
    Quad<float> shift;
    float limit;
    int first_block;
    bool self;
    bool has_special_masks;
    std::uint32_t link_bits;
  };

  KOKKOS_FORCEINLINE_FUNCTION void search_link(const Cluster& cluster, int link, bool self,
                                               Progress& progress, Scratch& scratch) const {
    const Quad<float> offset = links.offset_32(link);
    const Quad<float>& centre = cluster.bounds.centre;
    const float extent = magnitude(cluster.bounds.half) + range;
    const float reach = range + rounding * (magnitude(centre) + magnitude(offset) + extent);
    const Target target{{offset.x - centre.x, offset.y - centre.y, offset.z - centre.z, 0},
                        reach * reach + 2 * rounding * extent * extent,
                        block_of(links.slot(link)),
                        self,
                        self || has_ghosts,
                        static_cast<std::uint32_t>(link - progress.first_link)
                            << Entry::link_shift};
    const Bounds* blocks = bounds.data() + target.first_block;
    const int end = block_of(link_atoms(link) + block_size - 1);
    for (int base = self ? block_of(cluster.place) : 0; base < end; base += warp_width) {
      const int block = base + Warp::lane();
      const bool is_near =
          block < end && near(blocks[block], target.shift, cluster.bounds.half, reach);
      if (!Processor::runs_out_of_order && is_near) {
        // The loop below would wait for each block in turn.
        TERCET_UNROLL
        for (int c = 0; c < 3; ++c) {
          prefetch_l1(xyz.block(target.first_block + block) + c * block_size);
        }
      }
      for (auto votes = Warp::ballot(is_near); votes != 0; votes &= votes - 1) {
        for (int k = 0; k < block_size; k += warp_lanes<float>) {
          progress.filled += search_lanes(cluster, target, base + Warp::first(votes),
                                          k + Warp::lane(), scratch.entries + progress.filled);
        }
        if (progress.filled >= page_size) {
          flush(progress, scratch);
        }
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static int block_of(int slot) {
    return static_cast<int>(static_cast<std::uint32_t>(slot) / block_size);
  }

  /// Appends the partners among this thread's atoms, from `k` on, of one of the target's blocks.
  KOKKOS_FORCEINLINE_FUNCTION int search_lanes(const Cluster& cluster, const Target& target,
                                               int block, int k, std::uint32_t* to) const {
    using V = Lanes<float>;
    using Words = Lanes<std::uint32_t>;
    const bool in_block = warp_width <= block_size || k < block_size;
    const float* at = xyz.block(target.first_block + block) + (in_block ? k : 0);
    const V x = load_lanes(at) + target.shift.x;
    const V y = load_lanes(at + block_size) + target.shift.y;
    const V z = load_lanes(at + 2 * block_size) + target.shift.z;
    V nearest{};
    TERCET_UNROLL
    for (int i = 0; i < cluster_size; ++i) {
      const Quad<float>& atom = cluster.atoms[i];
      const V value = atom.w + atom.x * x + atom.y * y + atom.z * z;
      nearest = i == 0 ? value : min_lanes(value, nearest);
    }
    const Words place = count_from<std::uint32_t>(block * block_size + k);
    Words mask = Words{} + (in_block ? cluster.mask : 0);
    if (target.has_special_masks && in_block) {
      if (const auto own = static_cast<std::uint32_t>(cluster.place); target.self) {
        // Within a patch, an atom is paired with those in later slots.
        const Words earlier = ((Words{} + 1U) << ((place - own) % cluster_size)) - 1U;
        mask = place < own ? Words{} : (place < own + cluster_size ? mask & earlier : mask);
      }
      if (has_ghosts) {
        const int slot = (target.first_block + block) * block_size + k;
        mask = load_lanes(&slots.atom(slot)) < own_count ? mask : mask & cluster.own_mask;
      }
    }
    const Warp::Votes votes =
        votes_of(nearest + (x * x + y * y + z * z) < target.limit && mask != 0U);
    compress<std::uint32_t>(votes, target.link_bits | place << cluster_size | mask, to);
    return count_votes(votes);
  }

  /// Writes one page, if there are entries, and keeps those that did not fit.
  KOKKOS_FORCEINLINE_FUNCTION void flush(Progress& progress, Scratch& scratch) const {
    if (progress.filled == 0) {
      return;
    }
    const int count = Kokkos::min(progress.filled, +page_size);
    const Index page = Warp::shuffle(
        Warp::lane() == 0 ? Kokkos::atomic_fetch_add(&pages_taken(0), 1) : Index{0}, 0);
    Warp::sync();
    if (page < static_cast<Index>(drafts.size())) {
      std::uint32_t* entries = pages.entries.data() + page * page_size;
      for (int first = 0; first < page_size; first += warp_width) {
        const int k = first + Warp::lane();
        entries[k] = k < count ? scratch.entries[k] : 0;
      }
      if (Warp::lane() == 0) {
        drafts(page) = {static_cast<int>(progress.last_page), progress.cluster, progress.first_link,
                        count};
      }
    }
    progress.filled -= count;
    for (int first = 0; first < block_size; first += warp_width) { // No more can be left.
      if (const int k = first + Warp::lane(); k < progress.filled) {
        scratch.entries[k] = scratch.entries[page_size + k];
      }
    }
    Warp::sync();
    progress.last_page = page;
    ++progress.page_count;
  }
};

} // namespace tercet::md_sched::detail
