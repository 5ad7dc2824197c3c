#pragma once

#include <tercet/lattice/gamma.hpp>
#include <tercet/lattice/geometry.hpp>
#include <tercet/lattice/storage.hpp>

#include <memory>
#include <optional>
#include <string>

namespace tercet::lattice {

/// Where the odd block and the norms of a field lie.
enum class Layout {
  packed,   ///< No gap between the blocks. The norms m are in an array of their own.
  quda_0_9, ///< The same, with each block of either array rounded up to 1024 bytes.
  quda_2024 ///< Each parity has its numbers, then its norms m / Q, rounded up to 128 bytes.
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

/// Four spins or one, times three colours, of complex numbers at each site, in any precision.
///
/// Like a View, a field is a handle: copies share their data, and a const field can be written.
/// The layout is QUDA's native order. Real k = 2 * (3 * spin + colour) + (0 re, 1 im) of a site is
/// at `((k / N) * stride() + cb) * N + k % N` in the block of its parity, with N = vector_width().
class Field {
public:
  /// Allocates a field of zeros. SpinorField does the same for a precision known at compile time.
  Field(const ExecutionSpace& exec, const std::string& label, const Geometry& geometry,
        Precision precision, int spins, const FieldOptions& options = {});

  Field(const Field&) = default;            ///< Shares the data. A move does the same.
  Field& operator=(const Field&) = default; ///< Likewise.

  /// The whole lattice, also when the field holds one parity.
  const Geometry& geometry() const { return geometry_; }

  /// The sites that the field holds.
  Sites sites() const { return options_.sites; }

  /// The number of sites that the field holds.
  Index site_count() const {
    return sites() == Sites::all ? geometry_.volume() : geometry_.half_volume();
  }

  /// How the numbers are stored.
  Precision precision() const { return blocks_.precision; }

  /// 4 or 1.
  int spins() const { return spins_; }

  /// The gamma basis.
  Basis basis() const { return options_.basis; }

  /// The options that make another field like this one.
  const FieldOptions& options() const { return options_; }

  /// N, the number of a site's reals that lie side by side.
  int vector_width() const { return blocks_.width; }

  /// The distance, in vectors of N reals, between one vector of a site and its next.
  Index stride() const { return blocks_.stride; }

  /// A field that shares some of this one's sites. Throws an Error if this one lacks them.
  Field subset(Sites sites) const;

  /// The buffer of numbers, with its padding. The View does not keep the field alive.
  View<std::byte*> bytes() const;

  /// The array of norms, which likewise does not keep the field alive. It is empty unless the field
  /// is in fixed point and its layout has such an array.
  View<float*> norms() const;

  /// For Tercet's own kernels.
  const detail::Blocks& detail_blocks() const { return blocks_; }

protected:
  /// Wraps buffers that `owner` keeps alive.
  Field(const Geometry& geometry, Precision precision, int spins, const FieldOptions& options,
        const View<std::byte*>& values, const View<float*>& norms,
        std::shared_ptr<const void> owner);

  /// Throws unless the field has this precision and this many spins.
  void require_type(Precision precision, int spins) const;

private:
  Field(const Geometry& geometry, Precision precision, int spins, const FieldOptions& options);
  void attach(const View<std::byte*>& values, const View<float*>& norms);

  Geometry geometry_;
  FieldOptions options_;
  int spins_;
  detail::Blocks blocks_;
  Index block_bytes_ = 0; // of one parity
  Index block_norms_ = 0;
  std::shared_ptr<const void> owner_;
};

/// A Field whose storage type and spin count are part of its type. Kernels read and write it
/// through a SpinorAccessor.
template <class Storage, int Spins = 4>
class SpinorField : public Field {
  static_assert(SpinorStorage<Storage>, "a field is stored in double, float, Half or Quarter");
  static_assert(Spins == 4 || Spins == 1, "a field has four spins or one");

public:
  /// Allocates a field of zeros.
  SpinorField(const ExecutionSpace& exec, const std::string& label, const Geometry& geometry,
              const FieldOptions& options = {})
      : Field(exec, label, geometry, precision_of<Storage>, Spins, options) {}

  /// Shares a field's data. Throws an Error unless it has this storage type and spin count.
  explicit SpinorField(const Field& field) : Field(field) {
    require_type(precision_of<Storage>, Spins);
  }

  /// Uses existing buffers, such as QUDA's, without a copy. They must be at least as long as the
  /// options need, and `values` aligned to 16 bytes. Give `norms` where the layout has that array.
  static SpinorField wrap(const Geometry& geometry, const FieldOptions& options,
                          const View<Storage*>& values, const View<float*>& norms = {}) {
    return SpinorField(geometry, options, values, norms);
  }

  /// A field that shares some of this one's sites. Throws an Error if this one lacks them.
  SpinorField subset(Sites sites) const { return SpinorField(Field::subset(sites)); }

  /// `bytes()` as numbers.
  View<Storage*> values() const {
    return View<Storage*>(reinterpret_cast<Storage*>(bytes().data()),
                          bytes().size() / sizeof(Storage));
  }

private:
  SpinorField(const Geometry& geometry, const FieldOptions& options, const View<Storage*>& values,
              const View<float*>& norms)
      : Field(geometry, precision_of<Storage>, Spins, options,
              View<std::byte*>(reinterpret_cast<std::byte*>(values.data()),
                               values.size() * sizeof(Storage)),
              norms, std::make_shared<std::pair<View<Storage*>, View<float*>>>(values, norms)) {}
};

/// A field of one spin: a staggered fermion or a colour vector.
template <class Storage>
using StaggeredField = SpinorField<Storage, 1>;

/// Writes `double`, `float`, `half` or `quarter`.
std::ostream& operator<<(std::ostream& stream, Precision precision);

} // namespace tercet::lattice
