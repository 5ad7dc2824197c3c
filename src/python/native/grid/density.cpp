// SPDX-License-Identifier: BSD-3-Clause

// From a Molden file to values in a box.

#include "array.hpp"
#include "bindings.hpp"

#include <tercet/io/wavefunction.hpp>

#include <nanobind/stl/filesystem.h>

#include <algorithm>
#include <cmath>

namespace tercet::python {
namespace {

using Coordinates = std::array<double, 3>;

grid::BoxOptions box_options(const std::optional<Coordinates>& origin, std::optional<double> step,
                             const std::optional<std::array<int, 3>>& shape,
                             const std::optional<std::array<Coordinates, 3>>& cell) {
  const auto vector_of = [](const Coordinates& r) { return grid::Vec3{r[0], r[1], r[2]}; };
  grid::BoxOptions options{.step = step};
  if (origin) {
    options.origin = vector_of(*origin);
  }
  if (shape) {
    options.shape = grid::Int3{(*shape)[0], (*shape)[1], (*shape)[2]};
  }
  if (cell) {
    options.cell = grid::Mat3{vector_of((*cell)[0]), vector_of((*cell)[1]), vector_of((*cell)[2])};
  }
  validate(options);
  return options;
}

/// Returns the values, the first point and the three steps.
std::tuple<NumPyArray, NumPyArray, NumPyArray>
sample_molden(const std::filesystem::path& path, grid::BoxOptions points, bool tau, bool spin,
              std::optional<int> orbital, const std::optional<std::string>& occupations,
              const std::string& convention, std::optional<double> tolerance) {
  io::MoldenOptions options{.convention = convention,
                            .cell = points.cell,
                            .tolerance = tolerance,
                            .for_density = !orbital};
  if (occupations) {
    options.occupations =
        choice<io::Occupations>("occupations", *occupations, {"listed", "paired"});
  }
  grid::Volume volume = call({}, [&](const ExecutionSpace& exec) {
    const io::Wavefunction wavefunction = io::read_wavefunction(exec, path.string(), options);
    const std::vector<grid::WeightedOrbital> orbitals =
        orbital ? std::vector{numbered_orbital(wavefunction.file, *orbital)}
        : spin  ? unpaired_orbitals(wavefunction)
                : occupied_orbitals(wavefunction);
    points.cell = wavefunction.cell;
    const grid::System& system = wavefunction.system;
    const grid::Box box = choose_box(system, orbitals, points);
    return orbital
               ? sample_orbital(exec, Ranks(), system, orbitals[0].coefficients, box, checkpoint)
               : sample_density(exec, Ranks(), system, orbitals, box,
                                tau ? grid::Func::tau : grid::Func::density, checkpoint);
  });
  require(std::ranges::all_of(volume.values, [](double value) { return std::isfinite(value); }),
          path.string(), ": the values overflow on this grid");
  const grid::Box& box = volume.box;
  std::vector<double> steps;
  for (const grid::Vec3& step : box.steps) {
    steps.insert(steps.end(), {step[0], step[1], step[2]});
  }
  return {to_numpy(std::move(volume.values), {box.shape[0], box.shape[1], box.shape[2]}),
          to_numpy(std::vector{box.origin[0], box.origin[1], box.origin[2]}, {3}),
          to_numpy(steps, {3, 3})};
}

} // namespace

void bind_density(nb::module_& native) {
  nb::class_<grid::BoxOptions>(native, "BoxOptions").def(nb::new_(&box_options));
  native.def("convention_names", io::convention_names);
  native.def("sample_molden", sample_molden);
}

} // namespace tercet::python
