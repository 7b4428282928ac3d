"""Specs of the rpn family: each located error, and the files that come from a table."""

import csv
import os
import re
import subprocess

import harness

HALF = "{name: half, stack: x -- y, body: x / 2"


def opcode(stack, body, rest=""):
    return f"opcodes: [{{name: mine, stack: '{stack}', body: '{body}'{rest}}}]"


def rpn(text):
    return f"programs: {{y: {{rpn: '{text}'}}}}"


# A spec's second line, with § where the error is, and a part of the message.
TABLE_ERRORS = [
    (f"opcodes: [{HALF}}}, {{name: §HALF, stack: a -- a}}]", "two opcodes are named 'HALF'"),
    (f"opcodes: [{HALF}, code: §0x0a}}]", "'add' and 'half' both have the code 0x0a"),
    (
        f"opcodes: [{HALF}, code: 1024}}, {{name: b, stack: a --, code: §1024}}]",
        "'half' and 'b' both have the code 0x400",
    ),
    (f"opcodes: [{HALF}}}, {{name: b, stack: a --, aliases: §half}}]", "are spelt 'half'"),
    (f"opcodes: [{HALF}, code: §0x8000}}]", "at most 32767"),
    (f"opcodes: [{HALF}, §bdy: 1}}]", "did you mean 'body'"),
    ("opcodes: [§{name: half, body: x / 2}]", "has no 'stack'"),
    ("opcodes: [§{stack: a --}]", "has no 'name'"),
    ("opcodes: §{name: half}", "begin each opcode with '- name:'"),
    ("opcodes: [{name: §a-b, stack: a --}]", "cannot name an opcode"),
    ("opcodes: [{name: §LIT, stack: a --}]", "'lit' cannot be replaced"),
    (f"opcodes: [{HALF}, aliases: §vlit}}]", "'vlit' cannot be replaced"),
    ("opcodes: [{name: §2x, stack: a --}]", "cannot name an opcode"),
    ("opcodes: [{name: a, stack: x -- §y}]", "'y' is none of the operands"),
    ("opcodes: [{name: a, stack: x -- x, fails: §x > 0}]", "only moves values cannot fail"),
    (opcode("a b §-> y", "a"), "'--' is missing"),
    (opcode("a §a -- y", "a"), "'a' stands twice"),
    (opcode("a:§matrix -- y", "a"), "unknown type 'matrix'"),
    (opcode("a -- y §)", "a"), "no meaning in a stack effect"),
    (opcode("§a.b -- y", "1"), "cannot name an operand"),
    (opcode("a b c d e f g h §i -- y", "a"), "at most 8 values"),
    (opcode("a -- y", "y = a + §b"), "unknown name 'b'"),
    (opcode("a -- y z", "§y = a"), "never sets the result 'z'"),
    (opcode("a -- v:vector", "§v.x = a; v.y = a"), "never sets the result 'v.z'"),
    (opcode("a -- y", "y = a; §z = a"), "'z' is set, but is no result"),
    (opcode("a -- y z", "§a + 1"), "this formula sets nothing"),
    (opcode("v:vector -- y", "y = §v"), "v.x, v.y, v.z"),
    (opcode("a:any b:any -- y:any", "§a + b"), "must be a choice"),
    (opcode("a -- y", "y = §mine(a)"), "unknown function 'mine'"),
    (opcode("a -- y", "y = §pdiv(a)"), "takes 2 arguments"),
    (opcode("a -- y", "a", ", fails: a < §b"), "unknown name 'b'"),
    (f"opcodes: [{HALF}, examples: [4 -> 2, 3 §-> 2]}}]", "its result is '1.5'"),
    (f"opcodes: [{HALF}, examples: [4 -> 2; 1 §-> 0.501]}}]", "does not hold"),
    (f"opcodes: [{HALF}, examples: [4 §-> fails]}}]", "does not hold"),
    (f"opcodes: [{HALF}, examples: [1 4 §-> 2]}}]", "its result is '1 2'"),
    (f"opcodes: [{HALF}, examples: [§4 = 2]}}]", "'->' is missing"),
    (f"opcodes: [{HALF}, examples: ['§-> 2']}}]", "needs 1 value"),
    (f"opcodes: [{HALF}, examples: [4 -> 1 §neg]}}]", "plain values"),
    ("keep: [add, §sine]", "did you mean 'sin'"),
    ("codes: {§addd: 5}", "did you mean 'add'"),
    ("codes: {§add: 0x0b}", "both have the code 0x0b"),
    ("codes: {add: 5, '§+': 6}", "two codes"),
    ("codes: §[1]", "a map from names to codes"),
    ("kernels: [§batch]", "drop_in, population or compiled"),
    ("kernels: §[compiled]", "no kernel to generate"),
]

