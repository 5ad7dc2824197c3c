#pragma once

#include "cli/module.hpp"
#include "io/lattice_file.hpp"

#include <tercet/lattice/partition.hpp>
#include <tercet/lattice/storage.hpp>

namespace tercet::cli {

/// The choices of --storage.
std::vector<std::string> storage_names();

/// The precision that one of those names stands for.
lattice::Precision precision_named(const std::string& storage);

/// --process-grid.
Option process_grid_option(std::vector<int>& grid);

/// The lattice on `ranks()`, cut as that option says.
lattice::Partition partition_of(const lattice::Geometry& whole, const std::vector<int>& grid);

/// Adds `process_grid`, if there are several ranks.
void report_process_grid(const lattice::Partition& partition, Report& report);

/// This rank's part of a file.
io::LatticeBlock block_of(const lattice::Partition& partition);

/// LatticeFile::read with a progress bar.
io::FieldSummary read_with_progress(const io::LatticeFile& file, std::size_t field,
                                    const io::SiteSink& sink,
                                    const std::optional<io::LatticeBlock>& block = std::nullopt);

/// The bits of a real in the field's widest record.
int bits_of(const io::StoredField& field);

/// The file's lattice, whose extents must be even.
lattice::Geometry geometry_of(const io::LatticeFile& file);

/// Copies numbers of a file into a View from its element `first` on, and waits.
void upload(const ExecutionSpace& exec, std::span<const std::complex<double>> numbers,
            const View<Kokkos::complex<double>*>& to, Index first);

/// Of one site of a field with four spins.
double spinor_bytes(lattice::Precision precision);

/// Measures each time slice of a field while its sites stream by, before any storage rounds them.
class SliceMeter {
public:
  SliceMeter(const io::Dims& dims, io::LatticeBlock block, int numbers_per_site);

  /// Takes consecutive sites of the block.
  void add(Index first, std::span<const std::complex<double>> numbers);

  /// Collective. The mean magnitude of the reals on each slice.
  [[nodiscard]] std::vector<double> sizes() const;

private:
  io::LatticeBlock block_;
  Index per_site_;
  double reals_per_slice_;
  std::vector<double> sums_;
};

/// Such as "3 1 2 5".
std::string coordinates_text(const std::array<int, 4>& values);

/// Such as "32^3x64".
std::string size_text(const lattice::Geometry& geometry);

/// The rows of the solver in `tercet bench lattice` whose names hold the text `only`.
std::vector<BenchRow> solver_bench(const lattice::Partition& partition, const std::string& only);

/// The row of the solver in `tercet demo`.
DemoRow spectrum_demo();

/// The parts of lattice_module().
Command lattice_contract_command();
Command lattice_convert_command();
Command lattice_correlators_command();
Command lattice_info_command();
Command lattice_spectrum_command();
std::vector<DemoRow> lattice_demo();
Bench lattice_bench();

} // namespace tercet::cli
