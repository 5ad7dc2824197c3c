// SPDX-License-Identifier: BSD-3-Clause

#include "cli/lattice/parameters.hpp"

#include "cli/lattice/commands.hpp"

#include <algorithm>

namespace tercet::cli {
namespace {

template <class T>
Value reported(const T& value) {
  return value;
}

Value reported(const std::array<int, 4>& values) {
  return std::vector<std::int64_t>(values.begin(), values.end());
}

Value reported(const std::array<double, 4>& values) {
  return std::vector<double>(values.begin(), values.end());
}

void complete(const std::string& path, const char* option, const std::vector<int>& given,
              std::optional<std::array<int, 4>>& stated) {
  if (given.empty()) {
    return;
  }
  const std::array values = four_of(option, given);
  const std::array<int, 4> expected = stated.value_or(values);
  require(values == expected, option, ": expected ", coordinates_text(expected), ", as ", path,
          " states, got ", coordinates_text(values));
  stated = values;
}

} // namespace

std::vector<Option> with_fermion_options(std::vector<Option> options, FermionArguments& args) {
  options.insert(options.end(),
                 {{.name = "--basis",
                   .help = "The gamma basis of files that state none",
                   .value = &args.basis,
                   .choices = io::basis_names()},
                  {.name = "--source",
                   .help = "x y z t of the source, for files that state none",
                   .value = &args.source},
                  {.name = "--boundary",
                   .help = "The quarks' signs along x y z t, for files that state none",
                   .value = &args.boundary}});
  return options;
}

io::FermionMetadata metadata_of(const io::LatticeFile& file, std::size_t field,
                                const FermionArguments& args) {
  const io::StoredField& stored = file.header().fields[field];
  io::FermionMetadata metadata = stored.metadata;
  if (!args.basis.empty()) {
    const std::string stated = metadata.basis.value_or(args.basis);
    require(stored.basis_is_assumed || stated == args.basis, "--basis: expected ", stated, ", as ",
            file.path(), " states, got ", args.basis);
    metadata.basis = args.basis;
  }
  complete(file.path(), "--source", args.source, metadata.source);
  complete(file.path(), "--boundary", args.boundary, metadata.boundary);
  io::check_metadata("--", metadata, file.header().dims);
  return metadata;
}

void report_metadata(const io::FermionMetadata& metadata, Report& report,
                     const std::string& prefix) {
  io::for_each_parameter(metadata, [&](const char* name, const auto& member) {
    if (member) {
      report.set(prefix + name, reported(*member));
    }
  });
}

} // namespace tercet::cli
