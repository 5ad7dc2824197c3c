// SPDX-License-Identifier: BSD-3-Clause

// `tercet lattice contract` and `tercet bench lattice`, run as a user runs them.

#include "cli/lattice/file_fixtures.hpp"

#include <tercet/io/npz.hpp>

namespace tercet::test {
namespace {

// A folder with x.npy and y.npy, which start as zeros on a 4x2x2x6 lattice.
struct Job {
  Job() {
    write("x.npy", shape, zeros);
    write("y.npy", shape, zeros);
  }

  void write(const std::string& name, const io::Shape& extents, const Numbers& numbers) const {
    io::write_npy(folder.path(name), extents, numbers);
  }

  [[nodiscard]] ProgramResult run(Words words) const {
    words.insert(words.begin(),
                 {"lattice", "contract", folder.path("x.npy"), folder.path("y.npy"), "-o", out});
    return run_program(words);
  }

  void check_refused(const Words& words, const std::string& message) const {
    const ProgramResult result = run(words);
    CHECK(result.status == 2);
    CHECK_THAT(result.err, ContainsSubstring(message));
    CHECK_FALSE(std::filesystem::exists(out));
  }

  ScratchFolder folder;
  std::string out = folder.path("out.npy");
  io::Shape shape{6, 2, 2, 4, 4, 3};
  Numbers zeros = Numbers(std::size_t{96} * 12);
};

} // namespace

TEST_CASE("lattice contract puts a product at its column and site") {
  const Job job;
  Numbers x = job.zeros;
  Numbers y = job.zeros;
  x[12 * 37 + 3 * 1 + 2] = {0, 2}; // site 37 is site 5 of slice 2; spins 1 and 3
  y[12 * 37 + 3 * 3 + 2] = {4, 0};
  job.write("x.npy", job.shape, x);
  job.write("y.npy", job.shape, y);
  const auto check = [&](const Words& words, const io::Shape& shape, std::size_t place) {
    REQUIRE(job.run(words).status == 0);
    Numbers out = io::read_npy(job.out).values<Complex>(shape);
    CHECK(std::abs(out[place] - Complex(0, -8)) < 1e-5);
    out[place] = 0;
    CHECK(out == Numbers(out.size()));
  };
  check({"--kind", "plain"}, {16, 6, 2, 2, 4}, 7 * 96 + 37);
  check({"--kind", "gamma5", "--storage", "float"}, {16, 6, 2, 2, 4}, 15 * 96 + 37);
  check({"--kind", "tslice", "--t", "2", "--storage", "half"}, {16, 2, 2, 4}, 7 * 16 + 5);
  CHECK(job.run({"--json"}).text("/dims") == "[4,2,2,6]");
}

TEST_CASE("lattice contract refuses a bad --t") {
  const Job job;
  job.check_refused({"--kind", "tslice"}, "--t: expected a time slice from 0 to 5, got none");
  job.check_refused({"--kind", "tslice", "--t", "6"}, "got 6");
  job.check_refused({"--kind", "tslice", "--t", "-1"}, "got -1");
  job.check_refused({"--kind", "plain", "--t", "0"}, "only with --kind tslice");
}

TEST_CASE("lattice contract refuses bad shapes") {
  const Job job;
  job.write("y.npy", {4, 2, 2, 6, 4, 3}, job.zeros);
  job.check_refused({}, "y.npy");
  job.write("x.npy", {6, 2, 2, 4, 3, 4}, job.zeros);
  job.check_refused({}, "x.npy: expected the shape (t, z, y, x, 4, 3), got (6, 2, 2, 4, 3, 4)");
  job.write("x.npy", {3, 4, 2, 4, 4, 3}, job.zeros);
  job.check_refused({}, "x.npy: expected even, positive extents");
}

TEST_CASE("lattice contract refuses numbers that are or would become infinite") {
  const Job job;
  Numbers numbers = job.zeros;
  numbers[12 * 37 + 5] = {0, std::nan("")};
  job.write("y.npy", job.shape, numbers);
  job.check_refused({}, "nan) at index (2, 0, 1, 1, 1, 2)");
  numbers[12 * 37 + 5] = 1e100;
  job.write("y.npy", job.shape, numbers);
  job.check_refused({"--storage", "half"}, "y.npy: expected numbers that are finite in float");
  numbers[12 * 37 + 5] = 1e30;
  job.write("x.npy", job.shape, numbers);
  job.write("y.npy", job.shape, numbers);
  job.check_refused({"--storage", "float"}, "the result overflows");
}

TEST_CASE("lattice contract gives the golden answers", "[data]") {
  const io::Npz golden(data_path("lattice/data/contract_golden.npz"));
  const Job job;
  job.write("x.npy", golden.array("x").shape(), golden.array("x").values<Complex>());
  job.write("y.npy", golden.array("y").shape(), golden.array("y").values<Complex>());
  for (const Words& words : {Words{"--kind", "plain"}, Words{"--kind", "gamma5"},
                             Words{"--kind", "tslice", "--t", "3"}}) {
    REQUIRE(job.run(words).status == 0);
    const io::Array answer = golden.array(words[1]);
    const Numbers expected = answer.values<Complex>();
    const Numbers out = io::read_npy(job.out).values<Complex>(answer.shape());
    double error = 0;
    for (std::size_t i = 0; i < out.size(); ++i) {
      error += std::norm(out[i] - expected[i]);
    }
    CHECK(std::sqrt(error) < 1e-12);
  }
}

TEST_CASE("bench lattice runs every row") {
  const Words words{"bench", "lattice", "--dims", "4", "4", "4", "4", "--json"};
  const ProgramResult all = run_program(words);
  CHECK(all.text("/results/0/name") == "lattice contract double");
  CHECK_THAT(all.out, ContainsSubstring("lattice 16 mesons x 33 momenta float"));
  Words none = words;
  none.insert(none.end(), {"--only", "hop scotch"});
  CHECK_THAT(run_program(none).err, ContainsSubstring("--only: expected"));
}

TEST_CASE("bench lattice refuses bad extents") {
  const ProgramResult odd = run_program({"bench", "lattice", "--dims", "4", "4", "4", "5"});
  CHECK(odd.status == 2);
  CHECK_THAT(odd.err, ContainsSubstring("got 4x4x4x5"));
  CHECK(run_program({"bench", "lattice", "--dims", "4", "4"}).status == 2);
}

} // namespace tercet::test
