// SPDX-License-Identifier: BSD-3-Clause

#include "io/lattice/formats/formats.hpp"

#include <tercet/core/error.hpp>

#include <bit>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <numeric>

namespace tercet::io {
namespace {

template <class Real>
double stored_real(const char* bytes, bool big_endian) {
  std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t> bits = 0;
  std::memcpy(&bits, bytes, sizeof(bits));
  if (big_endian) {
    bits = __builtin_bswap64(bits) >> (64 - 8 * sizeof(bits));
  }
  return std::bit_cast<Real>(bits);
}

template <class Real>
void decode_sites(const LatticeRecord& record, std::string_view bytes, int per_site,
                  std::complex<double>* numbers) {
  for (const char* next = bytes.data(); next != bytes.data() + bytes.size(); numbers += per_site) {
    for (const int place : record.places) {
      numbers[place] = {stored_real<Real>(next, record.big_endian),
                        stored_real<Real>(next + sizeof(Real), record.big_endian)};
      next += 2 * sizeof(Real);
    }
  }
}

// Adds to `sum`, and returns the index of the first number that is not finite, if there is one.
std::optional<std::int64_t> add_norm(std::span<const std::complex<double>> numbers, double& sum) {
  double part = 0;
  for (const std::complex<double>& z : numbers) {
    part += z.real() * z.real() + z.imag() * z.imag();
  }
  sum += part;
  for (std::int64_t i = 0; !std::isfinite(part) && i < std::ssize(numbers); ++i) {
    if (!std::isfinite(numbers[i].real()) || !std::isfinite(numbers[i].imag())) {
      return i;
    }
  }
  return std::nullopt;
}

void verify(const std::vector<detail::InputFile>& files, const StoredField& field,
            const FieldSummary& summary) {
  for (std::size_t r = 0; r < field.records.size(); ++r) {
    const LatticeRecord& record = field.records[r];
    require(!record.has_checksum || record.checksum == summary.checksums[r],
            files[record.file].path(), ": the data from byte ", record.offset,
            " on has the checksum ", summary.checksums[r].text(), ", but the file states ",
            record.checksum.text());
  }
  if (summary.links) {
    verify_plaquette(files[field.records[0].file].path(), field, summary.links->plaquette());
  }
}

} // namespace

void verify_plaquette(const std::string& path, const StoredField& field, double plaquette) {
  if (field.plaquette && std::abs(*field.plaquette - plaquette) > field.plaquette_tolerance) {
    fail(path, ": the links have the plaquette ", std::setprecision(12), plaquette,
         ", but the header states ", *field.plaquette);
  }
}

void LatticeBlock::for_each_run(
    const Dims& dims, std::int64_t first, std::int64_t count,
    const std::function<void(std::int64_t, std::int64_t)>& visit) const {
  std::int64_t run = extents[0];
  for (int d = 1; d < 4 && extents[d - 1] == dims[d - 1]; ++d) {
    run *= extents[d];
  }
  for (const std::int64_t end = first + count; first < end;) {
    std::int64_t site = 0;
    for (std::int64_t d = 0, rest = first, stride = 1; d < 4;
         rest /= extents[d], stride *= dims[d++]) {
      site += (origin[d] + rest % extents[d]) * stride;
    }
    const std::int64_t length = std::min(end - first, run - first % run);
    visit(site, length);
    first += length;
  }
}

static int number_of(Content content) {
  require(content <= Content::other, "content: expected a Content, got ",
          static_cast<int>(content));
  return static_cast<int>(content);
}

std::string name_of(Content content) {
  constexpr std::array names{"gauge field", "colour vector", "spinor", "propagator", "other data"};
  return names.at(number_of(content));
}

int numbers_per_site(Content content) {
  constexpr std::array counts{36, 3, 12, 144, 0};
  return counts.at(number_of(content));
}

LatticeFile::LatticeFile(const std::string& path) {
  detail::InputFile& file = files_.emplace_back(path);
  require(file.size() > 0, path, ": the file is empty");
  auto header = detail::read_npy_header(file);
  for (const auto read_header : {detail::read_lime_header, detail::read_milc_header,
                                 detail::read_nersc_header, detail::read_openqcd_header}) {
    header = header ? header : read_header(file);
  }
  if (!header) {
    fail(path, ": expected a NERSC, ILDG, SciDAC, MILC, openQCD or .npy file, but it starts like ",
         file.peek(0, 2) == "PK" ? "an .npz archive" : "none of them");
  }
  header_ = *header;
  for (const StoredField& field : header_.fields) {
    check_metadata(path + ": ", field.metadata, header_.dims);
  }
  detail::gather_propagator({path}, header_);
}

FieldSummary LatticeFile::read(std::size_t index, const SiteSink& sink, const LatticeBlock& block,
                               const Progress& progress) const {
  require(index < header_.fields.size(), path(), ": expected the index of one of its ",
          header_.fields.size(), " fields, got ", index);
  const StoredField& field = header_.fields[index];
  const int per_site = numbers_per_site(field.content);
  const bool gauge = field.content == Content::gauge;
  const std::int64_t site_bytes =
      std::max<std::int64_t>(16 * per_site, field.records[0].site_bytes);
  const std::int64_t piece =
      gauge ? block.volume() / block.extents[3] : 2 * ((1 << 19) / site_bytes + 1);

  FieldSummary summary;
  for (const LatticeRecord& record : field.records) {
    summary.checksums.push_back({record.checksum.kind});
  }
  const bool averaging = gauge && block.ranks.size() == 1;
  LinkAverager averager(header_.dims);
  std::optional<std::int64_t> bad_site;
  std::string bytes;
  std::vector<std::complex<double>> numbers;
  for (std::int64_t first = 0; first < block.volume(); first += piece) {
    const std::int64_t count = std::min(piece, block.volume() - first);
    if (progress) {
      progress(static_cast<double>(first) / static_cast<double>(block.volume()));
    }
    numbers.resize(count * per_site);
    for (std::size_t r = 0; r < field.records.size(); ++r) {
      const LatticeRecord& record = field.records[r];
      bytes.resize(count * record.site_bytes);
      char* next = bytes.data();
      const auto read_run = [&](std::int64_t site, std::int64_t length) {
        const std::int64_t size = length * record.site_bytes;
        files_[record.file].read(record.offset + site * record.site_bytes, size, next);
        summary.checksums[r].add(std::string_view(next, size), site, record.site_bytes,
                                 record.big_endian);
        next += size;
      };
      if (record.by_odd_sites) {
        detail::read_openqcd_slice(files_[record.file], header_.dims, block,
                                   static_cast<int>(first / piece), next);
      } else {
        block.for_each_run(header_.dims, first, count, read_run);
      }
      if (per_site > 0) {
        (record.bits == 32 ? decode_sites<float> : decode_sites<double>)(record, bytes, per_site,
                                                                         numbers.data());
      }
    }
    if (gauge && std::ssize(field.records[0].places) < per_site) {
      complete_links(numbers);
    }
    if (averaging) {
      averager.add_slice(numbers);
    }
    if (const auto bad = add_norm(numbers, summary.norm_squared); bad && !bad_site) {
      block.for_each_run(header_.dims, first + *bad / per_site, 1,
                         [&](std::int64_t site, std::int64_t) { bad_site = site; });
    }
    if (!bad_site) { // a wrong checksum would be the better explanation
      sink(first, numbers);
    }
  }
  if (averaging) {
    summary.links = averager.averages();
  }
  for (LatticeChecksum& checksum : summary.checksums) {
    checksum.combine(block.ranks);
  }
  summary.norm_squared = block.ranks.sum(summary.norm_squared);
  verify(files_, field, summary);
  if (bad_site) {
    const Dims& dims = header_.dims;
    fail(path(),
         ": expected finite numbers, got NaN or infinity at x y z t = ", *bad_site % dims[0], ' ',
         *bad_site / dims[0] % dims[1], ' ', *bad_site / dims[0] / dims[1] % dims[2], ' ',
         *bad_site / header_.slice_volume());
  }
  return summary;
}

Dims detail::checked_dims(const std::string& path, const std::array<std::int64_t, 4>& extents) {
  Dims dims{};
  double volume = 1;
  for (std::size_t d = 0; d < 4; ++d) {
    volume *= static_cast<double>(extents[d]);
    require(extents[d] >= 1 && extents[d] <= 1 << 20 && volume <= 0x1p40, path,
            ": expected extents from 1 to 2^20 and at most 2^40 sites, got ", extents[0], 'x',
            extents[1], 'x', extents[2], 'x', extents[3]);
    dims[d] = static_cast<int>(extents[d]);
  }
  return dims;
}

void detail::require_payload(const std::string& path, const LatticeHeader& header,
                             const LatticeRecord& record, std::int64_t present) {
  const Dims& dims = header.dims;
  require(present % header.volume() == 0 && present / header.volume() == record.site_bytes, path,
          ": the header needs ", record.site_bytes, " bytes for each of ", dims[0], 'x', dims[1],
          'x', dims[2], 'x', dims[3], " sites, ", std::setprecision(17),
          static_cast<double>(record.site_bytes) * static_cast<double>(header.volume()),
          " in all, but the data from byte ", record.offset, " on has ", present);
}

std::vector<int> detail::places_in_order(Content content) {
  std::vector<int> places(numbers_per_site(content));
  std::iota(places.begin(), places.end(), 0);
  return places;
}

std::vector<int> detail::link_places(int rows) {
  std::vector<int> places = places_in_order(Content::gauge);
  std::erase_if(places, [&](int place) { return place % 9 >= 3 * rows; });
  return places;
}

std::vector<int> detail::spin_major_places() {
  std::vector<int> places = places_in_order(Content::propagator);
  for (int& i : places) {
    i = 12 * (3 * (i / 36) + i / 3 % 3) + 3 * (i / 9 % 4) + i % 3;
  }
  return places;
}

} // namespace tercet::io
