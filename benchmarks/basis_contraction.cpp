// SPDX-License-Identifier: BSD-3-Clause

// Times the step from matrix blocks to each task's primitives, p = C_a^T M C_b, in two ways: over
// the non-zero coefficients, as Tercet does it, and as two batched products of Kokkos Kernels.
//
//   basis_contraction CASE.npz...

#include "cli/bench/machine.hpp"
#include "cli/grid/recorded_case.hpp"
#include "matrix/pair_launch.hpp"
#include "matrix/pair_math.hpp"

#include <tercet/core/views.hpp>

#include <KokkosBatched_Gemm_Decl.hpp>

#include <cstdio>

namespace tercet::grid::detail {
namespace {

struct Sparse {
  PairTables tables;
  const double* matrix;
  double* result;

  template <class Loop>
  KOKKOS_FUNCTION void operator()(const Loop& loop, Index task, double* scratch) const {
    const Product product(tables, task);
    const PairMatrix p{scratch, product.a.l, product.b.l};
    decontract(loop, tables, product, matrix, 1, p);
    loop(p.size(), [&](int i) { result[product.pair.cartesian_offset + i] = p.values[i]; });
  }
};

/// One exponent's coefficients, [function][monomial].
struct DenseShell {
  int first_function, functions, monomials;
  Index offset;
};

struct Batched {
  using Matrix = Kokkos::View<double**, Kokkos::LayoutStride, MemorySpace, Kokkos::MemoryUnmanaged>;
  using NoTranspose = KokkosBatched::Trans::NoTranspose;

  PairTables tables;
  View<DenseShell*> shells;
  View<double*> coefficients, matrix, result;
  Index scratch_size;

  KOKKOS_FUNCTION static Matrix at(double* first, int rows, int row_stride, int columns,
                                   int column_stride) {
    return Matrix(first, Kokkos::LayoutStride(rows, row_stride, columns, column_stride));
  }

  template <class Multiply>
  KOKKOS_FUNCTION void contract(Index task, double* scratch, const Multiply& multiply) const {
    const PairRecord& pair = tables.pairs[task];
    const BlockRecord& block = tables.blocks[pair.block];
    const DenseShell a = shells(pair.shell_a);
    const DenseShell b = shells(pair.shell_b);
    const int stride_a = pair.swapped ? block.rows : 1;
    const int stride_b = pair.swapped ? 1 : block.rows;
    double* entries =
        &matrix(block.offset + a.first_function * stride_a + b.first_function * stride_b);
    const Matrix half = at(scratch, a.monomials, 1, b.functions, a.monomials);
    multiply(at(&coefficients(a.offset), a.monomials, 1, a.functions, a.monomials),
             at(entries, a.functions, stride_a, b.functions, stride_b), half);
    multiply(half, at(&coefficients(b.offset), b.functions, b.monomials, b.monomials, 1),
             at(&result(pair.cartesian_offset), a.monomials, 1, b.monomials, a.monomials));
  }

  /// CPU: a thread for each task.
  template <class Loop>
  KOKKOS_FUNCTION void operator()(const Loop& /*loop*/, Index task, double* scratch) const {
    using Gemm =
        KokkosBatched::SerialGemm<NoTranspose, NoTranspose, KokkosBatched::Algo::Gemm::Blocked>;
    contract(task, scratch, [](const Matrix& a, const Matrix& b, const Matrix& c) {
      Gemm::invoke(1.0, a, b, 0.0, c);
    });
  }

  /// GPU: a warp for each task.
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    using Gemm = KokkosBatched::TeamVectorGemm<Team, NoTranspose, NoTranspose,
                                               KokkosBatched::Algo::Gemm::Unblocked>;
    auto* scratch =
        static_cast<double*>(team.team_scratch(0).get_shmem(scratch_size * sizeof(double)));
    contract(team.league_rank(), scratch, [&](const Matrix& a, const Matrix& b, const Matrix& c) {
      Gemm::invoke(team, 1.0, a, b, 0.0, c);
      team.team_barrier();
    });
  }
};

Batched batched_for(const ExecutionSpace& exec, const TaskList& list, const PlanData& plan,
                    const View<double*>& matrix) {
  std::vector<DenseShell> shells;
  std::vector<double> values;
  int functions = 0;
  for (const Basis& basis : list.kinds) {
    int first = 0;
    for (const ShellSet& set : basis) {
      const int monomials = cartesian_count(set.l_max);
      for (std::size_t e = 0; e < set.exponents.size(); ++e) {
        shells.push_back({first, set.function_count, monomials, std::ssize(values)});
        for (int f = 0; f < set.function_count; ++f) {
          const double* row = &set.coefficients[(f * set.exponents.size() + e) * monomials];
          values.insert(values.end(), row, row + monomials);
        }
      }
      first += set.function_count;
      functions = std::max(functions, set.function_count);
    }
  }
  return {PairTables(plan.tables),
          to_device(exec, "shells", shells),
          to_device(exec, "coefficients", values),
          matrix,
          View<double*>("batched", plan.summary.cartesian_size),
          Index{functions} * cartesian_count(plan.summary.largest_l)};
}

void compare(const char* path) {
  const ExecutionSpace exec;
  const cli::GridCase recorded{io::Npz(path)};
  const Plan owner(exec, recorded.list);
  const PlanData& plan = state_of(owner);
  const View<double*> matrix = to_device(exec, "matrix", recorded.density);
  const View<double*> result("sparse", plan.summary.cartesian_size);
  const Sparse sparse{PairTables(plan.tables), matrix.data(), result.data()};
  const Batched batched = batched_for(exec, recorded.list, plan, matrix);
  const int l = plan.summary.largest_l;
  require(batched.scratch_size <= largest_pair_scratch(l), path, ": too many functions in a set");

  const double own = cli::best_seconds([&] {
    for_each_pair("sparse", exec, plan, plan.summary.whole_matrix(), pair_size(l, l), sparse);
  });
  const double theirs = cli::best_seconds([&] {
    if (has_device) {
      const auto bytes = Kokkos::PerTeam(batched.scratch_size * sizeof(double));
      Kokkos::parallel_for(
          "batched",
          TeamPolicy<>(exec, static_cast<int>(plan.summary.tasks), 4, 8).set_scratch_size(0, bytes),
          batched);
    } else {
      for_each_pair("batched", exec, plan, plan.summary.whole_matrix(), batched.scratch_size,
                    batched);
    }
  });
  const std::vector<double> got = to_host(exec, result);
  const std::vector<double> wanted = to_host(exec, batched.result);
  for (std::size_t i = 0; i < got.size(); ++i) {
    require(std::abs(got[i] - wanted[i]) <= 1e-10 * std::max(1.0, std::abs(got[i])), path,
            ": the two ways differ in entry ", i);
  }
  std::printf("%s: Tercet %.3f ms, KokkosBatched %.3f ms\n", path, 1e3 * own, 1e3 * theirs);
}

} // namespace
} // namespace tercet::grid::detail

int main(int argc, char** argv) {
  try {
    tercet::cli::Job(true).run(false, [&] {
      for (int i = 1; i < argc; ++i) {
        tercet::grid::detail::compare(argv[i]);
      }
    });
  } catch (const std::exception& error) {
    std::fprintf(stderr, "basis_contraction: %s\n", error.what());
    return 2;
  }
}
