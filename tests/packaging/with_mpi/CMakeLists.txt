# SPDX-License-Identifier: BSD-3-Clause

# A project that needs the component mpi of an installed Tercet. It is only configured.
cmake_minimum_required(VERSION 3.25)
project(TercetWithMpi LANGUAGES CXX)

find_package(Tercet REQUIRED COMPONENTS mpi)
