// SPDX-License-Identifier: BSD-3-Clause

#include "io/lattice/formats/formats.hpp"

#include <tercet/core/error.hpp>
#include <tercet/io/file.hpp>

#include <bit>
#include <cmath>
#include <cstring>

namespace tercet::io {
namespace {

LatticeOutput checked_output(const std::string& path, LatticeOutput output) {
  const bool gauge_only = output.format == "nersc" || output.format == "ildg";
  require(gauge_only || output.format == "scidac" || output.format == "npy", path,
          ": expected the format nersc, ildg, scidac or npy, got ", output.format);
  require(output.content == Content::gauge || (!gauge_only && output.content != Content::other),
          path, ": the format ", output.format, " holds no ", name_of(output.content));
  require(output.bits == 32 || output.bits == 64, path, ": expected 32 or 64 bits, got ",
          output.bits);
  detail::checked_dims(path, {output.dims[0], output.dims[1], output.dims[2], output.dims[3]});
  check_metadata(path + ": ", output.metadata, output.dims);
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

std::string format_by_ending(const std::string& path, Content content) {
  const std::string ending = ending_of(path);
  if (ending == ".lime") {
    return content == Content::gauge ? "ildg" : "scidac";
  }
  require(ending == ".nersc" || ending == ".ildg" || ending == ".scidac" || ending == ".npy", path,
          ": expected a name that ends in .nersc, .ildg, .scidac, .lime or .npy, or else `format`");
  return ending.substr(1);
}

LatticeWriter::LatticeWriter(const std::string& path, LatticeOutput output, LatticeBlock block)
    : path_(path), output_(checked_output(path, std::move(output))),
      block_(std::move(block)), record_{.site_bytes =
                                            numbers_per_site(output_.content) * output_.bits / 4,
                                        .bits = output_.bits,
                                        .places = detail::places_in_order(output_.content)} {
  std::string header;
  if (output_.format == "npy") {
    record_.big_endian = false;
    header = detail::npy_header(output_);
  } else if (output_.format == "nersc") {
    record_.checksum.kind = LatticeChecksum::Kind::nersc;
    header = detail::nersc_header(output_, record_.checksum, {});
  } else {
    record_.checksum.kind = LatticeChecksum::Kind::scidac;
    if (output_.content == Content::propagator) {
      record_.places = detail::spin_major_places();
    }
    header = detail::lime_header(output_);
  }
  record_.offset = std::ssize(header);

  std::vector<char> temporary;
  if (block_.ranks.rank() == 0) {
    file_ = std::make_unique<detail::OutputFile>(path);
    file_->append(header);
    temporary.assign(file_->temporary().begin(), file_->temporary().end());
    require(block_.ranks.size() == 1 || !temporary.empty(), path,
            ": expected a file that several ranks can write, got a pipe or device");
  }
  temporary = block_.ranks.gather(temporary).front();
  if (!file_) {
    file_ =
        std::make_unique<detail::OutputFile>(path, std::string(temporary.begin(), temporary.end()));
  }
}

void LatticeWriter::append(std::span<const std::complex<double>> numbers) {
  require(numbers.size() % record_.places.size() == 0, path_, ": expected whole sites, got ",
          numbers.size(), " numbers");
  const auto count = static_cast<std::int64_t>(numbers.size() / record_.places.size());
  require(file_ != nullptr, path_, ": the file is already finished");
  require(sites_ + count <= block_.volume(), path_, ": expected ", block_.volume(), " sites, got ",
          sites_ + count);
  bytes_.resize(numbers.size() * record_.bits / 4);
  (record_.bits == 32 ? encode_sites<float> : encode_sites<double>)(path_, record_, numbers,
                                                                    bytes_.data());
  std::string_view rest = bytes_;
  block_.for_each_run(output_.dims, sites_, count, [&](std::int64_t site, std::int64_t length) {
    const std::string_view run = rest.substr(0, length * record_.site_bytes);
    record_.checksum.add(run, site, record_.site_bytes, record_.big_endian);
    seek_site(*file_, site);
    file_->append(run);
    rest.remove_prefix(run.size());
  });
  sites_ += count;
}

// One process writes in order, which a pipe allows too.
void LatticeWriter::seek_site(detail::OutputFile& file, std::int64_t site) const {
  if (block_.ranks.size() > 1) {
    file.seek(record_.offset + site * record_.site_bytes);
  }
}

void LatticeWriter::finish(const std::optional<LinkAverages>& links) {
  require(file_ != nullptr, path_, ": the file is already finished");
  require(sites_ == block_.volume(), path_, ": expected ", block_.volume(), " sites, got ", sites_);
  const std::unique_ptr<detail::OutputFile> file = std::move(file_);
  if (block_.ranks.rank() > 0) {
    file->commit();
  }
  record_.checksum.combine(block_.ranks); // the first rank goes on once the others have succeeded
  if (block_.ranks.rank() > 0) {
    return;
  }
  if (output_.format == "nersc") {
    if (!links) {
      fail(path_, ": expected the averages of the links");
    }
    file->seek(0);
    file->append(detail::nersc_header(output_, record_.checksum, *links));
  } else if (output_.format != "npy") {
    seek_site(*file, LatticeHeader{output_.format, output_.dims}.volume());
    file->append(detail::lime_trailer(record_.checksum));
  }
  file->commit();
}

} // namespace tercet::io
