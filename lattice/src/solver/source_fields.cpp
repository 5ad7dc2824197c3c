// SPDX-License-Identifier: BSD-3-Clause

#include "dirac/dirac_data.hpp"
#include "field/aligned_memory.hpp"
#include "solver/solver_data.hpp"

#include <tercet/core/detail/arch/runtime.hpp>
#include <tercet/core/detail/arena.hpp>

namespace tercet::lattice::detail {

/// The memory of a field's odd sites, as a field on the even sites.
inline Field odd_half_as_even(const Field& field) {
  FieldOptions options = field.options();
  options.sites = Sites::even;
  return SpinorField<double>::wrap(field.geometry(), options,
                                   SpinorField<double>(field.subset(Sites::odd)).values());
}

SourceFields make_source_fields(const ExecutionSpace& exec, const DiracOperator& exact,
                                const DiracOperator& sloppy, Method method) {
  const char* label = "tercet::lattice::solver";
  const auto vector = [&] { return sloppy.make_batch(exec, label, 1, Sites::even)[0]; };
  SourceFields fields{exact.make_field(exec, label),
                      exact.make_field(exec, label),
                      exact.make_field(exec, label),
                      state_of(exact).odd_workspace,
                      state_of(sloppy).odd_workspace,
                      exact.make_field(exec, label, Sites::even),
                      vector(),
                      {vector(), vector()}};
  const auto add_method = [&](const Field& lender) {
    fields.methods.push_back(
        {odd_half_as_even(lender),
         Field(exec, label, exact.geometry(), std::min(sloppy.precision(), Precision::float32), 4,
               fields.shadow.options()),
         vector(), vector()});
  };
  add_method(fields.product);
  if (method == Method::automatic) {
    add_method(fields.solution);
  }
  return fields;
}

/// An Arena of fields. Without memory, it only counts the bytes.
class FieldArena {
public:
  explicit FieldArena(std::byte* memory = nullptr) : arena_(memory, field_alignment) {}

  [[nodiscard]] Index used() const { return arena_.used(); }

  /// The fields of another source. They hold no numbers yet.
  SourceFields take_like(SourceFields fields) {
    const bool shares_odd = state_of(fields.exact_odd) == state_of(fields.sloppy_odd);
    for (Field* field :
         {&fields.source, &fields.solution, &fields.product, &fields.exact_odd, &fields.even_source,
          &fields.shadow, &fields.scratch[0], &fields.scratch[1]}) {
      *field = take_like(*field);
    }
    fields.sloppy_odd = shares_odd ? fields.exact_odd : take_like(fields.sloppy_odd);
    const Field* lender = &fields.product;
    for (KrylovFields& method : fields.methods) {
      method = {odd_half_as_even(*lender), take_like(method.correction), take_like(method.r),
                take_like(method.p)};
      lender = &fields.solution;
    }
    return fields;
  }

private:
  Field take_like(const Field& field) {
    return field.precision() == Precision::float64   ? take_as<double>(field)
           : field.precision() == Precision::float32 ? take_as<float>(field)
                                                     : take_as<Half>(field);
  }

  template <class Storage>
  Field take_as(const Field& field) {
    const View<Storage*> values = arena_.take<Storage*>(field.bytes().size() / sizeof(Storage));
    const View<float*> norms = arena_.take<float*>(field.norms().size());
    if (arena_.only_counts()) {
      return field;
    }
    return SpinorField<Storage>::wrap(field.geometry(), field.options(), values, norms);
  }

  Arena arena_;
};

BatchFields::BatchFields(const ExecutionSpace& exec, const SolverData& data, int sources)
    : fields_{data.fields} {
  // On a CPU, more than four save little time and only take memory.
  int size =
      std::min(sources, data.options.batch_size.value_or(tuned({.gpu = most_sources, .cpu = 4})));
  if (size == 1) {
    return;
  }
  FieldArena counter;
  counter.take_like(data.fields);
  const Ranks& ranks = data.exact.partition().ranks();
  if (!data.options.batch_size) {
    const Index room = free_bytes(exec, ranks) / 2 / counter.used();
    size = static_cast<int>(-ranks.max(-static_cast<double>(std::min<Index>(size, 1 + room))));
  }
  // Others may take the same memory meanwhile, or a limit on this process may be lower.
  for (; size > 1; size /= 2) {
    size = ceil_div(sources, ceil_div(sources, size));
    bool has_failed = false;
    try {
      memory_ =
          allocate_aligned(exec, "tercet::lattice::solver::batch", (size - 1) * counter.used());
      for (const DiracOperator& op : {data.exact, data.sloppy}) {
        if (std::optional<Halo>& halo = state_of(op).halo) {
          halo->reserve(exec, size);
        }
      }
    } catch (const OutOfMemory&) {
      has_failed = true;
    }
    if (ranks.max(has_failed ? 1 : 0) == 0) {
      break;
    }
    memory_ = {};
  }
  FieldArena arena(memory_.data());
  while (this->size() < size) {
    fields_.push_back(arena.take_like(data.fields));
  }
}

} // namespace tercet::lattice::detail
