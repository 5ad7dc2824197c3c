// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/lattice/detail/codec.hpp>
#include <tercet/lattice/field.hpp>

#include <type_traits>

namespace tercet::lattice {

/// The value of a field at one site.
template <class Real, int Spins = 4>
struct Spinor {
  static constexpr int spins = Spins;                ///< The number of spin components.
  static constexpr int colours = 3;                  ///< The number of colours.
  static constexpr int components = spins * colours; ///< The number of complex numbers.
  static constexpr int size = 2 * components;        ///< The number of reals.

  Real reals[size]; ///< Indexed by 2 * (3 * spin + colour) + (0 re, 1 im).

  /// One complex component.
  KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> operator()(int spin, int colour) const {
    const int k = 2 * (colours * spin + colour);
    return {reals[k], reals[k + 1]};
  }

  /// Sets one complex component.
  KOKKOS_FORCEINLINE_FUNCTION void set(int spin, int colour, const Kokkos::complex<Real>& value) {
    const int k = 2 * (colours * spin + colour);
    reals[k] = value.real();
    reals[k + 1] = value.imag();
  }
};

/// Reads and writes whole sites of a field inside a kernel, whatever their storage.
///
/// Make it on the host and capture it by value; the field must outlive it. Real is the type that
/// the kernel computes in, and Width the field's vector width. A `const` Storage gives read-only
/// access, which on a GPU has Kokkos' random-access trait: the kernel must not write those sites.
/// Sites are not checked: they must belong to the field.
template <class Storage, class Real = RealOf<Storage>,
          int Width = detail::default_vector_width(sizeof(Storage), 4), int Spins = 4>
class SpinorAccessor {
  using Stored = std::remove_const_t<Storage>;
  static_assert(SpinorStorage<Stored>, "a field is stored in double, float, Half or Quarter");
  static_assert(std::is_same_v<Real, double> || std::is_same_v<Real, float>,
                "a kernel computes in double or float");
  static_assert(Width == 2 || Width == 4 || Width == 8, "the vector width is 2, 4 or 8");
  static_assert(Spins == 4 || Spins == 1, "a field has four spins or one");
  static_assert(Spins == 4 || Width == 2, "the six reals of one spin need the vector width 2");

  using Vector = detail::Vector<Stored, Width>;
  static constexpr unsigned traits =
      Kokkos::Unmanaged |
      (std::is_const_v<Storage> && detail::Processor::has_read_only_cache ? Kokkos::RandomAccess
                                                                          : 0);
  using Vectors =
      Kokkos::View<const Vector*, Kokkos::LayoutLeft, MemorySpace, Kokkos::MemoryTraits<traits>>;

public:
  /// Shares the data of any field, such as a column of a propagator.
  /// @throws Error unless it has this storage type, spin count and vector width.
  explicit SpinorAccessor(const FieldOf<Storage>& field)
      : vectors_(reinterpret_cast<const Vector*>(field.bytes().data()),
                 field.bytes().size() / sizeof(Vector)),
        blocks_(detail::state_of(field)) {
    field.require_type(precision_of<Stored>, Spins);
    require(field.options().layout != Layout::tiled,
            "field: expected a layout in QUDA's order, got tiled");
    require(field.vector_width() == Width, "field: expected the accessor's vector width, ", Width,
            ", got ", field.vector_width());
  }

  /// A field whose type states another storage or spin count does not compile.
  template <
      class Other, int OtherSpins,
      std::enable_if_t<!std::is_same_v<const Other, const Storage> || OtherSpins != Spins, int> = 0>
  explicit SpinorAccessor(const SpinorField<Other, OtherSpins>& field) = delete;

  /// The value at a site.
  KOKKOS_FORCEINLINE_FUNCTION Spinor<Real, Spins> load(Site site) const {
    Spinor<Real, Spins> spinor;
    detail::load_sites<Stored, Width, Real, 1>(vectors_, blocks_, site.parity, site.cb,
                                               spinor.reals);
    return spinor;
  }

  /// Sets the value at a site. Fixed point is encoded from floats.
  KOKKOS_FORCEINLINE_FUNCTION void store(Site site, const Spinor<Real, Spins>& spinor,
                                         Rounding rounding = Rounding::nearest) const {
    static_assert(!std::is_const_v<Storage>, "this accessor is read-only");
    detail::store_sites<Stored, Width, Real, 1>(blocks_, site.parity, site.cb, spinor.reals,
                                                detail::TransferMode{rounding, false});
  }

private:
  Vectors vectors_;
  detail::Blocks blocks_;
};

/// The accessor of a StaggeredField.
template <class Storage, class Real = RealOf<Storage>>
using StaggeredAccessor = SpinorAccessor<Storage, Real, 2, 1>;

} // namespace tercet::lattice
