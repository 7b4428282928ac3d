"""However a spec is typed or saved, the same meaning gives the same bundle."""

import harness
from support.vecadd import BUNDLE

CAVITY = (harness.EXAMPLES / "cavity.yaml").read_text()
OWN_LATTICE = (harness.EXAMPLES / "own-lattice.yaml").read_text()

WAYS_TO_SAVE = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 3),
    "byte order mark": lambda text: "\ufeff" + text,
    "UTF-16": lambda text: text.encode("utf-16"),
    "no last newline": str.rstrip,
    "blank lines": lambda text: text.replace("\n", "\n\n  \n\t\n"),
    "trailing blanks": lambda text: text.replace("\n", " \t\n"),
    "comments": lambda text: text.replace("\n", "  # 52 \u2103, \u83b7 \u2705\n\t# more\n"),
    "document markers": lambda text: f"---\n{text}---\n",
    "indented": lambda text: "  " + text.replace("\n", "\n  "),
    "capitals": str.upper,
    "tabs after colons": lambda text: text.replace(": ", ":\t"),
}

WALLS = CAVITY[CAVITY.index("boundaries:") : CAVITY.index("steps:")]

# A part of the cavity, and what says the same.
WAYS_TO_TYPE = [
    ("30000", "3e4"),
    ("30000", "30_000"),
    ("30000", "30000.0"),
    ("30000", "+030000"),
    ("30000", "0x7530"),
    ("30000", '"30000"'),
    ("30000", "!!int 30000"),
    ("0.128", "1.28E-1"),
    ("0.128", ".128"),
    ("0.128", "16/125"),
    ("0.128", "'0.128'"),
    ("[128, 128]", "\n  - 128\n  - 128"),
    ("[128, 128]", "[&side 128, *side,]"),
    ("collision: bgk\n", ""),
    ("collision: bgk\n", "version: 1\nmath: strict\nspecialize: []\nname:\nschedule:\n"),
    ("collision: bgk\n", "schedule.steps-per-sweep: 0\n"),
    ("collision: bgk\n", "<<: [{viscosity: 1, collision: bgk}, {collision: trt}]\n"),
    (WALLS, "boundaries: {y+.wall: [0.1, 0], y-: wall, x+: wall}\nboundaries.x-: wall\n"),
]

# Settings, and the change to the cavity that they stand for.
SETTINGS = [
    (["steps=5"], "30000", "5"),
    (["Steps = 7", "steps=5"], "30000", "5"),
    (["size=[64, 32]"], "[128, 128]", "[64, 32]"),
    (["boundaries.y+.wall=[0.05,0]"], "[0.1, 0]", "[0.05, 0]"),
    (["boundaries.x+.wall=[0,0.1]"], "x+: wall", "x+: {wall: [0, 0.1]}"),
    (["boundaries.y+=wall"], "{wall: [0.1, 0]}", "wall"),
    (["boundaries={}"], WALLS, ""),
    (["boundaries={x-: wall, x+: wall}"], WALLS, "boundaries: {x+: wall, x-: wall}\n"),
    (["initial.density=1 + x/nx"], "steps:", "initial: {density: 1 + x/nx}\nsteps:"),
    (["specialize=size"], "steps:", "specialize: [size, SIZE]\nsteps:"),
]


class Forms(harness.KgenTest):
    def generate(self, what, *settings):
        options = [word for setting in settings for word in ("--set", setting)]
        report = self.kgen_json(what, *options, "--target", "opencl")
        return (self.folder / report["bundles"][0]["files"][0]).read_bytes()

    def bundle(self, text, *settings):
        return self.generate(self.write("case.yaml", text), *settings)

    def changed(self, old, new):
        self.assertIn(old, CAVITY)
        return CAVITY.replace(old, new)

    def test_ways_to_save(self):
        for text in CAVITY, OWN_LATTICE:
            clean = self.bundle(text)
            for name, save in WAYS_TO_SAVE.items():
                with self.subTest(name):
                    self.assertEqual(self.bundle(save(text)), clean)

    def test_formulas_and_encoders_as_they_are_saved(self):
        for example in "formulas.yaml", "detector.yaml":
            text = (harness.EXAMPLES / example).read_text()
            clean = self.bundle(text)
            for name in "CRLF", "UTF-16", "blank lines", "trailing blanks", "tabs after colons":
                with self.subTest(example, saved=name):
                    self.assertEqual(self.bundle(WAYS_TO_SAVE[name](text)), clean)

    def test_ways_to_type(self):
        clean = self.bundle(CAVITY)
        for old, new in WAYS_TO_TYPE:
            with self.subTest(new):
                self.assertEqual(self.bundle(self.changed(old, new)), clean)

    def test_json_is_yaml(self):
        text = '{\n\t"family":"vecadd",\n\t"schedule":{"group_size":64}\n}'
        self.assertEqual(self.bundle(text), self.bundle("family: vecadd\nschedule.group_size: 64"))

    def test_paths(self):
        clean = self.bundle(CAVITY)
        for path in "my files (copy 2)/case.yml", "\u83b7\xe9/case.YAML", "bare/case":
            with self.subTest(path):
                self.assertEqual(self.generate(self.write(path, CAVITY)), clean)

    def test_settings(self):
        clean = self.bundle(CAVITY)
        for settings, old, new in SETTINGS:
            with self.subTest(settings):
                expected = self.bundle(self.changed(old, new))
                self.assertNotEqual(expected, clean)
                self.assertEqual(self.bundle(CAVITY, *settings), expected)

    def test_a_bundle_stands_for_its_spec(self):
        for text in CAVITY, OWN_LATTICE:
            made = self.write("made.kgb", self.bundle(text))
            self.assertEqual(self.generate(made), made.read_bytes())
            settings = "steps=5", "boundaries.y+.wall=[0.02, 0]", "collision=BGK"
            self.assertEqual(self.generate(made, *settings), self.bundle(text, *settings))

    def test_a_bundle_is_known_by_its_contents(self):
        renamed = self.write("download.bin", BUNDLE.read_bytes())
        self.assertEqual(self.generate(renamed), self.generate("vecadd"))

    def test_a_bundle_keeps_what_was_compiled(self):
        self.write("made.kgb", self.bundle(CAVITY, "specialize=[size]"))
        for setting in "size=[64, 64]", "collision=trt", "boundaries={}", "specialize=[]":
            with self.subTest(setting):
                error = self.kgen_json("run", "made.kgb", "--set", setting, status=2)["error"]
                self.assertIn("is compiled into made.kgb", error["message"])


if __name__ == "__main__":
    harness.main()
