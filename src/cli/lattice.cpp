// The lattice module's place in the program, and what its commands share.

#include "cli/lattice.hpp"

#include <tercet/core/views.hpp>

#include <algorithm>
#include <sstream>

namespace tercet::cli {

std::vector<std::string> storage_names() {
  return {"double", "float", "half", "quarter"};
}

lattice::Precision precision_named(const std::string& storage) {
  const auto names = storage_names();
  return static_cast<lattice::Precision>(std::ranges::find(names, storage) - names.begin());
}

Option process_grid_option(std::vector<int>& grid) {
  return {"--process-grid",
          "Under mpirun, the ranks along x y z t; by default with the least surface", &grid};
}

lattice::Partition partition_of(const lattice::Geometry& whole, const std::vector<int>& grid) {
  if (grid.empty()) {
    return {ranks(), whole};
  }
  detail::require(grid.size() == 4, "--process-grid: expected x y z t, got ", grid.size(),
                  " numbers");
  return {ranks(), whole, lattice::Coordinates{grid[0], grid[1], grid[2], grid[3]}};
}

void report_process_grid(const lattice::Partition& partition, Report& report) {
  if (partition.ranks().size() > 1) {
    report.set("process_grid",
               std::vector<std::int64_t>(partition.grid().begin(), partition.grid().end()));
  }
}

io::LatticeBlock block_of(const lattice::Partition& partition) {
  const lattice::Geometry& g = partition.local();
  return {partition.ranks(), partition.origin(), {g.x, g.y, g.z, g.t}};
}

io::FieldSummary read_with_progress(const io::LatticeFile& file, std::size_t field,
                                    const io::SiteSink& sink,
                                    const std::optional<io::LatticeBlock>& block) {
  const io::LatticeBlock part = block.value_or(io::LatticeBlock{{}, {}, file.header().dims});
  std::int64_t shown = -1;
  const auto show = [&](std::int64_t first, std::span<const std::complex<double>> numbers) {
    if (const std::int64_t percent = 100 * first / part.volume(); percent != shown) {
      shown = percent;
      progress('[' + std::string(percent / 5, '#') + std::string(20 - percent / 5, '.') + "] " +
               std::to_string(percent) + "% of " +
               io::name_of(file.header().fields[field].content));
    }
    sink(first, numbers);
  };
  return file.read(field, show, part);
}

int bits_of(const io::StoredField& field) {
  return std::ranges::max(field.records, {}, &io::LatticeRecord::bits).bits;
}

lattice::Geometry geometry_of(const io::LatticeFile& file) {
  const io::Dims& dims = file.header().dims;
  const lattice::Geometry geometry{dims[0], dims[1], dims[2], dims[3]};
  detail::require(std::ranges::all_of(dims, [](int extent) { return extent % 2 == 0; }),
                  file.path(), ": expected even extents, got ", geometry);
  return geometry;
}

void upload(const ExecutionSpace& exec, std::span<const std::complex<double>> numbers,
            const View<Kokkos::complex<double>*>& to, Index first) {
  const std::size_t reals = 2 * numbers.size();
  Kokkos::deep_copy(
      exec, View<double*>(reinterpret_cast<double*>(to.data() + first), reals),
      detail::HostSpan<const double>(reinterpret_cast<const double*>(numbers.data()), reals));
  exec.fence("tercet::cli::upload");
}

double spinor_bytes(lattice::Precision precision) {
  return 24 * lattice::detail::bytes_per_real(precision) +
         (precision >= lattice::Precision::half ? 4 : 0);
}

SliceMeter::SliceMeter(const io::Dims& dims, io::LatticeBlock block, int numbers_per_site)
    : block_(std::move(block)), per_site_(numbers_per_site),
      reals_per_slice_(2.0 * numbers_per_site * dims[0] * dims[1] * dims[2]), sums_(dims[3]) {}

void SliceMeter::add(Index first, std::span<const std::complex<double>> numbers) {
  const Index slice_sites = block_.volume() / block_.extents[3];
  for (Index site = 0; site < std::ssize(numbers) / per_site_; ++site) {
    double sum = 0;
    for (const std::complex<double>& z : numbers.subspan(site * per_site_, per_site_)) {
      sum += std::abs(z.real()) + std::abs(z.imag());
    }
    sums_[block_.origin[3] + (first + site) / slice_sites] += sum;
  }
}

std::vector<double> SliceMeter::sizes() const {
  std::vector<double> sizes = sums_;
  block_.ranks.sum_each(sizes);
  for (double& size : sizes) {
    size /= reals_per_slice_;
  }
  return sizes;
}

std::string coordinates_text(const std::array<int, 4>& values) {
  std::ostringstream text;
  text << values[0] << ' ' << values[1] << ' ' << values[2] << ' ' << values[3];
  return text.str();
}

std::string size_text(const lattice::Geometry& g) {
  std::ostringstream text;
  if (g.x == g.y && g.y == g.z) {
    text << g.x << "^3x" << g.t;
  } else {
    text << g;
  }
  return text.str();
}

Module lattice_module() {
  return {.name = "lattice",
          .summary = "Fields, files, solvers and correlators of lattice QCD",
          .commands = {lattice_info_command(), lattice_convert_command(),
                       lattice_spectrum_command(), lattice_correlators_command(),
                       lattice_contract_command()},
          .demo = lattice_demo,
          .bench = lattice_bench()};
}

} // namespace tercet::cli
