// SPDX-License-Identifier: BSD-3-Clause

#include "cli/grid/recorded_case.hpp"

#include <tercet/core/error.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

namespace tercet::cli {

GridCase::GridCase(const io::Npz& file) {
  const auto integers = [&](const std::string& name, const io::Shape& shape) {
    return integers_.emplace_back(file.array(name).values<int>(shape)).data();
  };
  const auto reals = [&](const std::string& name, const io::Shape& shape) {
    return reals_.emplace_back(file.array(name).values<double>(shape)).data();
  };
  const auto extents = [&](const std::string& name, std::size_t rank) {
    const io::Array array = file.array(name);
    array.require_shape(io::Shape(rank, io::any_extent));
    std::vector<int> result;
    for (const std::int64_t extent : array.shape()) {
      require(extent < 1 << 30, array.name(), ": expected extents below 2^30");
      result.push_back(static_cast<int>(extent));
    }
    return result;
  };

  for (int kind = 0; file.contains("basis" + std::to_string(kind) + "_sphi"); ++kind) {
    const std::string prefix = "basis" + std::to_string(kind) + "_";
    const std::vector<int> sphi = extents(prefix + "sphi", 2);
    const std::vector<int> zet = extents(prefix + "zet", 2);
    const auto per_set = [&](const char* name) { return integers(prefix + name, {zet[0]}); };
    basis_arguments.push_back({zet[0], sphi[0], sphi[1], zet[1], per_set("lmin"), per_set("lmax"),
                               per_set("npgf"), per_set("nsgf_set"), per_set("first_sgf"),
                               reals(prefix + "sphi", {sphi[0], sphi[1]}),
                               reals(prefix + "zet", {zet[0], zet[1]})});
    list.kinds.push_back(cp2k::to_basis(basis_arguments.back()));
  }

  const int tasks = extents("level_list", 1)[0];
  const int levels = extents("dh", 3)[0];
  const int atoms = extents("atom_kinds", 1)[0];
  const int blocks = extents("block_offsets", 1)[0];
  const auto per_task = [&](const std::string& name) { return integers(name + "_list", {tasks}); };
  const auto per_axis = [&](const char* name) { return integers(name, {levels, 3}); };
  list_arguments = {file.array("orthorhombic").scalar<int>() != 0,
                    tasks,
                    levels,
                    atoms,
                    blocks,
                    integers("block_offsets", {blocks}),
                    reals("atom_positions", {atoms, 3}),
                    integers("atom_kinds", {atoms}),
                    per_task("level"),
                    per_task("iatom"),
                    per_task("jatom"),
                    per_task("iset"),
                    per_task("jset"),
                    per_task("ipgf"),
                    per_task("jpgf"),
                    per_task("border_mask"),
                    per_task("block_num"),
                    reals("radius_list", {tasks}),
                    reals("rab_list", {tasks, 3}),
                    per_axis("npts_global"),
                    per_axis("npts_local"),
                    per_axis("shift_local"),
                    per_axis("border_width"),
                    reals("dh", {levels, 3, 3}),
                    reals("dh_inv", {levels, 3, 3})};
  cp2k::fill_list(list_arguments, list);
  density = file.array("pab_blocks").values<double>({io::any_extent});
  list.matrix_size = std::ssize(density);
}

namespace {

/// Appends a number or all numbers of a vector or a matrix.
template <class T, class Value>
void append(std::vector<T>& values, const Value& value) {
  if constexpr (std::is_arithmetic_v<Value>) {
    values.push_back(static_cast<T>(value));
  } else {
    for (int d = 0; d < 3; ++d) {
      append(values, value[d]);
    }
  }
}

/// Keeps an array of what `member` gives for each of the things, plus `first` for CP2K's indices.
template <class T, class Things, class Member>
const T* column(std::deque<std::vector<T>>& arrays, const Things& things, const Member& member,
                T first = 0) {
  std::vector<T>& values = arrays.emplace_back();
  for (const auto& thing : things) {
    append(values, std::invoke(member, thing));
  }
  std::ranges::for_each(values, [&](T& value) { value += first; });
  return values.data();
}

} // namespace

GridCase::GridCase(grid::TaskList tasks) : list(std::move(tasks)), density(list.matrix_size) {
  using grid::Level;
  using grid::Task;
  for (const grid::Basis& basis : list.kinds) {
    describe_basis(basis);
  }
  const auto of_side = [&](grid::Primitive Task::*side, int grid::Primitive::*index) {
    return column(
        integers_, list.tasks, [&](const Task& task) { return task.*side.*index; }, 1);
  };
  list_arguments = {list.orthorhombic,
                    static_cast<int>(list.tasks.size()),
                    static_cast<int>(list.levels.size()),
                    static_cast<int>(list.atoms.size()),
                    static_cast<int>(list.block_offsets.size()),
                    column(integers_, list.block_offsets, std::identity{}),
                    column(reals_, list.atoms, &grid::Atom::position),
                    column(integers_, list.atoms, &grid::Atom::kind, 1),
                    column(integers_, list.tasks, &Task::level, 1),
                    of_side(&Task::a, &grid::Primitive::atom),
                    of_side(&Task::b, &grid::Primitive::atom),
                    of_side(&Task::a, &grid::Primitive::set),
                    of_side(&Task::b, &grid::Primitive::set),
                    of_side(&Task::a, &grid::Primitive::exponent),
                    of_side(&Task::b, &grid::Primitive::exponent),
                    column(integers_, list.tasks, &Task::border_mask),
                    column(integers_, list.tasks, &Task::block, 1),
                    column(reals_, list.tasks, &Task::radius),
                    column(reals_, list.tasks, &Task::separation),
                    column(integers_, list.levels, &Level::points),
                    column(integers_, list.levels, &Level::local_points),
                    column(integers_, list.levels, &Level::local_shift),
                    column(integers_, list.levels, &Level::border),
                    column(reals_, list.levels, &Level::step),
                    column(reals_, list.levels, &Level::inverse_step)};
}

void GridCase::describe_basis(const grid::Basis& basis) {
  using grid::ShellSet;
  const auto exponents = [](const ShellSet& set) { return static_cast<int>(set.exponents.size()); };
  const auto width = [&](const ShellSet& set) {
    return exponents(set) * grid::cartesian_count(set.l_max);
  };
  int maxco = 0;
  int maxpgf = 0;
  for (const ShellSet& set : basis) {
    maxco = std::max(maxco, width(set));
    maxpgf = std::max(maxpgf, exponents(set));
  }
  std::vector<double>& sphi = reals_.emplace_back();
  std::vector<double>& zet = reals_.emplace_back();
  std::vector<int>& first_sgf = integers_.emplace_back();
  int functions = 0;
  for (const ShellSet& set : basis) {
    first_sgf.push_back(functions + 1);
    zet.insert(zet.end(), set.exponents.begin(), set.exponents.end());
    zet.resize(first_sgf.size() * maxpgf);
    for (std::ptrdiff_t f = 0; f < set.function_count; ++f) {
      std::copy_n(set.coefficients.begin() + f * width(set), width(set), std::back_inserter(sphi));
      sphi.resize(static_cast<std::size_t>(++functions) * maxco);
    }
  }
  basis_arguments.push_back(
      {static_cast<int>(basis.size()), functions, maxco, maxpgf,
       column(integers_, basis, &ShellSet::l_min), column(integers_, basis, &ShellSet::l_max),
       column(integers_, basis, exponents), column(integers_, basis, &ShellSet::function_count),
       first_sgf.data(), sphi.data(), zet.data()});
}

std::vector<double> recorded_potential(const std::vector<grid::Level>& levels) {
  std::vector<double> values;
  for (std::size_t l = 0; l < levels.size(); ++l) {
    const grid::Level& level = levels[l];
    const auto angle = [&](int axis, int index) {
      return 2 * std::numbers::pi *
             grid::wrap(index + level.local_shift[axis], level.points[axis]) / level.points[axis];
    };
    for (int k = 0; k < level.local_points[2]; ++k) {
      for (int j = 0; j < level.local_points[1]; ++j) {
        const double v = angle(1, j);
        const double w = angle(2, k);
        for (int i = 0; i < level.local_points[0]; ++i) {
          const double u = angle(0, i);
          values.push_back(-0.4 + std::cos(u + 2 * v - w + 0.3 + static_cast<double>(l)) +
                           0.5 * std::cos(3 * u - v + 2 * w + 1.1) +
                           0.25 * std::cos(-5 * u + 4 * v + 7 * w + 2.3));
        }
      }
    }
  }
  return values;
}

} // namespace tercet::cli
