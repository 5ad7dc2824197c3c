// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/any_view.hpp>
#include <tercet/core/detail/access.hpp>
#include <tercet/lattice/gamma.hpp>
#include <tercet/lattice/geometry.hpp>
#include <tercet/lattice/storage.hpp>

#include <memory>
#include <optional>
#include <string>

namespace tercet::lattice {

/// Where the odd block and the norms of a field lie.
enum class Layout {
  packed,    ///< No gap between the blocks. The norms m are in an array of their own.
  quda_0_9,  ///< The same, with each block of either array rounded up to 1024 bytes.
  quda_2024, ///< Each parity has its numbers, then its norms m / Q, rounded up to 128 bytes.
  /// In the order in which this processor's operator is fastest, which is not QUDA's on a CPU. It
  /// takes no vector width, and no SpinorAccessor.
  tiled
};

/// The choices made when a field is created or wrapped.
struct FieldOptions {
  Sites sites = Sites::all;       ///< The whole lattice or one parity.
  Basis basis = Basis::ukqcd;     ///< The gamma basis; it means nothing for one spin.
  Layout layout = Layout::packed; ///< Where the blocks lie.
  /// 2, 4 or 8, and only 2 for one spin. By default 2 in double, 4 in float, and in fixed point 4
  /// for `quda_0_9` and otherwise 8.
  std::optional<int> vector_width = std::nullopt;
  Index pad = 0; ///< Unused sites that lengthen the stride. `quda_2024` has none.
};

/// A read-only field: four spins or one, times three colours, of complex numbers at each site, in
/// any precision. Calls take it for their inputs, and a Field converts to it.
///
/// Like a View, a field is a handle: copies share their data. Any layout but Layout::tiled is
/// QUDA's native order. Real k = 2 * (3 * spin + colour) + (0 re, 1 im) of a site is then at
/// `((k / N) * stride() + cb) * N + k % N` in the block of its parity, with N = vector_width().
class ConstField {
public:
  ConstField(const ConstField&) = default;            ///< Shares the data. A move does the same.
  ConstField& operator=(const ConstField&) = default; ///< Likewise.

  /// The whole lattice, also when the field holds one parity.
  const Geometry& geometry() const { return geometry_; }

  /// The sites that the field holds.
  Sites sites() const { return options_.sites; }

  /// The number of sites that the field holds.
  Index site_count() const {
    return sites() == Sites::all ? geometry_.volume() : geometry_.half_volume();
  }

  /// How the numbers are stored.
  Precision precision() const { return state_.precision; }

  /// 4 or 1.
  int spins() const { return spins_; }

  /// The gamma basis.
  Basis basis() const { return options_.basis; }

  /// The options that make another field like this one.
  const FieldOptions& options() const { return options_; }

  /// N, the number of a site's reals that lie side by side.
  int vector_width() const { return state_.width; }

  /// The distance, in vectors of N reals, between one vector of a site and its next.
  Index stride() const { return state_.stride; }

  /// A field that shares some of this one's sites.
  /// @throws Error if this one lacks them.
  ConstField subset(Sites sites) const;

  /// The buffer of numbers, with its padding. The View does not keep the field alive.
  View<const std::byte*> bytes() const;

  /// The array of norms, which likewise does not keep the field alive. It is empty unless the field
  /// is in fixed point and its layout has such an array.
  View<const float*> norms() const;

  /// Checks the type of a field that is known only at run time.
  /// @throws Error unless the field has this precision and this many spins.
  void require_type(Precision precision, int spins) const;

protected:
  /// Allocates a field of zeros.
  ConstField(const ExecutionSpace& exec, const std::string& label, const Geometry& geometry,
             Precision precision, int spins, const FieldOptions& options);

  /// Wraps buffers that `owner` keeps alive.
  ConstField(const Geometry& geometry, Precision precision, int spins, const FieldOptions& options,
             const View<const std::byte*>& values, const View<const float*>& norms,
             std::shared_ptr<const void> owner);

  /// Makes this handle that of a subset.
  void narrow_to(Sites sites);

private:
  friend detail::Access;

  ConstField(const Geometry& geometry, Precision precision, int spins, const FieldOptions& options);
  void attach(const View<const std::byte*>& values, const View<const float*>& norms);

