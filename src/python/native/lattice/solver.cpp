// SPDX-License-Identifier: BSD-3-Clause

// Sources, the operator and solves.

#include "lattice/solver.hpp"

#include "bindings.hpp"

namespace tercet::python {
namespace {

using lattice::ConstGaugeField;
using lattice::Field;
using lattice::Propagator;
using Results = std::vector<lattice::SolveResult>;

lattice::DiracParameters make_parameters(double mass, double csw, double csw_t, double xi0,
                                         double nu, const std::string& normalisation,
                                         const Dims& boundary,
                                         const std::array<double, 4>& phases) {
  lattice::DiracParameters parameters = lattice::chroma_parameters(mass, csw, {xi0, nu, csw_t});
  if (choice<int>("normalisation", normalisation, {"chroma", "milc"}) == 1) {
    parameters = with_unit_diagonal(parameters);
  }
  parameters.boundary = boundary;
  parameters.link_phase_over_pi = phases;
  return parameters;
}

Solver make_solver(const ConstGaugeField& gauge, const lattice::DiracParameters& parameters,
                   const std::string& method, const std::string& precision, double residual,
                   int max_iterations, std::optional<int> batch_size) {
  const lattice::SolverOptions options{
      .method = choice<lattice::Method>("method", method, {"auto", "bicgstab", "cg"}),
      .precision = choice<lattice::Precision>("precision", precision, {"double", "float", "half"}),
      .residual = residual,
      .max_iterations = max_iterations,
      .on_iteration = [](int /*iteration*/, double /*residual*/) { checkpoint(); },
      .batch_size = batch_size};
  return call({}, [&](const ExecutionSpace& exec) {
    return Solver{lattice::Solver(exec, gauge, parameters, options), options};
  });
}

/// A field for the solution that belongs to `b`.
Field solution_for(const ExecutionSpace& exec, const Field& b) {
  return {exec,      "tercet::python::solution", b.geometry(), lattice::Precision::float64,
          b.spins(), {.basis = b.basis()}};
}

Field apply_operator(const Solver& solver, const Field& field, bool dagger) {
  return call({}, [&](const ExecutionSpace& exec) {
    const lattice::DiracOperator& op = solver.solver.dirac_operator();
    const Field in = op.make_field(exec, "tercet::python::in");
    const Field out = op.make_field(exec, "tercet::python::out");
    about("field", [&] { convert(exec, field, in); });
    apply(exec, op, in, out, dagger ? lattice::Dagger::yes : lattice::Dagger::no);
    Field result = solution_for(exec, field);
    convert(exec, out, result);
    return result;
  });
}

std::tuple<std::vector<Field>, Results> solve_fields(const Solver& solver,
                                                     const std::vector<Field>& b) {
  return call({}, [&](const ExecutionSpace& exec) {
    std::vector<Field> x;
    x.reserve(b.size());
    for (const Field& source : b) {
      x.push_back(solution_for(exec, source));
    }
    const lattice::ConstFieldBatch sources(std::vector<lattice::ConstField>(b.begin(), b.end()));
    const Results results = solve(exec, solver.solver, sources, lattice::FieldBatch(x));
    solver.require_converged(results);
    return std::tuple(x, results);
  });
}

lattice::Source describe_source(const std::string& profile, const Dims& at, double radius,
                                std::uint64_t seed, const std::array<int, 3>& momentum) {
  return {choice<lattice::Profile>("profile", profile, {"point", "gaussian", "noise", "wall"}), at,
          radius, seed, momentum_from(momentum)};
}

/// The twelve sources, smeared by `links` if there are any steps.
Propagator sources_of(const ExecutionSpace& exec, const lattice::Source& source,
                      const ConstGaugeField& links, double width, int steps) {
  Propagator quark(exec, "tercet::python::propagator", links.geometry(),
                   lattice::Precision::float64, lattice::Basis::degrand_rossi);
  make_sources(exec, links, {source}, quark);
  for (int column = 0; column < 12 && (width != 0 || steps != 0); ++column) {
    checkpoint();
    smear(exec, links, {width, steps, source.at[3]}, quark.column(column / 3, column % 3));
  }
  return quark;
}

std::tuple<Propagator, Results> solve_for_source(const Solver& solver,
                                                 const lattice::Source& source,
                                                 const ConstGaugeField& links, double width,
                                                 int steps) {
  return call({}, [&](const ExecutionSpace& exec) {
    const Propagator quark = sources_of(exec, source, links, width, steps);
    const Results results = solve(exec, solver.solver, quark, quark);
    solver.require_converged(results);
    return std::tuple(quark, results);
  });
}

} // namespace

void Solver::require_converged(const Results& results) const {
  for (auto result = results.begin(); result != results.end(); ++result) {
    if (!result->converged) {
      throw NotConverged(describe_failure(Results(results.begin(), result + 1), options));
    }
  }
}

void bind_solver(nb::module_& native) {
  nb::class_<lattice::DiracParameters>(native, "DiracParameters").def(nb::new_(&make_parameters));
  nb::class_<lattice::Source>(native, "Source")
      .def(nb::new_(&describe_source))
      .def("columns", [](const lattice::Source& source, const ConstGaugeField& links, double width,
                         int steps) {
        return call({}, [&](const ExecutionSpace& exec) {
          return sources_of(exec, source, links, width, steps);
        });
      });
  nb::class_<lattice::SolveResult>(native, "SolveResult")
      .def_ro("iterations", &lattice::SolveResult::iterations)
      .def_ro("residual", &lattice::SolveResult::residual)
      .def_ro("slice_residual", &lattice::SolveResult::slice_residual);
  nb::class_<Solver>(native, "Solver")
      .def(nb::new_(&make_solver))
      .def("apply", apply_operator)
      .def("solve", solve_fields)
      .def("propagator", solve_for_source);
}

} // namespace tercet::python
