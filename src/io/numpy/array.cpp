// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/io/array.hpp>

#include <tercet/core/error.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <iomanip>
#include <limits>
#include <ranges>

namespace tercet::io {
namespace {
/// Holds every stored integer and real exactly.
using Wide = long double;
static_assert(std::numeric_limits<Wide>::digits >= 64);
static_assert(std::endian::native == std::endian::little);

bool is_text(const Encoding& encoding) {
  return encoding.kind == 'S' || encoding.kind == 'U';
}

bool is_supported(const Encoding& encoding) {
  const std::size_t bytes = encoding.bytes;
  switch (encoding.kind) {
  case 'b':
    return bytes == 1;
  case 'i':
  case 'u':
    return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8;
  case 'f':
    return bytes == 2 || bytes == 4 || bytes == 8;
  case 'c':
    return bytes == 8 || bytes == 16;
  default:
    return is_text(encoding) && bytes > 0;
  }
}

std::uint64_t load_bits(const char* data, std::size_t bytes, bool big_endian) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < bytes; ++i) {
    bits = bits << 8U | static_cast<unsigned char>(data[big_endian ? i : bytes - 1 - i]);
  }
  return bits;
}

/// IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction.
double decode_half(std::uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10U & 31U);
  const auto fraction = static_cast<double>(bits & 1023U);
  double magnitude = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31) {
    magnitude = fraction == 0 ? HUGE_VAL : std::nan("");
  }
  return (bits >> 15U) != 0 ? -magnitude : magnitude;
}

Wide load_number(const char* data, char kind, std::size_t bytes, bool big_endian) {
  const std::uint64_t bits = load_bits(data, bytes, big_endian);
  if (kind == 'b') {
    return bits != 0 ? 1 : 0;
  }
  if (kind == 'u') {
    return bits;
  }
  if (kind == 'i') {
    const std::uint64_t sign = std::uint64_t{1} << (8 * bytes - 1);
    return static_cast<std::int64_t>((bits ^ sign) - sign);
  }
  if (bytes == 4) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  }
  return bytes == 2 ? decode_half(bits) : std::bit_cast<double>(bits);
}

void append_utf8(std::string& text, std::uint64_t code) {
  if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) {
    code = 0xfffd;
  }
  constexpr std::array<unsigned, 4> lead{0x00, 0xc0, 0xe0, 0xf0};
  unsigned trailing = 0;
  for (const unsigned threshold : {0x80, 0x800, 0x10000}) {
    trailing += code >= threshold ? 1 : 0;
  }
  text += static_cast<char>(lead.at(trailing) | code >> (6 * trailing));
  while (trailing-- > 0) {
    text += static_cast<char>(0x80U | (code >> (6 * trailing) & 0x3fU));
  }
}

/// One stored element, and its place for messages.
struct Element {
  const Array& array;
  const char* data;
  std::int64_t index;

  template <class T>
  [[nodiscard]] T narrow(Wide value) const {
    using Limits = std::numeric_limits<T>;
    const bool in_range = value >= Limits::lowest() && value <= Limits::max();
    if constexpr (std::is_integral_v<T>) {
      require(in_range && static_cast<T>(value) == value, array.name(), ": element ", index,
              ": expected an integer from ", +Limits::lowest(), " to ", +Limits::max(), ", got ",
              std::setprecision(20), value);
    } else {
      const char kind = array.encoding().kind;
      const bool was_integer = kind == 'i' || kind == 'u';
      require(was_integer ? static_cast<T>(value) == value : in_range || !std::isfinite(value),
              array.name(), ": element ", index, ": ", std::setprecision(20), value,
              " does not fit a ", 8 * sizeof(T), "-bit real");
    }
    return static_cast<T>(value);
  }

  template <class T>
  [[nodiscard]] T number() const {
    const Encoding& from = array.encoding();
    const std::size_t bytes = from.kind == 'c' ? from.bytes / 2 : from.bytes;
    const Wide real = load_number(data, from.kind, bytes, from.big_endian);
    const Wide imag = from.kind == 'c' ? load_number(data + bytes, 'f', bytes, from.big_endian) : 0;
    if constexpr (detail::kind_of<T> == 'c') {
      return {narrow<typename T::value_type>(real), narrow<typename T::value_type>(imag)};
    } else {
      require(imag == 0, array.name(), ": element ", index,
              ": expected a real number, got the imaginary part ", imag);
      return narrow<T>(real);
    }
  }

