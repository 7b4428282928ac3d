"""`kgen run` for rpn, as users meet them."""

import csv
import json
import subprocess
import sys

import numpy as np

from harness import EXAMPLES, SOURCE, KgenTest, main

SUM = "family: rpn\nprograms:\n  sum: first + 2 * second\n"
FITS = "x\n2 * x + 1\nrpn: x x mul\n"
LINE = "x,note,y\n0,a,1\n1,b,3\n2,c,5\n3,d,7\n"
ON_SIMULATOR = "--device", "sim:sm_90"  # for which kernels are the quickest to build


class RunTest(KgenTest):
    def setUp(self):
        super().setUp()
        self.write("sum.yaml", SUM)

    def spec(self, **programs):
        self.write("spec.yaml", json.dumps({"family": "rpn", "programs": programs}))
        return "spec.yaml"

    def rows(self, *arguments, device=ON_SIMULATOR[1]):
        """The rows that the run writes. Its warnings are left in self.said."""
        self.said = self.kgen("run", *arguments, "--device", device, "-o", "out.csv").stderr
        with (self.folder / "out.csv").open(newline="") as stream:
            return list(csv.reader(stream))

    def column(self, *arguments):
        return [row[0] for row in self.rows(*arguments)[1:]]

    def refused(self, arguments, *phrases):
        """A bad run says why and what to do, and changes no file."""
        self.write("out.csv", "kept")
        before = self.snapshot()
        said = self.kgen("run", *arguments.split(), *ON_SIMULATOR, "-o", "out.csv", status=2).stderr
        for phrase in (*phrases, "note: "):
            self.assertIn(phrase, said)
        self.assertEqual(self.snapshot(), before)


