// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "io/common/xml.hpp"

#include <tercet/io/lattice_metadata.hpp>

namespace tercet::io {

/// The element <tercetFermion>, on one line. Its reals read back exactly.
std::string format_metadata(const FermionMetadata& metadata);

/// What <tercetFermion> says; nothing if there is no such element. Unknown children are skipped.
FermionMetadata parse_metadata(const Xml& xml);

} // namespace tercet::io
