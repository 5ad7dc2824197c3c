// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/io/lattice_fields.hpp>

#include "io/lattice/blocks.hpp"
#include "io/lattice/sites.hpp"

#include <tercet/lattice/convert.hpp>
#include <tercet/lattice/slices.hpp>

namespace tercet::io {
namespace {

using Number = Kokkos::complex<double>;
using Numbers = std::span<const std::complex<double>>;

/// Copies numbers to device memory, and fences, since the file's buffer is used again.
void upload(const ExecutionSpace& exec, Numbers numbers, Number* to) {
  const std::size_t reals = 2 * numbers.size();
  Kokkos::deep_copy(exec, View<double*>(reinterpret_cast<double*>(to), reals),
                    tercet::detail::HostSpan<const double>(
                        reinterpret_cast<const double*>(numbers.data()), reals));
  exec.fence("tercet::io::upload");
}

const StoredField& first_field(const LatticeFile& file, Content expected,
                               const lattice::Partition& partition) {
  const StoredField& field = file.header().fields.front();
  require(field.content == expected, file.path(), ": expected a ", name_of(expected),
          ", got: ", name_of(field.content));
  require(geometry_of(file) == partition.whole(), file.path(), ": expected the extents ",
          partition.whole(), ", got ", geometry_of(file));
  return field;
}

SpinRotation rotation_between(lattice::Basis from, lattice::Basis to) {
  const lattice::SpinMatrix matrix = lattice::rotation_matrix(from, to);
  SpinRotation rotation{};
  for (int i = 0; i < 16; ++i) {
    rotation[i / 4][i % 4] = matrix[i / 4][i % 4].real();
  }
  return rotation;
}

void require_peak_at(const LatticeFile& file, const lattice::Coordinates& origin,
                     const PeakFinder& peaks) {
  if (const auto peak = peaks.distant_peak()) {
    const auto [x, y, z, t] = *peak;
    fail(file.path(),
         ": the file states no source, and the phases would be 1 at x y z = ", origin[0], ' ',
         origin[1], ' ', origin[2], ", but the propagator peaks at x y z t = ", x, ' ', y, ' ', z,
         ' ', t, "; give `source` or `origin`");
  }
}

lattice::Propagator read_block(const ExecutionSpace& exec, const lattice::Partition& partition,
                               const LatticeFile& file, const PropagatorOptions& options) {
  const StoredField& field = first_field(file, Content::propagator, partition);
  for (int mu = 0; options.origin && mu < 4; ++mu) {
    const int at = (*options.origin)[mu];
    require(at >= 0 && at < file.header().dims[mu], file.path(),
            ": expected an `origin` on the lattice ", partition.whole(), ", got the coordinate ",
            at);
  }
  const lattice::Basis from =
      options.file_basis.value_or(basis_of(field.metadata, lattice::Basis::degrand_rossi));
  const auto stored =
      field.bits() == 32 ? lattice::Precision::float32 : lattice::Precision::float64;
  const lattice::Propagator quark(exec, file.path(), partition.local(),
                                  options.precision.value_or(stored), options.basis.value_or(from));
  const bool narrows = quark.precision() > stored;
  const SpinRotation rotation = rotation_between(from, quark.basis());
  const LatticeBlock block = block_of(partition);
  SliceMeter meter(file.header().dims, block, 144);
  PeakFinder peaks(file.header().dims, block, options.origin.value_or(lattice::Coordinates{}));
  std::vector<std::complex<double>> rotated;
  View<Number*> room;
  const auto take = [&](Index first, Numbers numbers) {
    if (options.origin) {
      peaks.add(first, numbers);
    }
    if (from != quark.basis()) {
      rotated.assign(numbers.begin(), numbers.end());
      rotate_spins(rotation, rotated);
      numbers = rotated;
    }
    if (narrows) {
      meter.add(first, numbers);
    }
    if (room.size() < numbers.size()) {
      room = allocate<Number*>(exec, "tercet::io::piece", numbers.size());
    }
    upload(exec, numbers, room.data());
    import_propagator_sites(exec, View<const Number*>(room.data(), numbers.size()), first, quark);
  };
  file.read(0, take, block, options.progress);
  exec.fence("tercet::io::read_propagator");
  if (narrows) {
    lattice::require_storable(file.path(), meter.sizes(), quark.precision());
  }
  if (options.origin) {
    require_peak_at(file, *options.origin, peaks);
  }
  return quark;
}

} // namespace

lattice::Geometry geometry_of(const LatticeFile& file) {
  const Dims& dims = file.header().dims;
  const lattice::Geometry geometry{dims[0], dims[1], dims[2], dims[3]};
  require(std::ranges::all_of(dims, [](int extent) { return extent % 2 == 0; }), file.path(),
          ": expected even extents, got ", geometry);
  return geometry;
}

lattice::Basis basis_of(const FermionMetadata& metadata, lattice::Basis otherwise) {
  check_metadata("", {.basis = metadata.basis}, {1, 1, 1, 1});
  const std::vector<std::string> names = basis_names();
  return metadata.basis ? static_cast<lattice::Basis>(std::ranges::find(names, *metadata.basis) -
                                                      names.begin())
                        : otherwise;
}

std::string name_of(lattice::Basis basis) {
  const auto number = static_cast<std::size_t>(basis);
  require(number < basis_names().size(), "basis: expected a Basis, got ", number);
  return basis_names()[number];
}

lattice::GaugeField read_gauge_field(const ExecutionSpace& exec,
                                     const lattice::Partition& partition, const LatticeFile& file,
                                     const Progress& progress) {
  return on_all_ranks(partition.ranks(), [&] {
    const StoredField& field = first_field(file, Content::gauge, partition);
    const auto links =
        allocate<Number*>(exec, "tercet::io::links", 36 * partition.local().volume());
    const FieldSummary summary = file.read(
        0, [&](Index first, Numbers numbers) { upload(exec, numbers, links.data() + 36 * first); },
        block_of(partition), progress);
    lattice::GaugeField gauge(partition, links);
    if (!summary.links) { // No rank has seen the whole field, so the file has not checked it.
      verify_plaquette(file.path(), field, plaquette(exec, gauge));
    }
    return gauge;
  });
}

lattice::GaugeField read_gauge_field(const ExecutionSpace& exec, const Ranks& ranks,
                                     const std::string& path) {
  return on_all_ranks(ranks, [&] {
    const LatticeFile file(path);
    return read_gauge_field(exec, lattice::Partition(ranks, geometry_of(file)), file);
  });
}

lattice::GaugeField read_gauge_field(const ExecutionSpace& exec, const std::string& path) {
  return read_gauge_field(exec, Ranks(), path);
}

lattice::Propagator read_propagator(const ExecutionSpace& exec, const lattice::Partition& partition,
                                    const LatticeFile& file, const PropagatorOptions& options) {
  return on_all_ranks(partition.ranks(),
                      [&] { return read_block(exec, partition, file, options); });
}

lattice::Propagator read_propagator(const ExecutionSpace& exec, const std::string& path,
                                    const PropagatorOptions& options) {
  const LatticeFile file(path);
  return read_propagator(exec, lattice::Partition(geometry_of(file)), file, options);
}

} // namespace tercet::io
