// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/core/detail/arch/gpu_occupancy.hpp>

#include <catch2/catch_session.hpp>

namespace {

/// Makes Kokkos check each launch against the card that the build is for, also when the tests run
/// on a larger one. A build for sm_75 thus fails on an H100 wherever it would on a T4.
void pose_as_the_card_of_the_build() {
#if defined(KOKKOS_ENABLE_CUDA)
  constexpr auto gpu = tercet::detail::gpu;
  auto& card = const_cast<cudaDeviceProp&>(Kokkos::Cuda().cuda_device_prop());
  card.sharedMemPerMultiprocessor =
      std::min<std::size_t>(card.sharedMemPerMultiprocessor, gpu.shared_kib * 1024);
  card.maxThreadsPerMultiProcessor = std::min(card.maxThreadsPerMultiProcessor, gpu.max_threads);
  card.maxBlocksPerMultiProcessor = std::min(card.maxBlocksPerMultiProcessor, gpu.max_teams);
#endif
}

} // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));
  pose_as_the_card_of_the_build();
  return Catch::Session().run(argc, argv);
}
