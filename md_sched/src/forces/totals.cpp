#include <tercet/core/views.hpp>
#include <tercet/md_sched/detail/list_state.hpp>

namespace tercet::md_sched::detail {
namespace {

struct SumPatchTotals {
  Workspace workspace;
  View<const PageRun*> pages_of_patch;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const PageRun run = pages_of_patch(i / total_count);
    double sum = 0;
    for (Index page = run.first; page < run.first + run.count; ++page) {
      sum += workspace.page_totals(page * total_count + i % total_count);
    }
    workspace.patch_totals(i) = sum;
  }
};

} // namespace

Totals sum_totals(const ExecutionSpace& exec, ListState& list) {
  std::vector<double>& parts = list.host_totals;
  Kokkos::parallel_for("tercet::md_sched::traverse::totals",
                       RangePolicy<>(exec, 0, std::ssize(parts)),
                       SumPatchTotals{list.workspace, list.pages.of_patch});
  Kokkos::deep_copy(exec, HostSpan<double>(parts.data(), parts.size()),
                    list.workspace.patch_totals);
  exec.fence("tercet::md_sched::traverse::totals");
  double sum[total_count] = {};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    sum[i % total_count] += parts[i];
  }
  return {{sum[0], sum[1]},
          {Vector{sum[2], sum[5], sum[6]}, Vector{sum[5], sum[3], sum[7]},
           Vector{sum[6], sum[7], sum[4]}}};
}

} // namespace tercet::md_sched::detail
