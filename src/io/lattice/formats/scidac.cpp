// SPDX-License-Identifier: BSD-3-Clause

// ILDG, SciDAC and ETMC: LIME files in which XML records describe the binary ones that follow.
// Several such files, one after the other, are a LIME file too.

#include "io/common/text_reader.hpp"
#include "io/lattice/formats/formats.hpp"
#include "io/lattice/formats/lime.hpp"

#include <algorithm>
#include <utility>

namespace tercet::io::detail {
namespace {

class LimeScan {
public:
  explicit LimeScan(const InputFile& file) : file_(file) {
    for (std::int64_t start = 0; start < file.size();) {
      const LimeRecord record = read_lime_record(file, start);
      take(record);
      start = record.end();
    }
    require_checksum();
    require(!header_.fields.empty(), file.path(),
            ": expected a field in an ildg-binary-data or scidac-binary-data record, got none");
  }

  [[nodiscard]] const LatticeHeader& header() const { return header_; }

private:
  void take(const LimeRecord& record) {
    const std::string& type = record.type;
    const auto text = [&] {
      const std::string bytes =
          file_.peek(record.offset, std::min<std::int64_t>(record.size, 1 << 20));
      return bytes.substr(0, bytes.find('\0'));
    };
    const auto xml = [&] {
      return Xml(file_.path() + ": " + type + " at byte " + std::to_string(record.offset), text());
    };
    if (type == "scidac-private-file-xml") {
      take_scidac_dims(xml());
    } else if (type == "grid-format") {
      take_grid_format(xml());
    } else if (type == "ildg-format" || type == "etmc-propagator-format" ||
               type == "etmc-source-format") {
      take_format(type, xml());
    } else if (type == "ildg-data-lfn") {
      header_.logical_name = text();
    } else if (type == "scidac-file-xml" || type == "propagator-type") {
      in_pairs_ = xml().mentions("fermion_source_sink_pairs");
    } else if (type == "gauge-scidac-checksum-copy") {
      const Xml sums = xml();
      header_.inversions["gauge checksum"].insert(std::string(sums["suma"].substr(0, 10)) + ' ' +
                                                  std::string(sums["sumb"].substr(0, 10)));
    } else if (type == "inverter-info") {
      take_inverter_info(text());
    } else if (type == "scidac-private-record-xml") {
      description_ = xml();
    } else if (type == "scidac-record-xml") {
      notes_ = xml();
    } else if (type == "scidac-binary-data" || type == "ildg-binary-data") {
      take_data(record);
    } else if (type == "scidac-checksum" && awaits_checksum_) {
      const Xml sums = xml();
      LatticeRecord& data = header_.fields.back().records[0];
      data.checksum.a = parse_checksum(sums.name() + ": <suma>", sums["suma"]);
      data.checksum.b = parse_checksum(sums.name() + ": <sumb>", sums["sumb"]);
      data.has_checksum = true;
      awaits_checksum_ = needs_checksum_ = false;
    }
  }

  void take_scidac_dims(const Xml& xml) {
    require(xml["volfmt"].empty() || xml["volfmt"] == "0", xml.name(),
            ": expected a single file, got one part of a field that was saved in several");
    take_extents(xml, "dims", split(xml["dims"]));
  }

  // Grid and Hadrons give the extents of each field here, and often nowhere else.
  void take_grid_format(const Xml& xml) {
    take_extents(xml, "dimension", xml.list("dimension", "elem"));
    big_endian_ = !xml["floating_point"].ends_with("little");
  }

  void take_format(const std::string& type, const Xml& xml) {
    set_dims(xml, {xml.integer("lx"), xml.integer("ly"), xml.integer("lz"), xml.integer("lt")});
    if (xml.find("flavours")) {
      header_.flavours = std::max(header_.flavours, static_cast<int>(xml.integer("flavours")));
    }
    format_ = xml;
    is_etmc_ = type != "ildg-format";
    sources_follow_ = type == "etmc-source-format";
  }

  // Among its lines is one such as "kappa = 0.100000, mu = 0.010000".
  void take_inverter_info(const std::string& text) {
    for (const std::string_view line : split(text, "\r\n")) {
      if (trim(line).starts_with("kappa")) {
        header_.inversions["operator"].emplace(trim(line).substr(0, 120));
        return;
      }
    }
  }

  void take_extents(const Xml& xml, const char* tag, const std::vector<std::string_view>& words) {
    require(words.size() == 4, xml.name(), ": <", tag, ">: expected four extents, got ",
            words.size());
    const auto extent = [&](int d) { return to_integer(words[d]).value_or(0); };
    set_dims(xml, {extent(0), extent(1), extent(2), extent(3)});
  }

  void set_dims(const Xml& xml, const std::array<std::int64_t, 4>& extents) {
    const Dims dims = checked_dims(xml.name(), extents);
    require(header_.dims == Dims{} || header_.dims == dims, xml.name(),
            ": the extents differ from those earlier in the file");
    header_.dims = dims;
  }

