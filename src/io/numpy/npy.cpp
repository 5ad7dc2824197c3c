// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/io/npy.hpp>

#include <tercet/core/error.hpp>

#include <charconv>
#include <functional>
#include <numeric>
#include <optional>

namespace tercet::io {
namespace {
constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_rank = 64; // NumPy's own limit

/// Reads the Python dictionary {'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }.
class HeaderParser {
public:
  HeaderParser(std::string name, std::string_view header, std::size_t start)
      : name_(std::move(name)), rest_(header.substr(start)), end_(header.size()) {}

  std::pair<Shape, Encoding> parse() {
    std::optional<Encoding> encoding;
    std::optional<bool> fortran_order;
    std::optional<Shape> shape;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = quoted("a key");
      expect(":");
      if (key == "descr") {
        encoding = element_type();
      } else if (key == "fortran_order") {
        fortran_order = boolean();
      } else if (key == "shape") {
        shape = tuple();
      } else {
        refuse("the key descr, fortran_order or shape");
      }
      accept(",");
    }
    if (!encoding || !fortran_order || !shape) {
      refuse("the keys descr, fortran_order and shape");
    }
    encoding->fortran_order = *fortran_order;
    return {*shape, *encoding};
  }

private:
  [[noreturn]] void refuse(std::string_view expected) const {
    fail(name_, ": byte ", end_ - rest_.size(), " of the .npy header: expected ", expected);
  }

  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    const bool found = rest_.starts_with(token);
    rest_.remove_prefix(found ? token.size() : 0);
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token)) {
      refuse(token);
    }
  }

  std::string_view quoted(std::string_view what) {
    for (const std::string_view quote : {"'", "\""}) {
      if (accept(quote)) {
        const std::string_view text = rest_.substr(0, rest_.find(quote));
        rest_.remove_prefix(text.size());
        expect(quote);
        return text;
      }
    }
    refuse(what);
  }

  bool boolean() {
    if (accept("True")) {
      return true;
    }
    if (!accept("False")) {
      refuse("True or False");
    }
    return false;
  }

  Shape tuple() {
    Shape shape;
    expect("(");
    while (!accept(")")) {
      std::int64_t extent = -1;
      const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent).ptr;
      if (extent < 0 || shape.size() == max_rank) {
        refuse("at most 64 extents, each from 0 to 2^63 - 1");
      }
      shape.push_back(extent);
      rest_.remove_prefix(end - rest_.data());
      accept("L"); // from Python 2
      if (!accept(",")) {
        expect(")");
        break;
      }
    }
    return shape;
  }

  Encoding element_type() {
    const std::string_view text = quoted("a plain element type, not a structured one");
    std::string_view type = text;
    type.remove_prefix(type.find_first_of("<>|=") == 0 ? 1 : 0);
    std::uint32_t width = 0;
    const char* end = type.data() + type.size();
    if (type.size() < 2 || std::from_chars(type.data() + 1, end, width).ptr != end) {
      fail(name_, ": expected an array of numbers or text, got the type '", text.substr(0, 20),
           "'");
    }
    return {.kind = type[0],
            .bytes = std::size_t{width} * (type[0] == 'U' ? 4 : 1),
            .big_endian = text[0] == '>'};
  }

  std::string name_;
  std::string_view rest_;
  std::size_t end_;
};

} // namespace

Array parse_npy(const std::string& name, std::string bytes) {
  require(!bytes.starts_with("PK"), name, ": expected a .npy file, got an .npz archive");
  require(bytes.starts_with(magic), name, ": expected a .npy file, which starts with \\x93NUMPY");
  const auto byte = [&](std::size_t at) -> std::size_t {
    require(at < bytes.size(), name, ": the file ends at byte ", bytes.size(), ", in its header");
    return static_cast<unsigned char>(bytes[at]);
  };
  const std::size_t version = byte(6);
  require(version >= 1 && version <= 3, name, ": expected .npy version 1, 2 or 3, got ", version);
  const std::size_t start = version == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t at = start - 1; at >= 8; --at) {
    length = length << 8U | byte(at);
  }
  const std::size_t offset = start + length;
  byte(offset - 1);
  auto [shape, encoding] =
      HeaderParser(name, std::string_view(bytes).substr(0, offset), start).parse();
  return {name, std::move(shape), encoding, std::move(bytes), offset};
}

Array read_npy(const std::string& path) {
  return parse_npy(path, read_file(path));
}

std::string detail::npy_header(char kind, std::size_t bytes, const Shape& shape,
                               std::size_t count) {
  require(std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies()) == count,
          "shape: expected one of ", count, " elements, got ", to_string(shape));
  std::string text = std::string("{'descr': '") + (bytes == 1 ? '|' : '<') + kind +
                     std::to_string(bytes) +
                     "', 'fortran_order': False, 'shape': " + to_string(shape) + ", }";
  constexpr std::size_t start = 10;
  constexpr std::size_t alignment = 64;
  text.append(alignment - 1 - (start + text.size()) % alignment, ' ') += '\n';
  return std::string(magic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

} // namespace tercet::io
