// SPDX-License-Identifier: BSD-3-Clause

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
//   evaluate(PairLanes<Real>)   a PairTerm or a PairForce of Lanes; lanes that are not active may
//                               hold anything
//   is_general                  whether the kernels for wide lists and for each atom's energy and
//                               virial are compiled for it
// or, in place of `evaluate`, the three steps of functor_potentials.hpp. It may also have:
//   is_light(tag)               whether an atom lacks some costly term, as the hydrogens of many
//                               force fields lack a Lennard-Jones term
//   evaluate_light(PairLanes)   the same as `evaluate` for such an atom i
// The cluster's atoms are then reordered so that the light ones come last.
//
// Positions are measured from their patch's centre, where a float resolves about 1e-6 Å. If atoms
// lie much further out, as in a large and nearly empty cell, the list is wide. The wide kernel
// holds each coordinate as the sum of two floats, a head and a tail, and subtracts heads from heads
// and tails from tails. Separations are then as accurate as in a small patch.

#include <tercet/core/detail/arch/compaction.hpp>
#include <tercet/core/detail/arch/conversions.hpp>
#include <tercet/core/detail/arch/memory.hpp>
#include <tercet/core/detail/arch/shuffle.hpp>
#include <tercet/core/detail/arch/warp_lanes.hpp>
#include <tercet/md_sched/detail/force_sums.hpp>
#include <tercet/md_sched/pair_functor.hpp>

namespace tercet::md_sched::detail {

/// What a kernel adds up. Each includes those before it.
enum class Summed { forces, totals, atom_sums };

template <class Potential>
concept PacksPairs = requires {
  typename Potential::Packed;
};

template <class Potential>
concept HasLightAtoms = Potential::has_light_atoms;

/// The scratch memory of a potential that packs a page's pairs.
template <class Potential>
struct PackedBy {};

template <PacksPairs Potential>
struct PackedBy<Potential> {
  typename Potential::Packed packed;
};

/// What the wide kernel gathers besides.
template <bool Wide>
struct Tails {};

template <>
struct Tails<true> {
  Quad<float> partner_tails[page_size];
  Quad<float> cluster_tails[cluster_size];
};

template <class Potential, Summed What, bool Wide>
class PageKernel {
public:
  using Real = typename Potential::Real;
  using Integer = IntegerLike<Real>;

  struct Scratch : Tails<Wide>, PackedBy<Potential> {
    Quad<Real> partners[page_size]; // positions, until pair_with_cluster leaves the forces here
    Quad<Real> cluster[cluster_size];
    Integer tags[page_size];
    Integer masks[page_size];
    int slots[page_size];
    int cluster_tags[cluster_size];
    int cluster_bits[cluster_size];    // in the masks, if the atoms are reordered
    Real cluster_shares[cluster_size]; // of a pair's totals: 1/2, or 0 for a ghost
  };

  PageKernel(const ListState& list, const Potential& potential)
      : potential_(potential), sums_(list), atom_sums_(list), links_(list.links),
        pages_(list.pages), atoms_(list.workspace.atoms), tags_(list.workspace.tags),
        atom_of_slot_(list.slots.atom), totals_(list.workspace.page_totals),
        cutoff_squared_(static_cast<Real>(list.cutoff_squared())),
        own_count_(static_cast<int>(list.own_count)),
        has_ghosts_(list.own_count < list.atom_count) {}