  void take_data(const LimeRecord& record) {
    require_checksum();
    const std::optional<Xml> description = std::exchange(description_, std::nullopt);
    const Xml notes = std::exchange(notes_, std::nullopt).value_or(Xml("", ""));
    // Records of one global value or of a part of the lattice are no fields.
    awaits_checksum_ =
        !description ||
        ((*description)["globaldata"] != "1" &&
         ((*description)["recordtype"].empty() || (*description)["recordtype"] == "0"));
    if (!awaits_checksum_) {
      return;
    }
    require(header_.fields.size() < 1U << 16U, file_.path(), ": expected at most 65536 fields");
    // Grid names its SciDAC data as ILDG does, but writes no ildg-format.
    const bool ildg = record.type == "ildg-binary-data" && format_;
    StoredField field;
    if (format_ && (ildg || !description)) {
      field = field_by_format(*format_);
    } else if (description && header_.dims != Dims{}) {
      field = field_by_description(*description);
    } else {
      fail(file_.path(), ": byte ", record.offset,
           ": expected records with the extents and precision before ", record.type);
    }
    LatticeRecord& data = field.records[0];
    data.offset = record.offset;
    data.big_endian = std::exchange(big_endian_, true) || ildg;
    data.checksum.kind = LatticeChecksum::Kind::scidac;
    require_payload(file_.path(), header_, data, record.size);

    describe_fermion(notes, field);
    if (header_.fields.empty()) {
      header_.format = ildg ? "ildg" : is_etmc_ ? "etmc" : "scidac";
    }
    needs_checksum_ = !ildg && description;
    header_.fields.push_back(std::move(field));
  }

  void describe_fermion(const Xml& notes, StoredField& field) {
    const bool is_solution = notes.find("usqcdpropinfo").has_value();
    const bool follows_source = !header_.fields.empty() && header_.fields.back().is_source;
    field.is_source = notes.find("usqcdsourceinfo") ||
                      (!is_solution && (in_pairs_ ? !follows_source : sources_follow_));
    if (field.is_source) {
      field.layout = "a source";
    } else if (is_solution && field.content == Content::spinor) {
      field.column =
          static_cast<int>(3 * notes.integer("spin", 0, 3) + notes.integer("color", 0, 2));
    }
    field.metadata = parse_metadata(notes);
    if (is_etmc_ && !field.metadata.basis) {
      field.metadata.basis = "chiral";
      field.basis_is_assumed = true;
    }
  }

  [[nodiscard]] StoredField field_by_format(const Xml& xml) const {
    const auto bits = static_cast<int>(xml.integer("precision"));
    require(bits == 32 || bits == 64, xml.name(), ": <precision>: expected 32 or 64, got ", bits);
    if (is_etmc_) {
      return field_of(Content::spinor, bits, places_in_order(Content::spinor), "spin, colour");
    }
    if (!xml["field"].empty() && xml["field"] != "su3gauge") {
      xml.refuse("field", "su3gauge");
    }
    const auto rows = static_cast<int>(xml["rows"].empty() ? 3 : xml.integer("rows", 2, 3));
    return field_of(Content::gauge, bits, link_places(rows), rows == 2 ? "two rows" : "three rows");
  }

  // Writers disagree on the names of the types, so the sizes decide.
  static StoredField field_by_description(const Xml& xml) {
    const std::int64_t size = xml.integer("typesize");
    const std::int64_t count = xml.integer("datacount");
    const int bits = xml["precision"] == "f" ? 32 : xml["precision"] == "d" ? 64 : 0;
    const auto holds = [&](int numbers, int times) {
      return size == numbers * bits / 4 && count == times;
    };
    if (holds(9, 4) || holds(36, 1)) {
      return field_of(Content::gauge, bits, link_places(3), "three rows");
    }
    if (holds(3, 1)) {
      return field_of(Content::colour_vector, bits, places_in_order(Content::colour_vector),
                      "colour");
    }
    if (holds(12, 1)) {
      return field_of(Content::spinor, bits, places_in_order(Content::spinor), "spin, colour");
    }
    if (holds(144, 1)) {
      return field_of(Content::propagator, bits, spin_major_places(),
                      "sink and source spin, sink and source colour");
    }
    if (holds(12, 12)) {
      std::vector<int> places = places_in_order(Content::propagator);
      for (int& i : places) {
        i = 12 * (i % 12) + i / 12;
      }
      return field_of(Content::propagator, bits, places,
                      "source spin and colour, sink spin and colour");
    }
    return {Content::other,
            {{.site_bytes = size * count, .bits = bits}},
            std::to_string(count) + " of " + std::string(xml["datatype"].substr(0, 60))};
  }

  static StoredField field_of(Content content, int bits, const std::vector<int>& places,
                              const char* layout) {
    return {content,
            {{.site_bytes = std::ssize(places) * bits / 4, .bits = bits, .places = places}},
            layout};
  }

  // SciDAC's checksum is not optional, so a file without it was cut short.
  void require_checksum() const {
    if (needs_checksum_) {
      fail(file_.path(), ": expected a scidac-checksum record after the data at byte ",
           header_.fields.back().records[0].offset, ", got none");
    }
  }

  const InputFile& file_;
  LatticeHeader header_;
  std::optional<Xml> format_;      // ILDG's or ETMC's, for all that follows
  std::optional<Xml> description_; // SciDAC's, for the next binary record
  std::optional<Xml> notes_;       // the user's, likewise
  bool big_endian_ = true;         // Grid's, likewise
  bool sources_follow_ = false;    // the format is that of ETMC's sources
  bool is_etmc_ = false;
  bool in_pairs_ = false; // each solution follows its source
  bool awaits_checksum_ = false;
  bool needs_checksum_ = false;
};

} // namespace

std::optional<LatticeHeader> read_lime_header(const InputFile& file) {
  return is_lime(file) ? std::optional(LimeScan(file).header()) : std::nullopt;
}

} // namespace tercet::io::detail
