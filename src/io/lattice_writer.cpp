#include "io/lattice_formats.hpp"

#include <tercet/core/error.hpp>

#include <bit>
#include <cmath>
#include <cstring>

namespace tercet::io {

using tercet::detail::fail;
using tercet::detail::require;

namespace {

LatticeOutput checked_output(const std::string& path, LatticeOutput output) {
  const bool gauge_only = output.format == "nersc" || output.format == "ildg";
  require(gauge_only || output.format == "scidac" || output.format == "npy", path,
          ": expected the format nersc, ildg, scidac or npy, got ", output.format);
  require(output.content == Content::gauge || (!gauge_only && output.content != Content::other),
          path, ": the format ", output.format, " holds no ", name_of(output.content));
  require(output.bits == 32 || output.bits == 64, path, ": expected 32 or 64 bits, got ",
          output.bits);
  return output;
}

template <class Real>
void encode_sites(const std::string& path, const LatticeRecord& record,
                  std::span<const std::complex<double>> numbers, char* next) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  for (std::size_t site = 0; site < numbers.size(); site += record.places.size()) {
    for (const int place : record.places) {
      for (const double part : {numbers[site + place].real(), numbers[site + place].imag()}) {
        if (!(std::abs(part) <= std::numeric_limits<Real>::max())) {
          fail(path, ": expected numbers that are finite in ", record.bits, " bits, got ", part);
        }
        auto bits = std::bit_cast<Bits>(static_cast<Real>(part));
        if (record.big_endian) {
          bits = __builtin_bswap64(bits) >> (64 - 8 * sizeof(bits));
        }
        std::memcpy(next, &bits, sizeof(bits));
        next += sizeof(bits);
      }
    }
  }
}

} // namespace

LatticeWriter::LatticeWriter(const std::string& path, LatticeOutput output)
    : path_(path), output_(checked_output(path, std::move(output))),
      file_(path), record_{.site_bytes = numbers_per_site(output_.content) * output_.bits / 4,
                           .bits = output_.bits,
                           .places = detail::places_in_order(output_.content)} {
  if (output_.format == "npy") {
    record_.big_endian = false;
    file_.append(detail::npy_header(output_));
  } else if (output_.format == "nersc") {
    record_.checksum.kind = LatticeChecksum::Kind::nersc;
    file_.append(detail::nersc_header(output_, record_.checksum, {}));
  } else {
    record_.checksum.kind = LatticeChecksum::Kind::scidac;
    if (output_.content == Content::propagator) {
      record_.places = detail::spin_major_places();
    }
    file_.append(detail::lime_header(output_));
  }
}

void LatticeWriter::append(std::span<const std::complex<double>> numbers) {
  require(numbers.size() % record_.places.size() == 0, path_, ": expected whole sites, got ",
          numbers.size(), " numbers");
  bytes_.resize(numbers.size() * record_.bits / 4);
  (record_.bits == 32 ? encode_sites<float> : encode_sites<double>)(path_, record_, numbers,
                                                                    bytes_.data());
  record_.checksum.add(bytes_, sites_, record_.site_bytes, record_.big_endian);
  sites_ += std::ssize(bytes_) / record_.site_bytes;
  file_.append(bytes_);
}

void LatticeWriter::finish(const std::optional<LinkAverages>& links) {
  const std::int64_t volume = LatticeHeader{output_.format, output_.dims}.volume();
  require(sites_ == volume, path_, ": expected ", volume, " sites, got ", sites_);
  if (output_.format == "nersc") {
    if (!links) {
      fail(path_, ": expected the averages of the links");
    }
    file_.overwrite_start(detail::nersc_header(output_, record_.checksum, *links));
  } else if (output_.format != "npy") {
    file_.append(detail::lime_trailer(record_.checksum));
  }
  file_.commit();
}

} // namespace tercet::io
