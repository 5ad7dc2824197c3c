// SPDX-License-Identifier: BSD-3-Clause

// NERSC: KEY = value lines between BEGIN_HEADER and END_HEADER, and then the links.

#include "io/common/text_reader.hpp"
#include "io/lattice/formats/formats.hpp"

#include <iomanip>
#include <map>

namespace tercet::io::detail {
namespace {

// Keys and values in lower case.
class NerscEntries {
public:
  NerscEntries(const std::string& path, TextReader lines) : path_(path) {
    while (const auto line = lines.next_line()) {
      if (const std::size_t equals = line->find('='); equals != std::string_view::npos) {
        entries_[std::string(trim(line->substr(0, equals)))] = trim(line->substr(equals + 1));
      }
    }
  }

  // Empty if the key is absent.
  [[nodiscard]] std::string_view operator[](const std::string& key) const {
    const auto found = entries_.find(lower_case(key));
    return found == entries_.end() ? std::string_view() : found->second;
  }

  [[noreturn]] void refuse(const std::string& key, const char* expected) const {
    fail(path_, ": ", key, " in the NERSC header: expected ", expected, ", got ",
         (*this)[key].empty() ? "nothing" : (*this)[key].substr(0, 40));
  }

  [[nodiscard]] std::int64_t integer(const std::string& key) const {
    const auto value = to_integer((*this)[key]);
    if (!value) {
      refuse(key, "an integer");
    }
    return *value;
  }

private:
  const std::string& path_;
  std::map<std::string, std::string_view> entries_;
};

StoredField nersc_field(const std::string& path, const NerscEntries& entries) {
  const int rows = entries["DATATYPE"] == "4d_su3_gauge" ? 2 : 3;
  if (rows == 3 && entries["DATATYPE"] != "4d_su3_gauge_3x3") {
    entries.refuse("DATATYPE", "4D_SU3_GAUGE or 4D_SU3_GAUGE_3x3");
  }
  const std::string_view real =
      entries["FLOATING_POINT"].empty() ? "ieee32" : entries["FLOATING_POINT"];
  const std::string_view order = real.substr(std::min<std::size_t>(6, real.size()));
  if (!(real.starts_with("ieee32") || real.starts_with("ieee64")) ||
      !(order.empty() || order == "big" || order == "little")) {
    entries.refuse("FLOATING_POINT", "IEEE32 or IEEE64, and then BIG or LITTLE");
  }
  const int bits = real.starts_with("ieee32") ? 32 : 64;
  LatticeRecord record{.site_bytes = 3 * rows * bits,
                       .bits = bits,
                       .big_endian = order != "little",
                       .places = link_places(rows),
                       .checksum = {LatticeChecksum::Kind::nersc},
                       .has_checksum = !entries["CHECKSUM"].empty()};
  if (record.has_checksum) {
    record.checksum.a =
        parse_checksum(path + ": CHECKSUM in the NERSC header", entries["CHECKSUM"]);
  }
  const std::optional<double> plaquette = to_real(entries["PLAQUETTE"]);
  if (!plaquette && !entries["PLAQUETTE"].empty()) {
    entries.refuse("PLAQUETTE", "a number");
  }
  return {.content = Content::gauge,
          .records = {record},
          .layout = rows == 2 ? "two rows" : "three rows",
          .plaquette = plaquette == 0.0 ? std::nullopt : plaquette}; // 0 is a placeholder
}

} // namespace

std::optional<LatticeHeader> read_nersc_header(const InputFile& file) {
  const std::string& path = file.path();
  const std::string text = lower_case(file.peek(0, 1 << 20));
  if (text.substr(0, 64).find("begin_header") == std::string::npos) {
    return std::nullopt;
  }
  constexpr std::string_view last_line = "end_header";
  const std::size_t stop = text.find(last_line);
  require(stop != std::string::npos, path, ": expected END_HEADER, but the first ", text.size(),
          " bytes have none");
  const NerscEntries entries(path, TextReader(path, std::string_view(text).substr(0, stop)));
  LatticeHeader header{
      "nersc",
      checked_dims(path, {entries.integer("DIMENSION_1"), entries.integer("DIMENSION_2"),
                          entries.integer("DIMENSION_3"), entries.integer("DIMENSION_4")}),
      {nersc_field(path, entries)}};

  // The links may start with bytes that look like blanks, so their size says where the blanks end.
  LatticeRecord& record = header.fields[0].records[0];
  const auto first = static_cast<std::int64_t>(stop + last_line.size() + 1);
  const auto last = static_cast<std::int64_t>(
      std::min(text.find_first_not_of(" \t\r\n", first - 1), text.size()));
  record.offset =
      std::max(first, std::min(last, file.size() - header.volume() * record.site_bytes));
  require_payload(path, header, record, std::max<std::int64_t>(file.size() - record.offset, 0));
  return header;
}

std::string nersc_header(const LatticeOutput& output, const LatticeChecksum& checksum,
                         const LinkAverages& links) {
  std::ostringstream text;
  text << "BEGIN_HEADER\nHDR_VERSION = 1.0\nDATATYPE = 4D_SU3_GAUGE_3x3\nSTORAGE_FORMAT = 1.0\n";
  for (int d = 0; d < 4; ++d) {
    text << "DIMENSION_" << d + 1 << " = " << output.dims[d] << '\n';
  }
  for (int d = 0; d < 4; ++d) {
    text << "BOUNDARY_" << d + 1 << " = PERIODIC\n";
  }
  text << std::setprecision(12) << std::left << "LINK_TRACE = " << std::setw(19) << links.link_trace
       << "\nPLAQUETTE = " << std::setw(19) << links.plaquette()
       << "\nCHECKSUM = " << checksum.text()
       << "\nENSEMBLE_ID = unknown\nENSEMBLE_LABEL = unknown\nSEQUENCE_NUMBER = 0\n"
       << "CREATOR = Tercet\nFLOATING_POINT = IEEE" << output.bits << "BIG\nEND_HEADER\n";
  return text.str();
}

} // namespace tercet::io::detail
