// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/md_sched/patch.hpp>

#include "common/first_fault.hpp"
#include "common/padding.hpp"
#include "order/patch_checks.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::md_sched {
namespace {

using detail::RangePolicy;
constexpr int pid_bits = 31;
constexpr int rank_boost = 2;

struct CheckFields {
  AnyView<const Patch*> patches;
  bool ranked;
  View<std::uint64_t*> pids;
  View<int*> indices;
  detail::FirstFault fault;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Patch patch = patches(i);
    const bool bad_rank = ranked && (patch.rank < 0 || patch.rank > max_rank);
    if (patch.pid < 0 || (patch.same_node && (patch.pe_rank < 0 || bad_rank))) {
      fault.report(i);
    }
    pids(i) = static_cast<std::uint32_t>(patch.pid);
    indices(i) = static_cast<int>(i);
  }
};

struct FindRepeatedPid {
  View<const std::uint64_t*> sorted_pids;
  View<const int*> indices;
  detail::FirstFault fault;

  KOKKOS_FUNCTION void operator()(Index i) const {
    if (i > 0 && sorted_pids(i) == sorted_pids(i - 1)) {
      fault.report(indices(i));
    }
  }
};

/// The high half of a key is the PE; the low half descends with (pid % 251, pid).
struct WriteRankKeys {
  AnyView<const Patch*> patches;
  View<std::uint64_t*> keys;
  View<int*> indices;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Patch patch = patches(i);
    const std::uint64_t pe = patch.same_node ? static_cast<std::uint32_t>(patch.pe_rank) : ~0U;
    const std::uint32_t priority = detail::patch_priority(patch.pid) << 24U |
                                   static_cast<std::uint32_t>(patch.pid) / detail::priority_levels;
    keys(i) = pe << 32U | ~priority;
    indices(i) = static_cast<int>(i);
  }
};

struct WriteRanks {
  View<const std::uint64_t*> keys;
  View<const int*> indices;
  RankVariant variant;
  int master_pe_rank;
  AnyView<Patch*> patches;

  KOKKOS_FUNCTION void operator()(Index i) const {
    Patch& patch = patches(indices(i));
    const Index first_of_pe = detail::lower_bound(keys.data(), i, keys(i) >> 32U << 32U);
    const bool boosted = variant == RankVariant::current || patch.pe_rank == master_pe_rank;
    patch.rank =
        patch.same_node ? static_cast<int>(i - first_of_pe) + (boosted ? rank_boost : 0) : 0;
  }
};

struct DescribePatches {
  PatchGrid grid;
  Machine machine;
  AnyView<const int*> home_pe;
  AnyView<Patch*> patches;
  detail::FirstFault fault;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const auto pid = static_cast<int>(i);
    const int pe = home_pe(pid);
    const int pes_per_host = machine.nodes_per_host * machine.pes_per_node;
    if (pe < 0 || pe / pes_per_host >= machine.hosts) {
      fault.report(pid);
    }
    const bool same_node = pe / machine.pes_per_node == machine.master_pe / machine.pes_per_node;
    const bool one_node = machine.hosts == 1 && machine.nodes_per_host == 1;
    const Indices at = grid.indices(pid);
    patches(pid) = {.pid = pid,
                    .same_host = pe / pes_per_host == machine.master_pe / pes_per_host,
                    .same_node = same_node,
                    .is_local = one_node ? (at[0] + at[1] + at[2]) % 2 == 0 : same_node,
                    .pe_rank = pe % machine.pes_per_node};
  }
};

} // namespace

int detail::checked_pe_count(const Machine& machine) {
  const double pes = 1.0 * machine.hosts * machine.nodes_per_host * machine.pes_per_node;
  require(machine.hosts > 0 && machine.nodes_per_host > 0 && machine.pes_per_node > 0 &&
              pes <= std::numeric_limits<int>::max(),
          "machine: expected positive counts and fewer than 2^31 PEs, got ", machine.hosts,
          " hosts of ", machine.nodes_per_host, " nodes of ", machine.pes_per_node, " PEs");
  const auto count = static_cast<int>(pes);
  require(machine.master_pe >= 0 && machine.master_pe < count, "machine.master_pe: expected 0 to ",
          count - 1, ", got ", machine.master_pe);
  return count;
}

