# SPDX-License-Identifier: BSD-3-Clause

tercet_add_test(formats SOURCES chemistry/molden_test.cpp common/file_test.cpp numpy/npy_test.cpp
                                numpy/npz_test.cpp structure/structure_test.cpp)
tercet_add_test(io SOURCES lattice/fields_test.cpp LIBRARIES Tercet::io)
tercet_compile_as_one(test_io)