class Compiled(RunTest):
    def test_the_example(self):
        example = EXAMPLES / "formulas.yaml", EXAMPLES / "formulas.csv"
        header, *rows = self.rows(*example)
        self.assertEqual((header, self.said), (["gauss", "ramp", "thirty_two"], ""))
        theta, sigma = np.loadtxt(example[1], delimiter=",", skiprows=1, unpack=True)
        gauss = np.exp(-((theta / sigma) ** 2) / 2) / (np.sqrt(2 * np.pi) * sigma)
        found = np.array(rows, float)
        np.testing.assert_allclose(found[:, 0], gauss, rtol=1e-6)
        self.assertEqual(found[:, 1:].tolist(), [[0, 32], [0.5, 32], [0.84375, 32], [0, 32]])
        self.assertRegex(
            self.kgen("run", *example, *ON_SIMULATOR).stdout, r"gauss +ramp +thirty_two\n.* 0 +32\n"
        )
        self.assertEqual(self.kgen_json("run", *example, *ON_SIMULATOR)["rows"], 4)

    def test_seeded_rows_stand_in_for_a_table(self):
        values = np.array(self.column("sum.yaml", "--set", "rows=50"), float)
        self.assertEqual(len(set(values)), 50)
        self.assertTrue(((values >= 3) & (values <= 9)).all())
        self.assertIn("no table is named", self.said)

    def test_a_column_hides_a_constant_and_not_a_function(self):
        spec = self.spec(f="gamma(gamma) + 100 * e + pi")
        self.write("all.csv", "pi,gamma,e\n0.5,4,2\n")
        self.write("some.csv", "gamma,pi,E\n4,0.5,2\n")
        self.write("f.txt", "gamma(gamma) + 100 * e + pi")
        self.assertEqual(self.column(spec, "all.csv"), ["206.5"])
        self.assertEqual(self.column("rpn", "all.csv", "--programs", "f.txt"), ["206.5"])
        self.assertAlmostEqual(float(self.column(spec, "some.csv")[0]), 6.5 + 100 * np.e, 3)
        self.assertIn("'e' is built in, and is not the column 'E'", self.said)
        self.kgen(spec, "--target", "sm_90", "-o", ".")
        self.refused("spec.kgb all.csv", "built in", "columns: ['e', 'pi']")

    def test_both_paths_prefer_a_column_to_a_constant_in_another_case(self):
        texts = {"a": "Tau + PHI", "b": {"rpn": "Tau PHI +"}, "c": "PI"}
        self.write("t.csv", "tau,Phi\n1,20\n")
        self.write("f.txt", "Tau + PHI\nrpn: Tau PHI +\nPI")
        for path in [self.spec(**texts)], ["rpn", "--programs", "f.txt"]:
            self.assertEqual(self.rows(*path, "t.csv")[1], ["21", "21", "3.1415927"])

    def test_a_column_named_as_an_opcode_in_rpn(self):
        spec = self.spec(f={"rpn": "x gamma add"})
        self.write("t.csv", "x,gamma\n1,5\n")
        self.write("f.txt", "rpn: x gamma add")
        self.refused(f"{spec} t.csv", "under 'columns'")
        self.assertEqual(self.column(spec, "t.csv", "--set", "columns=[gamma]"), ["6"])
        self.assertEqual(self.column("rpn", "t.csv", "--programs", "f.txt"), ["6"])

    def test_letter_case(self):
        self.write("upper.csv", "SECOND,First\n1,3\n")
        self.write("exact.csv", "First,first,second\n9,3,1\n")
        self.write("both.csv", "First,FIRST,second\n9,3,1\n")
        self.write("twice.csv", "first,second,first\n9,3,1\n")
        self.assertEqual(self.column("sum.yaml", "upper.csv"), ["5"])
        self.assertEqual(self.column("sum.yaml", "exact.csv"), ["5"])
        self.refused("sum.yaml both.csv", "sum.yaml:3:8:", "'First'", "'FIRST'")
        self.refused("sum.yaml twice.csv", "column 1 of twice.csv", "column 3")
        self.assertEqual(self.column(self.spec(f="First - first"), "upper.csv"), ["0"])
        self.assertIn("both read from the one column", self.said)

    def test_a_missing_column_is_located(self):
        self.write("slip.csv", "first,secnod\n1,2\n")
        self.write("other.csv", "Title\nfirst,b\n1,2\n")
        self.refused("sum.yaml slip.csv", "sum.yaml:3:20:", "slip.csv has no column", "'secnod'?")
        self.refused("sum.yaml other.csv", "on line 2, has 'first', 'b'")

    def test_bad_cells(self):
        self.write("gap.csv", "first,second,note\n1,,\n1,2,x\n")
        self.assertEqual(self.column("sum.yaml", "gap.csv"), ["nan", "5"])
        self.assertIn("gap.csv:2:3: warning: 1 empty cell read as NaN", self.said)
        self.write("late.csv", "first,second\n" + "1,2\n" * 600_000 + "1,n/a\n")
        self.refused("sum.yaml late.csv", "late.csv:600002:3:", "'n/a' in column 'second'")
        self.write("doubt.csv", "first;second\n1.234;0\n")
        self.refused("sum.yaml doubt.csv", "--decimal")
        self.assertEqual(self.column("sum.yaml", "doubt.csv", "--decimal=comma"), ["1234"])
        self.write("none.csv", "first,second\n")
        self.assertEqual(self.rows("sum.yaml", "none.csv"), [["sum"]])

    def test_several_inputs(self):
        self.write("a.csv", "first,second\n1,2\n")
        self.write("b.csv", "Second;first\n0,5;3\n1;1\n")
        self.write("c.csv", "second\n4\n")
        np.save(self.folder / "first.npy", [1.0, 2.0])
        np.save(self.folder / "second.npy", [3, 4])
        np.save(self.folder / "plain.npy", [[1.0, 2.0], [3.0, 4.0]])
        self.assertEqual(self.column("sum.yaml", "a.csv", "b.csv"), ["5", "4", "3"])
        self.assertEqual(self.column("sum.yaml", "second.npy", "first.npy"), ["7", "10"])
        named = "--columns", "second, first"
        self.assertEqual(self.column("sum.yaml", "plain.npy", "plain.npy", *named), ["4", "10"] * 2)
        self.assertEqual(self.column("sum.yaml", "first.npy", "second.npy", *named), ["5", "8"])
        both = "plain.npy", "plain.npy", "--columns", "first,a,b,second"
        self.assertEqual(self.column("sum.yaml", *both), ["5", "11"])
        self.write("numbered.csv", "x1,x0\n1,2\n")
        after_names = "numbered.csv", "plain.npy", "--columns", "a,b"
        self.write("numbered.yaml", "family: rpn\nprograms: {y: x0 - x1}")
        self.assertEqual(self.column("numbered.yaml", *after_names), ["1", "-1", "-1"])
        self.refused("sum.yaml plain.npy", "'x0', 'x1'", "--columns")
        self.refused("sum.yaml plain.npy --columns first", "1 name, but 2")
        self.refused("sum.yaml first.npy c.csv", "c.csv: error: the table ends after 1 row")
        self.refused("sum.yaml a.csv c.csv", "column 2 of a.csv", "column 1 of c.csv")

    def test_one_column_does_not_stand_for_two_that_differ_in_letter_case(self):
        self.write("a.csv", "t,T\n1,2\n")
        self.write("b.csv", "t,y\n3,4\n")
        self.assertEqual(self.column(self.spec(sum="T + y"), "a.csv", "b.csv"), ["6"])

    def test_no_input_is_overwritten(self):
        self.write("a.csv", "theta,sigma\n1,2\n")
        self.write("p.txt", "theta")
        before = self.snapshot()
        for more in ["-o", "a.csv"], ["-o", "p.txt", "--programs", "p.txt"]:
            said = self.kgen("run", "rpn", "a.csv", *more, *ON_SIMULATOR, status=2).stderr
            self.assertIn("overwrite an input", said)
        self.assertEqual(self.snapshot(), before)

    def test_usage(self):
        self.write("a.csv", LINE)
        self.write("p.txt", FITS)
        self.write("bare.yaml", "family: rpn\n")
        self.refused("bare.yaml a.csv", "no programs", "--programs")
        self.refused("rpn a.csv --fit y", "--fit needs --programs")
        self.refused("rpn a.csv --programs p.txt --loss mae", "--loss needs --fit")
        self.refused("rpn a.csv --programs p.txt --fit y --loss r2", "mse or mae")
        self.refused("rpn a.csv --programs p.txt --fit notes", "--fit: error", "'note'?")
        self.refused("rpn a.csv --programs p.txt --programs p.txt", "given twice")
        self.refused("rpn a.csv --progams p.txt", "'--programs'?")
        self.refused("rpn a.csv --programs", "needs a value")
        self.refused("rpn --programs p.txt", "needs a table")
        self.refused("rpn - --programs -", "standard input is named twice")
        self.refused("vecadd --fit y", "vecadd family has no option --fit")
        self.assertIn("no option", self.kgen("bench", "rpn", "--fit", "y", status=2).stderr)
        for topic in "run", "rpn":
            self.assertIn("--loss mse|mae", self.kgen("help", topic).stdout)


