"""Each kind of mistake in a spec, and the place, cause and remedy that it gets."""

import harness
from support import bundles
from support.vecadd import BUNDLE

VECADD = "family: vecadd\n"
LBM = "family: lbm\nviscosity: 0.1\n"
SIZED = "family: lbm\nviscosity: 0.1\nsize: [8, 8]\n"

# The spec, "line:column" or None, a part of the cause, and a part of the remedy.
SYNTAX = [
    ("", None, "the spec is empty", "family: NAME"),
    ("# only a comment\n", None, "the spec is empty", "family: NAME"),
    ("- family: vecadd\n", "1:1", "must be a map of keys", "key: value"),
    ("family:vecadd\n", "1:1", "must be a map of keys", "space after the colon"),
    (VECADD + "count:5\nseed: 1\n", "2:1", "not of the form", "space after the colon"),
    (VECADD + "count = 5\n", "2:1", "not of the form", "in place of the equals sign"),
    (VECADD + "count 5\n", "2:1", "not of the form", "put a colon"),
    ("My first case\n" + VECADD, "1:1", "not of the form", "a title or a comment with #"),
    (VECADD + "// a remark\nseed: 1\n", "2:1", "not of the form", "a comment with #"),
    (f"```yaml\n{VECADD}```\n", "1:1", "not of the form", "code fence"),
    ("family:\xa0vecadd\nseed: 1\n", "1:1", "not of the form", "no-break space"),
    (VECADD + "seed\uff1a1\n", "2:1", "not of the form", "full-width"),
    (VECADD + "schedule:\n\tgroup_size: 64\n", "3:1", "a tab as indentation", "with spaces"),
    (VECADD + "count: 5\n seed: 1\n", "3:6", "not valid YAML", "indented like its neighbours"),
    (LBM + "size: [8, 8\nsteps: 1\n", "3:7", "not valid YAML", "close the list"),
    (VECADD + "schedule: {group_size: 8\n", "2:11", "not valid YAML", "close the map"),
    (VECADD + 'name: "open\nseed: 1\n', "2:7", "not valid YAML", "close the quotes"),
    (VECADD + 'name: "a\\qb"\n', "2:9", "not valid YAML", "backslash"),
    (VECADD + "name: @home\n", "2:7", "not valid YAML", "in quotes"),
    (VECADD + 'name: "a\\0b"\n', "2:7", "a NUL character", "remove"),
    (b"family: vecadd\n# 128\xb2\n", "2:6", "not UTF-8", "save the spec"),
    (b"\x89PNG\r\n\x1a\n\0\0", "1:1", "not UTF-8", "plain text"),
    (VECADD + "---\n" + VECADD, "2:1", "a second document", "a file of its own"),
    (VECADD + "count: !python/object 5\n", "2:8", "no use for the tag", "remove the tag"),
    (VECADD + "count: *n\n", "2:8", "the anchor 'n'", "&NAME"),
    (VECADD + "count: &n [*n]\n", "2:12", "the anchor 'n'", "&NAME"),
    (VECADD + "<<: 5\n", "2:5", "only a map can be merged", "alias of a map"),
    (VECADD + "[a]: 5\n", "2:1", "a key must be a word", "key: value"),
]

