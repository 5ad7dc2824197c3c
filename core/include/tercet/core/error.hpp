#pragma once

#include <sstream>
#include <stdexcept>

namespace tercet {

/// Thrown for bad input. The text names the argument, what was expected and what came.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

namespace detail {

/// Throws an Error whose text is the parts, streamed one after the other.
template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  throw Error(text.str());
}

/// A host check that stays on in release builds.
template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) [[unlikely]] {
    fail(parts...);
  }
}

} // namespace detail
} // namespace tercet