  [[nodiscard]] std::string text() const {
    const Encoding& from = array.encoding();
    std::string result;
    if (from.kind == 'S') {
      result.assign(data, from.bytes);
    } else {
      for (std::size_t at = 0; at + 4 <= from.bytes; at += 4) {
        append_utf8(result, load_bits(data + at, 4, from.big_endian));
      }
    }
    result.erase(result.find_last_not_of('\0') + 1);
    return result;
  }
};

/// Where Fortran order stores the element that C order has at `index`.
std::int64_t fortran_position(const Shape& shape, std::int64_t index) {
  std::int64_t position = 0;
  for (const std::int64_t extent : std::views::reverse(shape)) {
    position = position * extent + index % extent;
    index /= extent;
  }
  return position;
}

} // namespace

std::string to_string(const Shape& shape) {
  std::string text;
  for (const std::int64_t extent : shape) {
    text += text.empty() ? "" : ", ";
    text += extent == any_extent ? "n" : std::to_string(extent);
  }
  return '(' + text + (shape.size() == 1 ? ",)" : ")");
}

Array::Array(std::string name, Shape shape, Encoding encoding, std::string bytes,
             std::size_t offset)
    : name_(std::move(name)), shape_(std::move(shape)), encoding_(encoding),
      bytes_(std::move(bytes)), offset_(offset) {
  require(is_supported(encoding_), name_, ": expected numbers of at most 64 bits or text, got '",
          encoding_.kind, encoding_.bytes, "'");
  Wide count = 1;
  for (const std::int64_t extent : shape_) {
    count *= extent;
  }
  const std::size_t present = bytes_.size() - offset_;
  require(count * encoding_.bytes == present, name_, ": the header's shape ", to_string(shape_),
          " needs ", std::setprecision(20), count * encoding_.bytes, " bytes after byte ", offset_,
          ", but there are ", present);
  size_ = static_cast<std::int64_t>(count);
}

void Array::require_shape(const Shape& expected) const {
  const auto matches = [](std::int64_t want, std::int64_t have) {
    return want == any_extent || want == have;
  };
  if (!std::ranges::equal(expected, shape_, matches)) {
    fail(name_, ": expected shape ", to_string(expected), ", got ", to_string(shape_));
  }
}

template <class T>
std::vector<T> Array::values() const {
  constexpr bool wants_text = std::is_same_v<T, std::string>;
  require(is_text(encoding_) == wants_text, name_,
          wants_text ? ": expected text, got numbers" : ": expected numbers, got text");
  const char* payload = bytes_.data() + offset_;
  std::vector<T> result(size_);
  if constexpr (!wants_text) {
    if (encoding_.kind == detail::kind_of<T> && encoding_.bytes == sizeof(T) &&
        !encoding_.big_endian && !encoding_.fortran_order) {
      std::copy_n(payload, size_ * sizeof(T), reinterpret_cast<char*>(result.data()));
      return result;
    }
  }
  for (std::int64_t i = 0; i < size_; ++i) {
    const std::int64_t position = encoding_.fortran_order ? fortran_position(shape_, i) : i;
    const Element element{*this, payload + position * encoding_.bytes, i};
    if constexpr (wants_text) {
      result[i] = element.text();
    } else {
      result[i] = element.number<T>();
    }
  }
  return result;
}

template std::vector<std::int8_t> Array::values() const;
template std::vector<std::int16_t> Array::values() const;
template std::vector<std::int32_t> Array::values() const;
template std::vector<std::int64_t> Array::values() const;
template std::vector<std::uint8_t> Array::values() const;
template std::vector<std::uint16_t> Array::values() const;
template std::vector<std::uint32_t> Array::values() const;
template std::vector<std::uint64_t> Array::values() const;
template std::vector<float> Array::values() const;
template std::vector<double> Array::values() const;
template std::vector<std::complex<float>> Array::values() const;
template std::vector<std::complex<double>> Array::values() const;
template std::vector<std::string> Array::values() const;

} // namespace tercet::io
