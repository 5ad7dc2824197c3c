// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// Everything in the lattice module but the serial reference.

#include <tercet/core/views.hpp>
#include <tercet/lattice/accessor.hpp>
#include <tercet/lattice/blas.hpp>
#include <tercet/lattice/contract.hpp>
#include <tercet/lattice/convert.hpp>
#include <tercet/lattice/correlators.hpp>
#include <tercet/lattice/hadrons/jackknife.hpp>
#include <tercet/lattice/hadrons/meson_fields.hpp>
#include <tercet/lattice/hadrons/quarks.hpp>
#include <tercet/lattice/hadrons/three_point.hpp>
#include <tercet/lattice/hadrons/two_point.hpp>
#include <tercet/lattice/local.hpp>
#include <tercet/lattice/slices.hpp>
#include <tercet/lattice/solver.hpp>
#include <tercet/lattice/source.hpp>
