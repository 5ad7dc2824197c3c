// SPDX-License-Identifier: BSD-3-Clause

// The lattice rows of `tercet demo`.

#include "cli/bench/lattice_seeded.hpp"
#include "cli/lattice/commands.hpp"

#include <tercet/lattice/reference.hpp>

#include <cmath>

namespace tercet::cli {
namespace {

using Complex = Kokkos::complex<double>;
using lattice::Geometry;
using lattice::Precision;

double relative_error(std::vector<Complex> values, const std::vector<Complex>& expected) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] -= expected[i];
  }
  return std::sqrt(lattice::reference::dot(values, values).real() /
                   lattice::reference::dot(expected, expected).real());
}

DemoRow contraction_demo(const ExecutionSpace& exec) {
  const Geometry g{.x = 16, .y = 16, .z = 16, .t = 32};
  const auto x_numbers = drawn(exec, room_for(exec, g, 12), 1);
  const auto y_numbers = drawn(exec, room_for(exec, g, 12), 2);
  const auto x = imported_field(exec, g, x_numbers, Precision::float64);
  const auto y = imported_field(exec, g, y_numbers, Precision::float64);
  const auto out = output_for<double>(exec, g);
  const double seconds = best_seconds([&] { lattice::contract(exec, x, y, out); }, 3);

  std::vector<Complex> expected(out.size());
  lattice::reference::contract(g, to_host(exec, x_numbers), to_host(exec, y_numbers), expected);
  return {.name = "lattice contract",
          .size = size_text(g) + " sites",
          .seconds = seconds,
          .error = relative_error(to_host(exec, out), expected),
          .tolerance = 1e-14};
}

DemoRow meson_demo(const ExecutionSpace& exec) {
  const Geometry g{.x = 8, .y = 8, .z = 8, .t = 8};
  const lattice::Propagator quark(exec, "tercet::cli::quark", g, Precision::float64,
                                  lattice::Basis::degrand_rossi);
  const auto numbers = drawn(exec, room_for(exec, g, 144), 3);
  lattice::import_propagator(exec, numbers, quark);
  const lattice::PlanOptions options{lattice::momenta_up_to(4)};
  const lattice::Plan plan(exec, g, options);
  const auto out = allocate<Complex***>(exec, "tercet::cli::mesons", 16, g.t, 33);
  const double seconds = best_seconds([&] { lattice::mesons(exec, plan, quark, quark, out); }, 3);

  const auto values = to_host(exec, numbers);
  const auto sites = lattice::reference::mesons(values, values, quark.basis());
  return {.name = "lattice mesons",
          .size = size_text(g) + " sites, 33 momenta",
          .seconds = seconds,
          .error =
              relative_error(to_host(exec, out), lattice::reference::project(g, options, sites)),
          .tolerance = 1e-13};
}

// Two checks: the serial M returns a source from its solution, and the pion is the sum of |S|^2.
DemoRow spectrum_demo(const ExecutionSpace& exec) {
  const lattice::Geometry g{4, 4, 4, 8};
  const lattice::GaugeField gauge = random_gauge_field(exec, g, 0.3, 1);
  const lattice::DiracParameters parameters = lattice::chroma_parameters(0.1, 1);
  const Kokkos::Timer timer;
  const lattice::Propagator quark =
      solve_propagator(exec, gauge, parameters, {}, {.precision = Precision::half});
  const auto hadrons = two_point_functions(exec, lattice::Plan(exec, g), quark, quark);
  DemoRow row{"lattice spectrum", size_text(g) + " sites, clover", timer.seconds(), 0, 1e-11};

  const auto room =
      allocate<Kokkos::complex<double>*>(exec, "tercet::cli::column", 12 * g.volume());
  std::vector<double> pion(g.t);
  std::vector<Kokkos::complex<double>> column;
  for (int j = 0; j < 12; ++j) {
    export_field(exec, quark.column(j / 3, j % 3), room);
    column = to_host(exec, room);
    for (Index k = 0; k < std::ssize(column); ++k) {
      pion[k / (12 * g.slice_volume())] += std::norm(std::complex<double>(column[k]));
    }
  }
  auto residual = lattice::reference::dirac(g, to_host(exec, gauge.links()), parameters, column);
  residual[11] -= 1;
  row.error = std::sqrt(lattice::reference::dot(residual, residual).real());
  const std::vector<double> contracted = hadrons.at_rest(lattice::pion_channel);
  for (int t = 0; t < g.t; ++t) {
    row.error += std::abs(contracted[t] / pion[t] - 1);
  }
  return row;
}

} // namespace

std::vector<DemoRow> lattice_demo() {
  const ExecutionSpace exec;
  return {contraction_demo(exec), meson_demo(exec), spectrum_demo(exec)};
}

} // namespace tercet::cli
