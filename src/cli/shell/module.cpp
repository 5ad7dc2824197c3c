// SPDX-License-Identifier: BSD-3-Clause

#include "cli/shell/module.hpp"

#include <tercet/core/error.hpp>

namespace tercet::cli {

std::string with_option_names(std::string text, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const std::string quoted = '`' + name + '`';
    for (auto at = text.find(quoted); at != std::string::npos; at = text.find(quoted, at)) {
      text.replace(at, quoted.size(), "--" + name);
    }
  }
  return text;
}

void naming_options(const std::vector<std::string>& names, const std::function<void()>& work) {
  try {
    work();
  } catch (const OutOfMemory&) {
    throw;
  } catch (const Error& error) {
    throw Error(with_option_names(error.what(), names));
  }
}

std::function<void(double share)> progress_bar(std::string what) {
  return [what = std::move(what), shown = -1](double share) mutable {
    if (const auto percent = static_cast<int>(100 * share); percent != shown) {
      shown = percent;
      progress('[' + std::string(percent / 5, '#') + std::string(20 - percent / 5, '.') + "] " +
               std::to_string(percent) + "% of " + what);
    }
  };
}

} // namespace tercet::cli
