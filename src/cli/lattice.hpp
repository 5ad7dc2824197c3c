#pragma once

#include "cli/module.hpp"

namespace tercet::cli {

/// `tercet lattice contract`.
Command lattice_contract_command();

} // namespace tercet::cli
