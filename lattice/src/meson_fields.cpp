#include <tercet/core/warp.hpp>
#include <tercet/lattice/meson_fields.hpp>

#include "detail/checks.hpp"
#include "detail/long_product.hpp"
#include "detail/plan_data.hpp"
#include "detail/spin_algebra.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::lattice {
namespace detail {

/// Numbers the sites of one slice.
struct Slice {
  Geometry geometry;
  Along along;
  int index;

  KOKKOS_FUNCTION Index plane_volume() const { return Index{geometry.x} * geometry.y; }

  KOKKOS_FUNCTION int z(Index i) const {
    return along == Along::t ? static_cast<int>(i / plane_volume()) : index;
  }

  KOKKOS_FUNCTION int t(Index i) const {
    return along == Along::t ? index : static_cast<int>(i / plane_volume());
  }

  KOKKOS_FUNCTION Site site(Index i) const {
    return geometry.site((Index{t(i)} * geometry.z + z(i)) * plane_volume() + i % plane_volume());
  }
};

/// Copies a slice of some vectors, times a gamma matrix, into as many rows of a matrix.
struct GatherKernel {
  static constexpr int most_vectors = 8; // their numbers fill a cache line of a column

  Slice slice;
  Blocks fields[most_vectors];
  int count;
  int components;
  int flip; // the gamma matrix has factors[a] at (a, a ^ flip)
  Pair<double> factors[4];
  bool conjugate;
  int first_row;
  Matrix matrix;

  struct OneSite {
    const GatherKernel& kernel;
    Blocks field;
    int row;
    Index i;

    template <class Storage>
    KOKKOS_FORCEINLINE_FUNCTION void run() const {
      const Site site = kernel.slice.site(i);
      TERCET_NO_UNROLL
      for (int c = 0; c < kernel.components; ++c) {
        Pair<double> value{};
        value.add_product(kernel.factors[c / 3],
                          load_component<Storage>(field, site.parity, site.cb,
                                                  3 * ((c / 3) ^ kernel.flip) + c % 3));
        kernel.matrix(row, i * kernel.components + c) =
            Kokkos::complex<double>(value.re, kernel.conjugate ? -value.im : value.im);
      }
    }
  };

  KOKKOS_FUNCTION void operator()(Index i) const {
    const auto k = static_cast<int>(i % most_vectors);
    // Constant indices keep the fields in a GPU's launch arguments.
    Blocks field;
    TERCET_UNROLL
    for (int other = 0; other < most_vectors; ++other) {
      if (other == k) {
        field = fields[other];
      }
    }
    if (k < count) {
      with_storage(field.precision, OneSite{*this, field, first_row + k, i / most_vectors});
    }
  }
};

/// Multiplies each column of a matrix by the phase of its site.
struct PhaseKernel {
  Slice slice;
  Phases phases;
  int momentum;
  int components;
  Matrix from;
  Matrix to;

  KOKKOS_FUNCTION void operator()(Index element) const {
    const auto rows = static_cast<Index>(from.extent(0));
    const Index i = element / rows / components;
    const Geometry& geometry = slice.geometry;
    Pair<double> in_plane{};
    in_plane.add_product(phases.x(phases.x_wave(momentum), static_cast<int>(i % geometry.x)),
                         phases.y(momentum, i / geometry.x % geometry.y));
    Pair<double> phase{};
    phase.add_product(in_plane, phases.zt(momentum, slice.z(i), slice.t(i)));
    to.data()[element] = Kokkos::complex<double>(phase.re, phase.im) * from.data()[element];
  }
};

inline void gather(const ExecutionSpace& exec, const Slice& slice, std::span<const Field> vectors,
                   const SpinMatrix& gamma, bool conjugate, const Matrix& matrix) {
  GatherKernel kernel{
      slice,     {}, 0,     3 * vectors.front().spins(), pauli_string(gamma).flip, {},
      conjugate, 0,  matrix};
  for (int a = 0; a < 4; ++a) {
    kernel.factors[a] = {gamma[a][a ^ kernel.flip].real(), gamma[a][a ^ kernel.flip].imag()};
  }
  const Index sites = static_cast<Index>(matrix.extent(1)) / kernel.components;
  for (; kernel.first_row < std::ssize(vectors); kernel.first_row += kernel.count) {
    kernel.count =
        std::min<int>(GatherKernel::most_vectors, std::ssize(vectors) - kernel.first_row);
    for (int k = 0; k < kernel.count; ++k) {
      kernel.fields[k] = vectors[kernel.first_row + k].detail_blocks();
    }
    Kokkos::parallel_for("tercet::lattice::meson_fields::gather",
                         by_argument(RangePolicy<>(exec, 0, sites * GatherKernel::most_vectors)),
                         kernel);
  }
}

} // namespace detail

