// SPDX-License-Identifier: BSD-3-Clause

// Fields, links, sources and solvers.

#include "c_api/lattice_handles.hpp"

using namespace tercet::c_api;
namespace lattice = tercet::lattice;
using tercet::ExecutionSpace;

namespace {

/// C has -1 for "all".
std::optional<int> one_or_all(int index) {
  return index == -1 ? std::nullopt : std::optional(index);
}

std::array<int, 4> four_of(const char* name, const int* values) {
  non_null(name, values);
  return {values[0], values[1], values[2], values[3]};
}

lattice::SolverOptions solver_options(int precision, double residual, int max_iterations) {
  return {.precision = static_cast<lattice::Precision>(precision),
          .residual = residual,
          .max_iterations = max_iterations};
}

} // namespace

int tercet_field_create(const int dims[4], int precision, int spins, int basis,
                        tercet_field** field) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    create("field", field,
           lattice::Field(exec, "tercet::c_api::field", geometry_of(dims),
                          static_cast<lattice::Precision>(precision), spins,
                          {.basis = static_cast<lattice::Basis>(basis)}));
  });
}

int tercet_field_import(tercet_field* field, int order, const double* values, int64_t count) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const lattice::Field& to = find("field", field).field;
    const Numbers array(exec, "values", values, count);
    lattice::import_field(exec, array.load(), to, {static_cast<lattice::Order>(order)});
  });
}

int tercet_field_export(const tercet_field* field, int order, double* values, int64_t count) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const lattice::Field& from = find("field", field).field;
    const Numbers array(exec, "values", values, count);
    lattice::export_field(exec, from, order == TERCET_TIFR_PADDED ? array.load() : array.room(),
                          {static_cast<lattice::Order>(order)});
    array.store();
  });
}

int tercet_field_convert(const tercet_field* source, tercet_field* destination) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    lattice::convert(exec, find("source", source).field, find("destination", destination).field);
  });
}

int tercet_field_axpby(double a, const tercet_field* x, double b, tercet_field* y) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    lattice::axpby(exec, a, find("x", x).field, b, find("y", y).field);
  });
}

int tercet_field_dot(const tercet_field* x, const tercet_field* y, double dot[2]) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const auto sum = lattice::dot(exec, find("x", x).field, find("y", y).field);
    non_null("dot", dot)[0] = sum.real();
    dot[1] = sum.imag();
  });
}

int tercet_field_gamma(int n, const tercet_field* in, tercet_field* out) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    lattice::apply_gamma(exec, n, find("in", in).field, find("out", out).field);
  });
}

int tercet_field_keep_slice(int t, tercet_field* field) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const lattice::Field& values = find("field", field).field;
    lattice::keep_slice(exec, lattice::Partition(values.geometry()), t, values);
  });
}

int tercet_field_phase(const int momentum[3], const int origin[3], tercet_field* field) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const lattice::Field& values = find("field", field).field;
    lattice::multiply_by_phase(exec, lattice::Partition(values.geometry()), momentum_of(momentum),
                               origin_of(origin), values);
  });
}

int tercet_field_source(int profile, const int at[4], const int momentum[3], double radius,
                        int64_t seed, int spin, int colour, tercet_field* field) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const lattice::Source source{static_cast<lattice::Profile>(profile), four_of("at", at), radius,
                                 static_cast<std::uint64_t>(seed), momentum_of(momentum)};
    lattice::make_source(exec, source, spin, colour, find("field", field).field);
  });
}

int tercet_field_noise(int64_t seed, int spin, int colour, int t, tercet_field* field) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    lattice::fill_with_noise(exec, static_cast<std::uint64_t>(seed), find("field", field).field,
                             {one_or_all(spin), one_or_all(colour), one_or_all(t)});
  });
}

