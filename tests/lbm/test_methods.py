"""Lattices of three axes as users give them, and a sample of convergence.py."""

import itertools
import json

import convergence

from harness import KgenTest, main

CUBE = [list(c) for c in itertools.product((1, 0, -1), repeat=3)]
BOX = "--set", "boundaries={}", "--set", "size=[4, 4, 4]"


def lattice(*weights, velocities=CUBE):
    """A weight for each number of axes that a velocity moves along; None leaves those out."""
    listed = [(c, weights[sum(map(bool, c))]) for c in velocities]
    velocities, weights = zip(*((c, w) for c, w in listed if w), strict=True)
    return "--set", f"lattice={json.dumps({'velocities': velocities, 'weights': weights})}"


D3Q19 = "1/3", "1/18", "1/36", None
FAR = [list(c) for c in itertools.product(range(-3, 4), repeat=3)]
REFUSED = [
    (lattice("1/4", "1/8", None, None), "isotropy of order 4: the sum of w cx^4"),
    (lattice("1/3", "1/18", "1/35", None), "must sum to 1"),
    (lattice("1/3", "1/18", "1/36", "-1/72"), "must be positive, but [1, 1, 1] has -1/72"),
    (lattice(*D3Q19, velocities=[c for c in CUBE if c != [0, 1, 1]]), "[0, -1, -1] has no opp"),
    (lattice(*D3Q19, velocities=[*CUBE, [0, 0, 1]]), "[0, 0, 1] twice"),
    (lattice(*D3Q19, velocities=[*CUBE, [2, 0]]), "or every velocity three"),
    (lattice("4/9", "1/9", "1/36", velocities=[c for c in CUBE if not c[2]]), "w cz^2 must equal"),
    (lattice(*D3Q19[:3], "1/72", velocities=FAR), "128 at most"),
    ((*lattice(*D3Q19), "--set", "collision=cumulant"), "D3Q27"),
    # Isotropic, with 27 velocities, but no product of three axes.
    ((*lattice("17/54", "7/108", "5/216", "1/432"), "--set", "collision=cumulant"), "D3Q27"),
]


class Methods(KgenTest):
    def test_a_lattice_by_its_constants_is_the_built_in_one(self):
        sources = set()
        for given in ("--set", "lattice=d3q19"), lattice(0.333333, 0.0555556, 0.0277778, None):
            self.kgen("lbm", *BOX, *given, "--target", "opencl", "-o", ".")
            sources.add((self.folder / "lbm.opencl.cl").read_text())
        self.assertEqual(len(sources), 1)

    def test_an_unfit_lattice_is_refused_with_its_condition(self):
        for given, cause in REFUSED:
            with self.subTest(cause):
                self.assertIn(cause, self.kgen("lbm", *BOX, *given, status=2).stderr)

    def errors(self, *case):
        bundle = convergence.make_bundle(case, self.folder, ("--target", "opencl,sm_75"))
        return convergence.measure(case, bundle)[0]

    def test_trt_gives_poiseuille_flow_exactly(self):
        self.assertLess(max(self.errors("poiseuille", "D2Q9", "trt")), convergence.EXACT)

    def test_cumulants_give_the_shear_wave_to_second_order(self):
        errors = self.errors("shear_wave", "D3Q27", "cumulant")
        self.assertGreater(convergence.order(errors), convergence.LEAST_ORDER)


main()
