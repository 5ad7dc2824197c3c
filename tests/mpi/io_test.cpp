// SPDX-License-Identifier: BSD-3-Clause

#include "lattice/fixtures.hpp"
#include "support/files.hpp"
#include "world.hpp"

#include <tercet/io.hpp>

namespace tercet::lattice::test {

TEST_CASE("ranks write and read their blocks of the files of one process") {
  const ExecutionSpace exec;
  const Ranks ranks = tercet::test::world();
  const tercet::test::ScratchFolder own;
  const std::string start = own.path("shared");
  const std::vector<char> first = ranks.gather(std::vector(start.begin(), start.end())).front();
  const std::string shared(first.begin(), first.end());
  const Partition partition(ranks, {4, 4, 2, 12});
  const GaugeField gauge = random_gauge_field(exec, partition, 0.3, 1);
  const GaugeField whole = random_gauge_field(exec, partition.whole(), 0.3, 1);

  for (const char* ending : {".nersc", ".lime"}) {
    io::write_gauge_field(exec, shared + ending, gauge);
    CHECK(to_host(exec, io::read_gauge_field(exec, shared + ending).links()) ==
          to_host(exec, whole.links()));
    CHECK(to_host(exec, io::read_gauge_field(exec, ranks, shared + ending).links()) ==
          to_host(exec, gauge.links()));
  }

  const Propagator quark = solve_propagator(exec, gauge, chroma_parameters(1.0));
  io::LatticeWriter file = io::start_propagator_file(partition, shared + ".scidac", {});
  write_propagator(exec, file, quark);
  CHECK(numbers_of(read_propagator(exec, partition, io::LatticeFile(shared + ".scidac"))) ==
        numbers_of(quark));
  CHECK_THROWS_WITH(io::read_gauge_field(exec, ranks, shared + ".scidac"),
                    ContainsSubstring("expected a gauge field"));
}

} // namespace tercet::lattice::test
