"""What an lbm spec may not say."""

from harness import KgenTest, main

AXES = "[0,0], [1,0], [0,1], [-1,0], [0,-1]"
NINE = f"{AXES}, [1,1], [-1,1], [-1,-1], [1,-1]"


def lattice(velocities, weights):
    return f"lattice: {{velocities: [{velocities}], weights: [{weights}]}}"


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
    ("lattice: d3q19", "does not support three-dimensional lattices"),
    (lattice("[0,0,0]", "1"), "does not support three components"),
    ("boundaries: {y-: wall, y+: {wall: [0.1, 0, 0]}}", "does not support three components"),
    ("boundaries: {z-: wall}", "does not support 'z-'"),
    ("boundaries: {x-: {inlet: [0.1, 0]}}", "does not support 'inlet'"),
    ("boundaries: {x+: pressure_outlet}", "does not support 'pressure_outlet'"),
    ("obstacles: {}", "does not support 'obstacles'"),
    ("Units: si", "in lattice units"),
    ("boundaries: {x-: wall}", "x+ is periodic"),
    ("boundaries: {y-: wall, y+: {wall: [0, 0.1]}}", "moves through itself"),
    ("boundaries: {y-: wall, y+: {wall: [1.0, 0]}}", "speed of sound"),
    ("boundaries: {y-: wall, y+: wal}", "did you mean 'wall'"),
    ("initial: {density: 1 + q}", "'q'"),
    ("schedule: {steps_per_sweep: 17}", "16"),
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
