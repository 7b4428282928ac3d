"""What an lbm spec may not say."""

from harness import KgenTest, main

AXES = "[0,0], [1,0], [0,1], [-1,0], [0,-1]"
NINE = f"{AXES}, [1,1], [-1,1], [-1,-1], [1,-1]"


def lattice(velocities, weights):
    return f"lattice: {{velocities: [{velocities}], weights: [{weights}]}}"


def channel(start, end="pressure_outlet"):
    return f"boundaries: {{x-: {start}, x+: {end}}}"


# The line that is added to a sound spec, and what the message must hold.
FAULTS = [
    (lattice(NINE, "5/9, 1/9, 1/9, 1/9, 1/9, 1/36, 1/36, 1/36, 1/36"), "must sum to 1"),
    (lattice(NINE, "0.444, 0.111, 0.111, 0.111, 0.111, 0.028, 0.028, 0.028, 0.028"), "isotropy"),
    (lattice(NINE, "0.555556" + 4 * ", 0.111111" + 4 * ", 0.027778"), "sum to 10/9"),
    (lattice("[0,0]", "1e300"), "18 digits"),
    (lattice("[0,0]", "w"), "must be a finite number"),
    (lattice(NINE, "4/9, 1/12, 1/9, 5/36, 1/9, 1/36, 1/36, 1/36, 1/36"), "symmetry"),
    (lattice(NINE, "4/9, 1/12, 5/36, 1/12, 5/36, 1/36, 1/36, 1/36, 1/36"), "isotropy of order 2"),
    (lattice(AXES, "1/3, 1/6, 1/6, 1/6, 1/6"), "isotropy of order 4"),
    (lattice(AXES, "1, 0, 0, 0, 0"), "must be positive"),
    (lattice("[0,0], [1,0]", "1/2, 1/2"), "has no opposite"),
    (lattice("[0,0]", "1"), "no velocity that moves"),
    (lattice("[1,0], [1,0]", "1/2, 1/2"), "twice"),
    (lattice("[9,0], [-9,0]", "1/2, 1/2"), "too many cells"),
    (lattice(AXES, "1/2, 1/2"), "5 velocities but 2 weights"),
    ("lattice: D2Q8", "D2Q9"),
    ("boundaries: {y-: wall, y+: {wall: [0.1, 0, 0]}}", "3 components, but the lattice has 2 axes"),
    ("boundaries: {z-: wall, z+: wall}", "there is no boundaries.z-"),
    ("boundaries: {x-: {inlet: [0.1, 0]}}", "add `x+: pressure_outlet`"),
    (
        channel("{inlet: [1.0, 0]}"),
        "boundaries.x-.inlet is [1, 0] at x = 0, y = 0.5, but the speed",
    ),
    (channel("{inlet: [y/10, 0]}"), "is [0.75, 0] at x = 0, y = 7.5"),
    (channel("{inlet: [sqrt(4-y)/100, 0]}"), "must be finite"),
    (channel("{inlet: [z, 0]}"), "'z'"),
    (channel("inlet"), "has no velocity"),
    (channel("{inlet: [0.1, 0]}", "wall"), "no way out"),
    (channel("{inlet: [0.1, 0]}", "{inlet: [0.05, 0]}"), "no way out"),
    (channel("slip", "{inlet: [0.1, 0]}"), "no way in"),
    (channel("outlet"), "pressure_outlet, or open_outlet"),
    (channel("{slip: [0.1, 0]}"), "takes no value"),
    (channel("{wall: [0, 0], inlet: [0, 0]}"), "one kind"),
    (channel("{pressure_outlet: 1}"), "pressure or density"),
    (channel("{pressure_outlet: {density: 0}}"), "boundaries.x-.density is 0"),
    (channel("{open_outlet: {pressure: 101325}}"), "pressures count from"),
    (channel("{open_outlet: {pressure: 0, density: 1}}"), "both a pressure and a density"),
    ("obstacles: {a: {}}", "needs either `where` or `stl`"),
    ("obstacles: {a: {where: x, stl: a.stl}}", "needs either `where` or `stl`"),
    ("obstacles: {a: {where: x, scale: 2}}", "moves only a mesh"),
    ("obstacles: {a: {stl: absent.stl}}", "absent.stl"),
    ("obstacles: {x-: {where: x}}", "that of a face"),
    ("obstacles: {=cmd: {where: x}}", "must begin with"),
    ("obstacles: [{where: x}]", "a map from names"),
    ("probes: {a: [9, 1]}", "probes.a lies outside the box"),
    ("reference: {area: 4}", "no speed"),
    ("reference: {speed: }", "has no value"),
    ("body_force: [9.81, 0]", "in one step"),
    ("smagorinsky: -0.1", "not be negative"),
    ("bulk_viscosity: -1", "must be positive"),
    ("cell_size: 0.1", "add `units: si`"),
    ("duration: 10", "give `steps`"),
    ("forces_every: 0", "must be positive"),
    ("snapshots_every: 0.5", "whole number"),
    ("initial: {velocity: absent.npy}", "absent.npy"),
    ("boundaries: {x-: wall}", "x+ is periodic"),
    ("boundaries: {y-: wall, y+: {wall: [0, 0.1]}}", "moves through itself"),
    ("boundaries: {y-: wall, y+: {wall: [1.0, 0]}}", "speed of sound"),
    ("boundaries: {y-: wall, y+: wal}", "did you mean 'wall'"),
    ("initial: {density: 1 + q}", "'q'"),
    ("schedule: {steps_per_sweep: 17}", "16"),
]


