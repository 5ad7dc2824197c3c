// ILDG, SciDAC and ETMC: LIME files in which XML records describe the binary ones that follow.

#include "io/lattice_formats.hpp"
#include "io/lime.hpp"
#include "io/text_reader.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace tercet::io::detail {

using tercet::detail::fail;
using tercet::detail::require;

namespace {

// A record of XML, in lower case.
struct Xml {
  std::string name; // for messages
  std::string text; // empty if the file has no such record

  [[nodiscard]] bool has(const char* words) const { return text.find(words) != std::string::npos; }

  [[nodiscard]] std::string_view operator[](const std::string& tag) const {
    return xml_element(text, tag).value_or("");
  }

  [[nodiscard]] std::int64_t integer(const std::string& tag, std::int64_t low = 1,
                                     std::int64_t high = 1 << 20) const {
    const auto value = to_integer((*this)[tag]);
    if (!value || *value < low || *value > high) {
      fail(name, ": <", tag, ">: expected an integer from ", low, " to ", high, ", got '",
           (*this)[tag].substr(0, 40), "'");
    }
    return *value;
  }
};

// A binary record, and what the file says of it.
struct LimeField {
  StoredField field;
  bool is_source = false;
  std::optional<int> column{}; // 3 * spin + colour of a solution's source
};

class LimeScan {
public:
  explicit LimeScan(const InputFile& file) : file_(file) {
    for (std::int64_t start = 0; start < file.size();) {
      const LimeRecord record = read_lime_record(file, start);
      take(record);
      start = record.end();
    }
    require_checksum();
    require(!fields_.empty(), file.path(),
            ": expected a field in an ildg-binary-data or scidac-binary-data record, got none");
    gather_propagator();
    for (LimeField& part : fields_) {
      header_.fields.push_back(std::move(part.field));
    }
  }

  [[nodiscard]] const LatticeHeader& header() const { return header_; }

private:
  void take(const LimeRecord& record) {
    const std::string& type = record.type;
    const auto xml = [&] {
      return Xml{
          file_.path() + ": " + type + " at byte " + std::to_string(record.offset),
          lower_case(file_.peek(record.offset, std::min<std::int64_t>(record.size, 1 << 20)))};
    };
    if (type == "scidac-private-file-xml") {
      take_scidac_dims(xml());
    } else if (type == "ildg-format" || type == "etmc-propagator-format" ||
               type == "etmc-source-format") {
      format_ = xml();
      is_etmc_ = type != "ildg-format";
      set_dims(format_, {format_.integer("lx"), format_.integer("ly"), format_.integer("lz"),
                         format_.integer("lt")});
    } else if (type == "scidac-file-xml" || type == "propagator-type") {
      in_pairs_ = xml().has("fermion_source_sink_pairs");
    } else if (type == "scidac-private-record-xml") {
      description_ = xml();
    } else if (type == "scidac-record-xml") {
      notes_ = xml();
    } else if (type == "scidac-binary-data" || type == "ildg-binary-data") {
      take_data(record);
    } else if (type == "scidac-checksum" && awaits_checksum_) {
      const Xml sums = xml();
      LatticeRecord& data = fields_.back().field.records[0];
      data.checksum.a = parse_checksum(sums.name + ": <suma>", sums["suma"]);
      data.checksum.b = parse_checksum(sums.name + ": <sumb>", sums["sumb"]);
      data.has_checksum = true;
      awaits_checksum_ = needs_checksum_ = false;
    }
  }

  void take_scidac_dims(const Xml& xml) {
    require(xml["volfmt"].empty() || xml["volfmt"] == "0", xml.name,
            ": expected a single file, got one part of a field that was saved in several");
    const auto words = split(xml["dims"], " \t\r\n");
    require(words.size() == 4, xml.name, ": <dims>: expected four extents, got ", words.size());
    const auto extent = [&](int d) { return to_integer(words[d]).value_or(0); };
    set_dims(xml, {extent(0), extent(1), extent(2), extent(3)});
  }

