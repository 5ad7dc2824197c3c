// SPDX-License-Identifier: BSD-3-Clause

// The steps of a traversal that do not depend on the potential.

#include <tercet/md_sched/detail/traversal.hpp>

#include "forces/force_check.hpp"
#include "forces/output_checks.hpp"

namespace tercet::md_sched::detail {
namespace {

/// A warp sums one of the totals of one patch.
struct SumPatchTotals : LightWarpKernel {
  Workspace workspace;
  Slots slots;
  View<const PageRun*> pages_of_patch;
  bool with_blocks;

  KOKKOS_FUNCTION void operator()(Index i, Scratch& /*scratch*/) const {
    const auto pid = static_cast<int>(i / total_count);
    const Index k = i % total_count;
    const PageRun run = k < page_total_count ? pages_of_patch(pid) : PageRun{};
    double sum = 0;
    for (Index page = run.first + Warp::lane(); page < run.first + run.count; page += warp_width) {
      sum += workspace.page_totals(page * page_total_count + k);
    }
    const Index first = slots.begin(pid) / block_size;
    const Index end = first + (with_blocks ? ceil_div(slots.count(pid), +block_size) : 0);
    for (Index block = first + Warp::lane(); block < end; block += warp_width) {
      sum += workspace.block_totals(block * total_count + k);
    }
    sum = Warp::sum_every<1>(sum);
    if (Warp::lane() == 0) {
      workspace.patch_totals(i) = sum;
    }
  }
};

/// Adds up the totals of the pages and the blocks in a fixed order, and fences.
Totals sum_totals(const ExecutionSpace& exec, ListState& list, bool with_blocks) {
  const HostSpan<double> parts(list.host_totals.data(), list.host_totals.size());
  for_each_warp("tercet::md_sched::traverse::totals", exec, static_cast<Index>(parts.size()),
                SumPatchTotals{{}, list.workspace, list.slots, list.pages.of_patch, with_blocks});
  Kokkos::deep_copy(exec, parts, list.workspace.patch_totals);
  exec.fence("tercet::md_sched::traverse::totals");
  double sum[total_count] = {};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    sum[i % total_count] += parts(i);
  }
  return {{sum[0], sum[1]},
          {Vector{sum[2], sum[5], sum[6]}, Vector{sum[5], sum[3], sum[7]},
           Vector{sum[6], sum[7], sum[4]}},
          {sum[8], sum[9]},
          sum[10]};
}

template <class Real>
struct AddForces {
  AnyView<const Real* [3]> from;
  AnyView<Real* [3]> to;

  KOKKOS_FUNCTION void operator()(Index atom) const {
    for (int c = 0; c < 3; ++c) {
      to(atom, c) += from(atom, c);
    }
  }
};

template <class Real>
struct WriteAtomSums {
  AtomSums<Real> sums;
  View<const int*> slot_of_atom;
  AnyView<Real*> energies;
  AnyView<Real* [6]> virials;
  Index own_count;
  bool add;

  KOKKOS_FUNCTION void operator()(Index atom) const {
    const auto write = [&](Real& to, Real value) {
      to = (add ? to : 0) + (atom < own_count ? value : 0);
    };
    const int slot[] = {slot_of_atom(atom)};
    for (int k = 0; k < atom_sum_count; ++k) {
      AtomForce<Real> sum[1] = {};
      sums.vectors[k].take(slot, sum);
      if (k == 0 && energies.size() > 0) {
        write(energies(atom), sum[0].force[0]);
      }
      for (int c = 0; c < 3 && k > 0 && virials.size() > 0; ++c) {
        write(virials(atom, 3 * (k - 1) + c), sum[0].force[c]);
      }
    }
  }
};

/// Makes the atoms' sums zero. A traversal that throws leaves them as they are.
void clear_atom_sums(const ExecutionSpace& exec, Workspace& work) {
  if (const std::size_t size = atom_sum_count * work.sums.size(); work.atom_sums.size() != size) {
    work.atom_sums = allocate<Quad<double>*>(exec, "tercet::md_sched::list::atom_sums", size);
  }
  Kokkos::deep_copy(exec, View<double*>(&work.atom_sums.data()->x, 4 * work.atom_sums.size()), 0.0);
}

} // namespace

