// SPDX-License-Identifier: BSD-3-Clause

// Fields from and to arrays in the orders of other codes.

#include <tercet/lattice/convert.hpp>

#include "field/checks.hpp"
#include "field/transpose_buffer.hpp"

namespace tercet::lattice {
namespace detail {

/// An array's order, as a kernel needs it.
struct ArrayOrder {
  ArrayMap map;
  bool colour_major = false; // [colour][spin]
  Index first_cb = 0;        // of the sites that it holds
  Index end_cb = 0;
  bool planar = false; // a column holds reals: first all real parts, then all imaginary ones
};

/// Moves a field to an array, or from it if Number is const.
template <class Number, int Spins>
struct ArrayKernel : TransposingKernel<typename Number::value_type, 3 * Spins> {
  using Real = typename Number::value_type;
  using Groups = SiteGroups<Real>;
  using Values = SiteValues<Real, Spins>;
  static constexpr bool importing = std::is_const_v<Number>;

  Groups groups;
  Blocks field;
  Number* array;
  ArrayOrder order;
  Rotation<Real> rotation;
  TransferMode mode;

  KOKKOS_FUNCTION void operator()(Index group, TransposeBuffer<Real, 3 * Spins>& buffer) const {
    if (!order.planar) {
      for (int place = Groups::first_place(); place < Groups::size; place += Groups::place_step) {
        buffer.locate(groups, order.map, groups.pack(group, place), place);
      }
      if constexpr (importing) {
        buffer.read(array, order.map);
      }
    }
    TERCET_NO_UNROLL
    for (int place = Groups::first_place(); place < Groups::size; place += Groups::place_step) {
      const SitePack sites = groups.pack(group, place);
      if (sites.count == 0) {
        continue;
      }
      Values values;
      if constexpr (!importing) {
        load(field, sites, values);
        rotation.apply(values);
      }
      if (order.planar) {
        exchange_with_planes(sites, values);
      } else {
        exchange_with_buffer(buffer, place, values);
        if constexpr (importing) {
          buffer.fetch_later(array, order.map, place);
        }
      }
      if constexpr (importing) {
        rotation.apply(values);
        store(field, sites, values, mode);
      }
    }
    if constexpr (!importing) {
      if (!order.planar) {
        buffer.write(array, order.map, false);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION int column(int component) const {
    return order.colour_major ? component % 3 * Spins + component / 3 : component;
  }

  KOKKOS_FORCEINLINE_FUNCTION void exchange_with_buffer(TransposeBuffer<Real, 3 * Spins>& buffer,
                                                        int place, Values& values) const {
    for (int i = 0; i < Values::components; ++i) {
      if constexpr (importing) {
        values.set(i, buffer.get(column(i), place));
      } else {
        buffer.put(column(i), place, values[i]);
      }
    }
  }

  // The sites of a plane lie side by side, as those of a pack do.
  KOKKOS_FORCEINLINE_FUNCTION void exchange_with_planes(SitePack sites, Values& values) const {
    auto* reals = reinterpret_cast<std::conditional_t<importing, const Real, Real>*>(array);
    reals += (sites.parity == 0 ? order.map.first_row[0] : order.map.first_row[1]) + sites.cb;
    for (int k = 0; k < Values::size; ++k) {
      auto* plane = reals + (k % 2 * Values::components + column(k / 2)) * order.map.column_stride;
      if constexpr (lane_count<Real> == 1 && importing) {
        values.reals[k] = *plane;
      } else if constexpr (lane_count<Real> == 1) {
        *plane = values.reals[k];
      } else if constexpr (importing) {
        values.reals[k] = Lanes<Real>{};
        std::memcpy(&values.reals[k], plane, sites.count * sizeof(Real));
      } else {
        std::memcpy(plane, &values.reals[k], sites.count * sizeof(Real));
      }
    }
  }
};

/// Checks the size of an array, and finds the place of each site in it.
inline ArrayOrder array_order(const char* name, Index size, const ConstField& field, Order order) {
  require_enumerator("order", order, Order::tifr_padded,
                     "lexicographic, chroma, cps, qla, qdp_jit or tifr_padded");
  const Geometry& geometry = field.geometry();
  const Index components = 3 * field.spins();
  ArrayOrder result{.map = {.by_lex = order == Order::lexicographic, .row_stride = components},
                    .colour_major = order == Order::qla || order == Order::qdp_jit,
                    .end_cb = geometry.half_volume(),
                    .planar = order == Order::qdp_jit};
  ArrayMap& map = result.map;
  map.slice_padding = order == Order::tifr_padded ? Index{geometry.x} * geometry.y : 0;
  const Index block = geometry.half_volume() + 2 * map.slice_padding * geometry.t;
  const bool alone = !map.by_lex && field.sites() != Sites::all && size == components * block;
  require(alone || size == 2 * components * block, name, ": expected ", 2 * components * block,
          " elements, got ", size);
  if (!map.by_lex && !alone) {
    map.first_row[order == Order::cps || order == Order::qdp_jit ? 0 : 1] = block;
  }
  map.column_stride = result.planar ? size / components : 1;
  map.has_no_gaps = !map.by_lex || field.sites() == Sites::all;
  map.is_large = size * sizeof(Kokkos::complex<float>) >= large_output_bytes;
  return result;
}

template <int Spins, class Number>
void move_array(const ExecutionSpace& exec, Number* array, const ConstField& field,
                const ArrayOrder& order, Basis array_basis) {
  using Kernel = ArrayKernel<Number, Spins>;
  using Turn = Rotation<typename Kernel::Real>;
  const Kernel kernel{{},
                      {field.geometry(), field.sites(), order.first_cb, order.end_cb},
                      state_of(field),
                      array,
                      order,
                      Kernel::importing ? Turn(array_basis, field.basis())
                                        : Turn(field.basis(), array_basis),
                      TransferMode{Rounding::nearest, field.bytes().size() >= large_output_bytes}};
  for_each_warp(Kernel::importing ? "tercet::lattice::import_field"
                                  : "tercet::lattice::export_field",
                exec, kernel.groups.count(), kernel);
}

template <class Number>
void move_field(const ExecutionSpace& exec, const AnyView<Number*>& array, const ConstField& field,
                const ArrayOptions& options) {
  const char* name = std::is_const_v<Number> ? "source" : "destination";
  ArrayOrder order = array_order(name, array.size(), field, options.order);
  require(!order.planar || array.is_packed(), name,
          ": expected elements without gaps for qdp_jit, whose numbers are planes of reals");
  order.map = order.map.strided(array.stride(0));
  require_outside(name, array, "field", field);
  const Basis basis = options.basis.value_or(field.basis());
  if (field.spins() == 4) {
    move_array<4>(exec, array.data(), field, order, basis);
  } else {
    move_array<1>(exec, array.data(), field, order, basis);
  }
}

template <class Number>
void move_propagator(const ExecutionSpace& exec, const AnyView<Number*>& array, Index first_lex,
                     Index sites, const ConstPropagator& propagator) {
  const char* name = std::is_const_v<Number> ? "source" : "destination";
  const Index volume = propagator.geometry().volume();
  require(sites > 0 && sites % 2 == 0 && first_lex % 2 == 0 && first_lex >= 0 &&
              first_lex <= volume - sites,
          name, ": expected whole pairs of the ", volume, " sites, got ", sites, " from ",
          first_lex, " on");
  require_size(name, array, 144 * sites);
  const ArrayMap map{.first_row = {-first_lex}, .row_stride = 144, .column_stride = 12};
  const ArrayOrder order{.map = map.strided(array.stride(0)),
                         .first_cb = first_lex / 2,
                         .end_cb = (first_lex + sites) / 2};
  for (int j = 0; j < 12; ++j) {
    require_outside(name, array, "propagator", propagator.column(j / 3, j % 3));
  }
  for (int j = 0; j < 12; ++j) {
    move_array<4>(exec, array.data() + j * array.stride(0), propagator.column(j / 3, j % 3), order,
                  propagator.basis());
  }
}

template void move_field(const ExecutionSpace&, const AnyView<const Kokkos::complex<double>*>&,
                         const ConstField&, const ArrayOptions&);
template void move_field(const ExecutionSpace&, const AnyView<const Kokkos::complex<float>*>&,
                         const ConstField&, const ArrayOptions&);
template void move_field(const ExecutionSpace&, const AnyView<Kokkos::complex<double>*>&,
                         const ConstField&, const ArrayOptions&);
template void move_field(const ExecutionSpace&, const AnyView<Kokkos::complex<float>*>&,
                         const ConstField&, const ArrayOptions&);

} // namespace detail

void import_propagator(const ExecutionSpace& exec,
                       const AnyView<const Kokkos::complex<double>*>& source,
                       const Propagator& propagator) {
  detail::move_propagator(exec, source, 0, propagator.geometry().volume(), propagator);
}

void import_propagator_sites(const ExecutionSpace& exec,
                             const AnyView<const Kokkos::complex<double>*>& source, Index first_lex,
                             const Propagator& propagator) {
  detail::move_propagator(exec, source, first_lex, source.size() / 144, propagator);
}

void export_propagator(const ExecutionSpace& exec, const ConstPropagator& propagator,
                       const AnyView<Kokkos::complex<double>*>& destination) {
  detail::move_propagator(exec, destination, 0, propagator.geometry().volume(), propagator);
}

void export_propagator_sites(const ExecutionSpace& exec, const ConstPropagator& propagator,
                             Index first_lex,
                             const AnyView<Kokkos::complex<double>*>& destination) {
  detail::move_propagator(exec, destination, first_lex, destination.size() / 144, propagator);
}

} // namespace tercet::lattice