void detail::check_patches(const ExecutionSpace& exec, const AnyView<const Patch*>& patches,
                           bool ranked, RadixSorter<std::uint64_t>& sorter) {
  const auto count = static_cast<Index>(patches.size());
  const FirstFault fault(exec, "tercet::md_sched::patches::fault");
  Kokkos::parallel_for("tercet::md_sched::patches::check", RangePolicy<>(exec, 0, count),
                       CheckFields{patches, ranked, sorter.keys(), sorter.values(), fault});
  sorter.sort(exec, count, pid_bits);
  Kokkos::parallel_for("tercet::md_sched::patches::find_repeats", RangePolicy<>(exec, 0, count),
                       FindRepeatedPid{sorter.keys(), sorter.values(), fault});
  if (const auto i = fault.take(exec)) {
    const Patch patch = read_element(exec, patches, *i);
    require(patch.pid >= 0, "patch ", *i, ": expected a pid of 0 or more, got ", patch.pid);
    if (patch.same_node) {
      require(patch.pe_rank >= 0, "patch ", *i, ": expected a pe_rank of 0 or more, got ",
              patch.pe_rank);
      require(!ranked || (patch.rank >= 0 && patch.rank <= max_rank), "patch ", *i,
              ": expected a rank of 0 to ", max_rank, ", got ", patch.rank);
    }
    fail("patch ", *i, ": expected a pid of its own, got ", patch.pid, " again");
  }
}

void assign_ranks(const ExecutionSpace& exec, const Machine& machine,
                  const AnyView<Patch*>& patches, RankVariant variant) {
  detail::require_enumerator("variant", variant, RankVariant::legacy, "current or legacy");
  const Kokkos::Profiling::ScopedRegion region("tercet::md_sched::assign_ranks");
  detail::checked_pe_count(machine);
  const auto count = static_cast<Index>(patches.size());
  detail::RadixSorter<std::uint64_t> sorter(exec, "tercet::md_sched::ranks::sort", count);
  detail::check_patches(exec, patches, false, sorter);
  Kokkos::parallel_for("tercet::md_sched::ranks::keys", RangePolicy<>(exec, 0, count),
                       WriteRankKeys{patches, sorter.keys(), sorter.values()});
  sorter.sort(exec, count);
  Kokkos::parallel_for("tercet::md_sched::ranks::write", RangePolicy<>(exec, 0, count),
                       WriteRanks{sorter.keys(), sorter.values(), variant,
                                  machine.master_pe % machine.pes_per_node, patches});
  exec.fence("tercet::md_sched::assign_ranks");
}

View<Patch*> make_patches(const ExecutionSpace& exec, const PatchGrid& grid, const Machine& machine,
                          const AnyView<const int*>& home_pe, RankVariant variant) {
  const int pe_count = detail::checked_pe_count(machine);
  const Index count = grid.patch_count();
  detail::require_size("home_pe", home_pe, count);
  auto patches = allocate<Patch*>(exec, "tercet::md_sched::patches", count);
  detail::zero_with_padding<Patch>(exec, patches);
  const detail::FirstFault fault(exec, "tercet::md_sched::patches::fault");
  Kokkos::parallel_for("tercet::md_sched::patches::describe", RangePolicy<>(exec, 0, count),
                       DescribePatches{grid, machine, home_pe, patches, fault});
  if (const auto pid = fault.take(exec)) {
    fail("home_pe: expected 0 to ", pe_count - 1, ", got ",
         detail::read_element(exec, home_pe, *pid), " for patch ", *pid);
  }
  assign_ranks(exec, machine, patches, variant);
  return patches;
}

} // namespace tercet::md_sched
