#pragma once

#include <sstream>
#include <stdexcept>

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

namespace detail {

/// Throws an Error whose text is the parts, streamed one after the other.
template <class Kind = Error, class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  throw Kind(text.str());
}

/// A host check that stays on in release builds.
template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) [[unlikely]] {
    fail(parts...);
  }
}

/// Checks that a value is one of the enumerators from the first to `last`.
template <class Enum>
void require_enumerator(const char* name, Enum value, Enum last, const char* choices) {
  require(value >= Enum{} && value <= last, name, ": expected ", choices, ", got ",
          static_cast<int>(value));
}

} // namespace detail
} // namespace tercet
