// SPDX-License-Identifier: BSD-3-Clause

#include "cli/lattice/saved_result.hpp"

#include "cli/lattice/parameters.hpp"
#include "cli/shell/print.hpp"
#include <tercet/io/npy.hpp>

#include <zlib.h>

#include <filesystem>
#include <iomanip>
#include <sstream>

namespace tercet::cli {

SavedResult::SavedResult(const Spectrum& spectrum, const lattice::Geometry& g,
                         const std::string& links, const Quark& quark)
    : folder_(spectrum.results), shape_{momenta_and_rest(spectrum.hadrons), g.t} {
  for (const ChannelTable& table : spectrum.tables(g.t)) {
    shape_.channels += static_cast<int>(table.channels.size());
  }
  // Saved results are found by this text, so it may gain only entries that are absent by default.
  Report description;
  description.set("format", "tercet measurement 1");
  description.set("dims", std::vector<std::int64_t>{g.x, g.y, g.z, g.t});
  description.set("fingerprint", links);
  report_metadata(quark.metadata, description);
  spectrum.report_sink("sink_time", (quark.source.at[3] + spectrum.sink_distance(g.t)) % g.t,
                       description);
  description.set("residual", spectrum.solver.residual);
  std::vector<std::int64_t> momenta;
  for (const lattice::Momentum& p : shape_.momenta) {
    momenta.insert(momenta.end(), {p.x, p.y, p.z});
  }
  description.set("momenta", momenta);
  description_ = to_json(description);

  std::ostringstream name;
  name << links << '.' << std::hex << std::setfill('0') << std::setw(8)
       << crc32_z(0, reinterpret_cast<const Bytef*>(description_.data()), description_.size());
  stem_ = std::filesystem::path(folder_) / name.str();
}

std::vector<std::complex<double>> SavedResult::read_values() const {
  try {
    if (io::read_file(stem_ + ".json") == description_) {
      return io::read_npy(stem_ + ".npy")
          .values<std::complex<double>>(
              {std::ssize(shape_.momenta), shape_.slices, shape_.channels});
    }
    return {};
  } catch (const Error&) {
    return {}; // What is missing or damaged is measured again.
  }
}

std::optional<Correlators> SavedResult::load() const {
  std::vector<std::complex<double>> values;
  if (ranks().rank() == 0) {
    values = read_values();
    if (values.empty()) {
      std::error_code error;
      std::filesystem::create_directories(folder_, error);
      require(!error, "--results: cannot make the folder ", folder_, ": ", error.message());
      about("--results", [&] { io::require_writable(stem_ + ".npy"); });
    }
  }
  Correlators correlators = shape_;
  correlators.values = ranks().gather(values).front();
  return correlators.values.empty() ? std::nullopt : std::optional(correlators);
}

void SavedResult::save(const Correlators& correlators) const {
  if (ranks().rank() == 0) {
    io::write_npy(stem_ + ".npy", {std::ssize(shape_.momenta), shape_.slices, shape_.channels},
                  correlators.values);
    io::write_file(stem_ + ".json", {description_});
  }
}

} // namespace tercet::cli
