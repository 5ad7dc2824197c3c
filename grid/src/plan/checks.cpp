// SPDX-License-Identifier: BSD-3-Clause

#include "plan/checks.hpp"

#include <tercet/core/detail/arch/strict_math.hpp>
#include <tercet/core/error.hpp>

#include <algorithm>
#include <cmath>

namespace tercet::grid::detail {
namespace {
using Index = std::int64_t;

template <class Values>
bool all_finite(const Values& values) {
  return std::all_of(values.data(), values.data() + values.size(),
                     [](double value) { return tercet::detail::is_finite(value); });
}

bool is_index(int index, std::size_t count) {
  return index >= 0 && static_cast<std::size_t>(index) < count;
}

void check_set(const ShellSet& set, std::size_t kind, std::size_t number) {
  const auto check = [&](bool condition, const auto&... parts) {
    require(condition, "kinds[", kind, "][", number, "]", parts...);
  };
  check(0 <= set.l_min && set.l_min <= set.l_max && set.l_max <= max_angular_momentum,
        ": expected 0 <= l_min <= l_max <= ", max_angular_momentum, ", got ", set.l_min, " and ",
        set.l_max);
  check(set.function_count >= 0 && set.function_count <= max_functions_per_atom,
        ".function_count: expected 0 to ", max_functions_per_atom, ", got ", set.function_count);
  for (const double exponent : set.exponents) {
    check(tercet::detail::is_finite(exponent) && exponent >= 0,
          ".exponents: expected finite values of at least 0, got ", exponent);
  }
  const std::size_t expected = set.exponents.size() * static_cast<std::size_t>(set.function_count) *
                               static_cast<std::size_t>(cartesian_count(set.l_max));
  check(set.coefficients.size() == expected, ".coefficients: expected ", expected, " values, got ",
        set.coefficients.size());
  check(all_finite(set.coefficients), ".coefficients: expected finite values");
}

void check_kinds_and_atoms(const std::vector<Basis>& kinds, const std::vector<Atom>& atoms) {
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    Index functions = 0;
    for (std::size_t set = 0; set < kinds[kind].size(); ++set) {
      check_set(kinds[kind][set], kind, set);
      functions += kinds[kind][set].function_count;
    }
    require(functions <= max_functions_per_atom, "kinds[", kind, "]: expected at most ",
            max_functions_per_atom, " functions, got ", functions);
  }
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    require(is_index(atoms[i].kind, kinds.size()), "atoms[", i, "].kind: expected an index below ",
            kinds.size(), ", got ", atoms[i].kind);
    require(length(atoms[i].position) < 1e9, "atoms[", i,
            "].position: expected a finite one within 1e9 bohr of the origin");
  }
}

} // namespace

void check_system(const System& system) {
  check_kinds_and_atoms(system.kinds, system.atoms);
  if (system.cell) {
    check_axes("system.cell", *system.cell);
  }
  for (const Basis& basis : system.kinds) {
    for (const ShellSet& set : basis) {
      for (const double exponent : set.exponents) {
        require(exponent >= 1e-10 && exponent <= 1e15,
                "system.kinds: expected exponents from 1e-10 to 1e15, got ", exponent);
      }
    }
  }
}

Int3 images_within(double range, const Mat3& cell) {
  const Vec3 planes = planes_per_length(inverse(cell));
  Int3 images{};
  for (int d = 0; d < 3; ++d) {
    const double cells = std::ceil(range * planes[d]);
    require(cells <= max_images_per_axis,
            "system.cell: expected a basis that reaches across at most ", max_images_per_axis,
            " cells, got ", cells);
    images[d] = static_cast<int>(cells);
  }
  return images;
}

void check_axes(const char* name, const Mat3& axes) {
  const double box = length(axes[0]) * length(axes[1]) * length(axes[2]);
  const double volume = std::fabs(determinant(axes));
  require(std::isnormal(box) && volume > 1e-4 * box, name,
          ": expected three finite vectors that do not lie in a plane, got a volume of ", volume);
}

void check_level(const Level& level, std::size_t number, bool orthorhombic) {
  const std::string name = "levels[" + std::to_string(number) + "]";
  check_axes((name + ".step").c_str(), level.step);
  double size = 1;
  for (int d = 0; d < 3; ++d) {
    require(level.points[d] >= 1 && level.points[d] <= max_points_per_axis, name,
            ".points: expected 1 to ", max_points_per_axis, ", got ", level.points[d]);
    require(level.local_points[d] >= 0 && level.local_points[d] <= max_points_per_axis, name,
            ".local_points: expected 0 to ", max_points_per_axis, ", got ", level.local_points[d]);
    require(std::abs(Index{level.local_shift[d]}) <= max_points_per_axis, name,
            ".local_shift: expected at most ", max_points_per_axis, " either way, got ",
            level.local_shift[d]);
    require(level.border[d] >= 0 && level.border[d] <= level.local_points[d], name,
            ".border: expected 0 to local_points, got ", level.border[d]);
    size *= level.local_points[d];
    const Vec3 unit = coordinates_of(level.step[d], level.inverse_step);
    for (int e = 0; e < 3; ++e) {
      require(std::fabs(unit[e] - (d == e ? 1 : 0)) < 1e-8, name,
              ".inverse_step: expected the inverse of step, but their product has the entry ",
              unit[e]);
      require(!orthorhombic || (d == e ? level.step[d][d] > 0
                                       : std::fabs(level.step[d][e]) <= 1e-12 * level.step[d][d]),
              name, ".step: an orthorhombic list needs steps along +x, +y and +z, got the entry ",
              level.step[d][e]);
    }
  }
  require(size <= max_points_per_level, name, ": expected at most ", max_points_per_level,
          " points, got ", size);
}

void check_all_but_tasks(const TaskList& list) {
  require(list.tasks.size() <= max_tasks && list.block_offsets.size() <= max_tasks,
          "task list: expected at most ", max_tasks, " tasks and blocks");
  require(list.matrix_size >= 0, "matrix_size: expected at least 0, got ", list.matrix_size);
  check_kinds_and_atoms(list.kinds, list.atoms);
  for (std::size_t i = 0; i < list.levels.size(); ++i) {
    check_level(list.levels[i], i, list.orthorhombic);
  }
  for (std::size_t i = 0; i < list.block_offsets.size(); ++i) {
    require(list.block_offsets[i] >= 0 && list.block_offsets[i] < Index{1} << 48, "block_offsets[",
            i, "]: expected 0 to 2^48, got ", list.block_offsets[i]);
  }
}

} // namespace tercet::grid::detail
