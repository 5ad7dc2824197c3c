// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// What the occupations of a Molden file stand for.

#include <tercet/io/molden.hpp>

namespace tercet::io {

/// What the file itself settles. One that has only one spin, and no occupation above 1, may be a
/// closed shell, an ion of high spin or half of an open shell, and only its charge can tell.
std::optional<Occupations> settled_occupations(const Molden& file);

/// Doubles the occupations. It throws if the file cannot be a closed shell of pairs.
void pair_occupations(Molden& file);

/// The occupation of each orbital or, for `spin`, its alpha minus its beta electrons.
std::vector<double> orbital_weights(const Molden& file, bool spin);

} // namespace tercet::io
