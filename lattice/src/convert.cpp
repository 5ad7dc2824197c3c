#include <tercet/lattice/accessor.hpp>
#include <tercet/lattice/convert.hpp>

#include "detail/checks.hpp"
#include "detail/site_range.hpp"

namespace tercet::lattice {
namespace detail {

template <class From, class To>
struct ConvertKernel {
  StorageOrder order;
  SpinorAccessor<const From, RealOf<To>> source;
  SpinorAccessor<To> destination;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Site site = order(i);
    destination.store(site, source.load(site));
  }
};

template <class Real, class Storage>
struct ImportKernel {
  LexOrder order;
  View<const Kokkos::complex<Real>*> source;
  SpinorAccessor<Storage, Real> field;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const auto position = order(i);
    Spinor<Real> spinor;
    Index next = Spinor<Real>::components * position.lex;
    for (int spin = 0; spin < Spinor<Real>::spins; ++spin) {
      for (int colour = 0; colour < Spinor<Real>::colours; ++colour) {
        spinor.set(spin, colour, source(next++));
      }
    }
    field.store(position.site, spinor);
  }
};

template <class Real, class Storage>
struct ExportKernel {
  LexOrder order;
  SpinorAccessor<const Storage, Real> field;
  View<Kokkos::complex<Real>*> destination;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const auto position = order(i);
    const Spinor<Real> spinor = field.load(position.site);
    Index next = Spinor<Real>::components * position.lex;
    for (int spin = 0; spin < Spinor<Real>::spins; ++spin) {
      for (int colour = 0; colour < Spinor<Real>::colours; ++colour) {
        destination(next++) = spinor(spin, colour);
      }
    }
  }
};

template <class Array, class Field>
void require_lex_array(const char* name, const Array& array, const Field& field) {
  require_size(name, array, Spinor<double>::components * field.geometry().volume());
  require_outside(name, array, "field", field);
}

template <class Real, class Storage>
void import_sites(const ExecutionSpace& exec, const View<const Kokkos::complex<Real>*>& source,
                  const SpinorField<Storage>& field) {
  require_lex_array("source", source, field);
  Kokkos::parallel_for(
      "tercet::lattice::import_field", RangePolicy<>(exec, 0, field.site_count()),
      ImportKernel<Real, Storage>{LexOrder(field), source, SpinorAccessor<Storage, Real>(field)});
}

template <class Real, class Storage>
void export_sites(const ExecutionSpace& exec, const SpinorField<Storage>& field,
                  const View<Kokkos::complex<Real>*>& destination) {
  require_lex_array("destination", destination, field);
  Kokkos::parallel_for("tercet::lattice::export_field", RangePolicy<>(exec, 0, field.site_count()),
                       ExportKernel<Real, Storage>{LexOrder(field),
                                                   SpinorAccessor<const Storage, Real>(field),
                                                   destination});
}

} // namespace detail

template <SpinorStorage From, SpinorStorage To>
void convert(const ExecutionSpace& exec, const SpinorField<From>& source,
             const SpinorField<To>& destination) {
  detail::require_same_sites("source", source, "destination", destination);
  if constexpr (std::is_same_v<From, To>) {
    // Encoding again could move a norm by one rounding.
    Kokkos::deep_copy(exec, destination.values(), source.values());
    if constexpr (detail::is_fixed_point<To>) {
      Kokkos::deep_copy(exec, destination.norms(), source.norms());
    }
  } else {
    Kokkos::parallel_for(
        "tercet::lattice::convert", detail::RangePolicy<>(exec, 0, source.site_count()),
        detail::ConvertKernel<From, To>{detail::StorageOrder(source),
                                        SpinorAccessor<const From, RealOf<To>>(source),
                                        SpinorAccessor<To>(destination)});
  }
}

template <SpinorStorage Storage>
void import_field(const ExecutionSpace& exec, const View<const Kokkos::complex<double>*>& source,
                  const SpinorField<Storage>& field) {
  detail::import_sites<double>(exec, source, field);
}

template <SpinorStorage Storage>
void import_field(const ExecutionSpace& exec, const View<const Kokkos::complex<float>*>& source,
                  const SpinorField<Storage>& field) {
  detail::import_sites<float>(exec, source, field);
}

template <SpinorStorage Storage>
void export_field(const ExecutionSpace& exec, const SpinorField<Storage>& field,
                  const View<Kokkos::complex<double>*>& destination) {
  detail::export_sites<double>(exec, field, destination);
}

template <SpinorStorage Storage>
void export_field(const ExecutionSpace& exec, const SpinorField<Storage>& field,
                  const View<Kokkos::complex<float>*>& destination) {
  detail::export_sites<float>(exec, field, destination);
}

#define TERCET_INSTANTIATE(S)                                                                      \
  template void convert(const ExecutionSpace&, const SpinorField<S>&, const SpinorField<double>&); \
  template void convert(const ExecutionSpace&, const SpinorField<S>&, const SpinorField<float>&);  \
  template void convert(const ExecutionSpace&, const SpinorField<S>&, const SpinorField<Half>&);   \
  template void import_field(const ExecutionSpace&, const View<const Kokkos::complex<double>*>&,   \
                             const SpinorField<S>&);                                               \
  template void import_field(const ExecutionSpace&, const View<const Kokkos::complex<float>*>&,    \
                             const SpinorField<S>&);                                               \
  template void export_field(const ExecutionSpace&, const SpinorField<S>&,                         \
                             const View<Kokkos::complex<double>*>&);                               \
  template void export_field(const ExecutionSpace&, const SpinorField<S>&,                         \
                             const View<Kokkos::complex<float>*>&);

TERCET_INSTANTIATE(double)
TERCET_INSTANTIATE(float)
TERCET_INSTANTIATE(Half)

} // namespace tercet::lattice
