#include "cli/grid/recorded_case.hpp"

#include <tercet/core/error.hpp>

#include <cmath>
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
