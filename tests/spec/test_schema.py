"""The JSON Schema, under a real validator and against the reader; and the page of keys."""

import json
import re

import jsonschema
import yaml

from harness import EXAMPLES, SOURCE, KgenTest, main

RIGHT = [
    "{family: VecAdd, count: 30_000, seed: '7', math: FAST, version: 1, name: 12}",
    "{family: vecadd, count: 3e4, seed: 0x10, schedule.group_size: 64, specialize: }",
    "{family: vecadd, schedule: , limits.registers: 64, limits.kernels: vecadd}",
    "{family: vecadd, limits: {spill_bytes: 0, targets: [amd, sm_90], unchecked: fail}}",
    "{family: lbm, size: [8, 8], viscosity: 16/125, initial: {density: 1 + x / 100}}",
    "{family: lbm, lattice: d3q19, size: [8, 8, 8], viscosity: 0.1, boundaries: {z-: slip, z+: {wall: }}}",
    "{family: lbm, size: [8, 8], viscosity: 0.1, obstacles: {a: {where: x - 2}}, probes: {b: [4, 4]}}",
    "{family: lbm, size: [8, 8], viscosity: 0.1, smagorinsky: 0.1, forces_every: 10 steps}",
    "{family: rpn, kernels: compiled, schedule: {rows_per_item: 4}, programs: {f: {rpn: x x *}}}",
    "{family: rpn, kernels: drop-in}",
    "{family: rpn, kernels: [compiled], population.gradients: true, values: [], programs.f: x}",
    "{family: htm, encoders: {t: {weekend: }, v: {rdse: {resolution: 0.5}}}}",
]

WRONG = [
    "[]",
    "{count: 4}",
    "{family: vector}",
    "{family: vecadd, cuont: 4}",
    "{family: vecadd, count: 0}",
    "{family: vecadd, count: 1.5}",
    "{family: vecadd, count: many}",
    "{family: vecadd, count: '30,000'}",
    "{family: vecadd, count: }",
    "{family: vecadd, viscosity: 0.1}",
    "{family: vecadd, math: quick}",
    "{family: vecadd, schedule: {group_size: 2000}}",
    "{family: vecadd, schedule.rows: 2}",
    "{family: vecadd, schedule: 4}",
    "{family: vecadd, limits: {regs: 64}}",
    "{family: vecadd, limits: {unchecked: ignore}}",
    "{family: lbm, size: [8, 8], viscosity: '0,1'}",
    "{family: lbm, size: [8, 0], viscosity: 0.1}",
    "{family: lbm, size: [8, 8], viscosity: 0.1, smagorinsky: 2}",
    "{family: lbm, size: [8, 8], viscosity: 0.1, boundaries: {x+: outlet}}",
    "{family: lbm, size: [8, 8], viscosity: 0.1, obstacles: [x - 2]}",
    "{family: rpn, kernels: [interpreted]}",
    "{family: rpn, programs: [x + 1]}",
    "{family: rpn, opcodes: [{name: half, stack: x -- y, bdy: x / 2}]}",
    "{family: htm, encoders: {value: {rsde: {}}}}",
    "{family: htm, encoders: {value: {rdse: {size: large}}}}",
    "{family: sections, word: stem}",
]


class Schema(KgenTest):
    def setUp(self):
        super().setUp()
        self.schema = self.kgen_json("schema")
        self.validator = jsonschema.Draft7Validator(self.schema)

    def faults(self, text):
        return [error.message for error in self.validator.iter_errors(yaml.safe_load(text))]

    def read(self, text, status):
        spec = self.write("spec.yaml", text)
        return self.kgen(spec, "--target", "opencl", status=status).stderr

    def test_is_a_schema_wherever_it_is_written(self):
        jsonschema.Draft7Validator.check_schema(self.schema)
        self.kgen("schema", "-o", "schema.json")
        self.assertEqual(json.loads((self.folder / "schema.json").read_text()), self.schema)
        self.assertEqual(json.loads(self.kgen("schema").stdout), self.schema)

    def test_every_example_and_preset_passes(self):
        paths = [*EXAMPLES.rglob("*.yaml"), *(SOURCE / "tests").rglob("*.yaml")]
        texts = [path.read_text() for path in paths]
        for family in self.schema["properties"]["family"]["anyOf"][0]["enum"]:
            texts += self.kgen("help", family).stdout.split("is this spec:\n")[1:]
        self.assertGreater(len(texts), 12)
        for text in texts:
            with self.subTest(text):
                self.assertEqual(self.faults(text), [])

    def test_passes_what_the_reader_takes(self):
        for text in RIGHT:
            with self.subTest(text):
                self.read(text, status=0)
                self.assertEqual(self.faults(text), [])

    def test_fails_what_the_reader_refuses(self):
        for text in WRONG:
            with self.subTest(text):
                self.read(text, status=2)
                self.assertNotEqual(self.faults(text), [])

    def maps(self, schema, wrap):
        """Each map with fixed keys inside a value: its keys, and a value that has an unknown one."""
        for option in schema.get("anyOf", []):
            yield from self.maps(option, wrap)
        if isinstance(schema.get("items"), dict):
            yield from self.maps(schema["items"], lambda inner: wrap([inner]))
        inside = dict(schema.get("properties", {}))
        if schema.get("additionalProperties") is False:
            yield set(inside), wrap({"qqqqqqqq": 1})
        elif "additionalProperties" in schema:
            inside["some"] = schema["additionalProperties"]
        for name, part in inside.items():
            yield from self.maps(part, lambda inner, name=name: wrap({name: inner}))

    def test_shapes_name_the_keys_that_their_readers_do(self):
        """A shape is written beside its reader. The reader lists its keys when it meets another."""
        compared = 0
        flow = {"lattice": "D3Q19", "size": [8, 8, 8], "viscosity": 0.1}
        needed = {"rpn": {}, "htm": {}, "lbm": flow}
        for name, definition in self.schema["definitions"].items():
            family, _, key = name.partition(".")
            if "patternProperties" in definition or family not in needed:
                continue
            for keys, value in self.maps(definition, lambda inner: inner):
                with self.subTest(name, value=value):
                    spec = {"family": family, **needed[family], key: value}
                    error = self.read(json.dumps(spec), status=2)
                    listed = re.search(r"^note: use (.*)", error, re.MULTILINE)[1]
                    self.assertEqual(set(re.split(", | or ", listed)), keys)
                    compared += 1
        self.assertGreater(compared, 10)

    def test_the_page_of_keys_is_current(self):
        page = (SOURCE / "docs" / "keys.md").read_text()
        self.assertEqual(page, self.kgen("keys").stdout, "build the target key_pages")
        self.assertIn("| `count` | a whole number from 1 to 68719476736 | `1048576` |", page)


if __name__ == "__main__":
    main()
