// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/md_sched/placement.hpp>

#include "order/patch_checks.hpp"

#include <tercet/core/detail/strided.hpp>

#include <algorithm>
#include <numeric>

namespace tercet::md_sched {
namespace {

class Placer {
public:
  Placer(const PatchGrid& grid, const Machine& machine, std::span<const Index> atoms)
      : grid_(grid), atoms_(atoms), pes_per_host_(machine.nodes_per_host * machine.pes_per_node),
        home_pe_(atoms.size()) {
    std::vector<int> pids(atoms.size());
    std::iota(pids.begin(), pids.end(), 0);
    bisect(pids, 0, machine.hosts);
  }

  [[nodiscard]] const std::vector<int>& home_pe() const { return home_pe_; }

private:
  [[nodiscard]] double load(int pid) const { return static_cast<double>(atoms_[pid]) + 10; }

  /// Calls take(pid, x), where x in (0, 1) is the share of the load before the patch's middle.
  template <class Take>
  void walk(std::span<const int> pids, const Take& take) const {
    double total = 0;
    for (const int pid : pids) {
      total += load(pid);
    }
    double before = 0;
    for (const int pid : pids) {
      take(pid, (before + load(pid) / 2) / total);
      before += load(pid);
    }
  }

  [[nodiscard]] int longest_axis(std::span<const int> pids) const {
    std::array<double, 3> extent{};
    for (int d = 0; d < 3; ++d) {
      const auto index = [&](int pid) { return grid_.indices(pid)[d]; };
      const auto [low, high] = std::ranges::minmax(pids, {}, index);
      const PatchAxis& axis = grid_.axis(d);
      extent[d] = (index(high) - index(low) + 1) * grid_.box().width(d) * axis.length / axis.count;
    }
    return static_cast<int>(std::ranges::max_element(extent) - extent.begin());
  }

  template <class Key>
  static void sort_by(std::span<int> pids, const Key& key) {
    std::vector<std::array<int, 4>> keyed;
    for (const int pid : pids) {
      const Indices k = key(pid);
      keyed.push_back({k[0], k[1], k[2], pid});
    }
    std::ranges::sort(keyed);
    std::ranges::transform(keyed, pids.begin(), [](const auto& entry) { return entry[3]; });
  }

  void bisect(std::span<int> pids, int first_host, int hosts) {
    if (pids.empty()) {
      return;
    }
    if (hosts == 1) {
      deal(pids, first_host);
      return;
    }
    const int axis = longest_axis(pids);
    sort_by(pids, [&](int pid) {
      const Indices at = grid_.indices(pid);
      return Indices{at[axis], at[(axis + 1) % 3], at[(axis + 2) % 3]};
    });
    const int lower_hosts = hosts / 2;
    std::size_t cut = 0;
    walk(pids, [&](int /*pid*/, double share) { cut += share * hosts < lower_hosts ? 1 : 0; });
    bisect(pids.first(cut), first_host, lower_hosts);
    bisect(pids.subspan(cut), first_host + lower_hosts, hosts - lower_hosts);
  }

  void deal(std::span<int> pids, int host) {
    sort_by(pids, [&](int pid) {
      const Indices at = grid_.indices(pid);
      return Indices{at[0], at[0] % 2 == 0 ? at[1] : -at[1],
                     (at[0] + at[1]) % 2 == 0 ? at[2] : -at[2]};
    });
    walk(pids, [&](int pid, double share) {
      home_pe_[pid] = host * pes_per_host_ + static_cast<int>(share * pes_per_host_);
    });
  }

  const PatchGrid& grid_;
  std::span<const Index> atoms_;
  int pes_per_host_;
  std::vector<int> home_pe_;
};

int owning_patch(const PatchGrid& grid, const Compute& compute) {
  Indices at = grid.indices(compute.patch0);
  const Indices other = grid.indices(compute.patch1);
  for (int d = 0; d < 3; ++d) {
    at[d] = other[d] + compute.shift[d] * grid.axis(d).count < at[d] ? other[d] : at[d];
  }
  return grid.pid(at);
}

} // namespace

std::vector<int> place_patches(const PatchGrid& grid, const Machine& machine,
                               std::span<const Index> atoms_per_patch) {
  detail::checked_pe_count(machine);
  detail::require_size("atoms_per_patch", atoms_per_patch, grid.patch_count());
  for (const Index atoms : atoms_per_patch) {
    require(atoms >= 0 && atoms <= std::numeric_limits<int>::max(),
            "atoms_per_patch: expected 0 to 2^31 - 1, got ", atoms);
  }
  return Placer(grid, machine, atoms_per_patch).home_pe();
}

View<Compute*> computes_of_node(const ExecutionSpace& exec, const PatchGrid& grid,
                                const Machine& machine, std::span<const int> home_pe) {
  const int pe_count = detail::checked_pe_count(machine);
  detail::require_size("home_pe", home_pe, grid.patch_count());
  for (const int pe : home_pe) {
    require(pe >= 0 && pe < pe_count, "home_pe: expected 0 to ", pe_count - 1, ", got ", pe);
  }
  const auto all = allocate<Compute*>(exec, "tercet::md_sched::computes", grid.compute_count());
  list_computes(exec, grid, all);
  auto computes = to_host(exec, all);
  std::erase_if(computes, [&](const Compute& compute) {
    return home_pe[owning_patch(grid, compute)] / machine.pes_per_node !=
           machine.master_pe / machine.pes_per_node;
  });
  return to_device(exec, "tercet::md_sched::computes", computes);
}

View<std::uint64_t*> urgency_keys(const ExecutionSpace& exec,
                                  const AnyView<const Patch*>& patches) {
  std::vector<std::uint64_t> keys;
  for (const Patch& patch : detail::elements_of(exec, patches)) {
    keys.push_back(urgency_key(patch));
  }
  return to_device(exec, "tercet::md_sched::urgency", keys);
}

} // namespace tercet::md_sched
