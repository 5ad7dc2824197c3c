// SPDX-License-Identifier: BSD-3-Clause

#pragma once

namespace tercet::test {

/// Two s functions on a grid point, with a radius that reaches no other.
inline constexpr const char* one_point_task = R"(#Grid task v10
orthorhombic 0
border_mask 0
func 100
la_max 0
la_min 0
lb_max 0
lb_min 0
zeta 1.0e+00
zetb 2.0e+00
rscale -2.0e+00
dh 0 1 0 0
dh 1 0 1 0
dh 2 0 0 1
dh_inv 0 1 0 0
dh_inv 1 0 1 0
dh_inv 2 0 0 1
ra 1 2 3
rab 0 0 0
npts_global 4 4 4
npts_local 4 4 4
shift_local 0 0 0
border_width 0 0 0
radius 7.5e-01
o1 1
o2 0
n1 2
n2 1
pab 0 0 9
pab 0 1 1.5e+00
ngrid_nonzero 1
grid 1 2 3 -3
hab 0 1 -3
force_a 0 0 0
force_b 0 0 0
virial 0 0 0 0
virial 1 0 0 0
virial 2 0 0 0
#THE_END
)";

} // namespace tercet::test