PROGRAM_ERRORS = [
    (rpn("1 §+"), "'add' needs 2 values, but the stack holds 1"),
    (rpn("[1,2,3] 1 §add"), "needs a scalar for 'a', but is given a vector"),
    (rpn("x §mag"), "needs a vector"),
    (rpn("x [1,2,3] 4 §select"), "needs a vector for 'f'"),
    (rpn("x §sinn"), "leaves 2 values"),
    (rpn("x §drop"), "leaves 0 values"),
    (rpn("§1,5 2 add"), "write decimals with a point"),
    (rpn("1 §2+"), "put spaces between words"),
    (rpn("[1,2§] mag"), "a vector is three numbers"),
    (rpn("[1,§x,3] mag"), "x y z vec"),
    (rpn("§1e99"), "too large"),
    (rpn("§lit"), "reads a pool"),
    (rpn("1 §rollback"), "has no 'checkpoint'"),
    (rpn("1 x §store 1"), "a slot must be a constant"),
    (rpn("8 §recall"), "from 0 to 7"),
    (rpn("1 " * 4096 + "§2"), "at most 4096 values"),
    ("programs: {y: 1 + §sine(x)}", "sin, sinh"),
    ("programs: {y: §atan2(x)}", "write atan2(y, x)"),
    ("programs: {y: §dup(x)}", "is no function"),
    ("programs: {y: 2§x}", "an operator is missing"),
    ("programs: {y: pi§(2)}", "an operator is missing"),
    ("programs: {y: x, §y: x}", "twice"),
    ("programs: {y: §[1, 2]}", "a formula, or {rpn: TEXT}"),
    ("programs: {y: {§rnp: x}}", "did you mean 'rpn'"),
    ("programs: §[x + 1]", "a map from names to formulas"),
    ("programs: §{y: {rpn: '[1,2,3]'}, y.x: 1}", "two outputs are named 'y.x'"),
    ("programs: {y: x §* 2}\nkeep: [add]", "needs the opcode 'mul', which is not kept"),
    ("values: {a: §b + 1, b: 2}", "'b' is used before it is defined"),
    ("values: {x: 2 * §x}", "'x' is used before it is defined"),
    ("gradients: [§theat]\nprograms: {y: theta}", "did you mean 'theta'"),
]


class SpecTest(harness.KgenTest):
    def generate(self, text, status=0):
        self.write("my.yaml", f"family: rpn\n{text}\n")
        return self.kgen("my.yaml", "--target", "opencl", "-o", ".", status=status).stderr

    def generated(self, ending):
        return (self.folder / f"my.{ending}").read_text()

    def results(self, text, **columns):
        """The only row of results, by name."""
        self.write("my.yaml", f"family: rpn\n{text}\n")
        cells = columns or {"unused": 0}
        self.write("in.csv", ",".join(cells) + "\n" + ",".join(map(str, cells.values())) + "\n")
        device = harness.device_names("simulator")[-1]
        self.kgen("run", "my.yaml", "in.csv", "-o", "out.csv", "--device", device)
        with (self.folder / "out.csv").open(newline="") as stream:
            (row,) = csv.DictReader(stream)
        return row


