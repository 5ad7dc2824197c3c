// SPDX-License-Identifier: BSD-3-Clause

// openQCD: the extents t, x, y and z, three times the plaquette, and links in double, all little-
// endian. Only the odd sites r are listed, in the order [t][x][y][z]. Each has U_mu(r) and
// U_mu(r - mu) for mu = t, x, y and z, so the link that leaves an even site is kept where it ends.

#include "io/lattice/formats/formats.hpp"

#include <bit>
#include <cmath>

namespace tercet::io::detail {
namespace {

constexpr std::int64_t openqcd_header_bytes = 24;
constexpr std::int64_t link_bytes = 18 * sizeof(double);

} // namespace

std::optional<LatticeHeader> read_openqcd_header(const InputFile& file) {
  const std::string start = file.peek(0, openqcd_header_bytes);
  if (std::ssize(start) < openqcd_header_bytes) {
    return std::nullopt;
  }
  // There is no magic number, but other files rarely start with four small, even integers.
  std::array<std::int64_t, 4> extents{};
  for (std::size_t d = 0; d < 4; ++d) {
    extents[d] = static_cast<std::int64_t>(integer_of(start.substr((d + 1) % 4 * 4, 4), false));
    if (extents[d] < 2 || extents[d] > 1 << 16 || extents[d] % 2 != 0) {
      return std::nullopt;
    }
  }
  const auto trace = std::bit_cast<double>(integer_of(start.substr(16), false));
  if (!std::isfinite(trace)) {
    return std::nullopt;
  }
  const LatticeRecord record{.offset = openqcd_header_bytes,
                             .site_bytes = 4 * link_bytes,
                             .big_endian = false,
                             .places = link_places(3),
                             .by_odd_sites = true};
  // The plaquette has all its digits, and is the only check of the links.
  LatticeHeader header{"openqcd",
                       checked_dims(file.path(), extents),
                       {{.content = Content::gauge,
                         .records = {record},
                         .layout = "three rows, eight links at each odd site",
                         .plaquette = trace / 3,
                         .plaquette_tolerance = 1e-9}}};
  require_payload(file.path(), header, record, file.size() - record.offset);
  return header;
}

void read_openqcd_slice(const InputFile& file, const Dims& dims, const LatticeBlock& block,
                        int slice, char* bytes) {
  // A line of sites along z is contiguous in the file.
  const std::int64_t line_bytes = 4 * link_bytes * dims[2];
  std::string own(line_bytes, '\0');
  std::string next(line_bytes, '\0');
  const auto read_line = [&](const Dims& at, std::string& line) {
    const std::int64_t index = (std::int64_t{at[3]} * dims[0] + at[0]) * dims[1] + at[1];
    file.read(openqcd_header_bytes + index * line_bytes, line_bytes, line.data());
  };

  const std::int64_t plane = std::int64_t{block.extents[0]} * block.extents[1];
  for (int x = 0; x < block.extents[0]; ++x) {
    for (int y = 0; y < block.extents[1]; ++y) {
      const Dims here{block.origin[0] + x, block.origin[1] + y, 0, block.origin[3] + slice};
      read_line(here, own);
      for (int mu = 0; mu < 4; ++mu) {
        Dims ahead = here;
        ahead[mu] = (ahead[mu] + 1) % dims[mu];
        read_line(ahead, next);
        for (int k = 0; k < block.extents[2]; ++k) {
          const int z = block.origin[2] + k;
          const bool odd = (here[0] + here[1] + z + here[3]) % 2 == 1;
          const int holder = odd ? z : (z + ahead[2]) % dims[2];
          const int link = 8 * (holder / 2) + 2 * ((mu + 1) % 4) + (odd ? 0 : 1);
          const std::int64_t site = k * plane + std::int64_t{y} * block.extents[0] + x;
          (odd ? own : next)
              .copy(bytes + (4 * site + mu) * link_bytes, link_bytes, link * link_bytes);
        }
      }
    }
  }
}

} // namespace tercet::io::detail
