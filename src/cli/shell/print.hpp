// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "cli/shell/report.hpp"

namespace tercet::cli {

/// The report for a reader: aligned values and tables.
std::string to_text(const Report& report);

/// The report as one JSON object. A number that is not finite becomes null.
std::string to_json(const Report& report);

/// `text` with U+FFFD in place of invalid UTF-8 and of control characters.
std::string printable(const std::string& text);

} // namespace tercet::cli
