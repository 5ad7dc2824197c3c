// SPDX-License-Identifier: BSD-3-Clause

// The records that Tercet writes round the numbers of an ILDG or SciDAC file.

#include "io/lattice/formats/formats.hpp"
#include "io/lattice/formats/lime.hpp"

namespace tercet::io::detail {
namespace {

// QIO reads these as C strings.
std::string xml_record(std::string_view type, const std::string& xml, unsigned flags = 0) {
  return lime_text_record(type, R"(<?xml version="1.0" encoding="UTF-8"?>)" + xml + '\0', flags);
}

} // namespace

std::string lime_header(const LatticeOutput& output) {
  std::string dims;
  XmlElements format{
      {"version", "1.0"}, {"field", "su3gauge"}, {"precision", std::to_string(output.bits)}};
  for (int d = 0; d < 4; ++d) {
    dims += std::to_string(output.dims[d]) + ' ';
    format.emplace_back(std::string("l") + "xyzt"[d], std::to_string(output.dims[d]));
  }
  const std::string letter = output.bits == 32 ? "F" : "D";
  const std::array<std::string, 4> types{
      "QDP_" + letter + "3_ColorMatrix", "USQCD_" + letter + "3_ColorVector",
      "USQCD_" + letter + "3_DiracFermion", "QDP_" + letter + "3_DiracPropagator"};
  const int count = output.content == Content::gauge ? 4 : 1;
  const int site_bytes = numbers_per_site(output.content) * output.bits / 4;
  const XmlElements file{{"version", "1.1"}, {"spacetime", "4"}, {"dims", dims}, {"volfmt", "0"}};
  const XmlElements description{{"version", "1.1"},
                                {"date", "unknown"},
                                {"recordtype", "0"},
                                {"datatype", types.at(static_cast<int>(output.content))},
                                {"precision", letter},
                                {"colors", "3"},
                                {"spins", output.content >= Content::spinor ? "4" : "1"},
                                {"typesize", std::to_string(site_bytes / count)},
                                {"datacount", std::to_string(count)}};
  const std::string notes = output.metadata == FermionMetadata{}
                                ? "<info>" + name_of(output.content) + "</info>"
                                : format_metadata(output.metadata);

  std::string records =
      xml_record("scidac-private-file-xml", format_xml("scidacFile", file), lime_begins) +
      xml_record("scidac-file-xml", "<creator>Tercet</creator>", lime_ends) +
      xml_record("scidac-private-record-xml", format_xml("scidacRecord", description),
                 lime_begins) +
      xml_record("scidac-record-xml", notes);
  if (output.format == "ildg") {
    records +=
        xml_record("ildg-format", format_xml("ildgFormat", format, "http://www.lqcd.org/ildg"));
    // The logical file name is plain text. Grid refuses a file without one.
    const std::string name = output.logical_name.empty() ? "lfn://unknown" : output.logical_name;
    records += lime_text_record("ildg-data-lfn", name + '\0');
  }
  const std::int64_t volume = LatticeHeader{output.format, output.dims}.volume();
  return records + lime_record_header(output.format + "-binary-data", volume * site_bytes);
}

// Sites have a multiple of 8 bytes, so the numbers need no padding.
std::string lime_trailer(const LatticeChecksum& checksum) {
  const std::string sums = checksum.text();
  const XmlElements elements{
      {"version", "1.0"}, {"suma", sums.substr(0, 8)}, {"sumb", sums.substr(9)}};
  return xml_record("scidac-checksum", format_xml("scidacChecksum", elements), lime_ends);
}

} // namespace tercet::io::detail
