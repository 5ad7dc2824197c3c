// SPDX-License-Identifier: BSD-3-Clause

// `tercet lattice info` and `tercet lattice convert`.

#include "cli/lattice/commands.hpp"
#include "cli/lattice/parameters.hpp"
#include "cli/shell/outputs.hpp"
#include <tercet/io/file.hpp>

#include <algorithm>
#include <filesystem>

namespace tercet::cli {
namespace {

struct ConvertArguments {
  std::vector<std::string> paths; // the inputs, and then the output
  std::string format;
  std::optional<int> bits;
  std::optional<int> field;
  FermionArguments fermion;
};

bool is_verified(const io::StoredField& field) {
  return std::ranges::all_of(field.records, &io::LatticeRecord::has_checksum);
}

Value checksum_of(const io::FieldSummary& summary) {
  const io::LatticeChecksum& first = summary.checksums.front();
  return summary.checksums.size() > 1 || first.kind == io::LatticeChecksum::Kind::none
             ? Value{}
             : Value(first.text());
}

void describe_file(const std::vector<std::string>& paths, Report& report) {
  const io::LatticeFile file = io::open_together(paths);
  const io::LatticeHeader& header = file.header();
  std::vector<io::FieldSummary> summaries;
  Table table{{"field", "content", "bits", "layout", "checksum_verified"}};
  for (const io::StoredField& field : header.fields) {
    table.rows.push_back({summaries.size(), io::name_of(field.content), field.records[0].bits,
                          field.layout, is_verified(field)});
    summaries.push_back(file.read(
        summaries.size(), [](std::int64_t, auto) {}, progress_bar(name_of(field.content))));
  }
  const io::StoredField& field = header.fields.front();
  const io::FieldSummary& summary = summaries.front();
  report.set("format", header.format);
  report.set("dims", std::vector<std::int64_t>(header.dims.begin(), header.dims.end()));
  report.set("content", io::name_of(field.content));
  report.set("bits", field.records[0].bits);
  report.set("layout", field.layout);
  report.set("checksum", checksum_of(summary));
  report.set("checksum_verified", is_verified(field));
  if (summary.links) {
    report.set("plaquette", summary.links->plaquette());
    report.set("spatial_plaquette", summary.links->spatial_plaquette);
    report.set("temporal_plaquette", summary.links->temporal_plaquette);
    report.set("link_trace", summary.links->link_trace);
  } else if (field.content != io::Content::other) {
    report.set("norm_squared", summary.norm_squared);
  }
  report_metadata(field.metadata, report);
  if (header.fields.size() > 1) {
    report.set_table("fields", std::move(table));
  }
}

// A propagator needs no choice, since the other fields are its sources.
std::size_t chosen_field(const ConvertArguments& args, const io::LatticeHeader& header) {
  const auto count = std::ssize(header.fields);
  const auto propagators =
      std::ranges::count(header.fields, io::Content::propagator, &io::StoredField::content);
  const bool evident =
      count == 1 || (propagators == 1 && header.fields[0].content == io::Content::propagator);
  const int field = args.field.value_or(evident ? 0 : -1);
  require(field >= 0 && field < count, "--field: expected a number from 0 to ", count - 1,
          " for the fields that `tercet lattice info` lists in ", args.paths.front(), ", got ",
          args.field ? std::to_string(field) : "none");
  return field;
}

void convert_file(const ConvertArguments& args, Report& report) {
  require(args.paths.size() > 1, "FILES: expected an input and an output, got only ",
          args.paths.front());
  const std::vector<std::string> inputs(args.paths.begin(), args.paths.end() - 1);
  const std::string& path = args.paths.back();
  // The shell cannot make this check, since one list holds both the inputs and the output.
  check_outputs({{&path, {".nersc", ".ildg", ".scidac", ".lime", ".npy"}}}, inputs);
  const io::LatticeFile file = io::open_together(inputs);
  // Otherwise `convert *.lime`, with the output forgotten, might replace the last of them.
  require(inputs.size() == 1 || file.header().fields[0].records.size() == 12,
          "FILES: expected one input, or several with the twelve solutions of a propagator, got ",
          inputs.size(), " with ", file.header().solution_count(), " solutions");
  const io::LatticeHeader& header = file.header();
  const std::size_t index = chosen_field(args, header);
  const io::StoredField& field = header.fields[index];
  require(field.content != io::Content::other, file.path(),
          ": expected links, a colour vector, a spinor or a propagator, got ", field.layout);
  const io::FermionMetadata metadata = metadata_of(file, index, args.fermion);
  require(field.content != io::Content::gauge || metadata == io::FermionMetadata{}, file.path(),
          ": expected a fermion field for --basis, --source or --boundary, got links");
  const int bits = field.bits();
  // A logical name stands for these very numbers.
  const bool same_numbers = args.bits.value_or(bits) == bits && header.fields.size() == 1;
  const io::LatticeOutput output{args.format.empty() ? format_by_ending(path, field.content)
                                                     : args.format,
                                 header.dims,
                                 field.content,
                                 args.bits.value_or(bits),
                                 metadata,
                                 same_numbers ? header.logical_name : ""};
  const io::FieldSummary summary =
      copy_field(file, index, path, output, progress_bar(name_of(field.content)));

  report.set("output", path);
  report.set("format", output.format);
  report.set("dims", std::vector<std::int64_t>(header.dims.begin(), header.dims.end()));
  report.set("content", io::name_of(field.content));
  report.set("bits", output.bits);
  report_metadata(metadata, report);
  if (summary.links) {
    report.set("plaquette", summary.links->plaquette());
  }
}

} // namespace

Command lattice_info_command() {
  const auto paths = std::make_shared<std::vector<std::string>>();
  return {
      .name = "info",
      .summary = "Describe a gauge, fermion or propagator file, and verify its checksums",
      .example = "tercet lattice info config.lime",
      .options =
          {{.name = "FILE",
            .help = "NERSC, ILDG, SciDAC, USQCD, ETMC, MILC, openQCD or .npy; several count as one",
            .value = paths.get(),
            .required = true}},
      .inputs = {paths.get()},
      .run = [paths](Report& report) { describe_file(*paths, report); }};
}

Command lattice_convert_command() {
  const auto args = std::make_shared<ConvertArguments>();
  return {.name = "convert",
          .summary = "Write a gauge, fermion or propagator file in another format",
          .example = "tercet lattice convert config.milc config.ildg --bits 64",
          .options = with_fermion_options(
              {{.name = "FILES",
                .help = "The input, or the twelve files of a propagator, and then the output. Its "
                        "ending chooses the format: .nersc, .ildg, .scidac, .lime or .npy",
                .value = &args->paths,
                .required = true},
               {.name = "--format",
                .help = "The format, for any other name",
                .value = &args->format,
                .choices = {"nersc", "ildg", "scidac", "npy"}},
               {.name = "--bits",
                .help = "Of each real; by default those of the input",
                .value = &args->bits,
                .choices = {"32", "64"}},
               {.name = "--field",
                .help = "Which of several fields in the input, from 0",
                .value = &args->field}},
              args->fermion),
          .run = [args](Report& report) {
            naming_options({"format"}, [&] { convert_file(*args, report); });
          }};
}

} // namespace tercet::cli
