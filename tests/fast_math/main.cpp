// SPDX-License-Identifier: BSD-3-Clause

// A user's program, compiled and linked with fast math. It checks all three modules, and the code
// that their headers put into its own kernels. Its checks of NaN read the bits.

#include <tercet/core/detail/arch/simd.hpp>
#include <tercet/core/detail/random.hpp>
#include <tercet/core/views.hpp>
#include <tercet/grid.hpp>
#include <tercet/grid/reference.hpp>
#include <tercet/lattice.hpp>
#include <tercet/lattice/reference.hpp>
#include <tercet/md_sched/reference.hpp>
#include <tercet/md_sched/traverse.hpp>

#include <algorithm>
#include <cstring>
#include <iostream>

#if !defined(__FAST_MATH__) && !defined(__CUDA_ARCH__)
#error "This test means nothing without fast math."
#endif

namespace tercet::test {
namespace {

int failures = 0;

void check(bool holds, const char* claim) {
  std::cout << (holds ? "ok: " : "FAILED: ") << claim << '\n';
  failures += holds ? 0 : 1;
}

/// Stores a NaN without the compiler's knowledge.
void set_nan(double& x) {
  const volatile std::uint64_t hidden = 0x7ff8000000000000;
  const std::uint64_t bits = hidden;
  std::memcpy(&x, &bits, sizeof(x));
}

template <class Call>
bool is_refused(const Call& call) {
  try {
    call();
  } catch (const Error&) {
    return true;
  }
  return false;
}

/// Whether all values lie within `tolerance` times the largest expected one.
bool agree(const std::vector<double>& values, const std::vector<double>& expected,
           double tolerance) {
  double largest = 0;
  for (const double x : expected) {
    largest = std::max(largest, std::abs(x));
  }
  return largest > 0 && std::ranges::equal(values, expected, [&](double a, double b) {
           return detail::is_within(a - b, tolerance * largest);
         });
}

#if !defined(TERCET_GPU_SCHEDULES)
template <class Real>
void check_exponential(double tolerance) {
  bool right = true;
  for (int step = -600; step <= 100; ++step) {
    const auto x = detail::opaque(static_cast<Real>(0.1 * step));
    const double value = detail::exp_lanes<Real>(detail::Lanes<Real>{} + x)[0];
    right = right && detail::is_within(value / std::exp(double{x}) - 1, tolerance);
  }
  check(right, "the exponential of a SIMD register");
}
#endif

void check_grid(const ExecutionSpace& exec) {
  const grid::Basis basis{grid::spherical_shell(0, {3.4, 0.62}, {0.15, 0.54}),
                          grid::spherical_shell(1, {0.8}, {1.0})};
  const grid::System molecule{.cell = grid::Mat3{{{9, 0, 0}, {0, 9, 0}, {0, 0, 9}}},
                              .kinds = {basis},
                              .atoms = {{{0.1, 0.2, 0.3}, 0}, {{1.4, 0.5, 0}, 0}}};
  grid::TaskList list = grid::find_tasks(molecule, grid::Resolution{.cutoff = 30, .levels = 2});
  grid::Plan plan(exec, list);
  const std::vector<double> density(plan.matrix_size(), 0.5);
  const View<double*> rho("rho", plan.grid_size());
  const View<double*> matrix("matrix", plan.matrix_size());
  grid::collocate(exec, plan, to_device(exec, "density", density), rho);
  grid::integrate(exec, plan, rho, matrix);

  const std::vector<double> expected = grid::reference::collocate(list, density);
  check(agree(to_host(exec, rho), expected, 1e-12), "grid: collocate");
  check(agree(to_host(exec, matrix), grid::reference::integrate(list, expected, density).matrix,
              1e-12),
        "grid: integrate");
  set_nan(list.tasks[0].separation[0]);
  check(is_refused([&] { plan.update(exec, list); }), "grid: a NaN in a task is refused");
}

/// Copies a field site by site, as a user's kernel would.
template <class From, class To>
struct CopySites {
  lattice::SpinorAccessor<const From, float> from;
  lattice::SpinorAccessor<To, float> to;
  lattice::Geometry geometry;