class Errors(SpecTest):
    def test_each_is_located(self):
        for marked, phrase in TABLE_ERRORS + PROGRAM_ERRORS:
            with self.subTest(marked[:100]):
                said = self.generate(marked.replace("§", ""), status=2)
                self.assertIn(phrase, said)
                self.assertIn(f"my.yaml:2:{marked.index('§') + 1}: error: ", said)
                self.assertEqual(list(self.snapshot()), ["my.yaml"])

    def test_a_body_over_several_lines(self):
        text = "opcodes:\n- name: f\n  stack: x -- y\n  body: |\n    t = x\n    y = t *\n      u\n"
        self.assertIn("my.yaml:8:7: error: in the opcode 'f': unknown name", self.generate(text, 2))

    def test_calls_cannot_multiply_a_body_without_limit(self):
        entries = ["- {name: f0, stack: x -- y, body: x * x + 1}"]
        entries += [f"- {{name: f{i + 1}, stack: x -- y, body: f{i}(f{i}(x))}}" for i in range(40)]
        program = "programs: {y: {rpn: x" + " f13" * 70 + "}}"
        said = self.generate("\n".join(["opcodes:", *entries[:14], program]), 2)
        self.assertIn("more than 1000000 operations", said)
        self.assertIn(
            "at most 20000 operations", self.generate("\n".join(["opcodes:", *entries]), 2)
        )

    def test_too_many_opcodes(self):
        entries = "".join(f"\n- {{name: f{i}, stack: x --}}" for i in range(1000))
        self.assertIn("a spec adds at most", self.generate("opcodes:" + entries, 2))


class Generated(SpecTest):
    def test_the_reference_page_is_current(self):
        self.kgen("rpn", "--target", "opencl", "-o", ".")
        self.assertEqual(
            (harness.SOURCE / "docs" / "opcodes.md").read_text(),
            (self.folder / "rpn.kgen.md").read_text(),
            "run `kgen rpn --target opencl`, and copy kgen-out/rpn.kgen.md to docs/opcodes.md",
        )

    def test_the_standard_table_has_the_published_codes(self):
        self.kgen("rpn", "--target", "opencl", "-o", ".")
        header = (self.folder / "rpn.kgen.h").read_text()
        with harness.shared("notes/rpn-opcodes.tsv").open() as stream:
            for row in csv.DictReader(stream, delimiter="\t"):
                line = f"rpn_OPCODE_{row['name'].upper()} = {row['code'].lower()}"
                self.assertEqual(line in header, row["code"] not in ("0x20", "0x21"), line)

    def test_one_entry_reaches_the_header_the_page_and_the_kernels(self):
        self.generate(
            f"opcodes: [{HALF}, help: '<b>a|b</b> */ ??/'}}, {{name: nan, stack: a b -- b}}, "
            "{name: div, stack: a b -- y, body: b / a}, {name: erf, stack: a -- a}]\n"
            "keep: [sin]\ncodes: {sin: 7}"
        )
        codes = {"LIT": 0, "SIN": 7, "DIV": 0x0D, "HALF": 0x400, "NAN": 0x401, "ERF": 0x402}
        checks = (f'_Static_assert(my_OPCODE_{n} == {c}, "");\n' for n, c in codes.items())
        self.write("use.c", '#include <math.h>\n#include "my.kgen.h"\n' + "".join(checks))
        include = harness.SOURCE / "runtime" / "include"
        command = [os.environ.get("CC", "cc"), "-fsyntax-only", "-Wall", "-Werror", "-I", include]
        subprocess.run([*command, self.folder / "use.c"], check=True)
        self.assertIn(
            r"| 0x400 | `half` | `x -- y` | \<b\>a\|b\</b\> \*/", self.generated("kgen.md")
        )
        for ending in "kgen.h", "kgen.md", "opencl.cl":
            self.assertNotIn("entangle", self.generated(ending).lower())
        self.kgen("verify", "my.yaml", "--device", harness.device_names("simulator")[-1])

    def test_a_replaced_opcode_does_not_fail_the_examples_of_others(self):
        own = "opcodes: [{name: store, stack: a b -- y, body: a - b}]"
        self.generate(f"kernels: drop_in\nkeep: [recall]\n{own}")
        self.kgen("verify", "my.yaml", "--device", harness.device_names("simulator")[-1])

    def test_work_is_shared(self):
        self.generate("kernels: compiled\nprograms: {a: exp(x) + 1, b: {rpn: x exp 2 *}}")
        self.assertIn("1 additions, 1 multiplications", self.generated("opencl.cl"))
        self.assertIn("0 divisions, 1 calls", self.generated("opencl.cl"))


