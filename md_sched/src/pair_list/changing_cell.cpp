// SPDX-License-Identifier: BSD-3-Clause

// How a list follows its cell. Patches and links are fixed in fractional coordinates, so they are
// carried along by the strain; `Motion` says how long the pairs stay complete.

#include "decomposition/reduced_cell.hpp"
#include "pair_list/builder.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace tercet::md_sched {
namespace detail {
namespace {

struct PlaceLinks {
  Lattice lattice;
  Links links;

  KOKKOS_FUNCTION void operator()(Index link) const { links.place(link, lattice); }
};

/// A factor by which the strain F shrinks no length more. Its square is Gershgorin's lower bound on
/// the eigenvalues of FᵀF, which is exact for a rotation or a stretch along x, y and z.
double least_stretch(const Lattice& strain) {
  const auto& [x, y, z] = strain;
  const double xy = std::abs(dot(x, y));
  const double xz = std::abs(dot(x, z));
  const double yz = std::abs(dot(y, z));
  const double bound = std::min({dot(x, x) - xy - xz, dot(y, y) - xy - yz, dot(z, z) - xz - yz});
  return std::sqrt(std::max(bound, 0.0));
}

Motion motion_since_build(const ListState& list) {
  const Box& before = list.builder->grid.box();
  const Lattice& now = list.builder->cell.lattice();
  if (now.a == before.lattice().a && now.b == before.lattice().b && now.c == before.lattice().c) {
    return {list.builder->cell, list.skin};
  }
  const auto carried = [&](const Vector& v) { return now.cartesian(before.fractional(v)); };
  const Lattice strain{carried({1, 0, 0}), carried({0, 1, 0}), carried({0, 0, 1})};
  return {list.builder->cell, least_stretch(strain) * (list.cutoff + list.skin) - list.cutoff, true,
          strain};
}

} // namespace

void place_links(const ExecutionSpace& exec, ListState& list) {
  if (!list.links_placed) {
    Kokkos::parallel_for(
        "tercet::md_sched::list::place_links",
        by_argument(RangePolicy<>(exec, 0, static_cast<Index>(list.links.slot.size()))),
        PlaceLinks{list.builder->cell.lattice(), list.links});
    list.links_placed = true;
  }
}

double reach_needed(const PatchGrid& grid, const Box& cell, int d, double range) {
  const PatchAxis& axis = grid.axis(d);
  const double patch = axis.length * cell.width(d) / axis.count;
  const double reach = std::ceil(range / (patch * (1 + 1e-14)));
  return cell.periodic(d) ? reach : std::min(reach, axis.count - 1.0);
}

bool patches_suit_cell(const ListState& list) {
  const Builder& builder = *list.builder;
  if (list.atom_count > 2 * builder.first_atom_count + block_size &&
      !has_fixed_pids(builder.options)) {
    return false;
  }
  return std::ranges::all_of(std::array{0, 1, 2}, [&](int d) {
    const double reach = reach_needed(builder.grid, builder.cell, d, list.cutoff + list.skin);
    const bool grown = builder.cell.width(d) > 2 * builder.first_cell.width(d);
    return reach <= builder.grid.axis(d).reach && (!grown || has_fixed_pids(builder.options));
  });
}

PatchGrid patches_in_present_cell(const ListState& list) {
  const Builder& builder = *list.builder;
  const double range = list.cutoff + list.skin;
  Kokkos::Array<PatchAxis, 3> axes{};
  for (int d = 0; d < 3; ++d) {
    const double reach = reach_needed(builder.grid, builder.cell, d, range);
    require(reach <= max_reach, "cell: expected cutoff + skin = ", range, " Å to span at most ",
            max_reach, " patches, got ", reach, "; make a new grid and list");
    axes[d] = builder.grid.axis(d);
    axes[d].reach = std::max(axes[d].reach, static_cast<int>(reach));
  }
  return {builder.cell, axes};
}

PairList with_new_patches(const ExecutionSpace& exec, const ListState& list,
                          const AnyPositions& positions) {
  const Builder& builder = *list.builder;
  const double range = list.cutoff + list.skin;
  require(!builder.options.computes,
          "cell: expected patches that still reach cutoff + skin = ", range,
          " Å; make a new grid, and a new list for its computes");
  if (!has_fixed_pids(builder.options)) {
    const PatchOptions patches{.cutoff = list.cutoff, .skin = list.skin};
    return {exec, make_patch_grid(exec, builder.cell, positions, patches), list.atom_count,
            builder.options};
  }
  return {exec, patches_in_present_cell(list), list.atom_count, builder.options};
}

} // namespace detail

void set_cell(const ExecutionSpace& exec, const PairList& list, const Lattice& lattice) {
  detail::ListState& state = detail::state_of(list);
  const detail::WorkspaceLock lock(exec, *state.mutex);
  Box& cell = state.builder->cell;
  // The grid may have reduced the cell, and an MD code flips one whose tilt has grown too large.
  cell = detail::cell_like(Box(lattice, detail::periodic_axes(cell)), cell);
  state.motion = detail::motion_since_build(state);
  state.thin = state.thin || detail::is_thin(state);
  state.links_placed = false;
  state.builder->images.reset();
}

} // namespace tercet::md_sched
