#include "c_api/caller_array.hpp"
#include "c_api/calls.hpp"

#include <tercet/lattice.hpp>

using namespace tercet::c_api;
namespace lattice = tercet::lattice;
using tercet::ExecutionSpace;

// NOLINTBEGIN(readability-identifier-naming): C's names
struct tercet_field : Object {
  static constexpr const char* name = "field";
  explicit tercet_field(const lattice::Field& made) : field(made) {}
  lattice::Field field;
};

struct tercet_momenta : Object {
  static constexpr const char* name = "set of momenta";
  explicit tercet_momenta(const lattice::Plan& made) : plan(made) {}
  lattice::Plan plan;
};

struct tercet_solver : Object {
  static constexpr const char* name = "solver";
  explicit tercet_solver(const lattice::Solver& made) : solver(made) {}
  lattice::Solver solver;
};
// NOLINTEND(readability-identifier-naming)

namespace {

using Numbers = CallerArray<Kokkos::complex<double>>;

lattice::Geometry geometry_of(const int* dims) {
  non_null("dims", dims);
  const lattice::Geometry geometry{dims[0], dims[1], dims[2], dims[3]};
  lattice::validate(geometry);
  return geometry;
}

lattice::Propagator propagator_of(const char* name, tercet_field* const* columns) {
  std::vector<lattice::Field> fields;
  for (const tercet_field* column : std::span(non_null(name, columns), 12)) {
    fields.push_back(find(name, column).field);
  }
  return lattice::Propagator(fields);
}

lattice::CorrelatorView correlators_in(const Numbers& out, const lattice::Plan& plan,
                                       int channels) {
  tercet::detail::require_size(
      "out", out.room(), tercet::Index{channels} * plan.slice_count() * plan.momentum_count());
  return lattice::CorrelatorView(out.room().data(), channels, plan.slice_count(),
                                 plan.momentum_count());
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

int tercet_momenta_create(const int dims[4], int count, const int* momenta, const int origin[3],
                          tercet_momenta** set) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    non_null("origin", origin);
    tercet::require(count >= 1 && count <= 1 << 20, "count: expected 1 to 2^20, got ", count);
    lattice::PlanOptions options{{}, {origin[0], origin[1], origin[2], 0}};
    for (const int* n = non_null("momenta", momenta); n < momenta + 3 * count; n += 3) {
      options.momenta.push_back({n[0], n[1], n[2]});
    }
    create("set", set, lattice::Plan(exec, geometry_of(dims), options));
  });
}

int tercet_project(const tercet_momenta* set, const tercet_field* x, const tercet_field* y,
                   int kind, double* out, int64_t count) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const lattice::Plan& plan = find("set", set).plan;
    const lattice::Field& left = find("x", x).field;
    const Numbers array(exec, "out", out, count);
    lattice::project(exec, plan, left, find("y", y).field,
                     correlators_in(array, plan, left.spins() * left.spins()),
                     {static_cast<lattice::Contraction>(kind)});
    array.store();
  });
}

int tercet_mesons(const tercet_momenta* set, tercet_field* const antiquark[12],
                  tercet_field* const quark[12], double* out, int64_t count) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const lattice::Plan& plan = find("set", set).plan;
    const Numbers array(exec, "out", out, count);
    lattice::mesons(exec, plan, propagator_of("antiquark", antiquark),
                    propagator_of("quark", quark), correlators_in(array, plan, 16));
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
                           {.precision = static_cast<lattice::Precision>(precision),
                            .residual = residual,
                            .max_iterations = max_iterations}));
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
