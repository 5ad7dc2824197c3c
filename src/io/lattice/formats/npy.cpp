// SPDX-License-Identifier: BSD-3-Clause

// .npy: the axes t, z, y and x, and then those of a site. NumPy allows no further keys in the
// header, but reads it as Python. So a field's parameters follow the dictionary as a comment.

#include "io/common/text_reader.hpp"
#include "io/lattice/formats/formats.hpp"
#include <tercet/io/npy.hpp>

#include <algorithm>

namespace tercet::io::detail {

namespace {

struct SiteShape {
  Shape shape;
  Content content;
  const char* layout;
  bool spin_major = false;
};

// The first of each content is the one that is written.
std::vector<SiteShape> site_shapes() {
  return {
      {{4, 3, 3}, Content::gauge, "three rows"},
      {{3}, Content::colour_vector, "colour"},
      {{4, 3}, Content::spinor, "spin, colour"},
      {{4, 3, 4, 3}, Content::propagator, "sink spin and colour, source spin and colour"},
      {{12, 12}, Content::propagator, "sink spin and colour, source spin and colour"},
      {{4, 4, 3, 3}, Content::propagator, "sink and source spin, sink and source colour", true}};
}

// Recognises the header that NumPy writes for complex numbers in C order, which can be streamed.
std::optional<std::pair<Shape, LatticeRecord>> plain_array(const InputFile& file) {
  const std::string start = file.peek(0, 256);
  const std::size_t open = start.find('(', 10);
  const std::size_t close = start.find("), }", open);
  if (close == std::string::npos || start[6] != 1) {
    return std::nullopt;
  }
  Shape shape;
  for (const auto word : split(std::string_view(start).substr(open + 1, close - open - 1), ", ")) {
    shape.push_back(to_integer(word).value_or(0));
  }
  const auto offset = static_cast<std::int64_t>(10 + detail::integer_of(start.substr(8, 2), false));
  for (const std::string type : {"<c8", "<c16", ">c8", ">c16"}) {
    if (start.substr(10, open - 10) ==
        "{'descr': '" + type + "', 'fortran_order': False, 'shape': ") {
      return std::pair(shape, LatticeRecord{.offset = offset,
                                            .bits = type.ends_with('8') ? 32 : 64,
                                            .big_endian = type[0] == '>'});
    }
  }
  return std::nullopt;
}

// Takes any other array into memory.
std::pair<Shape, LatticeRecord> converted_array(InputFile& file) {
  const Array array = parse_npy(file.path(), file.peek(0, file.size()));
  require(array.encoding().kind == 'c', file.path(), ": expected complex numbers, got the type '",
          array.encoding().kind, array.encoding().bytes, "'");
  const int bits = 4 * static_cast<int>(array.encoding().bytes);
  file = InputFile(file.path(), bits == 32
                                    ? std::string(bytes_of(array.values<std::complex<float>>()))
                                    : std::string(bytes_of(array.values<std::complex<double>>())));
  return {array.shape(), {.bits = bits, .big_endian = false}};
}

} // namespace

std::optional<LatticeHeader> read_npy_header(InputFile& file) {
  if (file.peek(0, 6) != "\x93NUMPY") {
    return std::nullopt;
  }
  const FermionMetadata metadata = npy_metadata(file.path(), file.peek(0, 1 << 17));
  const auto plain = plain_array(file);
  auto array = plain ? *plain : converted_array(file);
  const Shape& shape = array.first;
  LatticeRecord& record = array.second;
  const auto known = site_shapes();
  const auto site = std::find_if(known.begin(), known.end(), [&](const SiteShape& candidate) {
    return shape.size() > 4 && Shape(shape.begin() + 4, shape.end()) == candidate.shape;
  });
  require(site != known.end(), file.path(),
          ": expected the axes t, z, y, x, and then (4, 3, 3) for links, (3) for a colour vector, "
          "(4, 3) for a spinor, or (4, 3, 4, 3), (12, 12) or (4, 4, 3, 3) for a propagator; got "
          "the shape ",
          to_string(shape));
  record.places = site->spin_major ? spin_major_places() : places_in_order(site->content);
  record.site_bytes = numbers_per_site(site->content) * record.bits / 4;
  LatticeHeader header{"npy",
                       checked_dims(file.path(), {shape[3], shape[2], shape[1], shape[0]}),
                       {{site->content, {record}, site->layout}}};
  header.fields[0].metadata = metadata;
  require_payload(file.path(), header, record,
                  std::max<std::int64_t>(file.size() - record.offset, 0));
  return header;
}

std::string npy_header(const LatticeOutput& output) {
  const auto known = site_shapes();
  Shape shape = std::ranges::find(known, output.content, &SiteShape::content)->shape;
  shape.insert(shape.begin(), output.dims.rbegin(), output.dims.rend());
  const std::int64_t volume = LatticeHeader{output.format, output.dims}.volume();
  std::string header =
      npy_header('c', output.bits / 4, shape, volume * numbers_per_site(output.content));
  if (output.metadata != FermionMetadata{}) {
    header.erase(header.find('}', 10) + 1);
    header += " # " + format_metadata(output.metadata);
    header.resize(header.size() / 64 * 64 + 63, ' ');
    header += '\n';
    header[8] = static_cast<char>((header.size() - 10) % 256);
    header[9] = static_cast<char>((header.size() - 10) / 256);
  }
  return header;
}

} // namespace tercet::io::detail

namespace tercet::io {

FermionMetadata npy_metadata(const std::string& name, std::string_view bytes) {
  if (bytes.size() < 12 || !bytes.starts_with("\x93NUMPY")) {
    return {};
  }
  const std::size_t length_bytes = bytes[6] == 1 ? 2 : 4;
  const std::string_view header =
      bytes.substr(8 + length_bytes, detail::integer_of(bytes.substr(8, length_bytes), false));
  const std::size_t comment = header.find('#', header.find('}'));
  return comment == std::string_view::npos
             ? FermionMetadata{}
             : parse_metadata(Xml(name + ": the .npy header", header.substr(comment + 1)));
}

} // namespace tercet::io
