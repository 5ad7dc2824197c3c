tercet_add_test(lattice SOURCES blas_test.cpp contract_test.cpp field_test.cpp instance_test.cpp)
