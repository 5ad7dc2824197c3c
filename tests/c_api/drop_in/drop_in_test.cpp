// SPDX-License-Identifier: BSD-3-Clause

// A program that links libtercet_cp2k.so and knows nothing of Kokkos. It ends with a list alive.
// With the argument "bad" it passes a shell past the limit, with "validate" it answers as a CP2K
// that has &GRID VALIDATE, and with "threads" it calls from several threads at once.

#include <tercet/cp2k.h>

#include <atomic>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <numeric>
#include <string_view>
#include <thread>
#include <vector>

namespace {

constexpr int points[] = {24, 24, 24};
constexpr int size = 24 * 24 * 24;
constexpr double step = 0.25;
std::atomic<int> failures = 0;
std::string_view mode;

void check(const char* what, double got, double wanted) {
  if (!(std::abs(got - wanted) < 1e-9)) {
    std::printf("%s: expected %.12g, got %.12g\n", what, wanted, got);
    ++failures;
  }
}

/// One s function with the exponent 1, times itself, or no task at all.
void create_list(void* basis, int tasks, double x, void** list) {
  const int one = 1;
  const int zeros[3]{};
  const double position[] = {x, 0.2, 0.3};
  const double separation[3]{};
  const double radius = 4;
  const double dh[] = {step, 0, 0, 0, step, 0, 0, 0, step};
  const double dh_inv[] = {1 / step, 0, 0, 0, 1 / step, 0, 0, 0, 1 / step};
  const void* bases[] = {basis};
  const int* first = tasks > 0 ? &one : nullptr;
  grid_create_task_list(true, tasks, 1, 1, 1, 1, zeros, position, &one, bases, first, first, first,
                        first, first, first, first, tasks > 0 ? zeros : nullptr, first,
                        tasks > 0 ? &radius : nullptr, tasks > 0 ? separation : nullptr, points,
                        points, zeros, zeros, dh, dh_inv, list);
}

/// The buffers are longer than needed, and hold rubbish.
void check_list(const void* list, double x, double weight) {
  std::vector<double> values(size + 5, 7.0);
  std::vector<double> pab{3, 7};
  std::vector<double> hab{7, 7};
  offload_buffer grid{values.size() * sizeof(double), values.data(), nullptr};
  const offload_buffer density{2 * sizeof(double), pab.data(), nullptr};
  offload_buffer matrix{2 * sizeof(double), hab.data(), nullptr};
  offload_buffer* outputs[] = {&grid};
  grid_collocate_task_list(list, 100, 1, points, &density, outputs);
  const double sum = weight * std::pow(std::numbers::pi / 2, 1.5) / (step * step * step);
  check("grid sum", std::accumulate(values.begin(), values.end(), 0.0), 3 * sum);
  check("value at the origin", values[0], weight * 3 * std::exp(-2 * (x * x + 0.04 + 0.09)));

  values.assign(values.size(), 1.0);
  const offload_buffer* inputs[] = {&grid};
  double forces[] = {7, 7, 7};
  double virial[] = {7, 7, 7, 7, 7, 7, 7, 7, 7};
  grid_integrate_task_list(list, false, 1, 1, points, &density, inputs, &matrix, forces, virial);
  check("hab", hab[0], sum);
  check("the rest of hab", hab[1], 0);
  check("force", forces[0], 0);
  check("virial", virial[4], 3 * sum);
  grid_integrate_task_list(list, true, 1, 1, points, nullptr, inputs, &matrix, nullptr, nullptr);
  check("hab of tau", hab[0], 1.5 * sum);
}

/// Two threads share a list, and two make and free lists of their own.
void check_threads(void* basis, const void* shared) {
  std::vector<std::thread> threads(4);
  for (int t = 0; t < std::ssize(threads); ++t) {
    threads[t] = std::thread([=] {
      for (int round = 0; round < 5; ++round) {
        void* own = nullptr;
        if (t >= 2) {
          create_list(basis, 1, 0.1, &own);
        }
        check_list(own != nullptr ? own : shared, 0.1, 1);
        grid_free_task_list(own);
      }
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
}

} // namespace

struct GridLibraryConfig {
  int backend;
  bool validate;
  bool apply_cutoff;
};

extern "C" GridLibraryConfig grid_library_get_config() {
  return {.backend = 10, .validate = mode == "validate", .apply_cutoff = true};
}

int main(int argc, char** argv) {
  mode = argc > 1 ? argv[1] : "";
  const int one = 1;
  const int l = mode == "bad" ? 8 : 0;
  const double unit = 1;
  void* basis = nullptr;
  grid_create_basis_set(1, 1, 1, 1, &l, &l, &one, &one, &one, &unit, &unit, &basis);

  void* list = nullptr;
  create_list(basis, 0, 0.1, &list);
  check("an empty list has a handle", list != nullptr ? 1 : 0, 1);
  check_list(list, 0.1, 0);
  const void* handle = list;
  for (const double x : {0.1, -0.4}) {
    create_list(basis, 1, x, &list);
    check("the handle stays", list == handle ? 1 : 0, 1);
    check_list(list, x, 1);
  }
  grid_free_task_list(list);

  list = nullptr;
  create_list(basis, 1, 0.1, &list);
  if (mode == "threads") {
    check_threads(basis, list);
  }
  grid_free_basis_set(basis);
  check_list(list, 0.1, 1);
  return failures == 0 ? 0 : 1;
}
