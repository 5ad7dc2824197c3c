// SPDX-License-Identifier: BSD-3-Clause

// Plans, collocate and integrate. NumPy's grids have z fastest and Tercet's x, so every plan is
// made for the mirror image that swap_x_and_z gives, and directions are mirrored on their way in
// and out.

#include "array.hpp"
#include "bindings.hpp"

#include <tercet/grid.hpp>

namespace tercet::python {
namespace {

using Triple = std::array<double, 3>;
using Points = std::array<int, 3>;

grid::System make_system(const HostArray<double>& positions, const std::vector<int>& kinds,
                         const std::vector<grid::Basis>& bases,
                         const std::optional<std::array<Triple, 3>>& cell) {
  require(positions.size() == 3 * kinds.size(), "bases: expected ", positions.size() / 3,
          ", one for each atom, got ", kinds.size());
  grid::System system{.cell = {}, .kinds = bases, .atoms = {}};
  for (const int kind : kinds) {
    const double* r = positions.data() + 3 * system.atoms.size();
    system.atoms.push_back({{r[0], r[1], r[2]}, kind});
  }
  if (cell) {
    const auto& [a, b, c] = *cell;
    system.cell = grid::Mat3{{{a[0], a[1], a[2]}, {b[0], b[1], b[2]}, {c[0], c[1], c[2]}}};
  }
  return system;
}

grid::TaskList tasks_on_levels(const grid::System& system, double eps, double cutoff,
                               double rel_cutoff, int levels, double progression) {
  const Turn turn;
  return find_tasks(swap_x_and_z(system), {cutoff, eps, rel_cutoff, levels, progression});
}

/// `step` is read only for a system without a cell.
grid::TaskList tasks_on_one_grid(grid::System system, const Points& shape, const Triple& origin,
                                 const Triple& step, double eps) {
  const Turn turn;
  for (grid::Atom& atom : system.atoms) {
    atom.position = grid::displaced(atom.position, -1, {origin[0], origin[1], origin[2]});
  }
  system = swap_x_and_z(std::move(system));
  const grid::Int3 points{shape[2], shape[1], shape[0]};
  const grid::Mat3 steps{{{step[2], 0, 0}, {0, step[1], 0}, {0, 0, step[0]}}};
  return find_tasks(system,
                    system.cell ? grid::periodic_level(*system.cell, points)
                                : grid::open_level(steps, points),
                    eps);
}

/// A plan, with room for the blocks of the square matrices that its calls take and give.
class GridPlan : public grid::Plan {
public:
  using Plan::Plan;

  /// The blocks of a matrix: its own numbers if it is packed, and otherwise a copy.
  template <class Real>
  AnyView<const Real*> read(const ExecutionSpace& exec, const Array& matrix) {
    if (is_packed(matrix)) {
      return matrix.view<const Real*>({matrix_size()});
    }
    const AnyView<Real*> blocks = room<Real>(exec, input_);
    grid::pack_matrix(exec, *this, matrix.view<const Real**>({any_extent, any_extent}), blocks);
    return blocks;
  }

  /// Calls fill(blocks), and leaves the result in `matrix`.
  template <class Real, class Fill>
  void write(const ExecutionSpace& exec, const Array& matrix, const Fill& fill) {
    if (is_packed(matrix)) {
      return fill(matrix.view<Real*>({matrix_size()}));
    }
    const AnyView<Real*> blocks = room<Real>(exec, output_);
    fill(blocks);
    grid::unpack_matrix(exec, *this, blocks, matrix.view<Real**>({any_extent, any_extent}));
  }

private:
  static bool is_packed(const Array& matrix) { return matrix.data().ndim() == 1; }

  // Only the plan's own calls use this memory, and those take turns even across streams.
  template <class Real>
  AnyView<Real*> room(const ExecutionSpace& exec, View<double*>& memory) const {
    if (static_cast<Index>(memory.extent(0)) < matrix_size()) {
      memory = allocate<double*>(exec, "tercet::python::blocks", matrix_size());
    }
    return {reinterpret_cast<Real*>(memory.data()), {matrix_size()}, {1}};
  }