KEYS = [
    ("count: 5\n", None, "'family' is missing", "vecadd"),
    ("famly: vecadd\n", "1:1", "but is 'famly'", "did you mean 'family'?"),
    ("family:\n", "1:8", "but is empty", "vecadd"),
    ("family: lbm.\n", "1:9", "but is 'lbm.'", "did you mean 'lbm'?"),
    ("family: \uff4c\uff42\uff4d\n", "1:9", "family must be", "full-width"),
    (VECADD + "version: 2\nnewer: 1\n", "2:10", "has version 2", "a newer kgen"),
    (VECADD + "version: 0.1.0\n", "2:10", "version must be", "write 1"),
    (VECADD + "cuont: 5\n", "2:1", "unknown key 'cuont'", "did you mean 'count'?"),
    (SIZED + "visc: 5\n", "4:1", "unknown key 'visc'", "did you mean 'viscosity'?"),
    (VECADD + "zebra: 5\n", "2:1", "in family vecadd", "count, seed or schedule"),
    (VECADD + "schedule: {groupsize: 5}\n", "2:12", "in schedule", "did you mean 'group_size'?"),
    (VECADD + "schedule:\ngroup_size: 5\n", "3:1", "'group_size'", "Indent it under 'schedule:'"),
    (VECADD + "schedule:\n  count: 5\n", "3:3", "'count'", "at the top"),
    (VECADD + "schedule: {group_size:5}\n", "2:12", "unknown key", "space after the colon"),
    (VECADD + "\ufeffseed: 1\n", "2:1", "not of the form", "byte order mark"),
    (VECADD + "schedule: 5\n", "2:11", "must be a map", "group_size or vectors_per_item"),
    (VECADD + "seed: 1\nseed: 2\n", "3:1", "given twice", "line 2"),
    (VECADD + "seed: 1\nSeed: 2\n", "3:1", "given twice", "line 2"),
    (VECADD + "schedule: {group_size: 1}\nschedule.group_size: 2", "3:1", "twice", "line 2"),
    (SIZED + "boundaries: {x-: {wal: [0, 0]}}", "4:19", "key 'wal'", "did you mean 'wall'?"),
    (SIZED + "lattice: {weights: [], Weights: []}", "4:24", "given twice", "line 4"),
    (LBM, None, "'size' is missing", "add 'size'"),
    (LBM + "size:\n", "3:6", "size has no value", "give it one"),
    (VECADD + "seed:\n", "2:6", "seed has no value", "the default, 1"),
    (VECADD + "specialize: [count]\n", "2:13", "no key to specialize", "remove"),
    (SIZED + "specialize: [steps]\n", "4:14", "but is 'steps'", "size"),
    (VECADD + "name: ../up\n", "2:7", "begins with a dot", "with -o"),
    (VECADD + "name: a/b\n", "2:7", "holds a slash", "with -o"),
    (VECADD + 'name: "a\\nb"\n', "2:7", "a control character", "plain word"),
    (VECADD + f"name: {'n' * 201}\n", "2:7", "longer than 200 bytes", "plain word"),
    (VECADD + "name: \u201ccase\u201d\n", "2:7", "a plain word", "curly quotes"),
]

VALUES = [
    (VECADD + "count: many\n", "2:8", "a whole number, but is 'many'", "floats in each vector"),
    (VECADD + "count: 1.5\n", "2:8", "a whole number", ""),
    (VECADD + "count: [5]\n", "2:8", "but is a list of 1", ""),
    (VECADD + "count: 30,000\n", "2:8", "a whole number", "30_000"),
    (VECADD + "count: 30 000\n", "2:8", "a whole number", "30_000"),
    (VECADD + "count: 30.000\n", "2:8", "with one meaning", "30_000"),
    (VECADD + "count: 5;\n", "2:8", "a whole number", "remove the separator"),
    (VECADD + "count: 5# five\n", "2:8", "a whole number", "a space and #"),
    (VECADD + "count: 0\n", "2:8", "must be positive, but is 0", ""),
    (VECADD + "seed: -1\n", "2:7", "must not be negative", ""),
    (VECADD + "seed: \u22121\n", "2:7", "a whole number", "typographic dash"),
    (VECADD + "seed: 4294967296\n", "2:7", "at most 4294967295", ""),
    (VECADD + "seed: 18446744073709551617\n", "2:7", "a smaller whole number", ""),
    (SIZED + "trt_magic: 0,25\n", "4:12", "a finite number", "with a point"),
    (SIZED + "trt_magic: nan\n", "4:12", "a finite number", ""),
    (SIZED + "trt_magic: 1e999\n", "4:12", "a finite number", ""),
    (SIZED + "trt_magic: 1/0\n", "4:12", "a finite number", ""),
    (SIZED + "collision: bkg\n", "4:12", "must be bgk", "did you mean 'bgk'?"),
    (LBM + "size: 128x64\n", "3:7", "a list of 2", "[128, 64]"),
    (LBM + "size: (128, 64)\n", "3:7", "a list of 2", "[128, 64]"),
    (LBM + "size: [128 64]\n", "3:7", "but is a list of 1", "[128, 64]"),
    (LBM + "size: [128, 0]\n", "3:13", "must be positive", ""),
    (SIZED + "initial.velocity: [0,1, 0]\n", "4:19", "a list of 3", "with a point"),
    (SIZED + "initial.velocity: [min(x, y), 0]\n", "4:19", "a list of 3", "in quotes"),
    (SIZED + "initial.density: [1]\n", "4:18", "a number or a formula", ""),
    (SIZED + "initial.density: '1 + sine(x)'\n", "4:23", "sine", "sin"),
    (SIZED + "initial.density: >\n  1 +\n  depth\n", "6:3", "depth", ""),
]


def nested_aliases(leaf, levels):
    """Each level is ten of the one before."""
    lines = [f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 10)}]" for i in range(levels)]
    return VECADD + f"a0: &a0 {leaf}\n" + "\n".join(lines)


