// SPDX-License-Identifier: BSD-3-Clause

// Gauge fields and propagators to and from their files.

#include "bindings.hpp"
#include "lattice/names.hpp"

#include <tercet/io/lattice_fields.hpp>

#include <nanobind/stl/filesystem.h>

namespace tercet::python {
namespace {

using Path = std::filesystem::path;

void check_while_passing(double /*share*/) {
  checkpoint();
}

lattice::ConstGaugeField read_gauge(const Path& path) {
  return call({}, [&](const ExecutionSpace& exec) -> lattice::ConstGaugeField {
    const io::LatticeFile file(path.string());
    return read_gauge_field(exec, lattice::Partition(geometry_of(file)), file, check_while_passing);
  });
}

void write_gauge(const Path& path, const lattice::ConstGaugeField& gauge, const std::string& format,
                 int bits) {
  call({}, [&](const ExecutionSpace& exec) {
    io::write_gauge_field(exec, path.string(), gauge, {format, bits});
  });
}

/// Returns the propagator, and the parameters that its files state.
std::tuple<lattice::Propagator, nb::dict> read_quark(const std::vector<Path>& paths,
                                                     const std::optional<std::string>& storage,
                                                     const std::optional<std::string>& basis) {
  io::PropagatorOptions options{.progress = check_while_passing};
  if (storage) {
    options.precision = storage_named(*storage);
  }
  if (basis) {
    options.file_basis = basis_named(*basis);
  }
  io::FermionMetadata metadata;
  const lattice::Propagator quark = call({}, [&](const ExecutionSpace& exec) {
    const std::vector<io::LatticeFile> files =
        io::open_propagators(std::vector<std::string>(paths.begin(), paths.end()));
    require(files.size() == 1, "path: expected one propagator, got ", files.size());
    const io::StoredField& stored = files[0].header().fields[0];
    metadata = stored.metadata;
    require(!basis || stored.basis_is_assumed || metadata.basis.value_or(*basis) == *basis,
            "basis: expected ", metadata.basis.value_or(""), ", as ", files[0].path(),
            " states, got ", basis.value_or(""));
    return read_propagator(exec, lattice::Partition(geometry_of(files[0])), files[0], options);
  });
  metadata.basis.reset();
  nb::dict parameters;
  io::for_each_parameter(metadata, [&](const char* name, const auto& member) {
    if (member) {
      parameters[name] = *member;
    }
  });
  return {quark, parameters};
}

void write_quark(const Path& path, const lattice::Propagator& quark, const nb::dict& parameters,
                 const std::string& format, int bits) {
  io::FermionMetadata metadata;
  io::for_each_parameter(metadata, [&](const char* name, auto& member) {
    require(!parameters.contains(name) || nb::try_cast(parameters[name], member), "parameters: '",
            name, "' has a wrong type");
  });
  metadata.basis = io::name_of(quark.basis());
  call({}, [&](const ExecutionSpace& exec) {
    io::LatticeWriter file = start_propagator_file(lattice::Partition(quark.geometry()),
                                                   path.string(), metadata, {format, bits});
    write_propagator(exec, file, quark, check_while_passing);
  });
}

} // namespace

void bind_lattice_files(nb::module_& native) {
  native.def("read_gauge", read_gauge);
  native.def("write_gauge", write_gauge);
  native.def("read_propagator", read_quark);
  native.def("write_propagator", write_quark);
}

} // namespace tercet::python
