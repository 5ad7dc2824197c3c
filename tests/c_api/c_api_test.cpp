// SPDX-License-Identifier: BSD-3-Clause

#include "caller.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <thread>

namespace tercet::test {
namespace {

constexpr int dims[] = {4, 2, 6, 4};
constexpr lattice::Geometry geometry{4, 2, 6, 4};
constexpr Index volume = geometry.volume();

tercet_field* field_of(const Numbers& numbers, Place place = Place::host) {
  tercet_field* field = nullptr;
  succeed(tercet_field_create(dims, TERCET_DOUBLE, 4, TERCET_DEGRAND_ROSSI, &field));
  succeed(
      tercet_field_import(field, TERCET_LEXICOGRAPHIC, Array(place, numbers).data(), 12 * volume));
  return field;
}

Numbers numbers_of(const tercet_field* field, Place place = Place::host) {
  Array array(place, Numbers(12 * volume));
  succeed(tercet_field_export(field, TERCET_LEXICOGRAPHIC, array.data(), 12 * volume));
  return array.numbers();
}

double distance(const Numbers& a, const Numbers& b) {
  REQUIRE(a.size() == b.size());
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    sum += Kokkos::abs(a[i] - b[i]);
  }
  return sum / static_cast<double>(a.size());
}

} // namespace

TEST_CASE("fields give the reference's answers, wherever their arrays lie") {
  const Place place = GENERATE(Place::host, Place::device, Place::device_unaligned);
  const Numbers a = lattice::test::random_numbers(12 * volume, 1);
  const Numbers b = lattice::test::random_numbers(12 * volume, 2);
  tercet_field* x = field_of(a, place);
  tercet_field* y = field_of(b, place);
  CHECK(numbers_of(x, place) == a);

  Complex dot;
  succeed(tercet_field_dot(x, y, &dot.real()));
  CHECK(Kokkos::abs(dot - lattice::reference::dot(a, b)) < 1e-11);

  Numbers slice(16 * geometry.slice_volume());
  Array out(place, slice);
  succeed(tercet_contract(x, y, TERCET_TIME_SLICE, 3, out.data(), std::ssize(slice)));
  lattice::reference::contract(geometry, a, b, slice,
                               {.kind = lattice::Contraction::time_slice, .t = 3});
  CHECK(distance(out.numbers(), slice) < 1e-15);

  const int momenta[] = {0, 0, 0, 1, 0, -2};
  const int origin[] = {1, 0, 2};
  tercet_momenta* set = nullptr;
  succeed(tercet_momenta_create(dims, 2, momenta, origin, &set));
  const lattice::PlanOptions phases{{{}, {1, 0, -2}}, {1, 0, 2, 0}};
  Numbers sites(16 * volume);
  lattice::reference::contract(geometry, a, b, sites, {lattice::Contraction::bilinears},
                               lattice::Sites::all, lattice::Basis::degrand_rossi);
  Array sums(place, Numbers(128));
  succeed(tercet_project(set, x, y, TERCET_BILINEARS, sums.data(), 128));
  CHECK(distance(sums.numbers(), lattice::reference::project(geometry, phases, sites)) < 1e-13);

  // One propagator has x in each column, and the other y.
  Numbers antiquark;
  Numbers quark;
  for (Index i = 0; i < 144 * volume; ++i) {
    antiquark.push_back(a[i / 12]);
    quark.push_back(b[i / 12]);
  }
  succeed(
      tercet_mesons(set, std::vector(12, x).data(), std::vector(12, y).data(), sums.data(), 128));
  sites = lattice::reference::mesons(antiquark, quark, lattice::Basis::degrand_rossi);
  CHECK(distance(sums.numbers(), lattice::reference::project(geometry, phases, sites)) < 1e-12);

  tercet_field* half = nullptr;
  succeed(tercet_field_create(dims, TERCET_HALF, 4, TERCET_UKQCD, &half));
  succeed(tercet_field_convert(x, half));
  succeed(tercet_field_convert(half, y));
  succeed(tercet_field_axpby(3, x, -2, y));
  CHECK(distance(numbers_of(y), a) < 1e-4);
  CHECK(distance(numbers_of(y), a) > 1e-6);
}

