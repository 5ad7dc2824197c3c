// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// Everything in the md_sched module but the serial reference.

#include <tercet/core/views.hpp>
#include <tercet/md_sched/binning.hpp>
#include <tercet/md_sched/comparison.hpp>
#include <tercet/md_sched/neighbours.hpp>
#include <tercet/md_sched/nonbonded.hpp>
#include <tercet/md_sched/order.hpp>
#include <tercet/md_sched/placement.hpp>
#include <tercet/md_sched/split_list.hpp>
#include <tercet/md_sched/traverse.hpp>
