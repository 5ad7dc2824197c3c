// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/io/atoms.hpp>

#include <tercet/core/views.hpp>

namespace tercet::io {

md_sched::Box box_of(const Structure& structure) {
  const auto& [a, b, c] = structure.cell;
  return md_sched::Box({{a[0], a[1], a[2]}, {b[0], b[1], b[2]}, {c[0], c[1], c[2]}},
                       {structure.periodic[0], structure.periodic[1], structure.periodic[2]});
}

View<double* [3]> to_positions(const ExecutionSpace& exec, std::span<const Point> points) {
  const auto positions = allocate<double* [3]>(exec, "tercet::io::positions", points.size());
  const auto host = Kokkos::create_mirror_view(Kokkos::WithoutInitializing, positions);
  for (std::size_t atom = 0; atom < points.size(); ++atom) {
    for (int c = 0; c < 3; ++c) {
      host(atom, c) = points[atom][c];
    }
  }
  Kokkos::deep_copy(exec, positions, host);
  exec.fence("tercet::io::to_positions");
  return positions;
}

} // namespace tercet::io
