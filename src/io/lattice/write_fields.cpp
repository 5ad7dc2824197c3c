// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/io/lattice_fields.hpp>

#include "io/lattice/blocks.hpp"
#include "io/lattice/sites.hpp"

#include <tercet/lattice/convert.hpp>
#include <tercet/lattice/slices.hpp>

namespace tercet::io {
namespace {

LatticeOutput output_for(const std::string& path, const lattice::Partition& partition,
                         Content content, const WriteOptions& options) {
  return {options.format.empty() ? format_by_ending(path, content) : options.format,
          dims_of(partition.whole()), content, options.bits};
}

std::vector<std::complex<double>> download(const ExecutionSpace& exec,
                                           const View<const Kokkos::complex<double>*>& piece) {
  const auto numbers = to_host(exec, piece);
  return {numbers.begin(), numbers.end()};
}

/// Passes pieces on to a file, and refuses to finish it if its bits would lose a time slice.
class GuardedWriter {
public:
  GuardedWriter(LatticeWriter& file, bool narrows)
      : file_(file), narrows_(narrows),
        meter_(file.output().dims, file.block(), numbers_per_site(file.output().content)) {}

  void append(std::int64_t first_site, std::span<const std::complex<double>> numbers) {
    if (narrows_) {
      meter_.add(first_site, numbers);
    }
    file_.append(numbers);
  }

  void finish(const std::string& name, const std::optional<LinkAverages>& links = std::nullopt) {
    if (narrows_) {
      lattice::require_storable(name, meter_.sizes(), lattice::Precision::float32);
    }
    file_.finish(links);
  }

private:
  LatticeWriter& file_;
  bool narrows_;
  SliceMeter meter_;
};

} // namespace

void write_gauge_field(const ExecutionSpace& exec, const std::string& path,
                       const lattice::ConstGaugeField& gauge, const WriteOptions& options) {
  const lattice::Partition& partition = gauge.partition();
  partition.ranks().together([&] {
    LatticeWriter file(path, output_for(path, partition, Content::gauge, options),
                       block_of(partition));
    const Index per_slice = 36 * gauge.geometry().slice_volume();
    double trace = 0;
    for (Index t = 0; t < gauge.geometry().t; ++t) {
      const auto links = download(
          exec, Kokkos::subview(gauge.links(), std::pair(t * per_slice, (t + 1) * per_slice)));
      for (Index link = 0; link < per_slice; link += 9) {
        trace += (links[link] + links[link + 4] + links[link + 8]).real();
      }
      file.append(links);
    }
    // A header states only the mean over all planes.
    const double mean = plaquette(exec, gauge);
    file.finish(
        LinkAverages{mean, mean, partition.sum(trace) / (12.0 * partition.whole().volume())});
  });
}

LatticeWriter start_propagator_file(const lattice::Partition& partition, const std::string& path,
                                    FermionMetadata metadata, const WriteOptions& options) {
  metadata.basis = metadata.basis.value_or(name_of(lattice::Basis::degrand_rossi));
  return on_all_ranks(partition.ranks(), [&] {
    LatticeOutput output = output_for(path, partition, Content::propagator, options);
    output.metadata = metadata;
    return LatticeWriter(path, output, block_of(partition));
  });
}

void write_propagator(const ExecutionSpace& exec, LatticeWriter& file,
                      const lattice::ConstPropagator& quark, const Progress& progress) {
  file.block().ranks.together([&] {
    const lattice::Geometry& g = quark.geometry();
    const lattice::Basis basis = basis_of(file.output().metadata, lattice::Basis::degrand_rossi);
    require(file.output().content == Content::propagator && dims_of(g) == file.block().extents,
            file.path(), ": expected a file that was started for a propagator on ", g);
    require(quark.basis() == basis, file.path(), ": expected a propagator in the file's basis, ",
            basis, ", got ", quark.basis());
    GuardedWriter writer(file, file.output().bits == 32);
    const Index sites = Index{g.x} * g.y;
    const auto piece = allocate<Kokkos::complex<double>*>(exec, "tercet::io::piece", 144 * sites);
    for (Index first = 0; first < g.volume(); first += sites) {
      if (progress) {
        progress(static_cast<double>(first) / static_cast<double>(g.volume()));
      }
      export_propagator_sites(exec, quark, first, piece);
      writer.append(first, download(exec, piece));
    }
    writer.finish(file.path());
  });
}

void write_propagator(const ExecutionSpace& exec, const std::string& path,
                      const lattice::ConstPropagator& quark, FermionMetadata metadata,
                      const WriteOptions& options) {
  metadata.basis = metadata.basis.value_or(name_of(quark.basis()));
  LatticeWriter file = start_propagator_file(lattice::Partition(quark.geometry()), path,
                                             std::move(metadata), options);
  write_propagator(exec, file, quark);
}

FieldSummary copy_field(const LatticeFile& file, std::size_t index, const std::string& path,
                        const LatticeOutput& output, const Progress& progress) {
  const LatticeHeader& header = file.header();
  require(index < header.fields.size() && output.content == header.fields[index].content &&
              output.dims == header.dims,
          path, ": expected the extents and the content of field ", index, " of ", file.path());
  LatticeWriter copy(path, output);
  GuardedWriter writer(copy, output.bits < header.fields[index].bits());
  FieldSummary summary = file.read(
      index, [&](std::int64_t first, auto numbers) { writer.append(first, numbers); }, progress);
  writer.finish(file.path(), summary.links);
  return summary;
}

} // namespace tercet::io
