// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace tercet {

/// Thrown for bad input. The text names the argument, what was expected and what came.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Thrown when memory cannot be had. The text states the size that was asked for.
class OutOfMemory : public Error {
public:
  using Error::Error;
};

/// Throws an Error, or another `Kind` of exception, whose text is the parts streamed one after the
/// other.
template <class Kind = Error, class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  throw Kind(text.str());
}

/// A host check that stays on in release builds: calls `fail` unless the condition holds.
template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) [[unlikely]] {
    fail(parts...);
  }
}

/// Returns work(). If that throws an Error, puts `name` before its text, such as that of the file
/// which the work was about. OutOfMemory passes as it is.
template <class Work>
auto about(const std::string& name, const Work& work) {
  try {
    return work();
  } catch (const OutOfMemory&) {
    throw;
  } catch (const Error& error) {
    fail(name, ": ", error.what());
  }
}

} // namespace tercet