  Geometry geometry_;
  FieldOptions options_;
  int spins_;
  detail::Blocks state_;
  Index block_bytes_ = 0; // of one parity
  Index block_norms_ = 0;
  std::shared_ptr<const void> owner_;
};

/// A field that may be written. As with a View, a `const Field` is a constant handle of data that
/// is not constant.
class Field : public ConstField {
public:
  /// Allocates a field of zeros. SpinorField does the same for a precision known at compile time.
  /// @param spins 4 or 1.
  /// @throws Error for a geometry or an option that is not valid, and OutOfMemory.
  Field(const ExecutionSpace& exec, const std::string& label, const Geometry& geometry,
        Precision precision, int spins, const FieldOptions& options = {})
      : ConstField(exec, label, geometry, precision, spins, options) {}

  /// A field that shares some of this one's sites.
  /// @throws Error if this one lacks them.
  Field subset(Sites sites) const;

  /// ConstField::bytes, to write to.
  View<std::byte*> bytes() const;

  /// ConstField::norms, to write to.
  View<float*> norms() const;

protected:
  /// Wraps buffers that `owner` keeps alive.
  Field(const Geometry& geometry, Precision precision, int spins, const FieldOptions& options,
        const View<std::byte*>& values, const View<float*>& norms,
        std::shared_ptr<const void> owner)
      : ConstField(geometry, precision, spins, options, values, norms, std::move(owner)) {}
};

/// ConstField for a const storage type, and otherwise Field.
template <class Storage>
using FieldOf = std::conditional_t<std::is_const_v<Storage>, ConstField, Field>;

/// A field whose storage type and spin count are part of its type. With a const Storage, such as
/// `const double`, it is read-only. Kernels read and write it through a SpinorAccessor.
template <class Storage, int Spins = 4>
class SpinorField : public FieldOf<Storage> {
  using Base = FieldOf<Storage>;
  using Stored = std::remove_const_t<Storage>;
  using Byte = std::conditional_t<std::is_const_v<Storage>, const std::byte, std::byte>;
  using Norm = std::conditional_t<std::is_const_v<Storage>, const float, float>;
  static_assert(SpinorStorage<Stored>, "a field is stored in double, float, Half or Quarter");
  static_assert(Spins == 4 || Spins == 1, "a field has four spins or one");

public:
  /// Allocates a field of zeros.
  /// @throws Error for a geometry or an option that is not valid, and OutOfMemory.
  SpinorField(const ExecutionSpace& exec, const std::string& label, const Geometry& geometry,
              const FieldOptions& options = {})
      : Base(exec, label, geometry, precision_of<Stored>, Spins, options) {}

  /// Shares a field's data.
  /// @throws Error unless it has this storage type and spin count.
  explicit SpinorField(const FieldOf<Storage>& field) : Base(field) {
    this->require_type(precision_of<Stored>, Spins);
  }

  /// Uses existing buffers, such as QUDA's, without a copy.
  /// @param values Aligned to 16 bytes.
  /// @param norms Given where the layout has that array.
  /// @throws Error if either is shorter than the options need, or `values` is not aligned.
  static SpinorField wrap(const Geometry& geometry, const FieldOptions& options,
                          const PackedView<Storage*>& values, const PackedView<Norm*>& norms = {}) {
    return SpinorField(geometry, options, values, norms);
  }

  /// A field that shares some of this one's sites.
  /// @throws Error if this one lacks them.
  SpinorField subset(Sites sites) const { return SpinorField(Base::subset(sites)); }

  /// `bytes()` as numbers.
  View<Storage*> values() const {
    return View<Storage*>(reinterpret_cast<Storage*>(this->bytes().data()),
                          this->bytes().size() / sizeof(Storage));
  }

private:
  SpinorField(const Geometry& geometry, const FieldOptions& options, const View<Storage*>& values,
              const View<Norm*>& norms)
      : Base(geometry, precision_of<Stored>, Spins, options,
             View<Byte*>(reinterpret_cast<Byte*>(values.data()), values.size() * sizeof(Storage)),
             norms, std::make_shared<std::pair<View<Storage*>, View<Norm*>>>(values, norms)) {}
};

/// A field of one spin: a staggered fermion or a colour vector.
template <class Storage>
using StaggeredField = SpinorField<Storage, 1>;

/// Writes `double`, `float`, `half` or `quarter`.
std::ostream& operator<<(std::ostream& stream, Precision precision);

} // namespace tercet::lattice
