! SPDX-License-Identifier: BSD-3-Clause

! One small problem for each module, from Fortran.
program from_fortran
  use tercet
  implicit none
  integer, parameter :: dp = c_double

  call gaussian_on_a_grid()
  call contract_a_field()
  call axial_charge_of_free_quarks()
  call force_between_two_ions()
  call check(tercet_finalize())

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status /= tercet_success) error stop tercet_error_text()
  end subroutine

  subroutine report(what, got, expected)
    character(*), intent(in) :: what
    real(dp), intent(in) :: got, expected
    print '(a, ": ", f0.9)', what, got
    if (.not. abs(got - expected) < 1e-9_dp) error stop "wrong result"
  end subroutine

  ! exp(-r^2) times itself, through CP2K's interface.
  subroutine gaussian_on_a_grid()
    real(dp), parameter :: step = 0.25_dp, unit(9) = [1, 0, 0, 0, 1, 0, 0, 0, 1]
    integer, parameter :: points(3) = 24
    real(dp), target, save :: density(1), rho(24, 24, 24)
    type(offload_buffer), target :: level
    type(c_ptr) :: basis, list

    basis = c_null_ptr
    list = c_null_ptr
    call grid_create_basis_set(1, 1, 1, 1, [0], [0], [1], [1], [1], [1.0_dp], [1.0_dp], basis)
    call grid_create_task_list(.true._c_bool, 1, 1, 1, 1, 1, [0], [real(dp) :: 3, 3, 3], [1], &
        [basis], [1], [1], [1], [1], [1], [1], [1], [0], [1], [4.0_dp], [real(dp) :: 0, 0, 0], &
        points, points, [0, 0, 0], [0, 0, 0], unit * step, unit / step, list)
    density = 1
    level = offload_buffer(c_sizeof(rho), c_loc(rho))
    call grid_collocate_task_list(list, 100, 1, points, &
        offload_buffer(c_sizeof(density), c_loc(density)), [c_loc(level)])
    call report("The Gaussian's integral", sum(rho) * step**3, (acos(-1.0_dp) / 2)**1.5_dp)
    call grid_free_task_list(list)
    call grid_free_basis_set(basis)
  end subroutine

  subroutine contract_a_field()
    complex(dp), save :: values(3, 4, 256), channels(256, 16)
    type(c_ptr) :: psi

    values = (1, 2)
    call check(tercet_field_create([4, 4, 4, 4], tercet_double, 4, tercet_ukqcd, psi))
    call check(tercet_field_import(psi, tercet_lexicographic, values, size(values, kind=c_int64_t)))
    call check(tercet_contract(psi, psi, tercet_plain, 0, channels, size(channels, kind=c_int64_t)))
    call report("A sum over colours", channels(256, 16)%re, 15.0_dp)
    call check(tercet_destroy(psi))
  end subroutine

  ! On unit links, the u quarks of a proton carry 4/3 of its spin and 2 of its quark number.
  subroutine axial_charge_of_free_quarks()
    integer, parameter :: dims(4) = [2, 2, 2, 8], zero(3) = 0
    complex(dp) :: links(3, 3, 4, 64), currents(0:15, 0:7), proton(0:7)
    type(c_ptr) :: gauge, solver, at_rest, quark(12), sequential(12)
    integer :: j

    links = 0
    do j = 1, 3
      links(j, j, :, :) = 1
    end do
    call check(tercet_gauge_create(dims, links, size(links, kind=c_int64_t), gauge))
    call check(tercet_solver_on_gauge(gauge, mass=0.5_dp, csw=0.0_dp, boundary=[1, 1, 1, 0], &
        precision=tercet_float, residual=1e-12_dp, max_iterations=1000, solver=solver))
    do j = 1, 12
      call check(tercet_field_create(dims, tercet_double, 4, tercet_degrand_rossi, quark(j)))
      call check(tercet_field_create(dims, tercet_double, 4, tercet_degrand_rossi, sequential(j)))
      call check(tercet_field_source(tercet_wall, [0, 0, 0, 0], zero, 0.0_dp, 0_c_int64_t, &
          spin=(j - 1) / 3, colour=mod(j - 1, 3), field=quark(j)))
      call check(tercet_field_smear(gauge, 1.0_dp, 2, 0, quark(j)))
      call check(tercet_solve(solver, quark(j), quark(j)))
    end do
    call check(tercet_baryon_sequential_source(quark, quark, state=tercet_baryon_state(), &
        flavour=tercet_up, sink=tercet_sink(t=5), out=sequential))
    do j = 1, 12
      call check(tercet_solve(solver, sequential(j), sequential(j)))
    end do
    call check(tercet_momenta_create(dims, 1, zero, zero, at_rest))
    call check(tercet_three_point(at_rest, sequential, quark, currents, 128_c_int64_t))
    call check(tercet_baryons(at_rest, quark, quark, state_count=1, &
        states=[tercet_baryon_state(tercet_proton)], out=proton, count=8_c_int64_t))
    call report("The axial over the vector charge", &
        aimag(currents(11, 2) / proton(5)) / real(currents(8, 2) / proton(5)), 2.0_dp / 3)
  end subroutine

  ! Two unlike charges, 2 Å apart in a cubic cell. Then cell and atoms shrink to half their size.
  subroutine force_between_two_ions()
    real(dp), parameter :: cell(9) = [40, 0, 0, 0, 40, 0, 0, 0, 40]
    real(dp) :: positions(3, 2), forces(3, 2)
    real(dp) :: energies(2), distances(2)
    integer(c_int64_t) :: pairs
    type(c_ptr) :: list

    energies = 0
    positions = reshape([0, 0, 0, 0, 2, 0], [3, 2])
    call check(tercet_pair_list_create(cell, [1, 1, 1], 2, positions, cutoff=9.0_dp, &
        skin=1.0_dp, exclusion_count=0_c_int64_t, list=list))
    call check(tercet_set_terms(list, &
        tercet_terms(coulomb=tercet_coulomb_plain, coulomb_constant=1), &
        charges=[1.0_dp, -1.0_dp], types=[0, 0], type_count=1, c12=[0.0_dp], c6=[0.0_dp]))
    call check(tercet_forces(list, positions, tercet_double, forces))
    call report("The force on the first ion", forces(2, 1), 0.25_dp)
    call check(tercet_set_cell(list, cell / 2))
    call check(tercet_forces(list, positions / 2, tercet_double, forces))
    call report("The same in the smaller cell", forces(2, 1), 1.0_dp)

    ! As a bonded pair with half of its Coulomb term, added to the forces that are there.
    call check(tercet_set_atoms(list, 2, ghosts=0, exclusion_count=1_c_int64_t, exclusions=[0, 1]))
    call check(tercet_set_exceptions(list, correct_exclusions=0, count=1_c_int64_t, pairs=[0, 1], &
        parameters=[-0.5_dp, 0.0_dp, 0.0_dp]))
    call check(tercet_set_terms(list, &
        tercet_terms(coulomb=tercet_coulomb_plain, coulomb_constant=1), &
        charges=[1.0_dp, -1.0_dp], types=[0, 0], type_count=1, c12=[0.0_dp], c6=[0.0_dp]))
    call check(tercet_forces_in_detail(list, positions / 2, tercet_double, add=1, forces=forces, &
        atom_energies=energies))
    call report("With a 1-4 term added", forces(2, 1), 1.5_dp)
    call report("Its share of that term's energy", energies(1), -0.25_dp)
    call check(tercet_destroy(list))

    call check(tercet_find_neighbours(1, [2], cell, [1, 1, 1], positions, cutoff=3.0_dp, &
        form=tercet_full + tercet_distances, neighbours=list, pairs=pairs))
    call check(tercet_read_neighbours(list, distances=distances))
    call report("The distance to the last neighbour", distances(pairs), 2.0_dp)
    call check(tercet_destroy(list))
  end subroutine

end program
