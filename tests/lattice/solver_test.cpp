#include "gauge_fixtures.hpp"

#include "support/listener.hpp"

namespace tercet::lattice::test {
namespace {

constexpr Geometry small_lattice{4, 4, 2, 6};

// |b - M x| / |b| by the serial operator.
double serial_residual(const GaugeField& gauge, const DiracParameters& parameters, const Field& b,
                       const Field& x) {
  const ArrayOptions order{.basis = Basis::degrand_rossi};
  const Numbers source = numbers_of(b, order);
  Numbers r = reference::dirac(gauge.geometry(), numbers_of(gauge.links()), parameters,
                               numbers_of(x, order));
  for (std::size_t k = 0; k < r.size(); ++k) {
    r[k] -= source[k];
  }
  return std::sqrt(reference::dot(r, r).real() / reference::dot(source, source).real());
}

} // namespace

TEST_CASE("each method and precision delivers a true double residual") {
  const GaugeField gauge = random_gauge_field({}, small_lattice, 0.4, 1);
  const DiracParameters parameters = chroma_parameters(-0.2, 1.2);
  const Field b = random_field(small_lattice, 2);
  const Field x = random_field(small_lattice, 3, Precision::float64, {.basis = Basis::chiral});
  for (const Method method : {Method::automatic, Method::bicgstab, Method::cg}) {
    for (const Precision precision : operator_precisions) {
      CAPTURE(method, precision);
      const SolveResult result = solve({}, {{}, gauge, parameters, {method, precision}}, b, x);
      const double residual = serial_residual(gauge, parameters, b, x);
      CHECK(result.converged);
      CHECK(residual < 1e-12);
      CHECK(std::abs(result.residual - residual) < 1e-15);
    }
  }
}

TEST_CASE("the free propagator is the analytic one") {
  const Geometry g = small_lattice;
  const double mass = 0.3;
  const Solver solver({}, GaugeField({}, "unit", g), chroma_parameters(mass), {.residual = 1e-14});
  const Field x = solver.dirac_operator().make_field({}, "x");
  make_source({}, {}, 1, 2, x);
  REQUIRE(solve({}, solver, x, x).converged);

  // S(p) = (w - i sum g sin p) / (w^2 + sum sin^2 p), with w = mass + sum (1 - cos p).
  Numbers expected(12 * g.volume());
  const int extents[] = {g.x, g.y, g.z, g.t};
  for (Index mode = 0; mode < g.volume(); ++mode) {
    double p[4];
    double w = mass;
    double sines = 0;
    Complex column[4] = {};
    for (int mu = 0; mu < 4; ++mu) {
      p[mu] =
          std::numbers::pi * (2 * coordinates_of(g, mode)[mu] + (mu == 3 ? 1 : 0)) / extents[mu];
      w += 1 - std::cos(p[mu]);
      sines += std::sin(p[mu]) * std::sin(p[mu]);
      for (int spin = 0; spin < 4; ++spin) {
        column[spin] -=
            Complex(0, std::sin(p[mu])) * gamma_matrix(Basis::degrand_rossi, 1 << mu)[spin][1];
      }
    }
    column[1] += w;
    for (Index k = 0; k < 4 * g.volume(); ++k) {
      const auto r = coordinates_of(g, k / 4);
      expected[3 * k + 2] += Kokkos::polar(1 / (w * w + sines) / static_cast<double>(g.volume()),
                                           p[0] * r[0] + p[1] * r[1] + p[2] * r[2] + p[3] * r[3]) *
                             column[k % 4];
    }
  }
  CHECK(relative_error(numbers_of(x), expected) < 1e-13);
}

TEST_CASE("zero, one-parity, tiny and huge sources work in every precision") {
  const GaugeField gauge = random_gauge_field({}, small_lattice, 0.3, 4);
  const DiracParameters parameters = lopsided_parameters(true);
  for (const Method method : {Method::bicgstab, Method::cg}) {
    for (const Precision precision : operator_precisions) {
      CAPTURE(method, precision);
      const Solver solver({}, gauge, parameters, {method, precision});
      const Field b = solver.dirac_operator().make_field({}, "b");
      const Field x = random_field(small_lattice, 5);
      const SolveResult zero = solve({}, solver, b, x);
      CHECK((zero.converged && zero.residual == 0 && norm_squared({}, x) == 0));
      for (const Sites sites : {Sites::even, Sites::odd}) {
        combine({}, {}, b);
        fill_with_noise({}, 6, b.subset(sites));
        CHECK(solve({}, solver, b, x).converged);
        CHECK(serial_residual(gauge, parameters, b, x) < 1e-12);
      }
      const Numbers expected = numbers_of(x);
      for (const double scale : {1e-20, 1e-250, 1e250}) {
        const Field scaled = solver.dirac_operator().make_field({}, "scaled");
        combine({}, {{scale, b}}, scaled);
        CHECK(solve({}, solver, scaled, x).converged);
        combine({}, {{1 / scale, x}}, x);
        CHECK(relative_error(numbers_of(x), expected) < 1e-10);
      }
      // The fields may be in the iteration's storage too.
      const Field rounded = random_field(small_lattice, 7, precision, in_dr, 4, 1e-20);
      const Field solution = random_field(small_lattice, 8, precision);
      CHECK(solve({}, solver, rounded, solution).converged);
      CHECK(serial_residual(gauge, parameters, rounded, solution) <
            1e-12 + 10 * storage_error(precision));
    }
  }
}

TEST_CASE("a solve that does not converge says so, with its true residual") {
  const GaugeField gauge = random_gauge_field({}, small_lattice, 0.4, 9);
  const DiracParameters parameters = chroma_parameters(0);
  const Field b = random_field(small_lattice, 10);
  const Field x = random_field(small_lattice, 11);
  for (const Method method : {Method::automatic, Method::bicgstab, Method::cg}) {
    const SolveResult cut =
        solve({}, {{}, gauge, parameters, {.method = method, .max_iterations = 3}}, b, x);
    CHECK((!cut.converged && cut.iterations == 3));
    CHECK(std::abs(cut.residual / serial_residual(gauge, parameters, b, x) - 1) < 1e-10);
    const SolveResult stalled =
        solve({}, {{}, gauge, parameters, {.method = method, .residual = 1e-25}}, b, x);
    CHECK((!stalled.converged && stalled.residual < 1e-14 && stalled.iterations < 2000));
  }
  // Massless and periodic, the free operator has zero modes.
  const DiracParameters singular{.boundary = {1, 1, 1, 1}};
  const SolveResult result = solve(
      {}, {{}, GaugeField({}, "unit", small_lattice), singular, {.max_iterations = 300}}, b, x);
  CHECK((!result.converged && result.residual <= 1));
}

TEST_CASE("CG takes over where BiCGStab fails") {
  // The spectrum of this operator surrounds zero.
  const Geometry g{4, 2, 2, 4};
  const GaugeField gauge = random_gauge_field({}, g, 0.5, 12);
  const Field b = random_field(g, 13);
  const Field x = random_field(g, 14);
  const auto converges = [&](Method method) {
    const SolverOptions options{.method = method, .max_iterations = 6000};
    return solve({}, {{}, gauge, chroma_parameters(-2), options}, b, x).converged;
  };
  CHECK_FALSE(converges(Method::bicgstab));
  CHECK(converges(Method::automatic));
}

TEST_CASE("a solve allocates nothing, and leaves x alone if b is not finite") {
  const ExecutionSpace exec;
  const Solver solver(exec, random_gauge_field(exec, small_lattice, 0.3, 15),
                      chroma_parameters(1, 1));
  const Field b = random_field(small_lattice, 16);
  const Field x = random_field(small_lattice, 17);
  CHECK(solve(exec, solver, b, x).converged);
  {
    const tercet::test::Listener listener;
    CHECK(solve(exec, solver, b, x).converged);
    CHECK(tercet::test::Listener::allocations == 0);
    CHECK(tercet::test::Listener::global_fences == 0);
  }
  const Numbers before = numbers_of(x);
  Numbers bad = before;
  bad[100] = std::nan("");
  CHECK_THROWS_WITH(solve(exec, solver, field_of(small_lattice, bad), x),
                    ContainsSubstring("b: expected finite"));
  CHECK(numbers_of(x) == before);
}

} // namespace tercet::lattice::test
