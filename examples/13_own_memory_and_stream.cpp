// SPDX-License-Identifier: BSD-3-Clause

// Computes forces as an MD code would that has its own arrays and its own stream. The arrays are
// plain pointers in the order [atom][xyz]. Tercet reads and writes them in place, on that stream.

#include <tercet/md_sched.hpp>

#include <cmath>
#include <cstdio>
#include <vector>

namespace md = tercet::md_sched;

/// A View of memory that Kokkos does not own, with xyz fastest.
template <class T, class Space = tercet::MemorySpace>
using Rows = Kokkos::View<T* [3], Kokkos::LayoutRight, Space, Kokkos::MemoryUnmanaged>;

/// Two argon atoms, 4 Å apart along y. Returns the error of the force between them.
double force_error(const tercet::ExecutionSpace& exec, double* x, float* f) {
  constexpr int atoms = 2;
  const Rows<double> positions(x, atoms);
  const Rows<float> forces(f, atoms);
  double host_x[] = {1, 2, 3, 1, 6, 3};
  Kokkos::deep_copy(exec, positions, Rows<double, Kokkos::HostSpace>(host_x, atoms));

  const md::PatchGrid grid = md::make_patch_grid(exec, md::Box(), positions, {.cutoff = 9});
  const md::PairList list(exec, grid, atoms, {.cutoff = 9});
  const std::vector<double> charges{0, 0};
  const std::vector<int> types{0, 0};
  const std::vector<double> c12{2.3e6};
  const std::vector<double> c6{1.5e3};
  const md::Nonbonded terms(exec, {charges, types, c12, c6}, {.cutoff = 9});
  build_list(exec, list, positions);
  compute_forces(exec, list, positions, terms, forces); // This only enqueues.

  float host_f[3 * atoms];
  Kokkos::deep_copy(exec, Rows<float, Kokkos::HostSpace>(host_f, atoms), forces);
  exec.fence();
  const double expected = 12 * c12[0] / std::pow(4, 13) - 6 * c6[0] / std::pow(4, 7);
  std::printf("force on the second atom along y: %.6f, expected %.6f\n", host_f[4], expected);
  return std::abs(host_f[4] - expected);
}

/// Runs on a stream that this program owns. A CPU has none, and uses the default instance.
double on_own_stream(double* x, float* f) {
#if TERCET_HAS_CUDA
  cudaStream_t stream = nullptr;
  tercet::require(cudaStreamCreate(&stream) == cudaSuccess, "cannot create a stream");
  const double error = force_error(Kokkos::Cuda(stream), x, f);
  tercet::require(cudaStreamDestroy(stream) == cudaSuccess, "cannot destroy the stream");
  return error;
#elif TERCET_HAS_HIP
  hipStream_t stream = nullptr;
  tercet::require(hipStreamCreate(&stream) == hipSuccess, "cannot create a stream");
  const double error = force_error(Kokkos::HIP(stream), x, f);
  tercet::require(hipStreamDestroy(stream) == hipSuccess, "cannot destroy the stream");
  return error;
#else
  return force_error(tercet::ExecutionSpace(), x, f);
#endif
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  // Memory from cudaMalloc, hipMalloc or, on a CPU, malloc serves as well.
  auto* x = static_cast<double*>(Kokkos::kokkos_malloc("x", 6 * sizeof(double)));
  auto* f = static_cast<float*>(Kokkos::kokkos_malloc("f", 6 * sizeof(float)));
  const double error = on_own_stream(x, f);
  Kokkos::kokkos_free(f);
  Kokkos::kokkos_free(x);
  return error < 1e-5 ? 0 : 1;
}
