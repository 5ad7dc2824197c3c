#pragma once

#include <tercet/lattice/geometry.hpp>
#include <tercet/lattice/storage.hpp>

#include <string>

namespace tercet::lattice {

/// The choices made when a field is created.
struct FieldOptions {
  Sites sites = Sites::all; ///< The whole lattice or one parity.
};

/// Four spins times three colours of complex numbers at each site, in the UKQCD gamma basis.
///
/// Like a View, a field is a handle: copies share their data, and a const field can be written.
/// The layout is QUDA's native order. Real k = 2 * (3 * spin + colour) + (0 re, 1 im) of a site is
/// at `((k / N) * stride() + cb) * N + k % N` in the `values()` of its parity, with
/// N = `vector_width()`. Kernels read and write it through a SpinorAccessor.
template <SpinorStorage Storage>
class SpinorField {
public:
  /// Allocates a field of zeros.
  SpinorField(const ExecutionSpace& exec, const std::string& label, const Geometry& geometry,
              const FieldOptions& options = {});

  /// The whole lattice, also when the field holds one parity.
  const Geometry& geometry() const { return geometry_; }

  /// The sites that the field holds.
  Sites sites() const { return sites_; }

  /// The number of sites that the field holds.
  Index site_count() const {
    return sites_ == Sites::all ? geometry_.volume() : geometry_.half_volume();
  }

  /// A field that shares some of this one's sites. Throws an Error if this one lacks them.
  SpinorField subset(Sites sites) const;

  /// N, the number of a site's reals that lie side by side.
  int vector_width() const { return detail::default_vector_width<Storage>; }

  /// The distance, in vectors of N reals, between one vector of a site and its next.
  Index stride() const { return geometry_.half_volume(); }

  /// The stored numbers, the even block before the odd one. Use `subset` to get one block.
  const View<Storage*>& values() const { return values_; }

  /// The largest magnitude at each site, by parity and then cb. Empty unless in fixed point.
  const View<float*>& norms() const { return norms_; }

private:
  Geometry geometry_;
  Sites sites_;
  View<Storage*> values_;
  View<float*> norms_;
};

} // namespace tercet::lattice