WATER = (
    "family: lbm\nunits: si\ndomain: [0.8, 0.4]\ndensity: 1000\nviscosity: 1e-3\ncell_size: 0.1\n"
)
# Settings of that spec, and what the message must hold.
SI_FAULTS = [
    ([], "reference: {speed: M/S}"),
    (["size=[8, 4]"], "size follows from domain and cell_size"),
    (["cell_size=2"], "0.8 m along x are 0.4 cells"),
    (["time_step=1", "initial.density=1"], "should stay near 1000"),
    (["time_step=1", "lattice=D3Q19", "domain=[1, 1, 1]", "cell_size=1e-6"], "1e+18 cells"),
    (["time_step=1", "viscosity=0"], "viscosity must be positive"),
    (["time_step=1", "viscosity=1e-9"], "at least 1e-08"),
    (["time_step=1", "initial.velocity=[0.1, 0]"], "speed of sound is 0.0577 m/s"),
    (["time_step=1", "steps=1", "duration=1"], "both steps and duration"),
    (["time_step=1", "duration=1e20"], "times are in seconds"),
    (["time_step=1", "probes.a=[1, 0]"], "x goes from 0 to 0.8 m"),
    (["time_step=1", "lattice=D3Q19"], "domain has 2 components"),
    (["time_step=1", "domain=[0.1, 0.4]", channel("wall").replace(": ", "=", 1)], "one cell long"),
    (["time_step=1", "domain=[1, 1, 1]", "lattice=D3Q19", "collision=cumulant"], "D3Q27"),
    (["time_step=1", "collision=regularized_moments", "schedule.memory=low"], "in place"),
]


class Specs(KgenTest):
    def test_each_fault_is_named_at_its_line(self):
        for line, words in FAULTS:
            with self.subTest(line):
                self.write("case.yaml", f"family: lbm\nsize: [8, 8]\nviscosity: 0.1\n{line}\n")
                message = self.kgen("run", "case.yaml", "-o", "out", status=2).stderr
                self.assertRegex(message, r"^case\.yaml:4:\d+: error: ")
                self.assertIn(words, message.replace(line, ""))
                self.assertIn("note: ", message)
                self.assertFalse((self.folder / "out").exists())

    def test_faults_in_si_units_are_told_in_them(self):
        self.write("case.yaml", WATER)
        for settings, words in SI_FAULTS:
            with self.subTest(settings):
                sets = [f"--set={setting}" for setting in settings]
                message = self.kgen("run", "case.yaml", *sets, status=2).stderr
                self.assertRegex(message, r"^(case\.yaml|--set):\d+:\d+: error: ")
                self.assertIn(words, message)

    def test_impossible_values_are_refused_before_any_step(self):
        for setting, words in [
            ("viscosity=0", "viscosity"),
            ("size=[0, 8]", "size"),
            ("initial.density=x - 4", "initial.density is -3.5 at x = 0.5"),
            ("initial.density=log(-x)", "initial.density"),
            ("initial.velocity=[1, 0]", "initial.velocity is [1, 0]"),
        ]:
            with self.subTest(setting):
                self.assertIn(words, self.kgen("run", "lbm", "--set", setting, status=2).stderr)

    def test_rounded_decimals_stand_for_their_fractions(self):
        self.kgen("lbm", "--target", "opencl", "-o", ".")
        expected = self.snapshot()
        weights = [4 / 9] + 4 * [1 / 9] + 4 * [1 / 36]
        for style in "{:f}", "{:.10f}", "{:e}", "{!r}", "{:.25f}":
            with self.subTest(style):
                own = lattice(NINE, ", ".join(map(style.format, weights))).replace(": ", "=", 1)
                self.kgen("lbm", "--set", own, "--target", "opencl", "-o", ".")
                self.assertEqual(self.snapshot(), expected)

    def test_the_order_of_a_lattice_does_not_change_the_bits(self):
        shuffled = lattice(
            "[1,1], [0,-1], [0,0], [-1,-1], [1,0], [1,-1], [-1,0], [-1,1], [0,1]",
            "1/36, 1/9, 4/9, 1/36, 1/9, 1/36, 1/9, 1/36, 1/9",
        )
        own = "--set", shuffled.replace(": ", "=", 1)
        runs = [self.kgen_json("run", "lbm", "--set", "steps=30", *more) for more in ((), own)]
        self.assertEqual(runs[0]["digest"], runs[1]["digest"])


main()
