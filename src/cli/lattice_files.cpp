// `tercet lattice info` and `tercet lattice convert`.

#include "cli/lattice.hpp"
#include "io/text_reader.hpp"

#include <algorithm>
#include <filesystem>

namespace tercet::cli {
namespace {

struct ConvertArguments {
  std::string input;
  std::string output;
  std::string format;
  std::optional<int> bits;
  std::optional<int> field;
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

void describe_file(const std::string& path, Report& report) {
  const io::LatticeFile file(path);
  const io::LatticeHeader& header = file.header();
  std::vector<io::FieldSummary> summaries;
  Table table{{"field", "content", "bits", "layout", "checksum_verified"}};
  for (const io::StoredField& field : header.fields) {
    table.rows.push_back({summaries.size(), io::name_of(field.content), field.records[0].bits,
                          field.layout, is_verified(field)});
    summaries.push_back(read_with_progress(file, summaries.size(), [](std::int64_t, auto) {}));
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
  if (header.fields.size() > 1) {
    report.set_table("fields", std::move(table));
  }
}

std::string format_for(const ConvertArguments& args, io::Content content) {
  if (!args.format.empty()) {
    return args.format;
  }
  const std::string ending =
      io::lower_case(std::filesystem::path(args.output).extension().string());
  if (ending == ".lime") {
    return content == io::Content::gauge ? "ildg" : "scidac";
  }
  detail::require(ending == ".nersc" || ending == ".ildg" || ending == ".scidac" ||
                      ending == ".npy",
                  args.output,
                  ": expected a name that ends in .nersc, .ildg, .scidac, .lime or .npy, or else "
                  "--format");
  return ending.substr(1);
}

// A propagator needs no choice, since the other fields are its sources.
std::size_t chosen_field(const ConvertArguments& args, const io::LatticeHeader& header) {
  const auto count = std::ssize(header.fields);
  const auto propagators =
      std::ranges::count(header.fields, io::Content::propagator, &io::StoredField::content);
  const bool evident =
      count == 1 || (propagators == 1 && header.fields[0].content == io::Content::propagator);
  const int field = args.field.value_or(evident ? 0 : -1);
  detail::require(field >= 0 && field < count, "--field: expected a number from 0 to ", count - 1,
                  " for the fields that `tercet lattice info` lists in ", args.input, ", got ",
                  args.field ? std::to_string(field) : "none");
  return field;
}

void convert_file(const ConvertArguments& args, Report& report) {
  const io::LatticeFile file(args.input);
  const io::LatticeHeader& header = file.header();
  const std::size_t index = chosen_field(args, header);
  const io::StoredField& field = header.fields[index];
  detail::require(field.content != io::Content::other, args.input,
                  ": expected links, a colour vector, a spinor or a propagator, got ",
                  field.layout);
  const io::LatticeOutput output{format_for(args, field.content), header.dims, field.content,
                                 args.bits.value_or(field.records[0].bits)};
  io::LatticeWriter writer(args.output, output);
  const io::FieldSummary summary =
      read_with_progress(file, index, [&](std::int64_t, auto numbers) { writer.append(numbers); });
  writer.finish(summary.links);

  report.set("output", args.output);
  report.set("format", output.format);
  report.set("dims", std::vector<std::int64_t>(header.dims.begin(), header.dims.end()));
  report.set("content", io::name_of(field.content));
  report.set("bits", output.bits);
  if (summary.links) {
    report.set("plaquette", summary.links->plaquette());
  }
}

} // namespace

Command lattice_info_command() {
  const auto path = std::make_shared<std::string>();
  return {.name = "info",
          .summary = "Describe a gauge, fermion or propagator file, and verify its checksums",
          .example = "tercet lattice info config.lime",
          .options = {{.name = "FILE",
                       .help = "NERSC, ILDG, SciDAC, USQCD, MILC or .npy",
                       .value = path.get(),
                       .required = true}},
          .run = [path](Report& report) { describe_file(*path, report); }};
}

Command lattice_convert_command() {
  const auto args = std::make_shared<ConvertArguments>();
  return {
      .name = "convert",
      .summary = "Write a gauge, fermion or propagator file in another format",
      .example = "tercet lattice convert config.milc config.ildg --bits 64",
      .options = {{.name = "IN",
                   .help = "NERSC, ILDG, SciDAC, USQCD, MILC or .npy",
                   .value = &args->input,
                   .required = true},
                  {.name = "OUT",
                   .help = "Its ending chooses the format: .nersc, .ildg, .scidac, .lime or .npy",
                   .value = &args->output,
                   .required = true},
                  {.name = "--format",
                   .help = "The format, for any other name",
                   .value = &args->format,
                   .choices = {"nersc", "ildg", "scidac", "npy"}},
                  {.name = "--bits",
                   .help = "Of each real; by default those of IN",
                   .value = &args->bits,
                   .choices = {"32", "64"}},
                  {.name = "--field",
                   .help = "Which of several fields in IN, from 0",
                   .value = &args->field}},
      .inputs = {&args->input},
      .outputs = {{&args->output, {".nersc", ".ildg", ".scidac", ".lime", ".npy"}}},
      .run = [args](Report& report) { convert_file(*args, report); }};
}

} // namespace tercet::cli