int tercet_gauge_create(const int dims[4], const double* links, int64_t count,
                        tercet_gauge** gauge) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const Numbers array(exec, "links", links, count);
    const lattice::ConstGaugeField callers(geometry_of(dims), array.load());
    const auto own =
        tercet::allocate<Kokkos::complex<double>*>(exec, "tercet::c_api::gauge", count);
    Kokkos::deep_copy(exec, own, callers.links());
    create("gauge", gauge, lattice::GaugeField(callers.geometry(), own));
  });
}

int tercet_gauge_export(const tercet_gauge* gauge, double* links, int64_t count) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const auto& own = find("gauge", gauge).gauge.links();
    const Numbers array(exec, "links", links, count);
    tercet::detail::require_size("links", array.room(), static_cast<tercet::Index>(own.size()));
    Kokkos::deep_copy(exec, array.room(), own);
    array.store();
  });
}

int tercet_gauge_ape(const tercet_gauge* gauge, double factor, int steps, tercet_gauge** smeared) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    create("smeared", smeared, lattice::ape_smear(exec, find("gauge", gauge).gauge, factor, steps));
  });
}

int tercet_gauge_stout(const tercet_gauge* gauge, double rho, int steps, int directions,
                       tercet_gauge** smeared) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    tercet::require(directions == 3 || directions == 4, "directions: expected 3 or 4, got ",
                    directions);
    create("smeared", smeared,
           lattice::stout_smear(exec, find("gauge", gauge).gauge, {rho, steps, directions == 3}));
  });
}

int tercet_field_smear(const tercet_gauge* gauge, double width, int steps, int t,
                       tercet_field* field) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    lattice::smear(exec, find("gauge", gauge).gauge, {width, steps, one_or_all(t)},
                   find("field", field).field);
  });
}

int tercet_field_shift(const tercet_gauge* gauge, int mu, int sign, int boundary,
                       const tercet_field* in, tercet_field* out) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    lattice::shift(exec, find("gauge", gauge).gauge, {mu, sign, boundary}, find("in", in).field,
                   find("out", out).field);
  });
}

int tercet_contract(const tercet_field* x, const tercet_field* y, int kind, int t, double* out,
                    int64_t count) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    tercet::require(count % 16 == 0, "count: expected 16 for each site, got ", count);
    lattice::ContractOptions options{static_cast<lattice::Contraction>(kind)};
    if (kind == TERCET_TIME_SLICE) {
      options.t = t;
    }
    const Numbers array(exec, "out", out, count);
    lattice::contract(exec, find("x", x).field, find("y", y).field,
                      lattice::ContractionView<double>(array.room().data(), count / 16), options);
    array.store();
  });
}

int tercet_solver_create(const int dims[4], const double* links, int64_t count, double mass,
                         double csw, int precision, double residual, int max_iterations,
                         tercet_solver** solver) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const Numbers array(exec, "links", links, count);
    create("solver", solver,
           lattice::Solver(exec, {geometry_of(dims), array.load()},
                           lattice::chroma_parameters(mass, csw),
                           solver_options(precision, residual, max_iterations)));
  });
}

int tercet_solver_on_gauge(const tercet_gauge* gauge, double mass, double csw,
                           const int boundary[4], int precision, double residual,
                           int max_iterations, tercet_solver** solver) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    lattice::DiracParameters parameters = lattice::chroma_parameters(mass, csw);
    parameters.boundary = four_of("boundary", boundary);
    create("solver", solver,
           lattice::Solver(exec, find("gauge", gauge).gauge, parameters,
                           solver_options(precision, residual, max_iterations)));
  });
}

int tercet_solve(tercet_solver* solver, const tercet_field* b, tercet_field* x, int* iterations,
                 double* residual) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const lattice::SolveResult result =
        lattice::solve(exec, find("solver", solver).solver, find("b", b).field, find("x", x).field);
    if (iterations != nullptr) {
      *iterations = result.iterations;
    }
    if (residual != nullptr) {
      *residual = result.residual;
    }
    if (!result.converged) {
      tercet::fail<NotConverged>("the residual is still ", result.residual, " after ",
                                 result.iterations, " iterations");
    }
  });
}
