// SPDX-License-Identifier: BSD-3-Clause

// Fields, propagators and gauge fields. Python never changes one, and the call that makes one waits
// until it is complete, so any stream may read it.

#include "bindings.hpp"
#include "lattice/names.hpp"

#include <tercet/io/lattice_fields.hpp>

namespace tercet::python {
namespace {

using lattice::ConstGaugeField;
using lattice::Field;
using lattice::Precision;
using lattice::Propagator;

Shape array_shape(const Field& field, bool even_odd) {
  const lattice::Geometry& g = field.geometry();
  return even_odd ? Shape{2, g.t, g.z, g.y, g.x / 2, field.spins(), 3}
                  : shape_of(g, {field.spins(), 3});
}

lattice::ArrayOptions array_options(bool even_odd) {
  return {.order = even_odd ? lattice::Order::chroma : lattice::Order::lexicographic};
}

/// Refuses a storage that would round a time slice to zero.
void convert_checked(const ExecutionSpace& exec, const Field& field, const Field& copy) {
  if (copy.precision() > field.precision()) {
    require_storable("storage", slice_sizes(exec, field), copy.precision());
  }
  convert(exec, field, copy);
}

Field converted_field(const Field& field, const std::string& storage, const std::string& basis) {
  return call({}, [&](const ExecutionSpace& exec) {
    Field copy(exec, "tercet::python::field", field.geometry(), storage_named(storage),
               field.spins(), {.basis = basis_named(basis)});
    convert_checked(exec, field, copy);
    return copy;
  });
}

Field field_from_array(const Stream& stream, const Array& array, const Dims& dims, int spins,
                       bool even_odd, const std::string& basis) {
  return call(stream, [&](const ExecutionSpace& exec) {
    Field field(exec, "tercet::python::field", geometry_from(dims),
                array.holds<Complex>() ? Precision::float64 : Precision::float32, spins,
                {.basis = basis_named(basis)});
    array.in_own_precision([&](auto real) {
      using Number = const Kokkos::complex<decltype(real)>;
      import_field(exec, array.flat<Number>(array_shape(field, even_odd)), field,
                   array_options(even_odd));
    });
    exec.fence("tercet::python::field");
    return field;
  });
}

void field_to_array(const Field& field, const Stream& stream, const Array& out, bool even_odd) {
  call(stream, [&](const ExecutionSpace& exec) {
    out.in_own_precision([&](auto real) {
      using Number = Kokkos::complex<decltype(real)>;
      export_field(exec, field, out.flat<Number>(array_shape(field, even_odd)),
                   array_options(even_odd));
    });
  });
}

Field noise_field(const Dims& dims, std::uint64_t seed, const std::string& basis,
                  std::optional<int> spin, std::optional<int> colour, std::optional<int> t,
                  std::optional<int> t_period) {
  return call({}, [&](const ExecutionSpace& exec) {
    Field field(exec, "tercet::python::field", geometry_from(dims), Precision::float64, 4,
                {.basis = basis_named(basis)});
    fill_with_noise(exec, seed, field, {spin, colour, t, t_period});
    return field;
  });
}

Propagator propagator_from_array(const Stream& stream, const Array& array, const Dims& dims,
                                 const std::string& basis) {
  return call(stream, [&](const ExecutionSpace& exec) {
    const lattice::Geometry geometry = geometry_from(dims);
    const View<const Complex*> values = array.flat<const Complex>(shape_of(geometry, {4, 3, 4, 3}));
    Propagator quark(exec, "tercet::python::propagator", geometry, Precision::float64,
                     basis_named(basis));
    import_propagator(exec, values, quark);
    exec.fence("tercet::python::propagator");
    return quark;
  });
}

void propagator_to_array(const Propagator& quark, const Stream& stream, const Array& out) {
  call(stream, [&](const ExecutionSpace& exec) {
    export_propagator(exec, quark, out.flat<Complex>(shape_of(quark.geometry(), {4, 3, 4, 3})));
  });
}

/// The result does not keep the array alive.
ConstGaugeField gauge_on_array(const Stream& stream, const Array& links, const Dims& dims) {
  return call(stream, [&](const ExecutionSpace& exec) {
    const lattice::Geometry geometry = geometry_from(dims);
    exec.fence("tercet::python::gauge");
    return ConstGaugeField(geometry, links.flat<const Complex>(shape_of(geometry, {4, 3, 3})));
  });
}

void gauge_to_array(const ConstGaugeField& gauge, const Stream& stream, const Array& out) {
  call(stream, [&](const ExecutionSpace& exec) {
    Kokkos::deep_copy(exec, out.flat<Complex>(shape_of(gauge.geometry(), {4, 3, 3})),
                      gauge.links());
  });
}

Field smeared_field(const Field& field, const ConstGaugeField& links, double width, int steps) {
  return call({}, [&](const ExecutionSpace& exec) {
    checkpoint();
    Field copy(exec, "tercet::python::field", field.geometry(), field.precision(), field.spins(),
               field.options());
    convert(exec, field, copy);
    smear(exec, links, {width, steps}, copy);
    return copy;
  });
}

void contract_fields(const Stream& stream, const Field& x, const Field& y, const std::string& kind,
                     std::optional<int> t, const Array& out) {
  const lattice::ContractOptions options{
      .kind =
          choice<lattice::Contraction>("kind", kind, {"plain", "gamma5", "tslice", "bilinears"}),
      .t = t};
  const lattice::Geometry& g = x.geometry();
  call(stream, [&](const ExecutionSpace& exec) {
    out.in_own_precision([&](auto real) {
      using Number = Kokkos::complex<decltype(real)>;
      const View<Number*> flat =
          out.flat<Number>(t ? Shape{16, g.z, g.y, g.x} : Shape{16, g.t, g.z, g.y, g.x});
      contract(exec, x, y, View<Number* [16]>(flat.data(), flat.extent(0) / 16), options);
    });
  });
}

template <class Handle>
nb::class_<Handle> bind_handle(nb::module_& native, const char* name) {
  return nb::class_<Handle>(native, name).def_prop_ro("dims", [](const Handle& handle) {
    return dims_of(handle.geometry());
  });
}

template <class Handle>
nb::class_<Handle> bind_fermion(nb::module_& native, const char* name) {
  return bind_handle<Handle>(native, name)
      .def_prop_ro("basis", [](const Handle& handle) { return io::name_of(handle.basis()); })
      .def_prop_ro("storage", [](const Handle& handle) {
        std::ostringstream text;
        text << handle.precision();
        return text.str();
      });
}

void bind_gauge(nb::module_& native) {
  bind_handle<ConstGaugeField>(native, "GaugeField")
      .def_static("on_array", gauge_on_array)
      .def_static("random",
                  [](const Dims& dims, double spread, std::uint64_t seed) {
                    return call({}, [&](const ExecutionSpace& exec) -> ConstGaugeField {
                      return random_gauge_field(exec, geometry_from(dims), spread, seed);
                    });
                  })
      .def("to_array", gauge_to_array)
      .def("plaquette",
           [](const ConstGaugeField& gauge) {
             return call({}, [&](const ExecutionSpace& exec) { return plaquette(exec, gauge); });
           })
      .def("ape",
           [](const ConstGaugeField& gauge, double factor, int steps) {
             return call({}, [&](const ExecutionSpace& exec) -> ConstGaugeField {
               return ape_smear(exec, gauge, factor, steps);
             });
           })
      .def("stout", [](const ConstGaugeField& gauge, double rho, int steps, bool spatial) {
        return call({}, [&](const ExecutionSpace& exec) -> ConstGaugeField {
          return stout_smear(exec, gauge, {rho, steps, spatial});
        });
      });
}

} // namespace

void bind_fields(nb::module_& native) {
  bind_gauge(native);
  bind_fermion<Field>(native, "Field")
      .def_static("from_array", field_from_array)
      .def_static("noise", noise_field)
      .def_prop_ro("spins", [](const Field& field) { return field.spins(); })
      .def("to_array", field_to_array)
      .def("converted", converted_field)
      .def("smeared", smeared_field)
      .def("dot", [](const Field& x, const Field& y) {
        return std::complex<double>(
            call({}, [&](const ExecutionSpace& exec) { return dot(exec, x, y); }));
      });
  bind_fermion<Propagator>(native, "Propagator")
      .def(nb::init<std::vector<Field>>())
      .def_static("from_array", propagator_from_array)
      .def("to_array", propagator_to_array)
      .def("column", [](const Propagator& quark, int spin, int colour) -> Field {
        return quark.column(spin, colour);
      });
  native.def("contract", contract_fields);
}

} // namespace tercet::python