class Programs(RunTest):
    def setUp(self):
        super().setUp()
        self.write("line.csv", LINE)

    def losses(self, programs, *more):
        self.write("p.txt", programs)
        header, *rows = self.rows("rpn", "line.csv", "--programs", "p.txt", "--fit", "Y", *more)
        self.assertEqual(header, ["index", "loss", "error"])
        self.assertEqual([row[0] for row in rows], [str(i) for i in range(len(rows))])
        return [row[1:] for row in rows]

    def test_losses(self):
        self.assertEqual(self.losses(FITS), [["7.5", ""], ["0", ""], ["2.5", ""]])
        self.assertEqual(self.losses(FITS, "--loss", "MAE"), [["2.5", ""], ["0", ""], ["1.5", ""]])
        self.kgen(
            "run",
            "rpn",
            "line.csv",
            "--programs=p.txt",
            "--fit=y",
            "-o",
            "losses.npy",
            *ON_SIMULATOR,
        )
        self.assertEqual(np.load(self.folder / "losses.npy").tolist(), [7.5, 0, 2.5])

    def test_the_example(self):
        table, programs = EXAMPLES / "pendulum.csv", EXAMPLES / "candidates.txt"
        report = self.kgen_json(
            "run", "rpn", table, "--programs", programs, "--fit", "period", *ON_SIMULATOR
        )
        self.assertEqual((report["rows"], report["programs"], report["bad_programs"]), (8, 4, 0))
        self.assertEqual(report["best"]["index"], 3)

    def test_files_as_people_save_them(self):
        clean = self.losses(FITS)
        for form in (
            "\ufeff" + FITS.replace("\n", "\r\n"),
            FITS.replace("\n", "\r").rstrip(),
            FITS.encode("utf-16"),
            f"```\n{FITS}```\n",
            "# guesses\n\n\t" + FITS.replace("\n", "  # one\n \n  "),
            FITS.upper().replace("RPN", "Rpn"),
        ):
            self.assertEqual((self.losses(form), self.said), (clean, ""))

    def test_a_bad_program_does_not_stop_the_rest(self):
        rows = self.losses("# bad\n  x + nate\nrpn: x add\n2 * x + 1\nrpn: [1,2,3]\n(x\nlog(x)\n")
        self.assertEqual([row[0] for row in rows], ["inf", "inf", "0", "inf", "inf", "inf"])
        places = [row[1].partition(",")[0] for row in rows]
        self.assertEqual(places, ["line 2", "line 3", "", "line 5", "line 6", ""])
        for phrase in "p.txt:2:7: warning:", "x, note, y", "4 of the 6 programs cannot run":
            self.assertIn(phrase, self.said)

    def test_nothing_to_score(self):
        self.write("p.txt", FITS)
        self.write("bad.txt", "x +\nz\n")
        self.write("empty.txt", "# none\n")
        self.write("none.csv", "x,y\n")
        self.write("twice.csv", "x,x\n1,2\n")
        self.refused("rpn line.csv --programs bad.txt", "bad.txt:2:1:", "none of the programs")
        self.refused("rpn line.csv --programs empty.txt", "no program")
        self.refused("rpn none.csv --programs p.txt --fit y", "no rows")
        self.refused("rpn twice.csv --programs p.txt", "column 2 of twice.csv")

    def test_values_under_names_that_stay_text(self):
        self.write("p.txt", "-x\nmax(x, 2)\n=x\nsmoothstep(0, 2, x)\n")
        spec = EXAMPLES / "formulas.yaml", "--set", "programs=[]", "--set", "keep=[neg, max]"
        rows = self.rows(*spec, "line.csv", "--programs", "p.txt")
        self.assertEqual(rows[0], ["'-x", "max(x, 2)", "'=x", "smoothstep(0, 2, x)"])
        self.assertEqual(rows[2], ["-1", "2", "nan", "0.5"])


class Shapes(RunTest):
    def convert(self, shape):
        command = [sys.executable, SOURCE / "tools/rpn/vm_to_spec.py", self.write("s.vm", shape)]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_a_shape_becomes_a_spec(self):
        shape = "# a ring\r\na var-x\nb const -3\nc square b\nd square a\ne add c d\nf sqrt e\n"
        self.write("s.yaml", self.convert(shape + "g neg f\nh max g b\ni sub h f\n").stdout)
        self.write("x.csv", "x\n4\n")
        self.assertEqual(self.rows("s.yaml", "x.csv"), [["distance"], ["-8"]])
        for line in "g add f z", "g add f", "g noise f", "g const x":
            result = self.convert(shape + line)
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn("s.vm:8: error:", result.stderr)


if __name__ == "__main__":
    main()
