// SPDX-License-Identifier: BSD-3-Clause

#include "support/files.hpp"
#include "support/program.hpp"
#include "support/task_sample.hpp"
#include <tercet/io/npy.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <complex>

using Catch::Matchers::ContainsSubstring;
using namespace tercet::test;

namespace {

/// Runs a line of the shell, with the program as $0 and `argument` as $1.
ProgramResult run_line(const std::string& line, const std::string& argument = "") {
  return run_program({"-c", line, built_file("tercet"), argument}, "/bin/sh");
}

} // namespace

TEST_CASE("info gives the version, backend, device and SIMD width") {
  const auto result = run_program({"info", "--json"});
  CHECK(result.status == 0);
  CHECK(result.err.empty());
  CHECK(run_program({"--version"}).out == "tercet " + result.text("/version") + '\n');
  CHECK_FALSE(result.text("/backend").empty());
  CHECK_FALSE(result.text("/device").empty());
  CHECK(result.number("/simd_width") >= 1);
}

TEST_CASE("the demo passes its checks") {
  const auto result = run_program({"demo", "--json"});
  CAPTURE(result.out, result.err);
  CHECK(result.status == 0);
  CHECK(result.text("/results/0/passed") == "true");
}

TEST_CASE("a variable that Kokkos cannot use is named") {
  for (const std::string setting :
       {"KOKKOS_DEVICE_ID=", "KOKKOS_DEVICE_ID=-1", "KOKKOS_DEVICE_ID=one", "KOKKOS_NUM_THREADS=0",
        "KOKKOS_NUM_THREADS=99999999999", "KOKKOS_MAP_DEVICE_ID_BY=", "KOKKOS_TUNE_INTERNALS=on"}) {
    const auto result = run_line(setting + R"( "$0" info)");
    CHECK(result.status == 2);
    CHECK_THAT(result.err, ContainsSubstring(setting.substr(0, setting.find('=')) + ": expected"));
  }
  if (const std::string backend = run_program({"info", "--json"}).text("/backend");
      backend == "Cuda" || backend == "HIP") {
    CHECK(run_line(R"(KOKKOS_DEVICE_ID=99 "$0" info)").status == 2);
    CHECK(run_line(R"(CUDA_VISIBLE_DEVICES=-1 HIP_VISIBLE_DEVICES=-1 "$0" info)").status == 2);
  }
}

TEST_CASE("no more threads are used than Kokkos and OpenMP allow") {
  if (run_program({"info", "--json"}).text("/backend") != "OpenMP") {
    SKIP("the backend has no threads on the CPU");
  }
  const auto threads = [](const std::string& settings) {
    return run_line(settings + R"( "$0" info --json)").number("/concurrency");
  };
  CHECK(threads("OMP_NUM_THREADS=513") == 512);
  CHECK(threads("KOKKOS_NUM_THREADS=3 OMP_NUM_THREADS=1 OMP_DYNAMIC=true") == 3);
  CHECK(threads("KOKKOS_NUM_THREADS=3 OMP_THREAD_LIMIT=2") == 2);
}

TEST_CASE("of the tasks that Slurm starts without MPI, only the first works") {
  const std::string task = R"( SLURM_NTASKS=2 "$0" md schedule "$1" --cutoff 3 --json)";
  const ScratchFolder folder;
  const std::string file = folder.write("a.xyz", "2\n\nO 0 0 0\nO 1 0 0\n");
  CHECK(run_line("SLURM_PROCID=0" + task, file).number("/atoms") == 2);
  const auto second = run_line("SLURM_PROCID=1" + task, file);
  CHECK(second.status == 0);
  CHECK(second.out.empty());
  CHECK_THAT(second.err, ContainsSubstring("rank 0 does all the work"));
}

TEST_CASE("input may come through a pipe") {
  const ScratchFolder folder;
  const auto piped = [](const std::string& file, const std::string& command) {
    const auto result = run_line(R"(cat "$1" | "$0" )" + command + " /dev/stdin --json", file);
    INFO(command << ": " << result.err);
    REQUIRE(result.status == 0);
    return result;
  };
  const std::string xyz = folder.write("xyz", "2\n\nO 0 0 0\nO 1 0 0\n");
  CHECK(piped(xyz, "md schedule --format xyz --cutoff 3").number("/atoms") == 2);
  CHECK(piped(folder.write("task", one_point_task), "grid replay").number("/results/0/tasks") == 1);
  const std::string molden = folder.write(
      "molden", "[Atoms] AU\nHe 1 2 0 0 0\n[GTO]\n1 0\ns 1\n1 1\n[MO]\nOccup= 2\n1 1\n");
  piped(molden, "grid density --shape 8 8 8 -o " + folder.path("density.npy"));

  std::vector<std::complex<double>> unit_links(16 * 36);
  for (std::size_t k = 0; k < unit_links.size(); ++k) {
    unit_links[k] = k % 9 % 4 == 0 ? 1 : 0;
  }
  const std::string links =
      folder.write("links", tercet::io::format_npy({2, 2, 2, 2, 4, 3, 3}, unit_links));
  CHECK(piped(links, "lattice spectrum --mass 1 --source 0 0 0 1").number("/plaquette") == 1);
}
