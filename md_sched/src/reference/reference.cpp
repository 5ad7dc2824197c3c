// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/md_sched/reference.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

namespace tercet::md_sched::reference {
namespace {

/// The store keeps the compiler from fusing the product with a sum.
double product(double a, double b) {
  const volatile double result = a * b;
  return result;
}

double determinant(const Vector& u, const Vector& v, const Vector& w) {
  return u[0] * (v[1] * w[2] - v[2] * w[1]) - u[1] * (v[0] * w[2] - v[2] * w[0]) +
         u[2] * (v[0] * w[1] - v[1] * w[0]);
}

double centre(const PatchAxis& axis, int index) {
  return product((index + 0.5) / axis.count, axis.length) + axis.origin;
}

/// Appends the compute one `step` from patch `pid`, unless that leaves an open edge.
void append_step(const PatchGrid& grid, int pid, const std::array<int, 3>& step,
                 std::vector<Compute>& computes) {
  Compute compute{.patch0 = pid};
  int stride = 1;
  for (int d = 0; d < 3; ++d) {
    const PatchAxis& axis = grid.axis(d);
    const int from = pid / stride % axis.count;
    const auto shift = static_cast<int>(std::floor(1.0 * (from + step[d]) / axis.count));
    if (shift != 0 && !grid.box().periodic(d)) {
      return;
    }
    const int to = from + step[d] - shift * axis.count;
    compute.patch1 += stride * to;
    compute.shift[d] = shift;
    compute.offset[d] = (centre(axis, from) - centre(axis, to)) - shift;
    stride *= axis.count;
  }
  computes.push_back(compute);
}

std::pair<int, int> priority(const Patch& patch) {
  return {patch.pid % 251 + 1, patch.pid};
}

bool is_more_urgent(const Patch& a, const Patch& b) {
  if (a.same_host != b.same_host) {
    return b.same_host;
  }
  if (a.same_node != b.same_node) {
    return b.same_node;
  }
  if (!a.same_node) {
    return priority(a) < priority(b);
  }
  if (a.rank != b.rank) {
    return a.rank > b.rank;
  }
  // In bit-reversed order, the lowest bit that differs decides.
  const int differing = a.pe_rank ^ b.pe_rank;
  return (b.pe_rank & differing & -differing) != 0;
}

double squared_length(const Lattice& lattice, const Vector& offset) {
  double sum = 0;
  for (int k = 0; k < 3; ++k) {
    const double v = (product(offset[0], lattice.a[k]) + product(offset[1], lattice.b[k])) +
                     product(offset[2], lattice.c[k]);
    sum += product(v, v);
  }
  return sum;
}

} // namespace

int patch_of(const PatchGrid& grid, const Vector& position) {
  const auto& [a, b, c] = grid.box().lattice();
  const Vector cramer{determinant(position, b, c), determinant(a, position, c),
                      determinant(a, b, position)};
  int pid = 0;
  for (int d = 2; d >= 0; --d) {
    const PatchAxis& axis = grid.axis(d);
    const double n = axis.count;
    double fractional = cramer[d] / determinant(a, b, c);
    if (grid.box().periodic(d)) {
      fractional -= std::floor(fractional - (axis.origin + axis.length / 2) + 0.5);
    }
    const double i = std::floor((fractional - axis.origin) / axis.length * n);
    pid = pid * axis.count + static_cast<int>(std::clamp(i, 0.0, n - 1));
  }
  return pid;
}

std::vector<Compute> list_computes(const PatchGrid& grid) {
  const int patches = grid.axis(0).count * grid.axis(1).count * grid.axis(2).count;
  std::vector<Compute> computes;
  for (int pid = 0; pid < patches; ++pid) {
    append_step(grid, pid, {0, 0, 0}, computes);
  }
  for (int pid = 0; pid < patches; ++pid) {
    for (int dc = 0; dc <= grid.axis(2).reach; ++dc) {
      for (int db = -grid.axis(1).reach; db <= grid.axis(1).reach; ++db) {
        for (int da = -grid.axis(0).reach; da <= grid.axis(0).reach; ++da) {
          if (std::array{dc, db, da} > std::array{0, 0, 0}) {
            append_step(grid, pid, {da, db, dc}, computes);
          }
        }
      }
    }
  }
  return computes;
}

std::vector<int> ranks(const Machine& machine, std::span<const Patch> patches,
                       RankVariant variant) {
  std::map<int, std::vector<std::size_t>> patches_of_pe;
  for (std::size_t i = 0; i < patches.size(); ++i) {
    if (patches[i].same_node) {
      patches_of_pe[patches[i].pe_rank].push_back(i);
    }
  }
  std::vector<int> result(patches.size(), 0);
  for (auto& [pe_rank, indices] : patches_of_pe) {
    std::sort(indices.begin(), indices.end(), [&](std::size_t i, std::size_t j) {
      return priority(patches[i]) > priority(patches[j]);
    });
    const bool is_master = pe_rank == machine.master_pe % machine.pes_per_node;
    int rank = variant == RankVariant::current || is_master ? 2 : 0;
    for (const std::size_t i : indices) {
      result[i] = rank++;
    }
  }
  return result;
}

std::vector<int> sorted_order(std::span<const Patch> patches, const Lattice& lattice,
                              std::span<const Compute> computes, const OrderOptions& options) {
  std::vector<double> dist2;
  std::vector<int> lead;
  for (const Compute& compute : computes) {
    dist2.push_back(squared_length(lattice, compute.offset));
    const bool first_leads = is_more_urgent(patches[compute.patch0], patches[compute.patch1]);
    lead.push_back(first_leads ? compute.patch0 : compute.patch1);
  }
  std::vector<int> order(computes.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int i, int j) { return dist2[i] < dist2[j]; });
  if (options.sort_by == SortBy::reverse_priority) {
    std::stable_sort(order.begin(), order.end(), [&](int i, int j) {
      return lead[i] == lead[j] ? dist2[i] > dist2[j]
                                : is_more_urgent(patches[lead[j]], patches[lead[i]]);
    });
  }
  if (options.split) {
    std::stable_partition(order.begin(), order.end(),
                          [&](int i) { return !patches[computes[i].patch0].is_local; });
  }
  return order;
}

} // namespace tercet::md_sched::reference
