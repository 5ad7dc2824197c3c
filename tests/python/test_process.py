# SPDX-License-Identifier: BSD-3-Clause

"""Threads, signals, forks and the exit. Most run in a process of their own."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import tercet
from tercet import md

START = """
import gc, os, signal, threading, time
import numpy as np, tercet
from tercet import grid, lattice, md
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would ignore it.
x = np.random.default_rng(1).uniform(0, 20, (500, 3))
def pairs():
    return len(md.neighbor_list(x, (20, 20, 20), True, 4)[0])
def long_solve():
    gauge = lattice.GaugeField.random((12, 12, 12, 24), spread=2)
    solver = lattice.Solver(gauge, -4.1, method="cg", max_iterations=10**9, batch_size=1)
    solver.propagator()
"""


@pytest.fixture
def run(run_python):
    def script(text):
        done = run_python("-c", START + text)
        assert done.stderr == ""
        return done.stdout.split()

    return script


def test_threads_take_turns(rng):
    structures = [rng.uniform(0, 15, (300, 3)) for _ in range(16)]

    def search(positions):
        return md.neighbor_list(positions, (15, 15, 15), True, 4)[1].tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(search, structures)) == list(map(search, structures))


def test_a_solve_releases_the_gil_and_can_be_interrupted(run):
    # The timer's thread can only send its signal if the solve lets it run.
    delay, count = run("""
before = pairs()
def interrupt():
    global sent
    sent = time.monotonic()
    os.kill(os.getpid(), signal.SIGINT)
threading.Timer(1, interrupt).start()
try:
    long_solve()
except KeyboardInterrupt:
    print(time.monotonic() - sent, pairs() - before)
""")
    assert float(delay) < 30  # The solve itself would not end.
    assert count == "0"


def test_waiting_for_another_thread_can_be_interrupted_and_so_can_its_call(run):
    assert run("""
threading.Thread(target=long_solve, daemon=True).start()
threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    while True:
        pairs()
except KeyboardInterrupt:
    print("interrupted")
""") == ["interrupted"]


def test_objects_outlive_each_other_and_the_interpreter(run):
    assert run("""
import ctypes
i = md.neighbor_list(x, None, False, 4)[0]
expected = i.sum()
links = lattice.GaugeField.random((4, 4, 4, 4)).to_array()
solver = lattice.Solver(lattice.GaugeField(links), 0.5)
del links
gc.collect()
column = solver.propagator().columns()[0]
del solver
gc.collect()
print(i.sum() == expected, column.dot(column).real > 0)

class Late:
    def __del__(self, dot=column.dot, column=column, write=os.write):
        write(1, b"late" if dot(column).real > 0 else b"wrong")
late = Late()
late.cycle = late
for never_freed in (i, md.PairList(x, None, False, 4), lattice.Field.noise((2, 2, 2, 2), 1)):
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(never_freed))
print(end="", flush=True)
""") == ["True", "True", "late"]


def test_python_may_end_while_daemon_threads_are_in_calls(run):
    assert run("""
def busy():
    while True:
        pairs()
for _ in range(3):
    threading.Thread(target=busy, daemon=True).start()
time.sleep(0.5)
print("done")
""") == ["done"]


def test_an_exit_handler_may_join_threads_that_wait_for_their_turn(run_python):
    script = f"""
import atexit
workers = []
atexit.register(lambda: print(len([worker.join() for worker in workers])))
{START}
def busy():
    while True:
        pairs()
for target in (busy, busy, long_solve, busy):
    workers.append(threading.Thread(target=target, daemon=True))
    workers[-1].start()
time.sleep(0.5)
"""
    assert run_python("-c", script).stdout == "4\n"


def test_a_forked_child_works_or_says_why_not(run):
    expected = "spawn" if tercet.info().backend in ("Cuda", "HIP") else "same"
    assert run("""
import warnings
warnings.simplefilter("ignore", DeprecationWarning)
before = pairs()
if os.fork() == 0:
    signal.alarm(60)
    try:
        print("same" if pairs() == before else "other", flush=True)
    except RuntimeError as error:
        print("spawn" if "spawn" in str(error) else error, flush=True)
    os._exit(0)
print(os.wait()[1], pairs() == before)
""") == [expected, "0", "True"]


def test_a_bad_environment_is_an_error(run):
    assert run("""
os.environ["KOKKOS_NUM_THREADS"] = "many"
try:
    pairs()
except tercet.Error as error:
    print(str(error).split(":")[0])
""") == ["KOKKOS_NUM_THREADS"]


def test_the_version_is_the_programs(run_program):
    assert tercet.__version__ in run_program("--version")
