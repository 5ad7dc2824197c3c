# SPDX-License-Identifier: BSD-3-Clause

tercet_add_test(lattice SOURCES blas/blas_test.cpp contract/contract_test.cpp contract/golden_test.cpp
                field/convert_test.cpp field/field_test.cpp field/instance_test.cpp field/local_test.cpp
                hadrons/baryon_test.cpp hadrons/correlator_test.cpp)
tercet_add_test(lattice_solver SOURCES dirac/batch_test.cpp dirac/dirac_test.cpp gauge/smearing_test.cpp
                hadrons/outside_test.cpp hadrons/three_point_test.cpp solver/batch_test.cpp
                solver/solver_test.cpp LIBRARIES Tercet::io)
tercet_compile_as_one(test_lattice test_lattice_solver)
