# SPDX-License-Identifier: BSD-3-Clause

"""Tercet's recipe for Spack 1.0 or later."""

from pathlib import Path

from spack.package import depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Tercet(CMakePackage):
    """Grid, lattice and MD scheduling kernels on Kokkos."""

    git = Path(__file__).resolve().parents[5].as_uri()  # the checkout that holds this recipe

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("mpi", default=False, description="Build Tercet::mpi")
    variant("program", default=True, description="Build the tercet program")
    variant("shared", default=True, description="Build shared libraries")

    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")
    # The backend is that of Kokkos. Both libraries become part of libtercet_c.so.
    depends_on("kokkos@5: +pic ~cmake_lang ~sycl")
    depends_on("kokkos+shared", when="+shared")
    depends_on("kokkos-kernels@5: +shared")
    depends_on("hip", when="^kokkos+rocm")
    depends_on("mpi", when="+mpi")
    depends_on("cli11@2.1:", when="+program")
    depends_on("nlohmann-json@3.11:", when="+program")
    depends_on("libzip@1.5:", when="+program")
    depends_on("pugixml@1.12:", when="+program")
    depends_on("zlib-api", when="+program")

    def cmake_args(self) -> list[str]:
        on_amd = self.spec.satisfies("^kokkos+rocm")
        compiler = self.spec["hip"].hipcc if on_amd else self["kokkos"].kokkos_cxx
        return [
            self.define("CMAKE_CXX_COMPILER", compiler),
            # Spack's compiler wrappers name the spec's target, which -march=native would override.
            self.define("TERCET_CPU_FLAGS", ""),
            self.define("TERCET_DEBIAN_FALLBACK", False),
            self.define("TERCET_BUILD_TESTS", False),
            self.define("TERCET_BUILD_EXAMPLES", False),
            self.define_from_variant("TERCET_BUILD_PROGRAM", "program"),
            self.define_from_variant("TERCET_BUILD_IO", "program"),
            self.define_from_variant("TERCET_MPI", "mpi"),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
        ]
