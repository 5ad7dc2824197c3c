// SPDX-License-Identifier: BSD-3-Clause

// Sums over slices with momentum phases. An array of shape (momentum, t, channel) in C order is the
// library's out(channel, slice, momentum).

#include "bindings.hpp"
#include "lattice/solver.hpp"

#include <cmath>

namespace tercet::python {
namespace {

using lattice::Field;
using lattice::Propagator;
using SlicePlan = lattice::Plan;

SlicePlan make_slice_plan(const Dims& dims, const std::vector<std::array<int, 3>>& momenta,
                          const std::array<int, 3>& origin) {
  lattice::PlanOptions options{.momenta = {}, .origin = {origin[0], origin[1], origin[2], 0}};
  std::ranges::transform(momenta, std::back_inserter(options.momenta), momentum_from);
  return call({}, [&](const ExecutionSpace& exec) {
    return SlicePlan(exec, geometry_from(dims), options);
  });
}

lattice::CorrelatorView correlators_in(const Array& out, const SlicePlan& plan, Index channels) {
  const View<Complex*> flat =
      out.flat<Complex>(Shape{plan.momentum_count(), plan.slice_count(), channels});
  return lattice::CorrelatorView(flat.data(), channels, plan.slice_count(), plan.momentum_count());
}

void project_fields(const SlicePlan& plan, const Stream& stream, const Field& x, const Field& y,
                    const std::string& kind, const Array& out) {
  using enum lattice::Contraction;
  constexpr std::array kinds{plain, gamma5, bilinears};
  const lattice::ContractOptions options{
      kinds[choice<std::size_t>("kind", kind, {"plain", "gamma5", "bilinears"})]};
  call(stream, [&](const ExecutionSpace& exec) {
    project(exec, plan, x, y, correlators_in(out, plan, x.spins() == 4 ? 16 : 1), options);
  });
}

void contract_mesons(const SlicePlan& plan, const Stream& stream, const Propagator& antiquark,
                     const Propagator& quark,
                     const std::optional<std::vector<std::array<int, 2>>>& gammas,
                     const Array& out) {
  call(stream, [&](const ExecutionSpace& exec) {
    if (!gammas) {
      return mesons(exec, plan, antiquark, quark, correlators_in(out, plan, 16));
    }
    std::vector<lattice::GammaPair> pairs;
    for (const auto& [sink, source] : *gammas) {
      pairs.push_back({sink, source});
    }
    meson_pairs(exec, plan, antiquark, quark, pairs, correlators_in(out, plan, std::ssize(pairs)));
  });
}

lattice::BaryonState baryon_state(const std::string& name, int twice_spin,
                                  const std::string& parity) {
  return {choice<lattice::Baryon>("states", name,
                                  {"proton", "neutron", "lambda", "sigma_plus", "sigma_zero",
                                   "sigma_minus", "xi_zero", "xi_minus", "delta_plus_plus",
                                   "delta_plus", "delta_zero", "delta_minus", "sigma_star_plus",
                                   "sigma_star_zero", "sigma_star_minus", "xi_star_zero",
                                   "xi_star_minus", "omega"}),
          twice_spin, choice<lattice::Parity>("parity", parity, {"positive", "negative"})};
}

void contract_baryons(const SlicePlan& plan, const Stream& stream,
                      const std::optional<Propagator>& up, const std::optional<Propagator>& down,
                      const std::optional<Propagator>& strange,
                      const std::vector<lattice::BaryonState>& states, const Array& out) {
  call(stream, [&](const ExecutionSpace& exec) {
    baryons(exec, plan, {up, down, strange}, states, correlators_in(out, plan, std::ssize(states)));
  });
}

void contract_meson_fields(const SlicePlan& plan, const Stream& stream,
                           const std::vector<Field>& left, const std::vector<Field>& right,
                           int gamma, const std::vector<int>& slices, const Array& out) {
  const auto rows = static_cast<int>(left.size());
  const auto columns = static_cast<int>(right.size());
  call(stream, [&](const ExecutionSpace& exec) {
    const lattice::MesonFieldPlan workspace(exec, plan, {rows, columns, left.at(0).spins()});
    const View<Complex*> flat =
        out.flat<Complex>(Shape{plan.momentum_count(), plan.slice_count(), rows, columns});
    const lattice::MesonFieldView view(flat.data(), columns, rows, plan.slice_count(),
                                       plan.momentum_count());
    meson_fields(exec, workspace, std::span(left), std::span(right), view, gamma, slices);
    exec.fence("tercet::python::meson_fields"); // The workspace ends here.
  });
}

/// What is undefined becomes NaN.
NumPyArray with_nans(const lattice::ByDistance& values) {
  std::vector<double> numbers;
  for (const std::optional<double>& value : values) {
    numbers.push_back(value.value_or(NAN));
  }
  return to_numpy(numbers, {std::ssize(numbers)});
}

void bind_two_point(nb::module_& native) {
  using Functions = lattice::TwoPointFunctions;
  nb::class_<Functions>(native, "TwoPointFunctions")
      .def(
          nb::new_([](const SlicePlan& plan, const Propagator& antiquark, const Propagator& quark) {
            return call({}, [&](const ExecutionSpace& exec) {
              return two_point_functions(exec, plan, antiquark, quark);
            });
          }))
      .def("values",
           [](const Functions& functions) {
             return to_numpy(functions.values,
                             {std::ssize(functions.momenta), functions.slices, functions.channels});
           })
      .def("at_rest",
           [](const Functions& functions, int channel) {
             return to_numpy(functions.at_rest(channel), {functions.slices});
           })
      .def("effective_masses", [](const Functions& functions, int t, int meson_boundary,
                                  std::optional<int> nucleon_boundary) {
        const lattice::EffectiveMasses masses =
            effective_masses(functions, {t, meson_boundary, nucleon_boundary});
        return std::tuple(with_nans(masses.pion), with_nans(masses.rho), with_nans(masses.nucleon));
      });
}

/// Returns the two-point function, and the currents on the up quarks and on the down quark.
std::tuple<NumPyArray, NumPyArray, std::optional<NumPyArray>>
insert_currents(const SlicePlan& plan, const Solver& solver, const Propagator& quark,
                const std::string& hadron, int sink_t,
                const std::optional<std::tuple<lattice::ConstGaugeField, double, int>>& smearing) {
  lattice::ThreePointOptions options{choice<lattice::Hadron>("hadron", hadron, {"pion", "proton"}),
                                     sink_t};
  if (smearing) {
    options.smearing = lattice::SinkSmearing{std::get<0>(*smearing), std::get<1>(*smearing),
                                             std::get<2>(*smearing)};
  }
  const lattice::ThreePointFunctions functions = call({}, [&](const ExecutionSpace& exec) {
    return three_point_functions(exec, plan, solver.solver, quark, options);
  });
  solver.require_converged(functions.solves);
  const Shape currents{plan.momentum_count(), plan.slice_count(), 16};
  return {to_numpy(functions.two_point, {plan.momentum_count(), plan.slice_count()}),
          to_numpy(functions.up, currents),
          functions.down.empty() ? std::nullopt
                                 : std::optional(to_numpy(functions.down, currents))};
}

} // namespace

void bind_hadrons(nb::module_& native) {
  nb::class_<lattice::BaryonState>(native, "BaryonState").def(nb::new_(&baryon_state));
  nb::class_<SlicePlan>(native, "SlicePlan")
      .def(nb::new_(&make_slice_plan))
      .def("project", project_fields)
      .def("mesons", contract_mesons)
      .def("baryons", contract_baryons)
      .def("meson_fields", contract_meson_fields)
      .def("three_point_functions", insert_currents);
  bind_two_point(native);
  native.def("momenta_up_to", [](int limit) {
    std::vector<std::tuple<int, int, int>> momenta;
    for (const lattice::Momentum& n : lattice::momenta_up_to(limit)) {
      momenta.emplace_back(n.x, n.y, n.z);
    }
    return momenta;
  });
  native.def("charge_ratios", [](const std::array<std::complex<double>, 16>& currents,
                                 std::complex<double> two_point) {
    const lattice::ChargeRatios ratios = lattice::charge_ratios(currents, two_point);
    return std::tuple(ratios.scalar, ratios.vector, ratios.axial, ratios.tensor);
  });
}

} // namespace tercet::python
