// Must not compile; CMakeLists.txt checks the message. clang-tidy defines the macro.

#include <tercet/lattice/accessor.hpp>

#if !defined(__clang_analyzer__)
static_assert(sizeof(tercet::lattice::SpinorAccessor<float, float, 4, 1>) > 0);
#endif
