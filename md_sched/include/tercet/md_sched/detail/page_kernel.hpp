#pragma once

// The forces of one page: a cluster of 8 atoms against up to 256 partner atoms. traversal.hpp has
// the method, and list_format.hpp the terms.
//
// A warp first gathers the page's atoms into scratch memory. Then each lane takes one partner and
// pairs it with the cluster's atoms in turn. By Newton's third law a pair gives a force on both.
// The force on the partner stays in its lane. Each lane also keeps its own sums of the forces on
// the 8 cluster atoms, and the warp adds these up once, at the end of the page. So a full page of
// 2,048 pairs adds only 256 + 8 force vectors to memory.
//
// A Potential has:
//   Real                        float or double
//   weight(atom), tag(atom)     a real and an integer that are gathered with the atom's position,
//                               such as its charge and its type
//   evaluate(PairLanes<Real>)   TermLanes<Real>; lanes that are not active may hold anything
//   serves_wide_lists           whether the wide kernel is compiled for it
//
// Positions are measured from their patch's centre, where a float resolves about 1e-6 Å. If atoms
// lie much further out, as in a large and nearly empty cell, the list is wide. The wide kernel
// holds each coordinate as the sum of two floats, a head and a tail, and subtracts heads from heads
// and tails from tails. Separations are then as accurate as in a small patch.

#include <tercet/core/detail/arch/conversions.hpp>
#include <tercet/core/detail/arch/memory.hpp>
#include <tercet/core/detail/arch/shuffle.hpp>
#include <tercet/core/detail/arch/warp_lanes.hpp>
#include <tercet/md_sched/detail/force_sums.hpp>

namespace tercet::md_sched::detail {

/// Atom i of a cluster, and a partner j in each lane. The second parameter keeps files that are
/// compiled for different SIMD widths apart.
template <class Real, int = lane_count<Real>>
struct PairLanes {
  Lanes<Real> r2;
  decltype(Lanes<Real>{} < Lanes<Real>{}) active;
  Real weight_i;
  int tag_i;
  Lanes<Real> weight_j;
  Lanes<IntegerLike<Real>> tag_j;
};

template <class Real, int = lane_count<Real>>
struct TermLanes {
  Lanes<Real> force_over_r; // -dU/dr / r
  Lanes<Real> energy[2];
};

/// What the wide kernel gathers besides.
template <bool Wide>
struct Tails {};

template <>
struct Tails<true> {
  Quad<float> partner_tails[page_size];
  Quad<float> cluster_tails[cluster_size];
};

template <class Potential, bool WithTotals, bool Wide>
class PageKernel {
public:
  using Real = typename Potential::Real;
  using Integer = IntegerLike<Real>;

  struct Scratch : Tails<Wide> {
    Quad<Real> partners[page_size]; // positions, until pair_with_cluster leaves the forces here
    Quad<Real> cluster[cluster_size];
    Integer tags[page_size];
    Integer masks[page_size];
    int slots[page_size];
    int cluster_tags[cluster_size];
  };

  PageKernel(const ListState& list, const Potential& potential)
      : potential_(potential), sums_(list), links_(list.links), pages_(list.pages),
        atoms_(list.workspace.atoms), tags_(list.workspace.tags),
        totals_(list.workspace.page_totals),
        cutoff_squared_(static_cast<Real>(list.cutoff_squared())) {}

  /// Adds the forces of the page `index` to the sums of a worker, and returns its cluster.
  TERCET_CPU_NOINLINE int run(Index index, int worker, Scratch& scratch) const {
    const Page page = pages_.in_order(index);
    gather(page, scratch);
    Sums sums{};
    TERCET_NO_UNROLL
    for (int first = 0; first < page.count; first += warp_lanes<Real>) {
      pair_with_cluster(first + Warp::lane(), scratch, sums);
    }
    const WarpSums<Real, cluster_size> x(sums.force[0]);
    const WarpSums<Real, cluster_size> y(sums.force[1]);
    const WarpSums<Real, cluster_size> z(sums.force[2]);
    sums_.adding(worker, [&](const auto& add) {
      for (int k = Warp::lane(); k < page.count; k += warp_width) {
        add(scratch.slots[k], scratch.partners[k]);
      }
      for (int i = Warp::lane(); i < cluster_size; i += warp_width) {
        add(page.cluster * cluster_size + i, Quad<Real>{x[i], y[i], z[i], 0});
      }
    });
    if constexpr (WithTotals) {
      const WarpSums<Real, total_count> totals(sums.totals);
      for (int k = Warp::lane(); k < total_count; k += warp_width) {
        totals_(index * total_count + k) = totals[k];
      }
    }
    return page.cluster;
  }

private:
  using V = Lanes<Real>;
  static constexpr int lanes = lane_count<Real>;

  struct Sums {
    V force[3][cluster_size];
    V totals[WithTotals ? total_count : 1];
  };

  KOKKOS_FORCEINLINE_FUNCTION static void split(const Quad<double>& whole, Quad<float>& head,
                                                Quad<float>& tail) {
    const auto rounded = [](double value) { return opaque(static_cast<float>(value)); };
    head = {rounded(whole.x), rounded(whole.y), rounded(whole.z), rounded(whole.w)};
    tail = {rounded(whole.x - head.x), rounded(whole.y - head.y), rounded(whole.z - head.z), 0};
  }

