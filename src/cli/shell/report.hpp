// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace tercet::cli {

/// A duration: seconds in JSON, and a fitting unit in text.
struct Seconds {
  double value;
};

/// Rows of complex numbers. In JSON, each number is [real, imaginary].
using ComplexRows = std::vector<std::vector<std::complex<double>>>;

/// One result. Value{} is "nothing to report": null in JSON, "-" in text.
struct Value {
  Value() = default;
  Value(bool value) : content(value) {}
  template <std::integral T>
  Value(T value) : content(static_cast<std::int64_t>(value)) {}
  Value(double value) : content(value) {}
  Value(Seconds value) : content(value) {}
  Value(std::string value) : content(std::move(value)) {}
  Value(const char* value) : content(std::string(value)) {}
  Value(std::vector<std::int64_t> values) : content(std::move(values)) {}
  Value(std::vector<double> values) : content(std::move(values)) {}
  Value(ComplexRows::value_type values) : content(std::move(values)) {}
  Value(ComplexRows rows) : content(std::move(rows)) {}

  std::variant<std::monostate, bool, std::int64_t, double, Seconds, std::string,
               std::vector<std::int64_t>, std::vector<double>, ComplexRows::value_type, ComplexRows>
      content;
};

/// The name of a value or of a column.
struct Label {
  Label(const char* key) : key(key), heading(key) {}
  Label(const std::string& key) : key(key), heading(key) {}
  Label(std::string key, std::string heading) : key(std::move(key)), heading(std::move(heading)) {}

  std::string key;     ///< In JSON; snake_case. If it is empty, JSON leaves the entry out.
  std::string heading; ///< In text, with spaces for underscores. If empty, text leaves it out.
};

/// Rows of values: an array of objects in JSON.
struct Table {
  std::vector<Label> columns;
  std::vector<std::vector<Value>> rows{};
  int digits = 4; ///< Of a real number in text.
};

/// What a command found. The shell prints the entries in order, as text or as one JSON object.
class Report {
public:
  /// A name and what it holds.
  using Entry = std::pair<Label, std::variant<Value, Table, std::vector<Report>>>;

  /// Adds a named value.
  void set(Label label, Value value) { entries_.emplace_back(std::move(label), std::move(value)); }

  /// Adds a table.
  void set_table(Label label, Table table) {
    entries_.emplace_back(std::move(label), std::move(table));
  }

  /// Adds reports of their own: an array of objects in JSON, and one after the other in text.
  void set_parts(Label label, std::vector<Report> parts) {
    entries_.emplace_back(std::move(label), std::move(parts));
  }

  /// Records a failed check. The report is still printed; `reason` goes to standard error, and the
  /// exit status is 1.
  void fail(std::string reason) { failures_.push_back(std::move(reason)); }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] const std::vector<std::string>& failures() const { return failures_; }

private:
  std::vector<Entry> entries_;
  std::vector<std::string> failures_;
};

} // namespace tercet::cli
