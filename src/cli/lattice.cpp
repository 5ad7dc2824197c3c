// The lattice module's place in the program, and what its commands share.

#include "cli/lattice.hpp"

#include <algorithm>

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

Module lattice_module() {
  return {.name = "lattice",
          .summary = "Fields, files and correlators of lattice QCD",
          .commands = {lattice_info_command(), lattice_convert_command(),
                       lattice_correlators_command(), lattice_contract_command()},
          .demo = lattice_demo,
          .bench = lattice_bench()};
}

} // namespace tercet::cli
