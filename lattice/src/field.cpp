#include <tercet/core/views.hpp>
#include <tercet/lattice/accessor.hpp>

#include <ostream>

namespace tercet::lattice {
namespace {

void validate(Sites sites) {
  detail::require(sites >= Sites::even && sites <= Sites::all,
                  "sites: expected even, odd or all, got ", static_cast<int>(sites));
}

template <class T>
View<T*> zeros(const ExecutionSpace& exec, const std::string& label, Index size) {
  auto view = detail::allocate<T*>(exec, label, size);
  Kokkos::deep_copy(exec, view, T{0});
  return view;
}

template <class T>
View<T*> parity_block(const View<T*>& both, Sites sites) {
  const std::size_t half = both.size() / 2;
  const std::size_t first = sites == Sites::odd ? half : 0;
  return Kokkos::subview(both, std::pair(first, first + half));
}

} // namespace

void validate(const Geometry& geometry) {
  double volume = 1;
  for (const int extent : {geometry.x, geometry.y, geometry.z, geometry.t}) {
    detail::require(extent > 0 && extent % 2 == 0,
                    "geometry: expected even, positive extents (x, y, z, t), got ", geometry);
    volume *= extent;
  }
  detail::require(volume <= 0x1p48, "geometry: expected at most 2^48 sites, got ", geometry);
}

std::ostream& operator<<(std::ostream& stream, const Geometry& geometry) {
  return stream << geometry.x << 'x' << geometry.y << 'x' << geometry.z << 'x' << geometry.t;
}

std::ostream& operator<<(std::ostream& stream, Sites sites) {
  if (sites == Sites::all) {
    return stream << "all";
  }
  return stream << (sites == Sites::even ? "even" : "odd");
}

template <SpinorStorage Storage>
SpinorField<Storage>::SpinorField(const ExecutionSpace& exec, const std::string& label,
                                  const Geometry& geometry, const FieldOptions& options)
    : geometry_(geometry), sites_(options.sites) {
  validate(geometry_);
  validate(sites_);
  values_ = zeros<Storage>(exec, label, Spinor<RealOf<Storage>>::size * site_count());
  if constexpr (detail::is_fixed_point<Storage>) {
    norms_ = zeros<float>(exec, label + "::norms", site_count());
  }
}

template <SpinorStorage Storage>
SpinorField<Storage> SpinorField<Storage>::subset(Sites sites) const {
  validate(sites);
  SpinorField part = *this;
  if (sites != sites_) {
    detail::require(sites_ == Sites::all, "sites: expected those that the field holds, ", sites_,
                    ", got ", sites);
    part.sites_ = sites;
    part.values_ = parity_block(values_, sites);
    if constexpr (detail::is_fixed_point<Storage>) {
      part.norms_ = parity_block(norms_, sites);
    }
  }
  return part;
}

template class SpinorField<double>;
template class SpinorField<float>;
template class SpinorField<Half>;

} // namespace tercet::lattice
