tercet_add_test(io SOURCES file_test.cpp molden_test.cpp npy_test.cpp npz_test.cpp)
