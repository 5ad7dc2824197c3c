#include <tercet/lattice/contract.hpp>

#include "detail/checks.hpp"
#include "detail/contract_kernel.hpp"

namespace tercet::lattice {
namespace detail {

template <class Schedule, class Storage>
void contract_by(const ExecutionSpace& exec, const SpinorField<Storage>& x,
                 const SpinorField<Storage>& y, const ContractionView<Storage>& out,
                 const ContractOptions& options) {
  require_same_sites("x", x, "y", y);
  const Index rows = contraction_rows(x.geometry(), options);
  require(static_cast<Index>(out.extent(0)) == rows, "out: expected ", rows,
          " rows, one per site, got ", out.extent(0));
  require_outside("out", out, "x", x);
  require_outside("out", out, "y", y);

  const ContractKernel<Storage> kernel(x, y, out, options);
  Kokkos::parallel_for("tercet::lattice::contract", kernel.policy(exec, Schedule{}), kernel);
}

template <SpinorStorage Storage>
void contract_by_site(const ExecutionSpace& exec, const SpinorField<Storage>& x,
                      const SpinorField<Storage>& y, const ContractionView<Storage>& out,
                      const ContractOptions& options) {
  contract_by<BySite>(exec, x, y, out, options);
}

} // namespace detail

template <SpinorStorage Storage>
void contract(const ExecutionSpace& exec, const SpinorField<Storage>& x,
              const SpinorField<Storage>& y, const ContractionView<Storage>& out,
              const ContractOptions& options) {
  using Schedule = std::conditional_t<detail::on_gpu, detail::BySite, detail::ByTile>;
  detail::contract_by<Schedule>(exec, x, y, out, options);
}

#define TERCET_INSTANTIATE(S)                                                                      \
  template void contract(const ExecutionSpace&, const SpinorField<S>&, const SpinorField<S>&,      \
                         const ContractionView<S>&, const ContractOptions&);                       \
  template void detail::contract_by_site(const ExecutionSpace&, const SpinorField<S>&,             \
                                         const SpinorField<S>&, const ContractionView<S>&,         \
                                         const ContractOptions&);

TERCET_INSTANTIATE(double)
TERCET_INSTANTIATE(float)
TERCET_INSTANTIATE(Half)

} // namespace tercet::lattice
