"""Times Tercet's lattice contractions beside the same ones written with PyTorch's einsum.

Usage: python3 benchmarks/lattice_einsum.py build/tercet [--dims 32 32 32 64]

It needs PyTorch and a GPU. Where einsum can be written in several ways, the fastest one counts.
"""

import argparse
import itertools
import json
import math
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence

import torch  # type: ignore[import-not-found, unused-ignore]

Work = Callable[[], torch.Tensor]
Case = tuple[str, Sequence[Work]]


def best_seconds(work: Work) -> float:
    """The shortest of four runs."""
    times = []
    for _ in range(4):
        torch.cuda.synchronize()
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times)


def draw(dtype: torch.dtype, *shape: int) -> torch.Tensor:
    """Random numbers. The time of an einsum does not depend on what its tables hold."""
    return torch.randn(*shape, dtype=dtype, device="cuda")


def site_cases(storage: str, dtype: torch.dtype, volume: int) -> Iterator[Case]:
    """The open contraction, and the 16 bilinears of it."""
    x, y = draw(dtype, volume, 4, 3), draw(dtype, volume, 4, 3)
    gammas = draw(dtype, 16, 4, 4)

    def by_einsum() -> torch.Tensor:
        return torch.einsum("vac,vbc->vab", x.conj(), y)

    def by_broadcast() -> torch.Tensor:
        return (x.conj()[:, :, None] * y[:, None]).sum(-1)

    def bilinears(contract: Work) -> Work:
        return lambda: torch.einsum("vab,nab->vn", contract(), gammas)

    forms = [by_einsum, by_broadcast]
    yield f"contract {storage}", forms
    yield f"contract {storage}, bilinears by parity", [bilinears(form) for form in forms]


def meson_case(storage: str, dtype: torch.dtype, slices: int, sites: int) -> Case:
    """All 16 mesons at 33 momenta, from propagators indexed [t, site, spin, spin, colours]."""
    a, s = (draw(dtype, slices, sites, 4, 4, 9) for _ in range(2))
    gammas, phases = draw(dtype, 16, 4, 4), draw(dtype, 33, sites)

    def open_spins() -> torch.Tensor:
        return torch.einsum("tvabk,tvcdk->tvabcd", a.conj(), s)

    def channels_first() -> torch.Tensor:
        weights = torch.einsum("nac,ndb->nabcd", gammas, gammas)
        channels = torch.einsum("tvabcd,nabcd->tvn", open_spins(), weights)
        return torch.einsum("pv,tvn->ptn", phases, channels)

    def momenta_first() -> torch.Tensor:
        sums = torch.einsum("pv,tvabcd->ptabcd", phases, open_spins())
        return torch.einsum("ptabcd,nac,ndb->ptn", sums, gammas, gammas)

    return f"16 mesons x 33 momenta {storage}", [channels_first, momenta_first]


def main() -> None:
    """Prints a row for each contraction."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tercet", help="the program, built for the GPU")
    parser.add_argument("--dims", type=int, nargs=4, default=[32, 32, 32, 64], help="x y z t")
    args = parser.parse_args()
    command = [args.tercet, "bench", "lattice", "--json", "--dims", *map(str, args.dims)]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    ours = {row["name"]: row["seconds"] for row in report["results"]}

    print(f"{report['device']}, PyTorch {torch.__version__}")
    print(f"{'contraction':40}{'Tercet, ms':>12}{'PyTorch, ms':>13}{'ratio':>8}")
    slices, sites = args.dims[3], math.prod(args.dims[:3])
    for storage, dtype in (("double", torch.complex128), ("float", torch.complex64)):
        mesons = meson_case(storage, dtype, slices, sites)
        for name, forms in itertools.chain(site_cases(storage, dtype, slices * sites), [mesons]):
            theirs = min(map(best_seconds, forms))
            own = ours[f"lattice {name}"]
            print(f"{name:40}{1e3 * own:12.3f}{1e3 * theirs:13.3f}{theirs / own:8.1f}")


if __name__ == "__main__":
    main()
