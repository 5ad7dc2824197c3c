#include <tercet/tercet.h>

#include "lattice/fixtures.hpp"
#include "md_sched/list_helpers.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <thread>

namespace tercet::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using lattice::test::Complex;
using lattice::test::Numbers;

enum class Place { host, device, device_unaligned };

/// An array of doubles as a caller holds it.
class Array {
public:
  Array(Place place, std::vector<double> values) : place_(place), host_(std::move(values)) {
    host_.insert(host_.begin(), offset(), 0.0);
    device_ = to_device({}, "array", host_);
  }

  Array(Place place, Numbers numbers)
      : Array(place,
              std::vector(&numbers.front().real(), &numbers.front().real() + 2 * numbers.size())) {}

  double* data() { return (place_ == Place::host ? host_.data() : device_.data()) + offset(); }

  [[nodiscard]] std::vector<double> values() const {
    const std::vector<double> all = place_ == Place::host ? host_ : to_host({}, device_);
    return {all.begin() + offset(), all.end()};
  }

  [[nodiscard]] Numbers numbers() const {
    const std::vector<double> reals = values();
    Numbers numbers;
    for (std::size_t i = 0; i < reals.size(); i += 2) {
      numbers.emplace_back(reals[i], reals[i + 1]);
    }
    return numbers;
  }

private:
  [[nodiscard]] int offset() const { return place_ == Place::device_unaligned ? 1 : 0; }

  Place place_;
  std::vector<double> host_;
  View<double*> device_;
};

void succeed(int status) {
  INFO(tercet_last_error());
  REQUIRE(status == TERCET_SUCCESS);
}

void refuse(int status, const char* cause, int expected = TERCET_BAD_INPUT) {
  CHECK(status == expected);
  CHECK_THAT(tercet_last_error(), ContainsSubstring(cause));
}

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

TEST_CASE("pair lists follow moving atoms, with the forces of the C++ calls") {
  namespace md = md_sched;
  const Place place = GENERATE(Place::host, Place::device);
  md::test::RandomStream random(GENERATE(1, 2, 3));
  md::test::Sample sample = md::test::random_sample(random);
  const auto positions = [&] {
    return Array(place, std::vector(sample.atoms[0].data(),
                                    sample.atoms[0].data() + 3 * sample.atoms.size()));
  };
  const auto& [a, b, c] = sample.box.lattice();
  const double cell[] = {a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2]};
  const int periodic[] = {sample.box.periodic(0), sample.box.periodic(1), sample.box.periodic(2)};
  const auto atoms = static_cast<int>(sample.atoms.size());
  const double cutoff = sample.patches.cutoff;
  tercet_pair_list* list = nullptr;
  succeed(tercet_pair_list_create(cell, periodic, atoms, positions().data(), cutoff, 0.3,
                                  std::ssize(sample.exclusions),
                                  reinterpret_cast<const int*>(sample.exclusions.data()), &list));
  Array forces(place, std::vector<double>(3 * sample.atoms.size(), 7));
  refuse(tercet_forces(list, positions().data(), TERCET_DOUBLE, forces.data(), nullptr, nullptr),
         "call tercet_set_terms");
  const tercet_terms terms{TERCET_LJ_OPENMM_SWITCH, TERCET_REACTION_FIELD, 2.5, 0, 40, 300};
  succeed(tercet_set_terms(list, &terms, Array(place, sample.charges).data(), sample.types.data(),
                           static_cast<int>(std::sqrt(sample.c6.size())), sample.c12.data(),
                           sample.c6.data()));

  for (const int precision : {TERCET_DOUBLE, TERCET_FLOAT}) {
    sample.atoms[0][0] += 0.2;
    std::int64_t pairs = 0;
    succeed(tercet_count_pairs(list, positions().data(), &pairs));
    CHECK(pairs == std::ssize(sample.expected_pairs()));

    sample.atoms[1][2] += 0.2;
    md::PairList own = sample.list();
    const auto expected = md::test::forces_of<double>(
        own, sample,
        {cutoff, md::LennardJones::openmm_switch, md::Coulomb::reaction_field, 2.5, 0, 40, 300});
    md::Totals totals;
    succeed(tercet_forces(list, positions().data(), precision, forces.data(), totals.energy.data(),
                          totals.virial[0].data()));
    const double tolerance = precision == TERCET_DOUBLE ? 1e-12 : 1e-4;
    const std::vector<double> got = forces.values();
    CHECK(
        md::test::relative_error({reinterpret_cast<const md::Vector*>(got.data()), got.size() / 3},
                                 expected.forces) < tolerance);
    CHECK(md::test::relative_error(md::test::rows_of(totals), md::test::rows_of(expected.totals)) <
          tolerance);
    CHECK(std::abs(totals.energy[1] / expected.totals.energy[1] - 1) < 10 * tolerance);
  }

  const std::vector<double> before = forces.values();
  sample.atoms[2][1] = std::nan("");
  refuse(tercet_forces(list, positions().data(), TERCET_DOUBLE, forces.data(), nullptr, nullptr),
         "atom 2");
  CHECK(forces.values() == before);
  succeed(tercet_destroy(list));
}

