// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/io/cube.hpp>

#include <tercet/core/error.hpp>
#include <tercet/io/file.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace tercet::io {
namespace {

constexpr std::size_t max_title = 200; // VMD reads lines into 256 bytes.
constexpr int value_width = 13;
constexpr int values_per_line = 6;

std::string header_of(std::string_view title, const std::vector<Nucleus>& atoms,
                      const grid::Volume& volume) {
  std::string line(title.substr(0, max_title));
  std::ranges::replace_if(
      line, [](char c) { return c < ' ' || c > '~'; }, '?');
  std::ostringstream text;
  text << line << "\nOUTER LOOP: X, MIDDLE LOOP: Y, INNER LOOP: Z\n"
       << std::fixed << std::setprecision(10);
  const auto write_row = [&](auto count, std::initializer_list<double> numbers) {
    text << std::setw(5) << count;
    for (const double number : numbers) {
      text << ' ' << std::setw(15) << number;
    }
    text << '\n';
  };
  write_row(atoms.size(), {volume.box.origin[0], volume.box.origin[1], volume.box.origin[2]});
  for (int d = 0; d < 3; ++d) {
    write_row(volume.box.shape[d],
              {volume.box.steps[d][0], volume.box.steps[d][1], volume.box.steps[d][2]});
  }
  for (const Nucleus& atom : atoms) {
    write_row(atom.element, {atom.charge, atom.position[0], atom.position[1], atom.position[2]});
  }
  return text.str();
}

/// As %13.5E. Readers hold floats, so what would underflow one is written as zero.
void append_value(double value, std::string& text) {
  std::array<char, 32> digits{};
  char* end =
      std::to_chars(digits.data(), digits.data() + digits.size(),
                    std::fabs(value) < 1e-37 ? 0.0 : value, std::chars_format::scientific, 5)
          .ptr;
  std::replace(digits.data(), end, 'e', 'E');
  text.append(std::max<std::ptrdiff_t>(1, value_width - (end - digits.data())), ' ');
  text.append(digits.data(), end);
}

} // namespace

void write_cube(const std::string& path, std::string_view title, const std::vector<Nucleus>& atoms,
                const grid::Volume& volume) {
  require(!volume.values.empty() && std::ssize(volume.values) == volume.box.size(), path,
          ": expected ", volume.box.size(), " values, got ", volume.values.size());
  std::string text;
  text.reserve(volume.values.size() * (value_width + 1));
  int column = 0; // Each run along z starts a line.
  for (const double value : volume.values) {
    append_value(value, text);
    column = (column + 1) % volume.box.shape[2];
    if (column % values_per_line == 0) {
      text += '\n';
    }
  }
  write_file(path, {header_of(title, atoms, volume), text});
}

} // namespace tercet::io
