! SPDX-License-Identifier: BSD-3-Clause

! Tercet for Fortran: the functions of tercet.h and cp2k.h, which describe them.
!
! A handle is a type(c_ptr). Extents come in the reverse of C's order, as in positions(3, atoms), but
! the numbers of atoms, types, patches and slices still count from 0. Only the grid functions count
! from 1, as CP2K does.
module tercet
  use, intrinsic :: iso_c_binding
  implicit none
  private :: text_at

  enum, bind(c)
    enumerator :: tercet_success, tercet_bad_input, tercet_out_of_memory, tercet_not_converged, &
        tercet_failure
  end enum
  enum, bind(c)
    enumerator :: tercet_double, tercet_float, tercet_half, tercet_quarter
  end enum
  enum, bind(c)
    enumerator :: tercet_degrand_rossi, tercet_ukqcd, tercet_chiral, tercet_dirac_pauli
  end enum
  enum, bind(c)
    enumerator :: tercet_lexicographic, tercet_chroma, tercet_cps, tercet_qla, tercet_qdp_jit, &
        tercet_tifr_padded
  end enum
  enum, bind(c)
    enumerator :: tercet_plain, tercet_gamma5, tercet_time_slice, tercet_bilinears
  end enum
  enum, bind(c)
    enumerator :: tercet_point, tercet_gaussian, tercet_noise, tercet_wall
  end enum
  enum, bind(c)
    enumerator :: tercet_proton, tercet_neutron, tercet_lambda, tercet_sigma_plus, &
        tercet_sigma_zero, tercet_sigma_minus, tercet_xi_zero, tercet_xi_minus, &
        tercet_delta_plus_plus, tercet_delta_plus, tercet_delta_zero, tercet_delta_minus, &
        tercet_sigma_star_plus, tercet_sigma_star_zero, tercet_sigma_star_minus, &
        tercet_xi_star_zero, tercet_xi_star_minus, tercet_omega
  end enum
  enum, bind(c)
    enumerator :: tercet_up, tercet_down, tercet_strange
  end enum
  enum, bind(c)
    enumerator :: tercet_lj_plain, tercet_lj_namd_switch, tercet_lj_openmm_switch
    enumerator :: tercet_lj_shifted, tercet_lj_force_switch, tercet_lj_gromacs_switch
  end enum
  enum, bind(c)
    enumerator :: tercet_energy_lj, tercet_energy_coulomb, tercet_energy_exception_lj
    enumerator :: tercet_energy_exception_coulomb, tercet_energy_exclusions, tercet_energy_count
  end enum
  enum, bind(c)
    enumerator :: tercet_full = 1, tercet_vectors = 2, tercet_distances = 4
  end enum
  enum, bind(c)
    enumerator :: tercet_ewald, tercet_reaction_field, tercet_coulomb_plain, tercet_coulomb_none
  end enum

  type, bind(c) :: tercet_baryon_state
    integer(c_int) :: baryon = tercet_proton, twice_spin = 1, parity = 1
  end type

  type, bind(c) :: tercet_sink
    integer(c_int) :: t = 0, momentum(3) = 0, origin(3) = 0
  end type

  type, bind(c) :: tercet_terms
    integer(c_int) :: lj = tercet_lj_plain, coulomb = tercet_ewald
    real(c_double) :: switch_distance = 0, ewald_alpha = 0, dielectric = 78.3_c_double
    real(c_double) :: coulomb_constant = 332.06371_c_double
  end type

  type, bind(c) :: tercet_patch
    integer(c_int) :: pid = 0
    logical(c_bool) :: same_host = .true., same_node = .true., is_local = .true.
    integer(c_int) :: pe_rank = 0, rank = 0
  end type

  type, bind(c) :: tercet_compute
    integer(c_int) :: patch0 = 0, patch1 = 0
    real(c_double) :: offset(3) = 0
    integer(c_int) :: shift(3) = 0
  end type

  type, bind(c) :: offload_buffer
    integer(c_size_t) :: size = 0 ! in bytes
    type(c_ptr) :: host_buffer = c_null_ptr, device_buffer = c_null_ptr
  end type

  interface
    integer(c_int) function tercet_destroy(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function tercet_finalize() bind(c)
      import
    end function

    integer(c_int) function tercet_field_create(dims, precision, spins, basis, field) bind(c)
      import
      integer(c_int), intent(in) :: dims(4)
      integer(c_int), value :: precision, spins, basis
      type(c_ptr), intent(inout) :: field
    end function

    integer(c_int) function tercet_field_import(field, order, values, count) bind(c)
      import
      type(c_ptr), value :: field
      integer(c_int), value :: order
      complex(c_double_complex), intent(in) :: values(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function tercet_field_export(field, order, values, count) bind(c)
      import
      type(c_ptr), value :: field
      integer(c_int), value :: order
      complex(c_double_complex), intent(inout) :: values(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function tercet_field_convert(source, destination) bind(c)
      import
      type(c_ptr), value :: source, destination
    end function

    integer(c_int) function tercet_field_axpby(a, x, b, y) bind(c)
      import
      real(c_double), value :: a, b
      type(c_ptr), value :: x, y
    end function

    integer(c_int) function tercet_field_dot(x, y, dot) bind(c)
      import
      type(c_ptr), value :: x, y
      complex(c_double_complex), intent(inout) :: dot
    end function

    integer(c_int) function tercet_field_gamma(n, in, out) bind(c)
      import
      integer(c_int), value :: n
      type(c_ptr), value :: in, out
    end function

    integer(c_int) function tercet_field_keep_slice(t, field) bind(c)
      import
      integer(c_int), value :: t
      type(c_ptr), value :: field
    end function

    integer(c_int) function tercet_field_phase(momentum, origin, field) bind(c)
      import
      integer(c_int), intent(in) :: momentum(3), origin(3)
      type(c_ptr), value :: field
    end function

    integer(c_int) function tercet_field_source(profile, at, momentum, radius, seed, spin, &
        colour, field) bind(c)
      import
      integer(c_int), value :: profile, spin, colour
      integer(c_int), intent(in) :: at(4), momentum(3)
      real(c_double), value :: radius
      integer(c_int64_t), value :: seed
      type(c_ptr), value :: field
    end function

    integer(c_int) function tercet_field_noise(seed, spin, colour, t, field) bind(c)
      import
      integer(c_int64_t), value :: seed
      integer(c_int), value :: spin, colour, t
      type(c_ptr), value :: field
    end function

    integer(c_int) function tercet_gauge_create(dims, links, count, gauge) bind(c)
      import
      integer(c_int), intent(in) :: dims(4)
      complex(c_double_complex), intent(in) :: links(*)
      integer(c_int64_t), value :: count
      type(c_ptr), intent(inout) :: gauge
    end function

    integer(c_int) function tercet_gauge_export(gauge, links, count) bind(c)
      import
      type(c_ptr), value :: gauge
      complex(c_double_complex), intent(inout) :: links(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function tercet_gauge_ape(gauge, factor, steps, smeared) bind(c)
      import
      type(c_ptr), value :: gauge
      real(c_double), value :: factor
      integer(c_int), value :: steps
      type(c_ptr), intent(inout) :: smeared
    end function

    integer(c_int) function tercet_gauge_stout(gauge, rho, steps, directions, smeared) bind(c)
      import
      type(c_ptr), value :: gauge
      real(c_double), value :: rho
      integer(c_int), value :: steps, directions
      type(c_ptr), intent(inout) :: smeared
    end function

    integer(c_int) function tercet_field_smear(gauge, width, steps, t, field) bind(c)
      import
      type(c_ptr), value :: gauge, field
      real(c_double), value :: width
      integer(c_int), value :: steps, t
    end function

    integer(c_int) function tercet_field_shift(gauge, mu, sign, boundary, in, out) bind(c)
      import
      type(c_ptr), value :: gauge, in, out
      integer(c_int), value :: mu, sign, boundary
    end function

    integer(c_int) function tercet_contract(x, y, kind, t, out, count) bind(c)
      import
      type(c_ptr), value :: x, y
      integer(c_int), value :: kind, t
      complex(c_double_complex), intent(inout) :: out(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function tercet_momenta_create(dims, count, momenta, origin, set) bind(c)
      import
      integer(c_int), intent(in) :: dims(4), momenta(*), origin(3)
      integer(c_int), value :: count
      type(c_ptr), intent(inout) :: set
    end function

    integer(c_int) function tercet_project(set, x, y, kind, out, count) bind(c)
      import
      type(c_ptr), value :: set, x, y
      integer(c_int), value :: kind
      complex(c_double_complex), intent(inout) :: out(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function tercet_mesons(set, antiquark, quark, out, count) bind(c)
      import
      type(c_ptr), value :: set
      type(c_ptr), intent(in) :: antiquark(12), quark(12)
      complex(c_double_complex), intent(inout) :: out(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function tercet_meson_pairs(set, antiquark, quark, pair_count, pairs, out, &
        count) bind(c)
      import
      type(c_ptr), value :: set
      type(c_ptr), intent(in) :: antiquark(12), quark(12)
      integer(c_int), value :: pair_count
      integer(c_int), intent(in) :: pairs(*)
      complex(c_double_complex), intent(inout) :: out(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function tercet_nucleon(set, quark, out, count) bind(c)
      import
      type(c_ptr), value :: set
      type(c_ptr), intent(in) :: quark(12)
      complex(c_double_complex), intent(inout) :: out(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function tercet_baryons(set, up, down, strange, state_count, states, out, &
        count) bind(c)
      import
      type(c_ptr), value :: set
      type(c_ptr), intent(in), optional :: up(12), down(12), strange(12)
      integer(c_int), value :: state_count
      type(tercet_baryon_state), intent(in) :: states(*)
      complex(c_double_complex), intent(inout) :: out(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function tercet_meson_sequential_source(antiquark, pair, sink, out) bind(c)
      import
      type(c_ptr), intent(in) :: antiquark(12), out(12)
      integer(c_int), intent(in) :: pair(2)
      type(tercet_sink), intent(in) :: sink
    end function

    integer(c_int) function tercet_baryon_sequential_source(up, down, strange, state, flavour, &
        sink, out) bind(c)
      import
      type(c_ptr), intent(in), optional :: up(12), down(12), strange(12)
      type(tercet_baryon_state), intent(in) :: state
      integer(c_int), value :: flavour
      type(tercet_sink), intent(in) :: sink
      type(c_ptr), intent(in) :: out(12)
    end function

    integer(c_int) function tercet_three_point(set, sequential, quark, out, count) bind(c)
      import
      type(c_ptr), value :: set
      type(c_ptr), intent(in) :: sequential(12), quark(12)
      complex(c_double_complex), intent(inout) :: out(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function tercet_solver_create(dims, links, count, mass, csw, precision, &
        residual, max_iterations, solver) bind(c)
      import
      integer(c_int), intent(in) :: dims(4)
      complex(c_double_complex), intent(in) :: links(*)
      integer(c_int64_t), value :: count
      real(c_double), value :: mass, csw, residual
      integer(c_int), value :: precision, max_iterations
      type(c_ptr), intent(inout) :: solver
    end function

    integer(c_int) function tercet_solver_on_gauge(gauge, mass, csw, boundary, precision, &
        residual, max_iterations, solver) bind(c)
      import
      type(c_ptr), value :: gauge
      real(c_double), value :: mass, csw, residual
      integer(c_int), intent(in) :: boundary(4)
      integer(c_int), value :: precision, max_iterations
      type(c_ptr), intent(inout) :: solver
    end function

    integer(c_int) function tercet_solve(solver, b, x, iterations, residual) bind(c)
      import
      type(c_ptr), value :: solver, b, x
      integer(c_int), intent(inout), optional :: iterations
      real(c_double), intent(inout), optional :: residual
    end function

    integer(c_int) function tercet_pair_list_create(cell, periodic, atoms, positions, cutoff, &
        skin, exclusion_count, exclusions, list) bind(c)
      import
      real(c_double), intent(in) :: cell(9), positions(*)
      integer(c_int), intent(in) :: periodic(3)
      integer(c_int), value :: atoms
      real(c_double), value :: cutoff, skin
      integer(c_int64_t), value :: exclusion_count
      integer(c_int), intent(in), optional :: exclusions(*)
      type(c_ptr), intent(inout) :: list
    end function

    integer(c_int) function tercet_set_cell(list, cell) bind(c)
      import
      type(c_ptr), value :: list
      real(c_double), intent(in) :: cell(9)
    end function

    integer(c_int) function tercet_count_pairs(list, positions, pairs) bind(c)
      import
      type(c_ptr), value :: list
      real(c_double), intent(in) :: positions(*)
      integer(c_int64_t), intent(inout) :: pairs
    end function

    integer(c_int) function tercet_set_terms(list, terms, charges, types, type_count, c12, c6) &
        bind(c)
      import
      type(c_ptr), value :: list
      type(tercet_terms), intent(in) :: terms
      real(c_double), intent(in) :: charges(*), c12(*), c6(*)
      integer(c_int), intent(in) :: types(*)
      integer(c_int), value :: type_count
    end function

    integer(c_int) function tercet_forces(list, positions, precision, forces, energy, virial) &
        bind(c)
      import
      type(c_ptr), value :: list
      real(c_double), intent(in) :: positions(*)
      integer(c_int), value :: precision
      real(c_double), intent(inout) :: forces(*)
      real(c_double), intent(inout), optional :: energy(2), virial(9)
    end function

    integer(c_int) function tercet_set_atoms(list, atoms, ghosts, exclusion_count, exclusions) &
        bind(c)
      import
      type(c_ptr), value :: list
      integer(c_int), value :: atoms, ghosts
      integer(c_int64_t), value :: exclusion_count
      integer(c_int), intent(in), optional :: exclusions(*)
    end function

    integer(c_int) function tercet_set_exceptions(list, correct_exclusions, count, pairs, &
        parameters) bind(c)
      import
      type(c_ptr), value :: list
      integer(c_int), value :: correct_exclusions
      integer(c_int64_t), value :: count
      integer(c_int), intent(in), optional :: pairs(*)
      real(c_double), intent(in), optional :: parameters(*)
    end function

    integer(c_int) function tercet_forces_in_detail(list, positions, precision, add, forces, &
        energy, virial, atom_energies, atom_virials) bind(c)
      import
      type(c_ptr), value :: list
      real(c_double), intent(in) :: positions(*)
      integer(c_int), value :: precision, add
      real(c_double), intent(inout) :: forces(*)
      real(c_double), intent(inout), optional :: energy(0:4), virial(9)
      real(c_double), intent(inout), optional :: atom_energies(*), atom_virials(*)
    end function

    integer(c_int) function tercet_find_neighbours(structures, atom_counts, cells, periodic, &
        positions, cutoff, form, neighbours, pairs) bind(c)
      import
      integer(c_int), value :: structures, form
      integer(c_int), intent(in) :: atom_counts(*), periodic(*)
      real(c_double), intent(in) :: cells(*), positions(*)
      real(c_double), value :: cutoff
      type(c_ptr), intent(inout) :: neighbours
      integer(c_int64_t), intent(inout) :: pairs
    end function

    integer(c_int) function tercet_list_neighbours(list, positions, form, neighbours, pairs) bind(c)
      import
      type(c_ptr), value :: list
      real(c_double), intent(in) :: positions(*)
      integer(c_int), value :: form
      type(c_ptr), intent(inout) :: neighbours
      integer(c_int64_t), intent(inout) :: pairs
    end function

    integer(c_int) function tercet_read_neighbours(neighbours, first, i, j, shifts, vectors, &
        distances) bind(c)
      import
      type(c_ptr), value :: neighbours
      integer(c_int64_t), intent(inout), optional :: first(*)
      integer(c_int), intent(inout), optional :: i(*), j(*), shifts(*)
      real(c_double), intent(inout), optional :: vectors(*), distances(*)
    end function

    integer(c_int) function tercet_launch_order(cell, patch_count, patches, compute_count, &
        computes, order) bind(c)
      import
      real(c_double), intent(in) :: cell(9)
      integer(c_int), value :: patch_count, compute_count
      type(tercet_patch), intent(in) :: patches(*)
      type(tercet_compute), intent(in) :: computes(*)
      integer(c_int), intent(inout) :: order(*)
    end function

    subroutine grid_create_basis_set(nset, nsgf, maxco, maxpgf, lmin, lmax, npgf, nsgf_set, &
        first_sgf, sphi, zet, basis_set) bind(c)
      import
      integer(c_int), value :: nset, nsgf, maxco, maxpgf
      integer(c_int), intent(in) :: lmin(*), lmax(*), npgf(*), nsgf_set(*), first_sgf(*)
      real(c_double), intent(in) :: sphi(*), zet(*)
      type(c_ptr), intent(inout) :: basis_set
    end subroutine

    subroutine grid_free_basis_set(basis_set) bind(c)
      import
      type(c_ptr), value :: basis_set
    end subroutine

    subroutine grid_create_task_list(orthorhombic, ntasks, nlevels, natoms, nkinds, nblocks, &
        block_offsets, atom_positions, atom_kinds, basis_sets, level_list, iatom_list, &
        jatom_list, iset_list, jset_list, ipgf_list, jpgf_list, border_mask_list, &
        block_num_list, radius_list, rab_list, npts_global, npts_local, shift_local, &
        border_width, dh, dh_inv, task_list) bind(c)
      import
      logical(c_bool), value :: orthorhombic
      integer(c_int), value :: ntasks, nlevels, natoms, nkinds, nblocks
      integer(c_int), intent(in) :: block_offsets(*), atom_kinds(*), level_list(*), &
          iatom_list(*), jatom_list(*), iset_list(*), jset_list(*), ipgf_list(*), jpgf_list(*), &
          border_mask_list(*), block_num_list(*), npts_global(*), npts_local(*), shift_local(*), &
          border_width(*)
      real(c_double), intent(in) :: atom_positions(*), radius_list(*), rab_list(*), dh(*), &
          dh_inv(*)
      type(c_ptr), intent(in) :: basis_sets(*)
      type(c_ptr), intent(inout) :: task_list
    end subroutine

    subroutine grid_free_task_list(task_list) bind(c)
      import
      type(c_ptr), value :: task_list
    end subroutine

    subroutine grid_collocate_task_list(task_list, func, nlevels, npts_local, pab_blocks, grids) &
        bind(c)
      import
      type(c_ptr), value :: task_list
      integer(c_int), value :: func, nlevels
      integer(c_int), intent(in) :: npts_local(*)
      type(offload_buffer), intent(in) :: pab_blocks
      type(c_ptr), intent(in) :: grids(*)
    end subroutine

    subroutine grid_integrate_task_list(task_list, compute_tau, natoms, nlevels, npts_local, &
        pab_blocks, grids, hab_blocks, forces, virial) bind(c)
      import
      type(c_ptr), value :: task_list
      logical(c_bool), value :: compute_tau
      integer(c_int), value :: natoms, nlevels
      integer(c_int), intent(in) :: npts_local(*)
      type(offload_buffer), intent(in), optional :: pab_blocks
      type(c_ptr), intent(in) :: grids(*)
      type(offload_buffer), intent(inout) :: hab_blocks
      real(c_double), intent(inout), optional :: forces(*), virial(*)
    end subroutine
  end interface

contains

  !> The version, as major.minor.patch.
  function tercet_version_text() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function version() bind(c, name="tercet_version")
        import
      end function
    end interface
    text = text_at(version())
  end function

  !> The cause of this thread's latest error.
  function tercet_error_text() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function last_error() bind(c, name="tercet_last_error")
        import
      end function
    end interface
    text = text_at(last_error())
  end function

  function text_at(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    interface
      integer(c_size_t) function strlen(string) bind(c)
        import
        type(c_ptr), value :: string
      end function
    end interface
    call c_f_pointer(address, letters, [strlen(address)])
    text = transfer(letters, repeat(" ", size(letters)))
  end function

end module tercet
