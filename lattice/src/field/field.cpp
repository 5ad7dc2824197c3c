// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/core/detail/launch.hpp>
#include <tercet/lattice/detail/codec.hpp>
#include <tercet/lattice/field.hpp>

#include "field/aligned_memory.hpp"
#include "field/checks.hpp"

#include <ostream>

namespace tercet::lattice {
namespace {

void validate(Sites sites) {
  detail::require_enumerator("sites", sites, Sites::all, "even, odd or all");
}

void validate(Precision precision) {
  detail::require_enumerator("precision", precision, Precision::quarter,
                             "float64, float32, half or quarter");
}

int vector_width_for(Precision precision, int spins, const FieldOptions& options) {
  const int widest = detail::default_vector_width(detail::bytes_per_real(precision), spins);
  if (options.layout == Layout::tiled) {
    require(!options.vector_width, "vector_width: expected none in the layout tiled");
    return detail::Processor::has_simd ? 1 : widest;
  }
  const int width = options.vector_width.value_or(
      options.layout == Layout::quda_0_9 ? std::min(widest, 4) : widest);
  require(width == 2 || (spins == 4 && (width == 4 || width == 8)), "vector_width: expected ",
          spins == 4 ? "2, 4 or 8" : "2 for one spin", ", got ", width);
  return width;
}

} // namespace

void validate(const Geometry& geometry) {
  double volume = 1;
  for (const int extent : {geometry.x, geometry.y, geometry.z, geometry.t}) {
    require(extent > 0 && extent % 2 == 0,
            "geometry: expected even, positive extents (x, y, z, t), got ", geometry);
    volume *= extent;
  }
  require(volume <= 0x1p48, "geometry: expected at most 2^48 sites, got ", geometry);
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

std::ostream& operator<<(std::ostream& stream, Precision precision) {
  validate(precision);
  constexpr const char* names[] = {"double", "float", "half", "quarter"};
  return stream << names[static_cast<int>(precision)];
}

ConstField::ConstField(const Geometry& geometry, Precision precision, int spins,
                       const FieldOptions& options)
    : geometry_(geometry), options_(options), spins_(spins) {
  validate(geometry);
  validate(precision);
  validate(options.sites);
  detail::require_valid(options.basis);
  detail::require_enumerator("layout", options.layout, Layout::tiled,
                             "packed, quda_0_9, quda_2024 or tiled");
  require(spins == 4 || spins == 1, "spins: expected 4 or 1, got ", spins);
  const bool modern = options.layout == Layout::quda_2024;
  require(options.pad >= 0 && options.pad <= (modern ? 0 : Index{1} << 48), "pad: expected ",
          modern ? "0 in the layout quda_2024" : "0 to 2^48 sites", ", got ", options.pad);

  state_.precision = precision;
  state_.width = vector_width_for(precision, spins, options);
  const Index tile = state_.width == 1 ? detail::field_tile : 1;
  state_.stride = detail::ceil_div(geometry.half_volume() + options.pad, tile) * tile;
  state_.norm_is_step = modern;

  const Index alignment = modern ? 128 : options.layout == Layout::quda_0_9 ? 1024 : 1;
  const auto aligned = [&](Index size) { return detail::ceil_div(size, alignment) * alignment; };
  const Index real_bytes = detail::bytes_per_real(precision);
  const Index norm_bytes = precision >= Precision::half ? 4 * stride() : 0;
  block_bytes_ = aligned(6 * spins * real_bytes * stride() + (modern ? norm_bytes : 0));
  block_norms_ = modern ? 0 : aligned(norm_bytes) / 4;
  if (sites() == Sites::all) {
    state_.odd_vectors = block_bytes_ / (real_bytes * state_.width);
    state_.odd_norms = modern && norm_bytes > 0 ? block_bytes_ / 4 : block_norms_;
  }
}

ConstField::ConstField(const ExecutionSpace& exec, const std::string& label,
                       const Geometry& geometry, Precision precision, int spins,
                       const FieldOptions& options)
    : ConstField(geometry, precision, spins, options) {
  const Index parities = sites() == Sites::all ? 2 : 1;
  const Index size = parities * block_bytes_;
  const Index norms_start = detail::ceil_div<Index>(size, 128) * 128;
  const Index norm_count = parities * block_norms_;
  const auto memory = detail::allocate_aligned(exec, label, norms_start + 4 * norm_count);
  const View<float*> words(reinterpret_cast<float*>(memory.data()), norms_start / 4 + norm_count);
  Kokkos::deep_copy(exec, words, 0.0F);
  owner_ = std::make_shared<View<std::byte*>>(memory);
  attach(View<std::byte*>(memory.data(), size),
         View<float*>(words.data() + norms_start / 4, norm_count));
}

ConstField::ConstField(const Geometry& geometry, Precision precision, int spins,
                       const FieldOptions& options, const View<const std::byte*>& values,
                       const View<const float*>& norms, std::shared_ptr<const void> owner)
    : ConstField(geometry, precision, spins, options) {
  owner_ = std::move(owner);
  attach(values, norms);
}

void ConstField::attach(const View<const std::byte*>& values, const View<const float*>& norms) {
  const Index parities = sites() == Sites::all ? 2 : 1;
  const Index real_bytes = detail::bytes_per_real(precision());
  require(static_cast<Index>(values.size()) >= parities * block_bytes_,
          "values: expected at least ", parities * block_bytes_ / real_bytes, " elements, got ",
          values.size() / real_bytes);
  require(reinterpret_cast<std::uintptr_t>(values.data()) % 16 == 0,
          "values: expected an address that is a multiple of 16, got ", values.data());
  require(block_norms_ > 0 || norms.span() == 0,
          "norms: expected none for this precision and layout, got ", norms.size());
  require(static_cast<Index>(norms.size()) >= parities * block_norms_, "norms: expected at least ",
          parities * block_norms_, " elements, got ", norms.size());
  // Kernels have one description of a field. Only a Field reaches those that write.
  state_.values = const_cast<std::byte*>(values.data());
  if (block_norms_ > 0) {
    state_.norms = const_cast<float*>(norms.data());
  } else if (precision() >= Precision::half) {
    state_.norms = reinterpret_cast<float*>(state_.values + 6 * spins_ * real_bytes * stride());
  }
  detail::require_disjoint("norms", this->norms(), "values", bytes());
}

void ConstField::narrow_to(Sites sites) {
  validate(sites);
  if (sites == options_.sites) {
    return;
  }
  require(options_.sites == Sites::all, "sites: expected those that the field holds, ",
          options_.sites, ", got ", sites);
  options_.sites = sites;
  if (sites == Sites::odd) {
    state_.values += block_bytes_;
    state_.norms += state_.odd_norms;
  }
  state_.odd_vectors = 0;
  state_.odd_norms = 0;
}

ConstField ConstField::subset(Sites sites) const {
  ConstField part = *this;
  part.narrow_to(sites);
  return part;
}

Field Field::subset(Sites sites) const {
  Field part = *this;
  part.narrow_to(sites);
  return part;
}

View<const std::byte*> ConstField::bytes() const {
  return View<const std::byte*>(state_.values, (sites() == Sites::all ? 2 : 1) * block_bytes_);
}

View<const float*> ConstField::norms() const {
  return View<const float*>(state_.norms, (sites() == Sites::all ? 2 : 1) * block_norms_);
}

View<std::byte*> Field::bytes() const {
  return View<std::byte*>(detail::state_of(*this).values, ConstField::bytes().size());
}

View<float*> Field::norms() const {
  return View<float*>(detail::state_of(*this).norms, ConstField::norms().size());
}

void ConstField::require_type(Precision precision, int spins) const {
  require(precision == this->precision() && spins == spins_, "field: expected ", spins,
          " spins in ", precision, ", got ", spins_, " in ", this->precision());
}

void detail::require_same_shape(const char* name_a, const ConstField& a, const char* name_b,
                                const ConstField& b) {
  require(a.geometry() == b.geometry(), name_b, ": expected the geometry of ", name_a, ", ",
          a.geometry(), ", got ", b.geometry());
  require(a.sites() == b.sites(), name_b, ": expected the sites of ", name_a, ", ", a.sites(),
          ", got ", b.sites());
  require(a.spins() == b.spins(), name_b, ": expected the spins of ", name_a, ", ", a.spins(),
          ", got ", b.spins());
}

void detail::require_alike(const char* name_a, const ConstField& a, const char* name_b,
                           const ConstField& b) {
  require_same_shape(name_a, a, name_b, b);
  require(a.spins() == 1 || a.basis() == b.basis(), name_b, ": expected the basis of ", name_a,
          ", ", a.basis(), ", got ", b.basis());
}

void detail::require_same_or_apart(const char* output_name, const ConstField& output,
                                   const char* input_name, const ConstField& input) {
  require(state_of(output) == state_of(input) || !overlap(output, input), output_name,
          ": expected memory of its own, but it overlaps ", input_name);
}

bool detail::overlap(const ConstField& a, const ConstField& b) {
  const auto extents = [](const ConstField& field) {
    const auto extent = [](const auto& view) {
      const auto start = reinterpret_cast<std::uintptr_t>(view.data());
      return std::pair(start, start + view.size() * sizeof(*view.data()));
    };
    return std::array{extent(field.bytes()), extent(field.norms())};
  };
  const auto of_b = extents(b);
  for (const auto& [start, end] : extents(a)) {
    for (const auto& [other_start, other_end] : of_b) {
      if (std::max(start, other_start) < std::min(end, other_end)) {
        return true;
      }
    }
  }
  return false;
}

} // namespace tercet::lattice
