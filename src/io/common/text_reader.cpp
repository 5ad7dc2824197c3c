// SPDX-License-Identifier: BSD-3-Clause

#include "io/common/text_reader.hpp"

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>

#if defined(__APPLE__)
#include <xlocale.h>
#endif

namespace tercet::io {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

} // namespace

std::string_view trim(std::string_view text) {
  const auto first = text.find_first_not_of(" \t");
  return first == npos ? "" : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return result;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (auto first = text.find_first_not_of(separators); first != npos;) {
    const auto end = text.find_first_of(separators, first);
    words.push_back(text.substr(first, end - first));
    first = text.find_first_not_of(separators, end);
  }
  return words;
}

std::optional<double> to_real(std::string_view text) {
  std::string spelled(trim(text));
  std::ranges::replace_if(
      spelled, [](char c) { return c == 'd' || c == 'D'; }, 'e');
  // Apple's libc++ has no std::from_chars for reals. strtod_l would also take hexadecimal numbers.
  if (spelled.empty() || spelled.find_first_not_of("0123456789+-.eE") != npos) {
    return std::nullopt;
  }
  static const auto c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  char* end = nullptr;
  const double value = strtod_l(spelled.c_str(), &end, c_locale);
  return *end == '\0' && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<std::int64_t> to_integer(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_whole = error == std::errc{} && end == text.data() + text.size();
  return is_whole ? std::optional(value) : std::nullopt;
}

TextReader::TextReader(std::string_view name, std::string_view text)
    : name_(name), rest_(text), end_(text.data() + text.size()) {
  require(text.find('\0') == npos, name,
          ": expected ASCII or UTF-8 text, got binary data or UTF-16");
  if (rest_.starts_with("\xEF\xBB\xBF")) {
    rest_.remove_prefix(3);
  }
}

std::optional<std::string_view> TextReader::next_line() {
  ++number_;
  if (rest_.empty()) {
    return line_ = std::nullopt;
  }
  const auto end = std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
  line_ = rest_.substr(0, end - rest_.begin());
  rest_.remove_prefix(line_->size());
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
  return line_;
}

std::optional<std::string_view> TextReader::next_filled_line() {
  auto line = next_line();
  while (line && trim(*line).empty()) {
    line = next_line();
  }
  return line;
}

double TextReader::real(std::string_view field, std::string_view what) const {
  const auto value = to_real(field);
  if (!value) {
    expected("a finite number for ", what);
  }
  return *value;
}

std::array<double, 3> TextReader::point_in_columns(std::size_t start, std::size_t width) const {
  const std::string_view line = line_.value_or("");
  if (line.size() < start + 3 * width) {
    expected("x, y and z in columns ", start + 1, " to ", start + 3 * width);
  }
  return {real(line.substr(start, width), "x"), real(line.substr(start + width, width), "y"),
          real(line.substr(start + 2 * width, width), "z")};
}

std::array<double, 3> TextReader::point_in_words() const {
  const auto words = split(line_.value_or(""));
  std::size_t x = 1;
  while (x < words.size() && (words[x].find('.') == npos || !to_real(words[x]))) {
    ++x;
  }
  // After anything but a serial number, this word may be y, following an x that is not a number.
  if (x + 3 > words.size() || !is_digit(words[x - 1].back()) || words[x - 1].find('.') != npos) {
    expected("an atom with x, y and z");
  }
  return {real(words[x], "x"), real(words[x + 1], "y"), real(words[x + 2], "z")};
}

void TextReader::require_whole_last(const std::vector<std::string_view>& numbers) const {
  const auto decimals = [](std::string_view number) {
    return number.size() - std::min(number.find('.'), number.size());
  };
  const std::string_view last = numbers.back();
  const std::size_t usual = decimals(numbers.front());
  if (last.data() + last.size() == end_ && decimals(last) < usual &&
      std::all_of(numbers.begin(), numbers.end() - 1,
                  [&](std::string_view number) { return decimals(number) == usual; })) {
    expected("a line end, for the file seems to be cut within its last number");
  }
}

std::string TextReader::current_text() const {
  if (!line_) {
    return "the end of the file";
  }
  constexpr std::size_t limit = 120;
  const std::string_view line = trim(*line_);
  std::string text(line.substr(0, limit));
  std::ranges::replace_if(
      text, [](char c) { return (c < ' ' || c > '~') && c != '\t'; }, '?');
  return "'" + text + (line.size() > limit ? "...'" : "'");
}

} // namespace tercet::io