TEST_CASE("a solve satisfies the reference's equation, or says that it does not") {
  const Numbers links = to_host({}, lattice::random_gauge_field({}, geometry, 0.3, 1).links());
  const Numbers source = lattice::test::random_numbers(12 * volume, 1);
  tercet_field* b = field_of(source);
  tercet_field* x = field_of(source);
  const auto solver_of = [&](int iterations) {
    tercet_solver* solver = nullptr;
    succeed(tercet_solver_create(dims, Array(Place::device, links).data(), 36 * volume, 0.2, 1.1,
                                 TERCET_FLOAT, 1e-11, iterations, &solver));
    return solver;
  };
  succeed(tercet_solve(solver_of(500), b, x, nullptr, nullptr));
  CHECK(distance(lattice::reference::dirac(geometry, links, lattice::chroma_parameters(0.2, 1.1),
                                           numbers_of(x)),
                 source) < 1e-10);
  int iterations = 0;
  double residual = 0;
  refuse(tercet_solve(solver_of(2), b, x, &iterations, &residual), "after 2 iterations",
         TERCET_NOT_CONVERGED);
  CHECK(iterations == 2);
  CHECK(residual > 1e-6);
}

TEST_CASE("sources, links and boundaries are those of the C++ calls") {
  const lattice::GaugeField links = lattice::random_gauge_field({}, geometry, 0.3, 1);
  tercet_gauge* gauge = nullptr;
  succeed(tercet_gauge_create(dims, Array(Place::host, to_host({}, links.links())).data(),
                              36 * volume, &gauge));
  succeed(tercet_gauge_ape(gauge, 2.5, 2, &gauge));
  succeed(tercet_gauge_stout(gauge, 0.1, 2, 3, &gauge));
  const lattice::GaugeField smooth = stout_smear({}, ape_smear({}, links, 2.5, 2), {0.1, 2, true});
  Array exported(Place::device_unaligned, Numbers(36 * volume));
  succeed(tercet_gauge_export(gauge, exported.data(), 36 * volume));
  CHECK(exported.numbers() == to_host({}, smooth.links()));

  const int at[] = {1, 0, 3, 2};
  const int momentum[] = {1, 0, -1};
  tercet_field* b = field_of(Numbers(12 * volume));
  const lattice::Field same({}, "same", geometry, lattice::Precision::float64, 4,
                            {.basis = lattice::Basis::degrand_rossi});
  succeed(tercet_field_source(TERCET_WALL, at, momentum, 0, 0, 2, 1, b));
  make_source({}, {.profile = lattice::Profile::wall, .at = {1, 0, 3, 2}, .momentum = {1, 0, -1}},
              2, 1, same);
  CHECK(numbers_of(b) == lattice::test::numbers_of(same));
  succeed(tercet_field_noise(5, 1, -1, -1, b));
  succeed(tercet_field_smear(gauge, 1, 2, -1, b));
  succeed(tercet_field_shift(gauge, 3, -1, -1, b, b));
  succeed(tercet_field_gamma(7, b, b));
  succeed(tercet_field_keep_slice(0, b));
  succeed(tercet_field_phase(momentum, at, b));
  fill_with_noise({}, 5, same, {.spin = 1});
  smear({}, smooth, {1, 2}, same);
  shift({}, smooth, {3, -1, -1}, same, same);
  apply_gamma({}, 7, same, same);
  keep_slice({}, smooth.partition(), 0, same);
  multiply_by_phase({}, smooth.partition(), {1, 0, -1}, {1, 0, 3, 0}, same);
  CHECK(numbers_of(b) == lattice::test::numbers_of(same));

  const int boundary[] = {-1, 1, 1, 0};
  tercet_solver* solver = nullptr;
  succeed(tercet_solver_on_gauge(gauge, 0.5, 1, boundary, TERCET_FLOAT, 1e-11, 500, &solver));
  succeed(tercet_solve(solver, b, b, nullptr, nullptr));
  lattice::DiracParameters parameters = lattice::chroma_parameters(0.5, 1);
  parameters.boundary = {-1, 1, 1, 0};
  CHECK(distance(lattice::reference::dirac(geometry, exported.numbers(), parameters, numbers_of(b)),
                 lattice::test::numbers_of(same)) < 1e-11);
  refuse(tercet_gauge_stout(gauge, 0.1, 1, 2, &gauge), "directions: expected 3 or 4");
  refuse(tercet_gauge_export(gauge, exported.data(), volume), "links: expected");
}

