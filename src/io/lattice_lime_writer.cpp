// The records that Tercet writes round the numbers of an ILDG or SciDAC file.

#include "io/lattice_formats.hpp"
#include "io/lime.hpp"

namespace tercet::io::detail {
namespace {

std::string element(const std::string& tag, const std::string& text) {
  return '<' + tag + '>' + text + "</" + tag + '>';
}

std::string element(const std::string& tag, int value) {
  return element(tag, std::to_string(value));
}

// QIO reads these as C strings.
std::string xml_record(std::string_view type, const std::string& xml, unsigned flags = 0) {
  return lime_text_record(type, R"(<?xml version="1.0" encoding="UTF-8"?>)" + xml + '\0', flags);
}

} // namespace

std::string lime_header(const LatticeOutput& output) {
  std::string dims;
  std::string extents;
  for (int d = 0; d < 4; ++d) {
    dims += std::to_string(output.dims[d]) + ' ';
    extents += element(std::string("l") + "xyzt"[d], output.dims[d]);
  }
  const std::string letter = output.bits == 32 ? "F" : "D";
  const std::array<std::string, 4> types{
      "QDP_" + letter + "3_ColorMatrix", "USQCD_" + letter + "3_ColorVector",
      "USQCD_" + letter + "3_DiracFermion", "QDP_" + letter + "3_DiracPropagator"};
  const int count = output.content == Content::gauge ? 4 : 1;
  const int site_bytes = numbers_per_site(output.content) * output.bits / 4;
  const std::string description =
      element("version", "1.1") + element("date", "unknown") + element("recordtype", 0) +
      element("datatype", types.at(static_cast<int>(output.content))) +
      element("precision", letter) + element("colors", 3) +
      element("spins", output.content >= Content::spinor ? 4 : 1) +
      element("typesize", site_bytes / count) + element("datacount", count);

  std::string records =
      xml_record("scidac-private-file-xml",
                 element("scidacFile", element("version", "1.1") + element("spacetime", 4) +
                                           element("dims", dims) + element("volfmt", 0)),
                 lime_begins) +
      xml_record("scidac-file-xml", element("creator", "Tercet"), lime_ends) +
      xml_record("scidac-private-record-xml", element("scidacRecord", description), lime_begins) +
      xml_record("scidac-record-xml", element("info", name_of(output.content)));
  if (output.format == "ildg") {
    records += xml_record("ildg-format",
                          R"(<ildgFormat xmlns="http://www.lqcd.org/ildg">)" +
                              element("version", "1.0") + element("field", "su3gauge") +
                              element("precision", output.bits) + extents + "</ildgFormat>");
  }
  const std::int64_t volume = LatticeHeader{output.format, output.dims}.volume();
  return records + lime_record_header(output.format + "-binary-data", volume * site_bytes);
}

// Sites have a multiple of 8 bytes, so the numbers need no padding.
std::string lime_trailer(const LatticeChecksum& checksum) {
  const std::string sums = checksum.text();
  return xml_record("scidac-checksum",
                    element("scidacChecksum", element("version", "1.0") +
                                                  element("suma", sums.substr(0, 8)) +
                                                  element("sumb", sums.substr(9))),
                    lime_ends);
}

} // namespace tercet::io::detail