template <class Real>
WriteForces<Real> start_traversal(const ExecutionSpace& exec, ListState& list,
                                  const AnyPositions& positions, const AnyView<Real* [3]>& forces,
                                  const Extras<Real>& extras) {
  require_built(list, positions);
  check_outputs(list.atom_count, positions, forces, extras);
  require(list.streaming || !extras.on_ready,
          "on_ready: expected a list with ListOptions::streaming, got one without");
  if (wants_atom_sums(extras)) {
    clear_atom_sums(exec, list.workspace);
  }
  exclude_nearest_images(exec, list, positions);
  ++list.traversals;
  WriteForces<Real> output{ForceSums<Real>(list), list.slots.of_atom, forces,
                           static_cast<int>(list.own_count), extras.add};
  if (extras.add && fences(extras)) {
    // The caller's forces must survive an error.
    output.forces = {reinterpret_cast<Real*>(list.workspace.unchecked_forces.data()),
                     {list.atom_count, 3},
                     {1, list.atom_count}};
    output.add = false;
  }
  return output;
}

template <class Real>
void finish_traversal(const ExecutionSpace& exec, ListState& list, const AnyPositions& positions,
                      const AnyView<Real* [3]>& forces, const Extras<Real>& extras,
                      const WriteForces<Real>& output, PatchReceiver<Real>& receiver,
                      bool with_excluded_terms) {
  const auto each_atom = by_argument(RangePolicy<>(exec, 0, list.atom_count));
  if (!extras.on_ready) {
    Kokkos::parallel_for("tercet::md_sched::traverse::write", each_atom, output);
  }
  if (fences(extras)) {
    start_force_check(exec, list, output.forces);
    if (extras.on_ready) {
      list.completion.idle_sent_as = sizeof(Real);
      receiver.finish(exec);
    } else if (extras.totals == nullptr) {
      exec.fence("tercet::md_sched::traverse::check");
    }
    const Totals totals =
        extras.totals != nullptr ? sum_totals(exec, list, with_excluded_terms) : Totals{};
    finish_force_check(exec, list, positions, output.forces);
    if (extras.totals != nullptr) {
      *extras.totals = totals;
    }
    if (extras.add) {
      Kokkos::parallel_for("tercet::md_sched::traverse::add", each_atom,
                           AddForces<Real>{output.forces, forces});
    }
  }
  if (wants_atom_sums(extras)) {
    Kokkos::parallel_for("tercet::md_sched::traverse::atom_sums", each_atom,
                         WriteAtomSums<Real>{AtomSums<Real>(list), list.slots.of_atom,
                                             extras.atom_energies, extras.atom_virials,
                                             list.own_count, extras.add});
  }
  if (fences(extras) && (extras.add || wants_atom_sums(extras))) {
    exec.fence("tercet::md_sched::traverse");
  }
}

template WriteForces<float> start_traversal(const ExecutionSpace&, ListState&, const AnyPositions&,
                                            const AnyView<float* [3]>&, const Extras<float>&);
template WriteForces<double> start_traversal(const ExecutionSpace&, ListState&, const AnyPositions&,
                                             const AnyView<double* [3]>&, const Extras<double>&);
template void finish_traversal(const ExecutionSpace&, ListState&, const AnyPositions&,
                               const AnyView<float* [3]>&, const Extras<float>&,
                               const WriteForces<float>&, PatchReceiver<float>&, bool);
template void finish_traversal(const ExecutionSpace&, ListState&, const AnyPositions&,
                               const AnyView<double* [3]>&, const Extras<double>&,
                               const WriteForces<double>&, PatchReceiver<double>&, bool);

} // namespace tercet::md_sched::detail
