// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// Everything in Tercet::io: the files of all three modules.

#include <tercet/io/atoms.hpp>
#include <tercet/io/cube.hpp>
#include <tercet/io/grid_task.hpp>
#include <tercet/io/lattice_fields.hpp>
#include <tercet/io/npy.hpp>
#include <tercet/io/npz.hpp>
#include <tercet/io/wavefunction.hpp>