  /// Adds the forces of the page `index` to the sums of a worker, and returns its cluster.
  TERCET_CPU_NOINLINE int run(Index index, int worker, Scratch& scratch) const {
    const Page page = pages_.in_order(index);
    gather_partners(page, scratch);
    const int heavy = gather_cluster(page.cluster, scratch);
    if constexpr (PacksPairs<Potential>) {
      scratch.packed.rewind();
      for (int k = 0; k < page.count; k += lanes) {
        for_each_atom(k, heavy, scratch,
                      [&](int i, const PairLanes<Real>& pair, auto /*light*/)
                          TERCET_INLINE_LAMBDA { Potential::pack(i, pair, scratch.packed); });
      }
      potential_.template evaluate_packed<with_totals>(scratch.cluster_tags, scratch.packed);
      scratch.packed.rewind();
    }
    Sums sums{};
    const auto pair_all = [&](int heavy_atoms) TERCET_INLINE_LAMBDA {
      TERCET_NO_UNROLL
      for (int first = 0; first < page.count; first += warp_lanes<Real>) {
        pair_with_cluster(first + Warp::lane(), heavy_atoms, worker, scratch, sums);
      }
    };
    // A GPU unrolls the loop over the cluster, so it has one form for mostly light clusters, as
    // those of water are, and one for the others.
    if constexpr (!Processor::needs_constant_indices || !HasLightAtoms<Potential>) {
      pair_all(heavy);
    } else if (heavy <= cluster_size / 2) {
      pair_all(cluster_size / 2);
    } else {
      pair_all(cluster_size);
    }
    const WarpSums<Real, cluster_size> x(sums.force[0]);
    const WarpSums<Real, cluster_size> y(sums.force[1]);
    const WarpSums<Real, cluster_size> z(sums.force[2]);
    sums_.adding(worker, [&](const auto& add) {
      for (int k = Warp::lane(); k < page.count; k += warp_width) {
        add(scratch.slots[k], scratch.partners[k]);
      }
      for (int i = Warp::lane(); i < cluster_size; i += warp_width) {
        add(page.cluster * cluster_size + place_in_cluster(i, scratch),
            Quad<Real>{x[i], y[i], z[i], 0});
      }
    });
    if constexpr (with_totals) {
      const WarpSums<Real, page_total_count> totals(sums.totals);
      for (int k = Warp::lane(); k < page_total_count; k += warp_width) {
        totals_(index * page_total_count + k) = totals[k];
      }
    }
    if constexpr (What == Summed::atom_sums) {
      add_cluster_sums(page.cluster, worker, sums);
    }
    return page.cluster;
  }

private:
  using V = Lanes<Real>;
  using Stored = std::conditional_t<Wide, double, Real>;
  static constexpr int lanes = lane_count<Real>;
  static constexpr bool with_totals = What != Summed::forces;
  static constexpr int atom_numbers = 7;              // the energy and the virial
  static constexpr int ghost_bit = 1 << cluster_size; // in a partner's mask

  struct Sums {
    V force[3][cluster_size];
    V totals[with_totals ? page_total_count : 1];
    V of_atom[What == Summed::atom_sums ? atom_numbers : 1]
             [What == Summed::atom_sums ? cluster_size : 1];
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool halves_totals(int slot) const {
    return with_totals && has_ghosts_ && atom_of_slot_(slot) >= own_count_;
  }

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

  /// A lane gathers the partners that it will work on.
  KOKKOS_FORCEINLINE_FUNCTION void gather_partners(const Page& page, Scratch& scratch) const {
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
      scratch.masks[k] = entry.mask() | (halves_totals(slot) ? ghost_bit : 0);
      scratch.slots[k] = slot;
    }
  }

  /// Returns the number of atoms that are not light. They come first.
  KOKKOS_FORCEINLINE_FUNCTION int gather_cluster(int cluster, Scratch& scratch) const {
    const Quad<Stored>* atoms = Workspace::as<Stored>(atoms_) + cluster * cluster_size;
    const int* tags = tags_.data() + cluster * cluster_size;
    Warp::Votes heavy = (1U << cluster_size) - 1;
    if constexpr (HasLightAtoms<Potential>) {
      heavy = 0;
      for (int first = 0; first < cluster_size; first += warp_width) {
        const int i = first + Warp::lane();
        heavy |= Warp::ballot(i < cluster_size && !potential_.is_light(tags[i])) << first;
      }
    }
    const int heavy_count = count_votes(heavy);
    for (int first = 0; first < cluster_size; first += warp_width) {
      const int i = first + Warp::lane();
      if (i >= cluster_size) {
        break;
      }
      const int before = count_votes(heavy & ((1U << i) - 1));
      const int to = !HasLightAtoms<Potential> ? i
                     : (heavy >> i & 1) != 0   ? before
                                               : heavy_count + i - before;
      if constexpr (Wide) {
        split(atoms[i], scratch.cluster[to], scratch.cluster_tails[to]);
      } else {
        scratch.cluster[to] = atoms[i];
      }
      scratch.cluster_tags[to] = tags[i];
      scratch.cluster_bits[to] = 1 << i;
      if constexpr (with_totals) {
        scratch.cluster_shares[to] = halves_totals(cluster * cluster_size + i) ? 0 : Real(0.5);
      }
    }
    Warp::sync();
    return heavy_count;
  }

