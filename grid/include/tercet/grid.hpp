// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// Everything in the grid module but the serial reference.

#include <tercet/core/views.hpp>
#include <tercet/grid/bounds.hpp>
#include <tercet/grid/collocate.hpp>
#include <tercet/grid/integrate.hpp>
#include <tercet/grid/plan.hpp>
#include <tercet/grid/polynomial.hpp>
#include <tercet/grid/product.hpp>
#include <tercet/grid/sample.hpp>
#include <tercet/grid/square_matrix.hpp>
#include <tercet/grid/system.hpp>