TEST_CASE("a pair list follows its cell, and refuses forgotten terms and overlaps") {
  // Two unlike charges meet across a face of the cell, and a dummy atom lies on the first.
  double cell[] = {20, 0, 0, 0, 20, 0, 0, 0, 20};
  const int periodic[] = {1, 1, 1};
  double positions[] = {1, 0, 0, 18, 0, 0, 1, 0, 0};
  const double charges[] = {1, -1, 0};
  const int types[] = {0, 0, 0};
  const double zero = 0;
  tercet_pair_list* list = nullptr;
  succeed(tercet_pair_list_create(cell, periodic, 3, positions, 5, 1, 0, nullptr, &list));
  const auto set_terms = [&](const tercet_terms& terms) {
    return tercet_set_terms(list, &terms, charges, types, 1, &zero, &zero);
  };
  refuse(set_terms({TERCET_LJ_PLAIN, TERCET_EWALD, 0, 0, 0, 1}), "ewald_alpha");
  refuse(set_terms({TERCET_LJ_PLAIN, TERCET_EWALD, 0, 0.5, 0, 0}), "coulomb_constant");
  refuse(set_terms({TERCET_LJ_NAMD_SWITCH, TERCET_EWALD, 0, 0.5, 0, 1}), "switch_distance");
  succeed(set_terms({TERCET_LJ_PLAIN, TERCET_COULOMB_PLAIN, 0, 0, 0, 1}));

  std::vector<double> forces(9);
  for (const double edge : {20.0, 20.1, 19.0, 21.5}) {
    cell[0] = edge;
    succeed(tercet_set_cell(list, cell));
    succeed(tercet_forces(list, positions, TERCET_DOUBLE, forces.data(), nullptr, nullptr));
    CHECK(std::abs(forces[0] * (edge - 17) * (edge - 17) + 1) < 1e-12);
  }
  cell[0] = 0;
  refuse(tercet_set_cell(list, cell), "lattice");
  refuse(tercet_set_cell(list, nullptr), "cell");

  const std::vector<double> before = forces;
  positions[3] = 1;
  refuse(tercet_forces(list, positions, TERCET_FLOAT, forces.data(), nullptr, nullptr), "overlap");
  CHECK(forces == before);
  succeed(tercet_destroy(list));
}

TEST_CASE("exceptions, ghosts and each atom's sums are there in C") {
  // Atoms 0 and 1 are bonded, and atoms 2 and 3 are ghosts.
  const Place place = GENERATE(Place::host, Place::device);
  const double cell[9] = {};
  const int periodic[3] = {};
  const std::vector<double> positions{0, 0, 0, 2, 0, 0, 0, 4, 0, 0, 8, 0};
  const double charges[] = {1, 0, 3, 5};
  const int types[4] = {};
  const double zero = 0;
  const int bond[] = {1, 0};
  const double qq_sigma_epsilon[] = {6, 2, 1};
  const tercet_terms terms{TERCET_LJ_SHIFTED, TERCET_COULOMB_PLAIN, 0, 0, 0, 1};
  tercet_pair_list* list = nullptr;
  succeed(tercet_pair_list_create(cell, periodic, 1, positions.data(), 5, 1, 0, nullptr, &list));
  succeed(tercet_set_atoms(list, 4, 2, 1, bond));
  succeed(tercet_set_exceptions(list, 0, 1, bond, qq_sigma_epsilon));
  succeed(tercet_set_terms(list, &terms, charges, types, 1, &zero, &zero));
  refuse(tercet_set_exceptions(list, 1, 0, nullptr, nullptr), "correct_exclusions");

  Array forces(place, std::vector<double>(12, 1));
  Array energies(place, std::vector<double>(4, 1));
  Array virials(place, std::vector<double>(24, 1));
  std::vector<double> energy(TERCET_ENERGY_COUNT);
  succeed(tercet_forces_in_detail(list, Array(place, positions).data(), TERCET_DOUBLE, 1,
                                  forces.data(), energy.data(), nullptr, energies.data(),
                                  virials.data()));
  const auto are_near = [](const std::vector<double>& a, const std::vector<double>& b) {
    return std::ranges::equal(a, b, [](double x, double y) { return std::abs(x - y) < 1e-12; });
  };
  // At r = sigma, the exception pushes with 24 epsilon / r + qq / r².
  CHECK(are_near(energy, {0, 3.0 / 8, 0, 3, 0}));
  CHECK(are_near(forces.values(), {1 - 13.5, 1 - 3.0 / 16, 1, 1 + 13.5, 1, 1, 1, 1, 1, 1, 1, 1}));
  CHECK(are_near(energies.values(), {1 + 1.5 + 3.0 / 8, 1 + 1.5, 1, 1}));
  CHECK(are_near({virials.values()[0], virials.values()[1]}, {1 + 13.5, 1 + 3.0 / 8}));
  energy.resize(2);
  succeed(
      tercet_forces(list, positions.data(), TERCET_DOUBLE, forces.data(), energy.data(), nullptr));
  CHECK(are_near(energy, {0, 3 + 3.0 / 8}));
  succeed(tercet_destroy(list));
}