  /// Where atom i of the scratch memory is in its cluster.
  KOKKOS_FORCEINLINE_FUNCTION static int place_in_cluster(int i, const Scratch& scratch) {
    return HasLightAtoms<Potential> ? Warp::first(scratch.cluster_bits[i]) : i;
  }

  /// Calls visit(i, pair, light) for each atom i of the cluster, with this thread's partners from
  /// `k` on. `light` is a std::bool_constant, which is true from atom `heavy` on.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_atom(int k, int heavy, const Scratch& scratch,
                                                 const Visit& visit) const {
    V partner[4];
    load_records(&scratch.partners[k], partner);
    [[maybe_unused]] V partner_tail[4] = {};
    if constexpr (Wide) {
      load_records(&scratch.partner_tails[k], partner_tail);
    }
    const Lanes<Integer> tag = load_lanes(&scratch.tags[k]);
    const Lanes<Integer> mask = load_lanes(&scratch.masks[k]);
    const auto meet = [&](int i, auto light) TERCET_INLINE_LAMBDA {
      const Quad<Real> atom = scratch.cluster[i];
      Kokkos::Array<V, 3> d{atom.x - partner[0], atom.y - partner[1], atom.z - partner[2]};
      if constexpr (Wide) {
        const Quad<Real> tail = scratch.cluster_tails[i];
        d[0] = opaque(d[0]) + (tail.x - partner_tail[0]);
        d[1] = opaque(d[1]) + (tail.y - partner_tail[1]);
        d[2] = opaque(d[2]) + (tail.z - partner_tail[2]);
      }
      const V r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
      const int bit = HasLightAtoms<Potential> ? scratch.cluster_bits[i] : 1 << i;
      const auto near = r2 < cutoff_squared_;
      const decltype(near) active = near & ((mask & bit) != 0); // && would make a GPU branch.
      visit(i, PairLanes<Real>{r2, d, active, atom.w, partner[3], scratch.cluster_tags[i], tag},
            light);
    };
    TERCET_GPU_UNROLL
    for (int i = 0; i < heavy; ++i) {
      meet(i, std::false_type());
    }
    if constexpr (HasLightAtoms<Potential>) {
      TERCET_GPU_UNROLL
      for (int i = heavy; i < cluster_size; ++i) {
        meet(i, std::true_type());
      }
    }
  }

  /// The potential's term, which is 0 in the lanes that are not active.
  template <bool Light>
  KOKKOS_FORCEINLINE_FUNCTION auto term_of([[maybe_unused]] int i, const PairLanes<Real>& pair,
                                           [[maybe_unused]] Scratch& scratch) const {
    if constexpr (PacksPairs<Potential>) {
      return Potential::template unpack<with_totals>(i, scratch.packed);
    } else {
      decltype(potential_.evaluate(pair)) term;
      if constexpr (Light) {
        term = potential_.evaluate_light(pair);
      } else {
        term = potential_.evaluate(pair);
      }
      const auto keep_active = [&](V& value) { value = pair.active ? value : V{}; };
      if constexpr (std::is_same_v<decltype(term), PairTerm<V>>) {
        keep_active(term.force_over_r);
      } else {
        keep_active(term.force[0]);
        keep_active(term.force[1]);
        keep_active(term.force[2]);
      }
      keep_active(term.energy);
      keep_active(term.second_energy);
      return term;
    }
  }

  /// Component c of the force on i.
  KOKKOS_FORCEINLINE_FUNCTION static V force_of(const PairTerm<V>& term,
                                                const PairLanes<Real>& pair, int c) {
    return term.force_over_r * pair.separation[c];
  }

  KOKKOS_FORCEINLINE_FUNCTION static V force_of(const PairForce<V>& term,
                                                const PairLanes<Real>& /*pair*/, int c) {
    return term.force[c];
  }

