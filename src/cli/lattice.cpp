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

io::FieldSummary read_with_progress(const io::LatticeFile& file, std::size_t field,
                                    const io::SiteSink& sink) {
  std::int64_t shown = -1;
  return file.read(field, [&](std::int64_t first, std::span<const std::complex<double>> numbers) {
    if (const std::int64_t percent = 100 * first / file.header().volume(); percent != shown) {
      shown = percent;
      progress('[' + std::string(percent / 5, '#') + std::string(20 - percent / 5, '.') + "] " +
               std::to_string(percent) + "% of " +
               io::name_of(file.header().fields[field].content));
    }
    sink(first, numbers);
  });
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
