// SPDX-License-Identifier: BSD-3-Clause

#include "lattice/gauge_fixtures.hpp"

#include "support/listener.hpp"

#include <thread>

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

TEST_CASE("the default method costs at most twice the better one") {
  const Geometry g{4, 4, 4, 4};
  const GaugeField gauge = random_gauge_field({}, g, 0.4, 12);
  const Field b = random_field(g, 13);
  const Field x = random_field(g, 14);
  for (const double mass : {0.0, -0.5, -0.8, -1.5}) {
    const auto iterations = [&](Method method) {
      const SolverOptions options{.method = method, .max_iterations = 1500};
      const SolveResult result = solve({}, {{}, gauge, chroma_parameters(mass), options}, b, x);
      CHECK((result.converged || method == Method::bicgstab));
      return result.converged ? result.iterations : options.max_iterations;
    };
    const int bicgstab = iterations(Method::bicgstab);
    const int automatic = iterations(Method::automatic);
    CAPTURE(mass, bicgstab);
    CHECK(automatic <= 2 * std::min(bicgstab, iterations(Method::cg)));
    CHECK((mass < 0 || automatic == bicgstab));
  }
}

TEST_CASE("every slice of a heavy quark is right relative to its own size") {
  // On unit links, a wall's two components along g4 travel in opposite directions, and each falls
  // by 1 + mass from slice to slice. The middle slice is 1e-31 of the first.
  const Geometry g{2, 2, 2, 64};
  const double mass = 8;
  const Index slice = 12 * g.slice_volume();
  const SpinMatrix g4 = gamma_matrix(Basis::degrand_rossi, 8);
  Numbers source(12 * g.volume());
  for (Index k = 0; k < slice; k += 12) {
    source[k] = 1;
  }
  const auto largest_error = [&](const SolverOptions& options) {
    const Field x = field_of(g, source, Precision::float64, in_dr);
    const Solver solver({}, GaugeField({}, "unit", g), chroma_parameters(mass), options);
    REQUIRE(solve({}, solver, x, x).converged);
    const Numbers got = numbers_of(x);
    double largest = 0;
    for (Index k = 0; k < std::ssize(got); ++k) {
      const Index t = k / slice;
      const double forward = std::pow(1 + mass, -1.0 - t);
      const double backward = t == 0 ? forward : -std::pow(1 + mass, t - 1.0 - g.t);
      const Complex expected = k % 3 > 0 ? 0
                                         : source[k % 12] * (forward + backward) / 2 +
                                               g4[k / 3 % 4][0] * (forward - backward) / 2;
      largest = std::max(largest, Kokkos::abs(got[k] - expected) / (forward + std::abs(backward)));
    }
    return largest;
  };
  for (const Method method : {Method::automatic, Method::cg}) {
    for (const Precision precision : operator_precisions) {
      CAPTURE(method, precision);
      CHECK(largest_error({method, precision}) < 1e-6);
    }
  }
  CHECK(largest_error({.by_slice = false}) > 0.1);
}

TEST_CASE("each slice meets its aim on rough links, and light quarks pay little for it") {
  const Geometry g{2, 2, 2, 48};
  const GaugeField gauge = random_gauge_field({}, g, 0.3, 21);
  const Field b = field_of(g, Numbers(12 * g.volume()), Precision::float64, in_dr);
  const Field x = field_of(g, Numbers(12 * g.volume()), Precision::float64, in_dr);
  make_source({}, {.at = {1, 0, 0, 7}}, 2, 1, b);

  const DiracParameters heavy = chroma_parameters(5, 1.2);
  REQUIRE(solve({}, {{}, gauge, heavy}, b, x).converged);
  Numbers r = reference::dirac(g, numbers_of(gauge.links()), heavy, numbers_of(x));
  std::ranges::transform(r, numbers_of(b), r.begin(), std::minus());
  const std::vector<double> sizes = slice_sizes({}, x);
  const std::vector<double> residuals = slice_sizes({}, field_of(g, r, Precision::float64, in_dr));
  CHECK(std::ranges::min(sizes) < 1e-18);
  for (int t = 0; t < g.t; ++t) {
    CHECK(residuals[t] < 1e-7 * heavy.diagonal * sizes[t]);
  }

  const auto iterations = [&](bool by_slice) {
    return solve({}, {{}, gauge, chroma_parameters(-0.1), {.by_slice = by_slice}}, b, x).iterations;
  };
  CHECK(iterations(true) <= 1.15 * iterations(false));
}

TEST_CASE("a solution that its storage would lose is an error") {
  const Geometry g{2, 2, 2, 64};
  const Solver solver({}, GaugeField({}, "unit", g), chroma_parameters(40));
  const Field x = random_field(g, 1, Precision::float32);
  make_source({}, {}, 0, 0, x);
  CHECK_THROWS_WITH(solve({}, solver, x, x), ContainsSubstring("would underflow in float"));
}

TEST_CASE("slices are measured over the whole range of double") {
  const Geometry g{2, 2, 2, 4};
  const std::vector<double> expected{1e-300, 0, 3, 1e300};
  Numbers numbers(12 * g.volume());
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    numbers[k] = Complex(1, -1) * expected[k / (12 * g.slice_volume())];
  }
  const std::vector<double> sizes = slice_sizes({}, field_of(g, numbers));
  for (int t = 0; t < g.t; ++t) {
    CHECK(std::abs(sizes[t] - expected[t]) <= 1e-14 * expected[t]);
  }
}

TEST_CASE("smearing that would be unstable or idle is refused") {
  const GaugeField gauge({}, "unit", small_lattice);
  const Field x = random_field(small_lattice, 1);
  CHECK_THROWS_WITH(smear({}, gauge, {6, 20}, x), ContainsSubstring("at least 54"));
  CHECK_THROWS_WITH(smear({}, gauge, {0.5, 0}, x), ContainsSubstring("at least 1"));
  const double before = norm_squared({}, x);
  smear({}, gauge, {6, 54}, x);
  CHECK(norm_squared({}, x) < before);
}

TEST_CASE("copies of a solver and a plan serve two threads") {
  const Solver solver({}, random_gauge_field({}, small_lattice, 0.3, 15), chroma_parameters(1, 1));
  const Plan plan({}, small_lattice, {});
  const auto work = [](const ExecutionSpace& exec, const Solver& solver, const Plan& plan,
                       const Field& b, const Field& x) {
    const CorrelatorView out("out", 16, plan.slice_count(), 1);
    Numbers all;
    for (int i = 0; i < 10 && solve(exec, solver, b, x).converged; ++i) {
      project(exec, plan, b, x, out);
      std::ranges::copy(to_host(exec, out), std::back_inserter(all));
    }
    return all;
  };
  const Field b[] = {random_field(small_lattice, 1), random_field(small_lattice, 2)};
  const Field x[] = {random_field(small_lattice, 3), random_field(small_lattice, 4)};
  const auto instances = Kokkos::Experimental::partition_space(ExecutionSpace(), 1, 1);
  const Numbers expected[] = {work(instances[0], solver, plan, b[0], x[0]),
                              work(instances[1], solver, plan, b[1], x[1])};
  REQUIRE(expected[0].size() == 10U * 16 * small_lattice.t);
  Numbers other;
  std::thread thread([&, solver, plan] { other = work(instances[1], solver, plan, b[1], x[1]); });
  const Numbers own = work(instances[0], solver, plan, b[0], x[0]);
  thread.join();
  CHECK(own == expected[0]);
  CHECK(other == expected[1]);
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