  void set_dims(const Xml& xml, const std::array<std::int64_t, 4>& extents) {
    const Dims dims = checked_dims(xml.name, extents);
    require(header_.dims == Dims{} || header_.dims == dims, xml.name,
            ": the extents differ from those earlier in the file");
    header_.dims = dims;
  }

  void take_data(const LimeRecord& record) {
    require_checksum();
    const Xml description = std::exchange(description_, {});
    const Xml notes = std::exchange(notes_, {});
    // Records of one global value or of a part of the lattice are no fields.
    awaits_checksum_ = description["globaldata"] != "1" &&
                       (description["recordtype"].empty() || description["recordtype"] == "0");
    if (!awaits_checksum_) {
      return;
    }
    require(header_.dims != Dims{} && !(description.text.empty() && format_.text.empty()),
            file_.path(), ": byte ", record.offset,
            ": expected records with the extents and precision before ", record.type);
    require(fields_.size() < 1U << 16U, file_.path(), ": expected at most 65536 fields");
    const bool ildg = record.type == "ildg-binary-data";
    const bool by_format = !format_.text.empty() && (ildg || description.text.empty());
    LimeField part{by_format ? field_by_format() : field_by_description(description)};
    LatticeRecord& data = part.field.records[0];
    data.offset = record.offset;
    data.checksum.kind = LatticeChecksum::Kind::scidac;
    require_payload(file_.path(), header_, data, record.size);

    part.is_source = notes.has("<usqcdsourceinfo") ||
                     (in_pairs_ && !notes.has("<usqcdpropinfo") && fields_.size() % 2 == 0);
    if (part.is_source) {
      part.field.layout = "a source";
    } else if (notes.has("<usqcdpropinfo") && part.field.content == Content::spinor) {
      part.column =
          static_cast<int>(3 * notes.integer("spin", 0, 3) + notes.integer("color", 0, 2));
    }
    if (fields_.empty()) {
      header_.format = ildg ? "ildg" : is_etmc_ ? "etmc" : "scidac";
    }
    needs_checksum_ = !ildg && !description.text.empty();
    fields_.push_back(std::move(part));
  }

  [[nodiscard]] StoredField field_by_format() const {
    const auto bits = static_cast<int>(format_.integer("precision"));
    require(bits == 32 || bits == 64, format_.name, ": <precision>: expected 32 or 64, got ", bits);
    if (is_etmc_) {
      return field_of(Content::spinor, bits, places_in_order(Content::spinor), "spin, colour");
    }
    require(format_["field"].empty() || format_["field"] == "su3gauge", format_.name,
            ": <field>: expected su3gauge, got ", format_["field"].substr(0, 40));
    const auto rows = static_cast<int>(format_["rows"].empty() ? 3 : format_.integer("rows", 2, 3));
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
           fields_.back().field.records[0].offset, ", got none");
    }
  }

  // Twelve solutions are one propagator.
  void gather_propagator() {
    const auto is_solution = [](const LimeField& part) {
      return part.field.content == Content::spinor && !part.is_source;
    };
    if (std::ranges::count_if(fields_, is_solution) != 12) {
      return;
    }
    StoredField propagator{Content::propagator};
    std::set<int> columns;
    for (const LimeField& part : fields_) {
      if (is_solution(part)) {
        const int column = part.column.value_or(static_cast<int>(columns.size()));
        require(columns.insert(column).second, file_.path(), ": byte ",
                part.field.records[0].offset, ": a second solution for the source spin ",
                column / 3, " and colour ", column % 3);
        for (int& place : propagator.records.emplace_back(part.field.records[0]).places) {
          place = 12 * place + column;
        }
        propagator.layout = part.column ? "12 solutions, by the spin and colour that each states"
                                        : "12 solutions, taken in the order 3 * spin + colour";
      }
    }
    std::erase_if(fields_, is_solution);
    fields_.insert(fields_.begin(), {propagator});
  }

  const InputFile& file_;
  LatticeHeader header_;
  std::vector<LimeField> fields_;
  Xml format_;      // ILDG's or ETMC's, for the whole file
  Xml description_; // SciDAC's, for the next binary record
  Xml notes_;       // the user's, likewise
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