TEST_CASE("neighbour lists are there in C, for a batch and from a pair list") {
  // An atom with its own image along a, and two atoms without a cell.
  const int counts[] = {1, 2};
  const double cells[18] = {3};
  const int periodic[6] = {1};
  const double positions[] = {0, 0, 0, 1, 1, 1, 1, 3, 1};
  tercet_neighbours* found = nullptr;
  std::int64_t pairs = 0;
  refuse(tercet_find_neighbours(2, counts, cells, periodic, positions, 4, 8, &found, &pairs),
         "form");
  succeed(tercet_find_neighbours(2, counts, cells, periodic, positions, 4, TERCET_DISTANCES, &found,
                                 &pairs));
  REQUIRE(pairs == 2);
  std::vector<std::int64_t> first(4);
  std::vector<int> j(2);
  std::vector<int> shifts(6);
  std::vector<double> lengths(6);
  refuse(tercet_read_neighbours(found, nullptr, nullptr, nullptr, nullptr, lengths.data(), nullptr),
         "TERCET_VECTORS");
  succeed(tercet_read_neighbours(found, first.data(), nullptr, j.data(), shifts.data(), nullptr,
                                 lengths.data()));
  CHECK(first == std::vector<std::int64_t>{0, 1, 2, 2});
  CHECK(j == std::vector{0, 2});
  CHECK(shifts == std::vector{1, 0, 0, 0, 0, 0});
  CHECK(lengths == std::vector<double>{3, 2, 0, 0, 0, 0});
  succeed(tercet_destroy(found));

  tercet_pair_list* list = nullptr;
  succeed(tercet_pair_list_create(cells, periodic, 1, positions, 4, 1, 0, nullptr, &list));
  succeed(tercet_list_neighbours(list, positions, TERCET_FULL + TERCET_VECTORS, &found, &pairs));
  REQUIRE(pairs == 2);
  succeed(
      tercet_read_neighbours(found, nullptr, nullptr, nullptr, nullptr, lengths.data(), nullptr));
  CHECK(lengths == std::vector<double>{3, 0, 0, -3, 0, 0});
  succeed(tercet_destroy(found));
  succeed(tercet_destroy(list));
}

TEST_CASE("the launch order starts with another host's patch, and its nearer neighbour") {
  const double cell[] = {30, 0, 0, 0, 30, 0, 0, 0, 30};
  const tercet_patch patches[] = {{0, true, true, true, 0, 2}, {1, false, false, false, 0, 0}};
  tercet_compute computes[] = {{0, 0, {}, {}}, {0, 1, {0.5, 0.5, 0}, {}}, {1, 0, {0.5, 0, 0}, {}}};
  std::vector<int> order(3);
  succeed(tercet_launch_order(cell, 2, patches, 3, computes, order.data()));
  CHECK(order == std::vector{2, 1, 0});
  computes[1].patch1 = 2;
  refuse(tercet_launch_order(cell, 2, patches, 3, computes, order.data()), "compute 1");
  CHECK(order == std::vector{2, 1, 0});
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