LIMITS = [
    (VECADD + "#" * (4 << 20), "larger than the limit of 4194304 bytes"),
    (VECADD + "count: " + "[" * 32 + "]" * 32, "but is a list of 1"),
    (VECADD + "count: " + "[" * 33 + "]" * 33, "nested more than 32 deep"),
    (VECADD + "count: " + "[" * 1000000, "nested more than 32 deep"),
    (VECADD + "count:\n" + "- " * 1000000, "nested more than 32 deep"),
    (VECADD + f"a: &a {'[' * 20}{']' * 20}\nb: {'[' * 20}*a{']' * 20}", "nested more than 32"),
    (VECADD + "count" + ".a" * 40 + ": 1", "more than 32 parts"),
    (VECADD + "count: [" + "1," * 250000 + "]", "more than 250000 values"),
    (nested_aliases("x", 12), "more than 250000 values"),
    (nested_aliases("x" * 100000, 3), "more than 4194304 bytes of text"),
    (VECADD + "count: [" + "&a 1," * 1001 + "]", "more than 1000 anchors"),
    (VECADD + "".join(f"count.k{i}: 1\n" for i in range(100000)), "more than 1000 keys"),
]

# The setting, its column, a part of the cause, and a part of the remedy.
SETTINGS = [
    ("steps", 1, "must be KEY=VALUE", "one word"),
    ("=5", 1, "must be KEY=VALUE", "one word"),
    ("steps=", 7, "has no value", "give it one"),
    ("step=5", 1, "unknown key 'step'", "did you mean 'steps'?"),
    ("steps.more=5", 1, "but is a map", "steps"),
    ("steps=-5", 7, "must not be negative", "steps"),
    ("size=[64,", 10, "not valid YAML", "use quotes"),
    ("size=64,64", 6, "a list of 2", "[64, 64]"),
    ("steps_per_sweep=2", 1, "unknown key", "'schedule.steps_per_sweep'"),
    ("initial.density=1 + depth", 21, "depth", ""),
]


class Errors(harness.KgenTest):
    def error(self, spec):
        self.write("case.yaml", spec)
        error = self.kgen_json("case.yaml", "--target", "opencl", status=2)["error"]
        self.assertEqual(error["file"], "case.yaml")
        self.assertTrue(error["remedy"])
        self.assertEqual(list(self.snapshot()), ["case.yaml"])
        return error

    def test_mistakes(self):
        for spec, place, cause, remedy in SYNTAX + KEYS + VALUES:
            with self.subTest(spec):
                error = self.error(spec)
                self.assertIn(cause, error["message"])
                self.assertIn(remedy, error["remedy"])
                found = f"{error['line']}:{error['column']}" if "line" in error else None
                self.assertEqual(found, place)

    def test_limits(self):
        for spec, cause in LIMITS:
            with self.subTest(spec[:50]):
                self.assertIn(cause, self.error(spec)["message"])

    def test_settings(self):
        for setting, column, cause, remedy in SETTINGS:
            with self.subTest(setting):
                error = self.kgen_json("lbm", "--set", setting, status=2)["error"]
                self.assertIn(cause, error["message"])
                self.assertIn(remedy, error["remedy"])
                self.assertEqual((error["file"], error["column"]), ("--set", column))

    def test_a_bundle_from_a_later_kgen(self):
        for old, new, cause in [
            (b"vecadd\0", b"vecmul\0", "family 'vecmul'"),
            (b"strict\0", b"looser\0", "value for 'math'"),
        ]:
            bundles.rename(BUNDLE, self.folder / "later.kgb", old, new)
            error = self.kgen_json("run", "later.kgb", status=2)["error"]
            self.assertIn(f"does not know the bundle's {cause}", error["message"])
            self.assertIn("a newer one", error["remedy"])

    def test_the_message_quotes_the_line_however_the_file_was_saved(self):
        for start, end in ("", "\n"), ("\ufeff", "\r\n"), ("", "\r"):
            self.write("case.yaml", f"{start}family: vecadd{end}<<: {{name: \xe9, cont: 5}}{end}")
            self.assertEqual(
                self.kgen("case.yaml", status=2).stderr,
                "case.yaml:2:15: error: unknown key 'cont' in family vecadd\n"
                "    2 | <<: {name: \xe9, cont: 5}\n"
                "      |               ^\n"
                "note: did you mean 'count'?\n",
            )

    def test_a_message_is_short_and_has_no_control_characters(self):
        self.write("case.yaml", VECADD + f'count: "\\e[2J{"x" * 100000}"')
        message = self.kgen("case.yaml", status=2).stderr
        self.assertNotIn("\x1b", message)
        self.assertLess(len(message), 400)


if __name__ == "__main__":
    harness.main()