TEST_CASE("hadrons and their sequential sources are those of the reference") {
  const Numbers numbers = lattice::test::random_numbers(144 * volume, 1);
  const lattice::Propagator same = lattice::test::propagator_of(geometry, numbers);
  tercet_field* quark[12];
  tercet_field* source[12];
  for (int j = 0; j < 12; ++j) {
    quark[j] = field_of(lattice::test::numbers_of(same.column(j / 3, j % 3)));
    source[j] = field_of(Numbers(12 * volume));
  }
  const tercet_sink sink{2, {1, 0, -2}, {1, 0, 2}};
  tercet_momenta* set = nullptr;
  succeed(tercet_momenta_create(dims, 1, sink.momentum, sink.origin, &set));
  const auto projected = [&](const Numbers& sites) {
    return lattice::reference::project(geometry, {{{1, 0, -2}}, {1, 0, 2, 0}}, sites);
  };
  constexpr lattice::Basis basis = lattice::Basis::degrand_rossi;
  Array meson(Place::host, Numbers(4));
  const int pair[] = {7, 15};
  succeed(tercet_meson_pairs(set, quark, quark, 1, pair, meson.data(), 4));
  CHECK(distance(meson.numbers(), projected(lattice::reference::meson_pairs(
                                      numbers, numbers, {{7, 15}}, basis))) < 1e-11);
  Array baryon(Place::device, Numbers(4));
  succeed(tercet_nucleon(set, quark, baryon.data(), 4));
  CHECK(distance(baryon.numbers(), projected(lattice::reference::nucleon(numbers, basis))) < 1e-11);
  const tercet_baryon_state state{TERCET_XI_STAR_MINUS, -1, -1};
  succeed(tercet_baryons(set, nullptr, quark, quark, 1, &state, baryon.data(), 4));
  CHECK(distance(baryon.numbers(),
                 projected(lattice::reference::baryon(
                     {numbers, numbers, numbers},
                     {lattice::Baryon::xi_star_minus, -1, lattice::Parity::negative}, basis))) <
        1e-11);

  // Along the quark itself, a derivative is the function times the number of such quarks.
  const int zero[] = {0, 0, 0};
  succeed(tercet_momenta_create(dims, 1, zero, zero, &set));
  Array currents(Place::host, Numbers(64));
  succeed(tercet_meson_sequential_source(quark, pair, &sink, source));
  succeed(tercet_three_point(set, source, quark, currents.data(), 64));
  CHECK(Kokkos::abs(currents.numbers()[32] - meson.numbers()[2]) < 1e-11);
  succeed(tercet_baryon_sequential_source(nullptr, quark, quark, &state, TERCET_STRANGE, &sink,
                                          source));
  succeed(tercet_three_point(set, source, quark, currents.data(), 64));
  CHECK(Kokkos::abs(currents.numbers()[32] - 2.0 * baryon.numbers()[2]) < 1e-11);
  refuse(tercet_baryons(set, quark, quark, nullptr, 1, &state, baryon.data(), 4),
         "strange: expected a propagator");
}

TEST_CASE("bad arguments give a status and a text, and leave the outputs alone") {
  const Numbers numbers = lattice::test::random_numbers(12 * volume, 1);
  tercet_field* field = field_of(numbers);
  tercet_field* made = nullptr;
  const int odd[] = {4, 3, 4, 4};
  const int huge[] = {4096, 4096, 4096, 4096};
  refuse(tercet_field_create(odd, TERCET_DOUBLE, 4, TERCET_UKQCD, &made), "4x3x4x4");
  refuse(tercet_field_create(nullptr, TERCET_DOUBLE, 4, TERCET_UKQCD, &made), "dims");
  refuse(tercet_field_create(dims, 7, 4, TERCET_UKQCD, &made), "tercet_field_create: precision");
  refuse(tercet_field_create(dims, TERCET_DOUBLE, 4, TERCET_UKQCD, nullptr), "field");
  refuse(tercet_field_create(huge, TERCET_DOUBLE, 4, TERCET_UKQCD, &made),
         "cannot allocate 540431955284", TERCET_OUT_OF_MEMORY);
  CHECK(made == nullptr);

  Array array(Place::host, numbers);
  refuse(tercet_field_import(field, TERCET_CHROMA, nullptr, 12 * volume), "values");
  refuse(tercet_field_import(field, TERCET_CHROMA, array.data(), -1), "-1");
  refuse(tercet_field_export(field, TERCET_CHROMA, array.data(), 5), "got 5");
  refuse(tercet_field_export(field, -1, array.data(), 12 * volume), "order");
  refuse(tercet_contract(field, field, TERCET_PLAIN, 0, array.data(), 12 * volume), "out");
  refuse(tercet_field_convert(nullptr, field), "source: expected a live field, got NULL");
  refuse(tercet_solve(reinterpret_cast<tercet_solver*>(field), field, field, nullptr, nullptr),
         "solver: expected a live solver");
  CHECK(array.numbers() == numbers);
  CHECK(numbers_of(field) == numbers);

  std::string of_another_thread = "unread";
  std::thread([&] { of_another_thread = tercet_last_error(); }).join();
  CHECK(of_another_thread.empty());

#if defined(KOKKOS_ENABLE_OPENMP)
  int status = TERCET_SUCCESS;
#pragma omp parallel num_threads(1)
  status = tercet_field_convert(field, field);
  refuse(status, "outside OpenMP's parallel regions");
#endif
}

} // namespace tercet::test
