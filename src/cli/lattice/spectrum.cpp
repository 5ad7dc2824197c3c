// SPDX-License-Identifier: BSD-3-Clause

#include "cli/lattice/spectrum.hpp"

#include "cli/lattice/currents.hpp"

namespace tercet::cli {

void Spectrum::validate(const lattice::Geometry& g) const {
  require(!sink || (sink->t >= 0 && sink->t < g.t), "--sink-time: expected a time slice from 0 to ",
          g.t - 1, ", got ", sink ? sink->t : 0);
  for (const Quark& quark : quarks.front()) {
    io::check_metadata("--", quark.metadata, {g.x, g.y, g.z, g.t});
    const int t = quark.source.at[3];
    require(results.empty() || quark.parameters.boundary[3] != 0 || t + sink_distance(g.t) < g.t,
            "--sink-time: expected each sink after its source, since a Dirichlet boundary lies ",
            "between t = ", t, " and t = ", t + sink_distance(g.t) - g.t);
  }
}

int Spectrum::sink_distance(int slices) const {
  return sink ? (sink->t - quarks.front().front().source.at[3] + slices) % slices : 0;
}

std::vector<ChannelTable> Spectrum::tables(int slices) const {
  if (sink) {
    return {{"correlators", current_channels(sink->hadron, sink_distance(slices))}};
  }
  std::vector<ChannelTable> all{{"correlators", hadron_channels(true)}};
  if (sink_smear) {
    all.push_back({"correlators_smeared", hadron_channels(true)});
  }
  return all;
}

void Spectrum::report_sink(const char* key, int slice, Report& report) const {
  if (sink) {
    report.set("hadron", sink->hadron == lattice::Hadron::pion ? "pion" : "proton");
    report.set(key, slice);
  }
  if (sink_smear) {
    report.set("sink_smear", true);
  }
}

} // namespace tercet::cli