class Meaning(SpecTest):
    def test_an_opcode_shadows_the_standard_one_and_its_symbol(self):
        text = "opcodes: [{name: DIV, stack: a b -- y, body: 'b == 0 ? 7 : a / b'}]\n"
        text += "programs: {infix: x / 0, rpn: {rpn: x 0 /}, called: 'div(x, 2)'}"
        self.assertEqual(self.results(text, x=3), {"infix": "7", "rpn": "7", "called": "1.5"})

    def test_bodies_call_earlier_opcodes_and_fail_with_them(self):
        text = (
            "keep: [max]\nopcodes:\n"
            "- {name: sqrt, stack: x -- y, body: x + 1, fails: x < 0}\n"
            "- {name: f, stack: x -- y, body: 'pdiv(sqrt(x), 2)', examples: [3 -> 2]}\n"
            "programs: {good: f(a), bad: 'max(f(b), 5)'}"
        )
        self.assertEqual(self.results(text, a=7, b=-1), {"good": "4", "bad": "nan"})

    def test_the_dialect_has_the_quirks(self):
        programs = "programs: {eq: x == 0, log: log2(x - x), big: factorial(13) < 6.2e9}"
        self.assertEqual(self.results(programs, x=1e-7), {"eq": "0", "log": "-inf", "big": "0"})
        self.assertEqual(
            self.results("dialect: k3d\n" + programs, x=1e-7), {"eq": "1", "log": "nan", "big": "1"}
        )

    def test_values_vectors_and_gradients(self):
        text = "values: {v: 'vec(x, y, 2)', n: 'dot(v, v)'}\ngradients: [x, y]\n"
        row = self.results(text + "programs: {p: n * x, w: 'scale(v, x)'}", x=3, y=4)
        self.assertEqual(list(row)[:6], ["p", "w.x", "w.y", "w.z", "d(p)/d(x)", "d(p)/d(y)"])
        expected = [87, 9, 12, 6, 47, 24, 6, 0, 4, 3, 2, 0]
        self.assertEqual([float(cell) for cell in row.values()], expected)

    def test_a_gradient_by_a_column_with_a_constants_name(self):
        row = self.results("gradients: [phi]\nprograms: {p: phi * phi + tau}", phi=3, tau=1)
        self.assertEqual(row, {"p": "10", "d(p)/d(phi)": "6"})

    def test_the_documented_renumbering(self):
        page = (harness.SOURCE / "docs" / "keys.md").read_text()
        self.generate("codes: " + re.search(r"for opcodes, as in ({.*?})", page)[1])
        self.assertIn("my_OPCODE_ADD = 0x02", self.generated("kgen.h"))

    def test_the_machines_own_opcodes_compile(self):
        programs = {
            "slots": "var_x 3 store 3 recall 4 recall +",
            "saved": "x checkpoint clear 9 9 rollback",
            "finite": "x verify +",
            "dropped": "inf verify clear x",
        }
        text = "programs:" + "".join(f"\n  {n}: {{rpn: {p}}}" for n, p in programs.items())
        self.assertEqual(list(self.results(text, x=5).values()), ["5", "5", "6", "nan"])

    def test_names_stay_text(self):
        text = "values: {float: '`a */ b` + Sepal.Length', NAN: float}\nprograms: {'*/ #x': NAN}"
        row = self.results(text, **{"a */ b": 1, "Sepal.Length": 2})
        self.assertEqual(row, {"*/ #x": "3"})


if __name__ == "__main__":
    harness.main()
