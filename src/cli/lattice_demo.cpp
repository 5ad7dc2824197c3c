// The lattice rows of `tercet demo`.

#include "cli/lattice.hpp"
#include "cli/lattice_seeded.hpp"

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
  const auto out = detail::allocate<Complex***>(exec, "tercet::cli::mesons", 16, g.t, 33);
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

} // namespace

std::vector<DemoRow> lattice_demo() {
  const ExecutionSpace exec;
  return {contraction_demo(exec), meson_demo(exec), spectrum_demo()};
}

} // namespace tercet::cli
