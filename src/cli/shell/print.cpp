// SPDX-License-Identifier: BSD-3-Clause

#include "cli/shell/print.hpp"

#include "cli/shell/module.hpp"

#include <nlohmann/json.hpp>

#include <unistd.h>

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace tercet::cli {
namespace {

using Json = nlohmann::ordered_json;
using Cells = std::vector<std::vector<std::string>>;

std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

struct ToJson {
  Json operator()(std::monostate /*nothing*/) const { return nullptr; }
  Json operator()(Seconds seconds) const { return seconds.value; }
  Json operator()(const Value& value) const { return std::visit(*this, value.content); }
  Json operator()(const Table& table) const {
    Json rows = Json::array();
    for (const auto& row : table.rows) {
      Json& object = rows.emplace_back(Json::object());
      for (std::size_t c = 0; c < table.columns.size(); ++c) {
        object[table.columns[c].key] = (*this)(row.at(c));
      }
    }
    return rows;
  }
  Json operator()(const Report& report) const {
    Json object = Json::object();
    for (const auto& [label, entry] : report.entries()) {
      if (!label.key.empty()) {
        object[label.key] = std::visit(*this, entry);
      }
    }
    return object;
  }
  Json operator()(std::complex<double> z) const { return {z.real(), z.imag()}; }
  template <class T>
  Json operator()(const std::vector<T>& values) const {
    Json list = Json::array();
    for (const T& value : values) {
      list.push_back((*this)(value));
    }
    return list;
  }
  template <class T>
  Json operator()(const T& value) const {
    return value;
  }
};

struct ToText {
  int digits;

  std::string operator()(std::monostate /*nothing*/) const { return "-"; }
  std::string operator()(bool value) const { return value ? "yes" : "no"; }
  std::string operator()(std::int64_t value) const { return std::to_string(value); }
  std::string operator()(const std::string& value) const { return printable(value); }
  std::string operator()(double value) const {
    std::ostringstream text;
    text << std::setprecision(digits) << value;
    return text.str();
  }
  std::string operator()(std::complex<double> z) const {
    return '(' + (*this)(z.real()) + ", " + (*this)(z.imag()) + ')';
  }
  std::string operator()(Seconds seconds) const {
    const ToText brief{4};
    if (seconds.value < 1e-3) {
      return brief(seconds.value * 1e6) + " µs";
    }
    return seconds.value < 1 ? brief(seconds.value * 1e3) + " ms" : brief(seconds.value) + " s";
  }
  template <class T>
  std::string operator()(const std::vector<T>& values) const {
    std::string text;
    for (const T& value : values) {
      text += (text.empty() ? "" : " ") + (*this)(value);
    }
    return text;
  }
};

/// Counts code points: every byte but UTF-8's continuation bytes.
std::size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0U) != 0x80; });
}

std::string align(const Cells& cells) {
  std::vector<std::size_t> widths(cells.front().size());
  for (const auto& row : cells) {
    for (std::size_t c = 0; c < row.size(); ++c) {
      widths[c] = std::max(widths[c], width_of(row[c]));
    }
  }
  std::string text;
  for (const auto& row : cells) {
    for (std::size_t c = 0; c < row.size(); ++c) {
      text += row[c];
      text.append(c + 1 < row.size() ? widths[c] - width_of(row[c]) + 2 : 0, ' ');
    }
    text += '\n';
  }
  return text;
}

std::string in_words(std::string key) {
  std::ranges::replace(key, '_', ' ');
  return key;
}

Cells cells_of(const Table& table) {
  Cells cells(table.rows.size() + 1);
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    if (table.columns[c].heading.empty()) {
      continue;
    }
    cells[0].push_back(in_words(table.columns[c].heading));
    for (std::size_t r = 0; r < table.rows.size(); ++r) {
      cells[r + 1].push_back(std::visit(ToText{table.digits}, table.rows[r].at(c).content));
    }
  }
  return cells;
}

/// Each table is a paragraph, and so is each run of values.
void add_paragraphs(const Report& report, std::vector<Cells>& paragraphs) {
  bool after_value = false;
  for (const auto& [label, entry] : report.entries()) {
    if (label.heading.empty()) {
      continue;
    }
    const auto* value = std::get_if<Value>(&entry);
    if (value != nullptr) {
      Cells& cells = after_value ? paragraphs.back() : paragraphs.emplace_back();
      cells.push_back({in_words(label.heading), std::visit(ToText{6}, value->content)});
    } else if (const auto* table = std::get_if<Table>(&entry)) {
      paragraphs.push_back(cells_of(*table));
    } else {
      for (const Report& part : std::get<std::vector<Report>>(entry)) {
        add_paragraphs(part, paragraphs);
      }
    }
    after_value = value != nullptr;
  }
}

} // namespace

std::string printable(const std::string& text) {
  std::string result;
  for (const char byte : Json::parse(dump(text)).get<std::string>()) {
    const bool is_control = static_cast<unsigned char>(byte) < 0x20 || byte == 0x7f;
    result += is_control ? std::string("\uFFFD") : std::string(1, byte);
  }
  return result;
}

std::string to_text(const Report& report) {
  std::vector<Cells> paragraphs;
  add_paragraphs(report, paragraphs);
  std::string text;
  for (const Cells& cells : paragraphs) {
    text += (text.empty() ? "" : "\n") + align(cells);
  }
  return text;
}

std::string to_json(const Report& report) {
  return dump(ToJson{}(report)) + '\n';
}

void progress(const std::string& text) {
  if (isatty(STDERR_FILENO) != 0) {
    std::cerr << "\r\033[K" << printable(text) << std::flush;
  }
}

} // namespace tercet::cli
