// SPDX-License-Identifier: BSD-3-Clause

// Sums over slices, and sequential sources.

#include "c_api/lattice_handles.hpp"

using namespace tercet::c_api;
namespace lattice = tercet::lattice;
using tercet::ExecutionSpace;

namespace {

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

lattice::Flavours flavours_of(tercet_field* const* up, tercet_field* const* down,
                              tercet_field* const* strange) {
  const auto if_given = [](const char* name, tercet_field* const* columns) {
    return columns == nullptr
               ? std::nullopt
               : std::optional<lattice::ConstPropagator>(propagator_of(name, columns));
  };
  return {if_given("up", up), if_given("down", down), if_given("strange", strange)};
}

lattice::BaryonState state_of(const tercet_baryon_state& state) {
  tercet::require(state.parity == 1 || state.parity == -1, "parity: expected 1 or -1, got ",
                  state.parity);
  return {static_cast<lattice::Baryon>(state.baryon), state.twice_spin,
          state.parity == 1 ? lattice::Parity::positive : lattice::Parity::negative};
}

lattice::Sink sink_of(const tercet_sink* sink) {
  non_null("sink", sink);
  return {sink->t, momentum_of(sink->momentum), origin_of(sink->origin)};
}

} // namespace

int tercet_momenta_create(const int dims[4], int count, const int* momenta, const int origin[3],
                          tercet_momenta** set) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    tercet::require(count >= 1 && count <= 1 << 20, "count: expected 1 to 2^20, got ", count);
    lattice::PlanOptions options{{}, origin_of(origin)};
    for (const int* n = non_null("momenta", momenta); n < momenta + 3 * count; n += 3) {
      options.momenta.push_back(momentum_of(n));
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

int tercet_meson_pairs(const tercet_momenta* set, tercet_field* const antiquark[12],
                       tercet_field* const quark[12], int pair_count, const int* pairs, double* out,
                       int64_t count) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const lattice::Plan& plan = find("set", set).plan;
    const Numbers array(exec, "out", out, count);
    tercet::require(pair_count > 0, "pair_count: expected at least 1, got ", pair_count);
    const lattice::CorrelatorView sums = correlators_in(array, plan, pair_count);
    std::vector<lattice::GammaPair> list;
    for (const int* n = non_null("pairs", pairs); std::ssize(list) < pair_count; n += 2) {
      list.push_back({n[0], n[1]});
    }
    lattice::meson_pairs(exec, plan, propagator_of("antiquark", antiquark),
                         propagator_of("quark", quark), list, sums);
    array.store();
  });
}

int tercet_nucleon(const tercet_momenta* set, tercet_field* const quark[12], double* out,
                   int64_t count) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const lattice::Plan& plan = find("set", set).plan;
    const Numbers array(exec, "out", out, count);
    lattice::nucleon(exec, plan, propagator_of("quark", quark), correlators_in(array, plan, 1));
    array.store();
  });
}

int tercet_baryons(const tercet_momenta* set, tercet_field* const up[12],
                   tercet_field* const down[12], tercet_field* const strange[12], int state_count,
                   const tercet_baryon_state* states, double* out, int64_t count) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const lattice::Plan& plan = find("set", set).plan;
    const Numbers array(exec, "out", out, count);
    tercet::require(state_count > 0, "state_count: expected at least 1, got ", state_count);
    const lattice::CorrelatorView sums = correlators_in(array, plan, state_count);
    std::vector<lattice::BaryonState> list;
    for (const tercet_baryon_state& state : std::span(non_null("states", states), state_count)) {
      list.push_back(state_of(state));
    }
    lattice::baryons(exec, plan, flavours_of(up, down, strange), list, sums);
    array.store();
  });
}

int tercet_meson_sequential_source(tercet_field* const antiquark[12], const int pair[2],
                                   const tercet_sink* sink, tercet_field* const out[12]) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const lattice::Propagator source = propagator_of("out", out);
    non_null("pair", pair);
    lattice::meson_sequential_source(exec, lattice::Partition(source.geometry()),
                                     propagator_of("antiquark", antiquark), {pair[0], pair[1]},
                                     sink_of(sink), source);
  });
}

int tercet_baryon_sequential_source(tercet_field* const up[12], tercet_field* const down[12],
                                    tercet_field* const strange[12],
                                    const tercet_baryon_state* state, int flavour,
                                    const tercet_sink* sink, tercet_field* const out[12]) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const lattice::Propagator source = propagator_of("out", out);
    lattice::baryon_sequential_source(
        exec, lattice::Partition(source.geometry()), flavours_of(up, down, strange),
        state_of(*non_null("state", state)), static_cast<lattice::Flavour>(flavour), sink_of(sink),
        source);
  });
}

int tercet_three_point(const tercet_momenta* set, tercet_field* const sequential[12],
                       tercet_field* const quark[12], double* out, int64_t count) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const lattice::Plan& plan = find("set", set).plan;
    const Numbers array(exec, "out", out, count);
    lattice::three_point(exec, plan, propagator_of("sequential", sequential),
                         propagator_of("quark", quark), correlators_in(array, plan, 16));
    array.store();
  });
}