  KOKKOS_FUNCTION void operator()(Index lex) const {
    to.store(geometry.site(lex), from.load(geometry.site(lex)));
  }
};

template <class From, class To>
void check_accessors(const ExecutionSpace& exec, const lattice::SpinorField<From>& from,
                     const lattice::SpinorField<To>& to, const char* claim) {
  using lattice::SpinorAccessor;
  const lattice::SpinorField<To> expected(exec, "expected", from.geometry());
  lattice::convert(exec, from, expected);
  Kokkos::parallel_for("copy_sites", Kokkos::RangePolicy(exec, 0, from.geometry().volume()),
                       CopySites<From, To>{SpinorAccessor<const From, float>(from),
                                           SpinorAccessor<To, float>(to), from.geometry()});
  check(to_host(exec, to.bytes()) == to_host(exec, expected.bytes()), claim);
}

void check_lattice(const ExecutionSpace& exec) {
  using Complex = Kokkos::complex<double>;
  const lattice::Geometry geometry{4, 4, 4, 8};
  detail::RandomStream random(1);
  std::vector<Complex> values(12 * geometry.volume());
  std::ranges::generate(values, [&] { return Complex{random.real(-1, 1), random.real(-1, 1)}; });
  const lattice::SpinorField<double> psi(exec, "psi", geometry);
  lattice::import_field(exec, to_device(exec, "values", values), psi);
  check(agree({lattice::norm_squared(exec, psi)}, {lattice::reference::dot(values, values).real()},
              1e-13),
        "lattice: the norm");

  const lattice::SpinorField<lattice::Half> half(exec, "half", geometry);
  const lattice::SpinorField<float> single(exec, "single", geometry);
  check_accessors(exec, psi, half, "lattice: an accessor encodes to the library's bits");
  check_accessors(exec, half, single, "lattice: an accessor decodes to the library's bits");

  set_nan(values[5].real());
  lattice::import_field(exec, to_device(exec, "values", values), psi);
  check_accessors(exec, psi, half, "lattice: an accessor marks a site that holds a NaN");
  check(detail::is_nan(lattice::norm_squared(exec, half)), "lattice: the NaN comes out");
}

/// U = 1 / r^12.
struct Repulsion {
  KOKKOS_FUNCTION md_sched::PairTerm<double> operator()(int /*i*/, int /*j*/, double r2) const {
    const double r6 = r2 * r2 * r2;
    return {.force_over_r = 12 / (r6 * r6 * r2), .energy = 1 / (r6 * r6)};
  }
};

void check_md_sched(const ExecutionSpace& exec) {
  namespace md = md_sched;
  constexpr int count = 216;
  detail::RandomStream random(2);
  std::vector<md::Vector> atoms(count);
  std::vector<double> xyz(3 * count);
  for (int atom = 0; atom < count; ++atom) {
    const int site[] = {atom % 6, atom / 6 % 6, atom / 36};
    for (int axis = 0; axis < 3; ++axis) {
      xyz[axis * count + atom] = atoms[atom][axis] = 2 * site[axis] + random.real(0, 0.8);
    }
  }
  View<double*> coordinates = to_device(exec, "xyz", xyz);
  const auto positions = [&] { return md::Positions(coordinates.data(), count); };
  const md::Box box({{12, 0, 0}, {0, 12, 0}, {0, 0, 12}});
  md::PairList list(exec, md::make_patch_grid(exec, box, positions(), {.cutoff = 5}), count,
                    {.cutoff = 5});
  md::build_list(exec, list, positions());

  const View<double* [3]> forces("forces", count);
  const auto pairs = md::reference::pairs(box, atoms, 5);
  const auto match = [&](const md::ForceField& field, const md::NonbondedOptions& options) {
    const auto by_atom = md::reference::forces(pairs, field, options).forces;
    std::vector<double> expected(3 * count);
    for (int k = 0; k < 3 * count; ++k) {
      expected[k] = by_atom[k % count][k / count];
    }
    return agree(to_host(exec, forces), expected, 1e-10);
  };
  const std::vector<int> types(count);
  const std::vector<double> charges(count, 0.4);
  const std::vector<double> no_charges(count);
  const std::vector<double> one{1};
  const std::vector<double> zero{0};
  const md::ForceField field{charges, types, one, one};
  const md::NonbondedOptions ewald{.cutoff = 5, .ewald_alpha = 0.6};
  md::compute_forces(exec, list, positions(), md::Nonbonded(exec, field, ewald), forces);
  check(match(field, ewald), "md_sched: Lennard-Jones and Ewald forces");
  md::traverse(exec, list, positions(), Repulsion{}, forces);
  check(match({no_charges, types, one, zero}, ewald), "md_sched: the forces of a functor");

  const auto gives_nan = [&] {
    coordinates = to_device(exec, "xyz", xyz);
    md::traverse(exec, list, positions(), Repulsion{}, forces);
    return std::ranges::all_of(to_host(exec, forces), [](double f) { return detail::is_nan(f); });
  };
  xyz[7] += 1;
  check(gives_nan(), "md_sched: a stale list gives NaN");
  set_nan(xyz[7]);
  check(gives_nan(), "md_sched: a NaN position gives NaN");
  check(is_refused([&] { md::build_list(exec, list, positions()); }),
        "md_sched: a build refuses that position");
}

} // namespace
} // namespace tercet::test

int main(int argc, char** argv) {
  using namespace tercet::test;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const tercet::ExecutionSpace exec;
#if !defined(TERCET_GPU_SCHEDULES)
  check_exponential<float>(3e-7);
  check_exponential<double>(6e-16);
#endif
  check_grid(exec);
  check_lattice(exec);
  check_md_sched(exec);
  return failures == 0 ? 0 : 1;
}
