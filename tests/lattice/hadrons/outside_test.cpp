// SPDX-License-Identifier: BSD-3-Clause

#include "lattice/hadrons/outside_answers.hpp"

namespace tercet::lattice::test {

TEST_CASE("it gives lalibe's 700 mesons and baryons", "[data]") {
  check_lalibe_two_point(Ranks());
}

TEST_CASE("it gives lalibe's sequential source and currents", "[data]") {
  check_lalibe_three_point(Ranks());
}

TEST_CASE("it gives the pion's three-point function of NumPy", "[data]") {
  check_pion_three_point(Ranks());
}

TEST_CASE("it gives Chroma's smeared sinks and mixed mesons", "[data]") {
  check_chroma_two_point(Ranks());
}

TEST_CASE("it gives Chroma's sequential sources and propagators", "[data]") {
  check_chroma_sequential(Ranks());
}

TEST_CASE("it gives Chroma's stout and APE links", "[data]") {
  check_chroma_links(Ranks());
}

} // namespace tercet::lattice::test