MesonFieldPlan::MesonFieldPlan(const ExecutionSpace& exec, const Plan& plan,
                               const MesonFieldShape& shape)
    : plan_(plan), shape_(shape), mutex_(std::make_shared<detail::WorkspaceMutex>()) {
  detail::require(shape.left > 0 && shape.right > 0,
                  "shape: expected at least one vector on each side, got ", shape.left, " and ",
                  shape.right);
  detail::require(shape.spins == 4 || shape.spins == 1, "spins: expected 4 or 1, got ",
                  shape.spins);
  const Index length =
      3 * shape.spins * (plan.geometry().volume() / plan.detail_data().local_slices());
  detail::require(length <= std::numeric_limits<int>::max(),
                  "plan: expected fewer than 2^31 numbers in a slice of a vector, got ", length);
  const auto matrix = [&](const char* label, int rows) {
    return detail::allocate<Kokkos::complex<double>**>(exec, label, rows, length);
  };
  left_ = matrix("tercet::lattice::meson_fields::left", shape.left);
  right_ = matrix("tercet::lattice::meson_fields::right", shape.right);
  phased_ = matrix("tercet::lattice::meson_fields::phased", shape.right);
  product_ = std::make_shared<const detail::LongProduct>(exec, shape.right, shape.left, length);
  exec.fence("tercet::lattice::MesonFieldPlan");
}

void meson_fields(const ExecutionSpace& exec, const MesonFieldPlan& plan,
                  std::span<const Field> left, std::span<const Field> right,
                  const MesonFieldView& out, int gamma) {
  const MesonFieldShape& shape = plan.shape_;
  const int slices = plan.plan_.slice_count();
  const int momenta = plan.plan_.momentum_count();
  detail::require_size("left", left, shape.left);
  detail::require_size("right", right, shape.right);
  detail::require_whole(plan.plan_, "left", left.front());
  detail::require(left.front().spins() == shape.spins, "left: expected the spins of the plan, ",
                  shape.spins, ", got ", left.front().spins());
  for (const auto& [name, vectors] : {std::pair("left", left), std::pair("right", right)}) {
    for (const Field& vector : vectors) {
      detail::require_alike("left[0]", left.front(), name, vector);
      detail::require_outside("out", out, name, vector);
    }
  }
  detail::require(shape.spins == 4 || gamma == 0, "gamma: expected 0 for one spin, got ", gamma);
  detail::require(out.extent_int(0) == shape.right && out.extent_int(1) == shape.left &&
                      out.extent_int(2) == slices && out.extent_int(3) == momenta &&
                      out.span_is_contiguous(),
                  "out: expected contiguous memory with the extents (", shape.right, ", ",
                  shape.left, ", ", slices, ", ", momenta, "), got (", out.extent(0), ", ",
                  out.extent(1), ", ", out.extent(2), ", ", out.extent(3), ")");
  const SpinMatrix unit = gamma_matrix(left.front().basis(), 0);
  const SpinMatrix matrix = gamma_matrix(left.front().basis(), gamma);

  const Kokkos::Profiling::ScopedRegion region("tercet::lattice::meson_fields");
  const detail::WorkspaceLock lock(exec, *plan.mutex_);
  const detail::PlanData& data = plan.plan_.detail_data();
  const CorrelatorView flat(out.data(), Index{shape.left} * shape.right, slices, momenta);
  detail::sum_over_blocks(exec, data, flat, Update::write, [&](const CorrelatorView& sums, Update) {
    for (int index = 0; index < data.local_slices(); ++index) {
      const detail::Slice slice{data.phases.geometry, data.along, index};
      detail::gather(exec, slice, left, unit, true, plan.left_);
      detail::gather(exec, slice, right, matrix, false, plan.right_);
      for (int momentum = 0; momentum < momenta; ++momentum) {
        Kokkos::parallel_for("tercet::lattice::meson_fields::phase",
                             detail::RangePolicy<>(exec, 0, static_cast<Index>(plan.right_.size())),
                             detail::PhaseKernel{slice, data.phases, momentum, 3 * shape.spins,
                                                 plan.right_, plan.phased_});

        const Index block =
            (Index{momentum} * slices + data.first_slice() + index) * shape.left * shape.right;
        (*plan.product_)(exec, plan.phased_, plan.left_,
                         detail::Matrix(sums.data() + block, shape.right, shape.left));
      }
    }
  });
}

} // namespace tercet::lattice
