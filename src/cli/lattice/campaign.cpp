// SPDX-License-Identifier: BSD-3-Clause

// Several gauge files, sources or masses in one process.

#include "cli/lattice/averages.hpp"
#include "cli/lattice/commands.hpp"
#include "cli/lattice/configuration.hpp"
#include "cli/lattice/parameters.hpp"
#include "cli/lattice/saved_result.hpp"

#include <filesystem>
#include <iomanip>
#include <set>
#include <sstream>

namespace tercet::cli {
namespace {

/// Refuses a wrong file before any time is spent. A pipe can be read only once, so it must wait.
void check_gauge_files(const Spectrum& spectrum, const lattice::Geometry& geometry) {
  for (const std::string& path : spectrum.gauge_files) {
    if (std::error_code error; !std::filesystem::is_other(path, error)) {
      const io::LatticeFile file(path);
      const io::Content content = file.header().fields.front().content;
      require(content == io::Content::gauge, path,
              ": expected a gauge field, got: ", name_of(content));
      require(geometry_of(file) == geometry, path, ": expected the extents of ",
              spectrum.gauge_files.front(), ", ", geometry, ", got ", geometry_of(file));
    }
  }
}

/// Gathers the measurements, one configuration after the other.
class Campaign {
public:
  Campaign(const Spectrum& spectrum, lattice::Partition partition)
      : spectrum_(spectrum), partition_(std::move(partition)), samples_(spectrum.quarks.size()) {}

  void add(const io::LatticeFile& file, Report& report) {
    std::ostringstream heading;
    heading << "File " << table_.rows.size() + 1 << " of " << spectrum_.gauge_files.size();
    const lattice::GaugeField gauge =
        read_gauge_field(exec_, partition_, file, progress_bar(heading.str()));
    std::ostringstream links;
    links << std::hex << std::setfill('0') << std::setw(16) << fingerprint(exec_, gauge);
    // A repeated configuration would bias the means and shrink their errors.
    const bool repeated = !fingerprints_.insert(links.str()).second;

    std::optional<Configuration> configuration;
    int measured = 0;
    int resumed = 0;
    for (std::size_t m = 0; m < spectrum_.quarks.size() && !repeated; ++m) {
      std::vector<Correlators> of_sources;
      for (const Quark& quark : spectrum_.quarks[m]) {
        const SavedResult saved(spectrum_, partition_.whole(), links.str(), quark);
        if (const std::optional<Correlators> found = saved.load()) {
          of_sources.push_back(*found);
          ++resumed;
          continue;
        }
        const Measurement result = about(name_of(file, quark), [&] {
          Configuration& ready =
              configuration ? *configuration : configuration.emplace(exec_, spectrum_, gauge);
          return ready.measure(quark, heading.str() + ", quark " +
                                          std::to_string(measured + resumed + 1) + ": ");
        });
        solve_seconds_ += result.solve_seconds;
        if (!result.converged()) {
          report.fail(name_of(file, quark) + ": " +
                      describe_failure(result.solves, spectrum_.solver) +
                      "; this mass gets no averages");
          break;
        }
        saved.save(result.correlators);
        of_sources.push_back(result.correlators);
        ++measured;
      }
      if (of_sources.size() == spectrum_.quarks[m].size() && ranks().rank() == 0) {
        samples_[m].push_back(source_average(spectrum_, of_sources));
      }
    }
    table_.rows.push_back(
        {file.path(), plaquette(exec_, gauge), links.str(), measured, resumed, repeated});
  }

  void report_all(Report& report) const {
    const lattice::Geometry& g = partition_.whole();
    report.set_table("configurations", table_);
    report.set("distinct_configurations", fingerprints_.size());
    report.set("results", spectrum_.results);
    report.set("converged", report.failures().empty());
    report.set("dims", std::vector<std::int64_t>{g.x, g.y, g.z, g.t});
    report_process_grid(partition_, report);
    io::FermionMetadata shared = spectrum_.quarks.front().front().metadata;
    shared.mass.reset();
    shared.source.reset();
    report_metadata(shared, report);
    spectrum_.report_sink("sink_distance", spectrum_.sink_distance(g.t), report);
    report.set("solve_seconds", Seconds{solve_seconds_});
    Table sources{{"source"}};
    for (const Quark& quark : spectrum_.quarks.front()) {
      sources.rows.push_back(
          {std::vector<std::int64_t>(quark.source.at.begin(), quark.source.at.end())});
    }
    report.set_table("sources", std::move(sources));
    if (ranks().rank() == 0) {
      report_averages(spectrum_, samples_, fingerprints_.size(), report);
    }
  }

private:
  static std::string name_of(const io::LatticeFile& file, const Quark& quark) {
    std::ostringstream name;
    name << file.path() << ", mass " << quark.metadata.mass.value_or(0) << ", source "
         << coordinates_text(quark.source.at);
    return name.str();
  }

  const Spectrum& spectrum_;
  ExecutionSpace exec_;
  lattice::Partition partition_;
  std::vector<std::vector<Correlators>> samples_; // [mass][configuration], on the first rank
  Table table_{{"file", "plaquette", "fingerprint", "measured", "resumed", "repeated"}, {}, 8};
  std::set<std::string> fingerprints_;
  double solve_seconds_ = 0;
};

} // namespace

void run_campaign(const Spectrum& spectrum, Report& report) {
  const io::LatticeFile first(spectrum.gauge_files.front());
  const lattice::Geometry geometry = geometry_of(first);
  spectrum.validate(geometry);
  check_gauge_files(spectrum, geometry);
  Campaign campaign(spectrum, partition_of(geometry, spectrum.process_grid));
  campaign.add(first, report);
  for (std::size_t i = 1; i < spectrum.gauge_files.size(); ++i) {
    campaign.add(io::LatticeFile(spectrum.gauge_files[i]), report);
  }
  campaign.report_all(report);
}

} // namespace tercet::cli
