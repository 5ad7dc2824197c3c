# SPDX-License-Identifier: BSD-3-Clause

# Reports the backends of the installed Kokkos. Its targets end with this directory.
find_package(Kokkos ${tercet_least_kokkos} QUIET OPTIONAL_COMPONENTS separable_compilation)
set(installed_devices "${Kokkos_DEVICES}" PARENT_SCOPE)