  /// Turns one record for each lane into x, y, z and w.
  KOKKOS_FORCEINLINE_FUNCTION static void load_records(const Quad<Real>* records, V (&to)[4]) {
    TERCET_UNROLL
    for (int c = 0; c < 4; ++c) {
      to[c] = load_lanes(reinterpret_cast<const Real*>(records) + c * lanes);
    }
    unzip<lanes>(to);
  }

  /// Gathers the page's atoms. A lane gathers the partners that it will work on.
  KOKKOS_FORCEINLINE_FUNCTION void gather(const Page& page, Scratch& scratch) const {
    using Stored = std::conditional_t<Wide, double, Real>;
    const Quad<Stored>* atoms = Workspace::as<Stored>(atoms_);
    const int* tags = tags_.data();
    const std::uint32_t* entries = pages_.entries_of(page);
    const Quad<Stored>* offsets = links_.offsets<Stored>() + page.first_link;
    const int* first_slots = links_.slot.data() + page.first_link;
    // A GPU gathers the whole page, so that all its loads are in flight together. Entries beyond
    // page.count are zero, which names a valid slot and has an empty mask.
    const int end =
        !Processor::runs_out_of_order ? page_size : ceil_div(page.count, +lanes) * lanes;
    TERCET_UNROLL
    for (int first = 0; first < end; first += warp_width) {
      const int k = first + Warp::lane();
      const Entry entry{entries[k]};
      const int slot = first_slots[entry.link()] + entry.place();
      if constexpr (Wide) {
        split(atoms[slot] + offsets[entry.link()], scratch.partners[k], scratch.partner_tails[k]);
      } else {
        scratch.partners[k] = atoms[slot] + offsets[entry.link()];
      }
      scratch.tags[k] = tags[slot];
      scratch.masks[k] = entry.mask();
      scratch.slots[k] = slot;
    }
    for (int i = Warp::lane(); i < cluster_size; i += warp_width) {
      if constexpr (Wide) {
        split(atoms[page.cluster * cluster_size + i], scratch.cluster[i], scratch.cluster_tails[i]);
      } else {
        scratch.cluster[i] = atoms[page.cluster * cluster_size + i];
      }
      scratch.cluster_tags[i] = tags[page.cluster * cluster_size + i];
    }
    Warp::sync();
  }

  /// Replaces the positions of this thread's partners, from `k` on, by their forces.
  KOKKOS_FORCEINLINE_FUNCTION void pair_with_cluster(int k, Scratch& scratch, Sums& sums) const {
    auto* records = reinterpret_cast<Real*>(&scratch.partners[k]);
    V partner[4];
    load_records(&scratch.partners[k], partner);
    [[maybe_unused]] V partner_tail[4] = {};
    if constexpr (Wide) {
      load_records(&scratch.partner_tails[k], partner_tail);
    }
    const Lanes<Integer> tag = load_lanes(&scratch.tags[k]);
    const Lanes<Integer> mask = load_lanes(&scratch.masks[k]);
    V reaction[4] = {};
    TERCET_GPU_UNROLL
    for (int i = 0; i < cluster_size; ++i) {
      const Quad<Real> atom = scratch.cluster[i];
      V d[3] = {atom.x - partner[0], atom.y - partner[1], atom.z - partner[2]};
      if constexpr (Wide) {
        const Quad<Real> tail = scratch.cluster_tails[i];
        d[0] = opaque(d[0]) + (tail.x - partner_tail[0]);
        d[1] = opaque(d[1]) + (tail.y - partner_tail[1]);
        d[2] = opaque(d[2]) + (tail.z - partner_tail[2]);
      }
      const V r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
      const auto active = r2 < cutoff_squared_ && (mask & (1 << i)) != 0;
      const TermLanes<Real> term = potential_.evaluate(
          PairLanes<Real>{r2, active, atom.w, scratch.cluster_tags[i], partner[3], tag});
      const V scale = active ? term.force_over_r : V{};
      TERCET_UNROLL
      for (int c = 0; c < 3; ++c) {
        sums.force[c][i] += scale * d[c];
        reaction[c] -= scale * d[c];
      }
      if constexpr (WithTotals) {
        sums.totals[0] += active ? term.energy[0] : V{};
        sums.totals[1] += active ? term.energy[1] : V{};
        sums.totals[2] += scale * d[0] * d[0];
        sums.totals[3] += scale * d[1] * d[1];
        sums.totals[4] += scale * d[2] * d[2];
        sums.totals[5] += scale * d[0] * d[1];
        sums.totals[6] += scale * d[0] * d[2];
        sums.totals[7] += scale * d[1] * d[2];
      }
    }
    zip<lanes>(reaction);
    TERCET_UNROLL
    for (int c = 0; c < 4; ++c) {
      store_lanes<Real>(records + c * lanes, reaction[c]);
    }
  }

  Potential potential_;
  ForceSums<Real> sums_;
  Links links_;
  Pages pages_;
  View<Quad<double>*> atoms_;
  View<const int*> tags_;
  View<double*> totals_;
  Real cutoff_squared_;
};

} // namespace tercet::md_sched::detail