  /// Component k of `share` times the virial, in the order xx, yy, zz, xy, xz and yz.
  template <class Term>
  KOKKOS_FORCEINLINE_FUNCTION static V virial_of(const Term& term, const PairLanes<Real>& pair,
                                                 V share, int k) {
    const int a = k < 3 ? k : k / 5;
    const int b = k < 3 ? k : (k == 3 ? 1 : 2);
    const Kokkos::Array<V, 3>& d = pair.separation;
    if constexpr (std::is_same_v<Term, PairTerm<V>>) {
      return share * term.force_over_r * d[a] * d[b];
    } else {
      return share * Real(0.5) * (d[a] * term.force[b] + d[b] * term.force[a]);
    }
  }

  /// Replaces the positions of this thread's partners, from `k` on, by their forces.
  KOKKOS_FORCEINLINE_FUNCTION void pair_with_cluster(int k, int heavy, [[maybe_unused]] int worker,
                                                     Scratch& scratch, Sums& sums) const {
    V reaction[4] = {};
    [[maybe_unused]] V of_partner[atom_numbers] = {};
    [[maybe_unused]] const V partner_share =
        (load_lanes(&scratch.masks[k]) & +ghost_bit) != 0 ? V{} : V{} + Real(0.5);
    for_each_atom(k, heavy, scratch,
                  [&](int i, const PairLanes<Real>& pair, auto light) TERCET_INLINE_LAMBDA {
                    const auto term = term_of<decltype(light)::value>(i, pair, scratch);
                    TERCET_UNROLL
                    for (int c = 0; c < 3; ++c) {
                      sums.force[c][i] += force_of(term, pair, c);
                      reaction[c] -= force_of(term, pair, c);
                    }
                    if constexpr (with_totals) {
                      const V share = scratch.cluster_shares[i] + partner_share;
                      sums.totals[0] += share * term.energy;
                      sums.totals[1] += share * term.second_energy;
                      TERCET_UNROLL
                      for (int n = 0; n < 6; ++n) {
                        sums.totals[2 + n] += virial_of(term, pair, share, n);
                      }
                    }
                    if constexpr (What == Summed::atom_sums) {
                      TERCET_UNROLL
                      for (int n = 0; n < atom_numbers; ++n) {
                        const V value = n == 0 ? term.energy + term.second_energy
                                               : virial_of(term, pair, V{} + Real(1), n - 1);
                        sums.of_atom[n][i] += value;
                        of_partner[n] += value;
                      }
                    }
                  });
    zip<lanes>(reaction);
    TERCET_UNROLL
    for (int c = 0; c < 4; ++c) {
      store_lanes<Real>(reinterpret_cast<Real*>(&scratch.partners[k]) + c * lanes, reaction[c]);
    }
    if constexpr (What == Summed::atom_sums) {
      for (int lane = 0; lane < lanes; ++lane) {
        if ((scratch.masks[k + lane] & (ghost_bit - 1)) != 0) {
          atom_sums_.add_half(worker, scratch.slots[k + lane],
                              [&](int n) { return lane_of(of_partner[n], lane); });
        }
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_cluster_sums(int cluster, int worker, Sums& sums) const {
    static_assert(!HasLightAtoms<Potential>, "the atoms must be in the order of their slots");
    using Summer = WarpSums<Real, cluster_size>;
    auto& of = sums.of_atom;
    const Summer totals[atom_numbers] = {Summer(of[0]), Summer(of[1]), Summer(of[2]), Summer(of[3]),
                                         Summer(of[4]), Summer(of[5]), Summer(of[6])};
    for (int i = Warp::lane(); i < cluster_size; i += warp_width) {
      atom_sums_.add_half(worker, cluster * cluster_size + i, [&](int n) { return totals[n][i]; });
    }
  }

  Potential potential_;
  ForceSums<Real> sums_;
  AtomSums<Real> atom_sums_;
  Links links_;
  Pages pages_;
  View<Quad<double>*> atoms_;
  View<const int*> tags_;
  View<const int*> atom_of_slot_;
  View<double*> totals_;
  Real cutoff_squared_;
  int own_count_;
  bool has_ghosts_;
};

} // namespace tercet::md_sched::detail