  View<double*> input_;
  View<double*> output_;
};

std::vector<std::tuple<Points, Index, double>> describe_levels(const GridPlan& plan) {
  const Turn turn;
  std::vector<std::tuple<Points, Index, double>> levels;
  for (const grid::Level& level : plan.levels()) {
    levels.emplace_back(Points{level.points[2], level.points[1], level.points[0]},
                        plan.level_offset(static_cast<int>(levels.size())), level.volume_element());
  }
  return levels;
}

NumPyArray describe_blocks(const GridPlan& plan) {
  std::vector<Index> table;
  {
    const Turn turn;
    for (const grid::Block& block : plan.blocks()) {
      table.insert(table.end(),
                   {block.offset, block.row_atom, block.column_atom, block.rows, block.columns});
    }
  }
  const Index count = std::ssize(table) / 5;
  return to_numpy(std::move(table), {count, 5});
}

grid::Func mirrored_func(const std::string& name) {
  using enum grid::Func;
  constexpr std::array funcs{density, tau, gradient_z, gradient_y, gradient_x};
  return funcs[choice<std::size_t>("func", name,
                                   {"density", "tau", "gradient_x", "gradient_y", "gradient_z"})];
}

/// All levels in a row, or one level in its own shape.
template <class Real>
AnyView<Real*> grids_in(const Array& array, const GridPlan& plan) {
  if (array.data().ndim() == 1 || plan.levels().size() > 1) {
    return array.view<Real*>({plan.grid_size()});
  }
  const grid::Int3& points = plan.levels()[0].points;
  return array.flat<Real>(Shape{points[2], points[1], points[0]});
}

void collocate_matrix(const Stream& stream, GridPlan& plan, const Array& matrix, const Array& out,
                      const std::string& func) {
  call(stream, [&](const ExecutionSpace& exec) {
    matrix.in_own_precision([&](auto real) {
      using Real = decltype(real);
      grid::collocate(exec, plan, plan.read<Real>(exec, matrix), grids_in<Real>(out, plan),
                      mirrored_func(func));
    });
  });
}

/// Turns the gradient into forces, and swaps x and z in them and in both indices of the virial.
void mirror_derivatives(const ExecutionSpace& exec, const View<double*>& gradient,
                        const View<double*>& virial) {
  const Index atoms = static_cast<Index>(gradient.extent(0)) / 3;
  const Kokkos::RangePolicy<Kokkos::IndexType<Index>> items(exec, 0, atoms + 4);
  Kokkos::parallel_for(
      "tercet::python::mirror_derivatives", items, KOKKOS_LAMBDA(Index item) {
        if (item < atoms) {
          Kokkos::kokkos_swap(gradient(3 * item), gradient(3 * item + 2));
          for (int d = 0; d < 3; ++d) {
            gradient(3 * item + d) *= -1;
          }
        } else {
          Kokkos::kokkos_swap(virial(item - atoms), virial(8 - (item - atoms)));
        }
      });
}

/// The density matrix, and the arrays for the forces and the virial.
using DerivativeArrays = std::tuple<Array, Array, Array>;

void integrate_potential(const Stream& stream, GridPlan& plan, const Array& potential,
                         const Array& out, const std::optional<DerivativeArrays>& derivatives,
                         const std::string& func) {
  call(stream, [&](const ExecutionSpace& exec) {
    potential.in_own_precision([&](auto real) {
      using Real = decltype(real);
      const AnyView<const Real*> values = grids_in<const Real>(potential, plan);
      plan.write<Real>(exec, out, [&](const AnyView<Real*>& blocks) {
        if (!derivatives) {
          return grid::integrate(exec, plan, values, blocks, mirrored_func(func));
        }
        const auto& [density, forces, virial] = *derivatives;
        const grid::Derivatives wanted{forces.flat<double>(Shape{plan.atom_count(), 3}),
                                       virial.flat<double>(Shape{3, 3})};
        grid::integrate(exec, plan, values, plan.read<Real>(exec, density), blocks, wanted,
                        mirrored_func(func));
        mirror_derivatives(exec, wanted.gradient, wanted.virial);
      });
    });
  });
}

} // namespace

void bind_grid(nb::module_& native) {
  using namespace nb::literals;
  nb::class_<grid::ShellSet>(native, "ShellSet")
      .def(nb::init<int, int, int, std::vector<double>, std::vector<double>>())
      .def_ro("coefficients", &grid::ShellSet::coefficients)
      .def_ro("function_count", &grid::ShellSet::function_count);
  native.def("spherical_shell", grid::spherical_shell);
  native.def("cartesian_shell", grid::cartesian_shell);

  nb::class_<grid::TaskList>(native, "TaskList")
      .def_static("on_levels", tasks_on_levels)
      .def_static("on_one_grid", tasks_on_one_grid);
  nb::class_<grid::System>(native, "System")
      .def(nb::new_(&make_system), "positions"_a, "kinds"_a, "bases"_a, "cell"_a.none())
      .def("function_count", [](const grid::System& system) { return function_count(system); })
      .def("overlap", [](const grid::System& system) {
        const Index order = function_count(system);
        return to_numpy(call({}, [&](const ExecutionSpace&) { return overlap_matrix(system); }),
                        {order, order});
      });

  nb::class_<GridPlan>(native, "GridPlan")
      .def(nb::new_([](const grid::TaskList& list) {
        return call({}, [&](const ExecutionSpace& exec) { return GridPlan(exec, list); });
      }))
      .def("update",
           [](GridPlan& plan, const grid::TaskList& list) {
             call({}, [&](const ExecutionSpace& exec) { plan.update(exec, list); });
           })
      .def("sizes",
           [](const GridPlan& plan) {
             const Turn turn;
             return std::tuple(plan.matrix_size(), plan.grid_size(), plan.task_count());
           })
      .def("levels", describe_levels)
      .def("blocks", describe_blocks);
  native.def("collocate", collocate_matrix);
  native.def("integrate", integrate_potential);
}

} // namespace tercet::python
