"""The table reader and writer, through a program that copies columns."""

import csv
import gzip
import io
import subprocess

import numpy as np

from harness import BUILD, KgenTest, main

COPY = BUILD / "tests" / "formats" / "copy_table"
CLEAN = "theta,sigma,name\n0,1,a\n1,1234.5,b\n1.5,0.5,c\n-2,3,d\n"
WANTED = "theta,sigma\n0,1\n1,1234.5\n1.5,0.5\n-2,3\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def npy(array, **options):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, **options)
    return stream.getvalue()


class TableTest(KgenTest):
    def copy(self, contents, *columns, name="t.csv", output="out.csv", mark="", status=0):
        """The output, or None after a failure. What the program said is left in self.said."""
        data = contents.encode() if isinstance(contents, str) else contents
        if name != "-":
            self.write(name, data)
        path = self.folder / output
        path.unlink(missing_ok=True)
        command = [COPY, name, output, mark, *columns]
        result = subprocess.run(
            command, input=data, cwd=self.folder, capture_output=True, check=False
        )
        self.said = result.stderr.decode(errors="replace")
        self.assertEqual(result.returncode, status, self.said)
        self.assertEqual(path.exists(), status == 0)
        if status:
            return None
        return np.load(path) if output.endswith(".npy") else path.read_text()

    def refused(self, contents, *phrases, columns=(), **options):
        with self.subTest(phrases[0]):
            self.copy(contents, *columns, status=2, **options)
            for phrase in phrases:
                self.assertIn(phrase, self.said)
            self.assertIn("note: ", self.said)


class Csv(TableTest):
    def test_as_people_save_it(self):
        quoted = "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.split())
        forms = {
            "clean": CLEAN,
            "CRLF": CLEAN.replace("\n", "\r\n"),
            "CR": CLEAN.replace("\n", "\r"),
            "no last newline": CLEAN.rstrip(),
            "BOM": "\ufeff" + quoted,
            "UTF-16": CLEAN.replace(",", "\t").replace("d", "\U0001f600").encode("utf-16"),
            "big-endian UTF-16": ("\ufeff" + CLEAN).encode("utf-16-be"),
            "Latin-1": CLEAN.replace("name", "Größe").encode("latin-1"),
            "semicolons": CLEAN.replace(",", ";"),
            "decimal commas": GERMAN,
            "decimal commas and tabs": GERMAN.replace(";", "\t"),
            "decimal commas in quotes": quoted.replace(".", ","),
            "bars": CLEAN.replace(",", " | "),
            "aligned with spaces": CLEAN.replace(",", "   "),
            "savetxt": "# " + CLEAN.replace(",", " "),
            "savetxt with commas": "# " + CLEAN,
            "Markdown fence": f"```csv\n{CLEAN}```\n",
            "sep line": "sep=;\r\n" + GERMAN,
            "blank lines": "\n" + CLEAN.replace("\n", "\n \n\n"),
            "separators below": CLEAN + ",,\n,,\n",
            "trailing separators": CLEAN.replace("\n", ",\n"),
            "trailing separators in rows": CLEAN.replace("\n", ",\n").replace("name,", "name"),
            "title": "Results, with theta; March,,\n,,\n" + CLEAN,
            "title with quotes": 'Results for "theta"\n' + CLEAN,
            "details above": "# Exported: 2021-06-21\nsigma,0.5,x\n" + CLEAN,
            "groups above": "Values,,Other\n" + CLEAN,
            "spaces": CLEAN.replace(",", " , "),
            "spaces in quotes": quoted.replace('","', ' ", " '),
            "capitals": CLEAN.upper(),
            "quoted text": CLEAN.replace(",a", ',"x, ""y""\r\nz"').replace(",b", ',5" disk'),
            "index column": "".join(f"{i or ''},{x}\n" for i, x in enumerate(CLEAN.split())),
            "exponents": CLEAN.replace("1234.5", "+1.2345E+03"),
            "typographic minus": CLEAN.replace("-2", "\u22122\u00a0"),
            "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
            "thousands points": GERMAN.replace("1234", "1.234"),
            "thousands spaces": GERMAN.replace("1234", "1\u00a0234"),
        }
        for form, contents in forms.items():
            with self.subTest(form):
                self.assertEqual(self.copy(contents, "theta", "sigma"), WANTED)
                self.assertEqual(self.said, "")
        self.assertEqual(self.copy(GERMAN.encode("utf-16"), "theta", "sigma", name="-"), WANTED)

    def test_any_text_beside_the_numbers(self):
        random = np.random.default_rng(3)
        notes = ["".join(random.choice([*'"",,1 \n'], random.integers(5))) for _ in range(6000)]
        for quoting in csv.QUOTE_MINIMAL, csv.QUOTE_ALL:
            text = io.StringIO()
            rows = zip(notes[::2], range(3000), notes[1::2], strict=True)
            csv.writer(text, quoting=quoting).writerows([("a", "x", "b"), *rows])
            self.assertEqual(self.copy(text.getvalue(), "x").split(), ["x", *map(str, range(3000))])

    def test_header_without_expected_names(self):
        for contents in WANTED, "Report\n\n" + WANTED, "Report;\n;\n" + WANTED.replace(",", ";"):
            self.assertEqual(self.copy(contents), WANTED)
        self.assertEqual(self.copy("1,5;2\n3;4,5\n"), "x0,x1\n1.5,2\n3,4.5\n")
        self.assertEqual(self.copy("1,5 2,5\n3,5 4,5\n"), "x0,x1\n1.5,2.5\n3.5,4.5\n")
        self.assertEqual(self.copy("1 2\n3 4\n"), "x0,x1\n1,2\n3,4\n")
        self.assertEqual(self.copy("1,\n3,4\n5,6\n"), "x0,x1\n1,nan\n3,4\n5,6\n")
        self.assertEqual(self.copy("a,b\n"), "a,b\n")

    def test_one_column(self):
        self.assertEqual(self.copy('x\n1,5\n\n""\n2\n'), "x\n1.5\nnan\n2\n")
        self.assertEqual(self.copy("my x\n1\n2\n"), "my x\n1\n2\n")

    def test_decimal_marks(self):
        self.assertEqual(self.copy("a;b\n1,234;2\n"), "a,b\n1.234,2\n")
        self.assertEqual(self.copy("a;b\n1.234;2\n0.5;1\n"), "a,b\n1.234,2\n0.5,1\n")
        for contents, by_point, by_comma in [
            ("a;b\n1.234;2\n", "1.234", "1234"),
            ("a\tb\n1,234\t2\n", "1234", "1.234"),
            ('a,b\n"1,234",2\n', "1234", "1.234"),
        ]:
            self.refused(contents, "t.csv:2:1: error:", "ambiguous", "--decimal")
            self.assertEqual(self.copy(contents, mark="."), f"a,b\n{by_point},2\n")
            self.assertEqual(self.copy(contents, mark=","), f"a,b\n{by_comma},2\n")
        self.refused("a;b\n2,5;1.234\n", "t.csv:2:5:", "ambiguous")
        late = "a\tb\n" + "1.234\t2\n" * 500 + "2,5\t1\n"
        self.refused(late, "t.csv:502:1:", "needs a decimal comma, but line 2 has a decimal point")
        self.refused(GERMAN, "--decimal says", mark=".", columns=["theta"])

    def test_warnings_count(self):
        copied = self.copy("a,b\n1,\n,\n1e39,NaN\n-Inf\n,\n")
        self.assertEqual(copied, "a,b\n1,nan\ninf,nan\n-inf,nan\n")
        self.assertIn("t.csv:2:3: warning: 2 empty cells read as NaN", self.said)
        self.assertIn("t.csv:3:1: warning: 1 row of empty cells skipped", self.said)
        self.assertIn("t.csv:4:1: warning: 1 number too large", self.said)

    def test_a_cell_that_is_no_number_is_located(self):
        for cell in (
            "n/a",
            "#DIV/0!",
            "(2)",
            "2-",
            "5%",
            "1 2",
            "0x10",
            "\uff11",
            "1.2.3",
            "1" * 600,
        ):
            contents = f'note,x\r\n"two\r\nlines",1\r\n\r\né, {cell}\r\n'
            self.refused(contents, "t.csv:5:4: error:", "column 'x' is not", columns=["x"])
        self.refused('n,x\n"a\nb",oops\n', "t.csv:3:4:", columns=["x"])
        self.refused("x,y\nrad,m\n1,2\n", "t.csv:2:1:", "units", columns=["x"])
        far = "x,y\r\n" + "1.25,2\r\n" * 300_000 + "3,z\r\n"
        self.refused(far, "standard input:300002:3:", "| 3,z", name="-")

    def test_broken_files(self):
        self.refused("", "empty")
        self.refused("a,b\n1,5,2,5\n", "t.csv:2:5:", "4 cells", "decimal comma", columns=["a"])
        self.refused("a,b,\n1,5,2,\n", "t.csv:2:5:", columns=["a"])
        self.refused("a b\n1 2\n3 4\n5\n", "t.csv:4:", "nan")
        self.refused('a,b\n1,"2\n3,4\n', "t.csv:2:3:", "never closed", columns=["a"])
        self.refused('a,b\n1,"x" y\n3,"z"\n', "t.csv:2:3:", "closing quote", columns=["a"])
        self.refused(CLEAN.encode("utf-16-le"), "NUL")
        self.refused(CLEAN.encode("utf-16")[:-1], "UTF-16")
        self.refused(b"PK\x03\x04rest", "workbook")
        self.refused(gzip.compress(CLEAN.encode()), "zcat")

    def test_limits(self):
        names = ",".join(f"c{i}" for i in range(65536))
        self.assertEqual(self.copy(f"{names}\n{'1,' * 65535}2\n", "c65535"), "c65535\n2\n")
        self.refused(names + ",more\n", "limit of 65536 cells")
        self.refused("x" * 5_000_000, "limit of 4194304 bytes")
        self.refused('a,b\n1,"' + "2,3\n" * 1_200_000, "t.csv:2:3:", "never closed", columns=["a"])

    def test_every_float_reads_back(self):
        values = np.random.default_rng(1).integers(0, 2**32, (20_000, 3), np.uint32).view("f4")
        text = self.copy(npy(values), name="t.npy")
        by_numpy = np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1).astype("f4")
        np.testing.assert_array_equal(by_numpy, values)
        bits = np.where(np.isnan(values), 0x7FC00000, values.view("u4"))
        for contents in text, npy(values):
            np.testing.assert_array_equal(self.copy(contents, output="out.npy").view("u4"), bits)

    def test_names_stay_text(self):
        copied = self.copy('=1+1,-x,@a,"a,""b""",+c\n1,2,3,4,5\n')
        self.assertEqual(copied, '\'=1+1,\'-x,\'@a,"a,""b""",\'+c\n1,2,3,4,5\n')
        self.assertEqual(self.copy("a,b\n1,2\n", output="out.TSV"), "a\tb\n1\t2\n")


class Npy(TableTest):
    def test_types_and_orders(self):
        values = np.random.default_rng(2).uniform(-100, 100, (2500, 3))
        for kind in "<f4", ">f4", "<f8", ">f8", "<i8", ">i4", "<i2", "i1", "u1", ">u2", "?":
            for order, name in ("C", "t.npy"), ("F", "t.npy"), ("F", "-"), ("C", "-"):
                with self.subTest(kind=kind, order=order, name=name):
                    array = (abs(values) if "u" in kind else values).astype(kind, order=order)
                    copied = self.copy(npy(array), "x2", "x0", name=name, output="out.npy")
                    np.testing.assert_array_equal(copied, array[:, [2, 0]].astype("f4"))

    def test_names(self):
        self.assertEqual(self.copy(npy(np.array([1.5, 2])), name="theta.npy"), "theta\n1.5\n2\n")
        self.assertEqual(self.copy(npy(np.array([1.5])), name="-"), "x0\n1.5\n")
        self.assertEqual(self.copy(npy(np.zeros((0, 2))), name="t.dat"), "x0,x1\n")
        fields = [("tag", "U3"), ("a", "u1"), ("when", "M8[ns]"), ("it's", ">f8"), ("b", "<f4")]
        array = np.array([("x", 1, 0, 2.5, 3), ("y", 4, 0, 5.5, 6)], np.dtype(fields, align=True))
        for version in (1, 0), (2, 0), (3, 0):
            copied = self.copy(npy(array, version=version), "b", "it's", "A")
            self.assertEqual(copied, "b,it's,A\n3,2.5,1\n6,5.5,4\n")
        self.refused(npy(array), "column 'tag' has the type '<U3'")

    def test_overflow_is_counted(self):
        self.assertEqual(self.copy(npy(np.array([[1e300, np.inf]]))), "x0,x1\ninf,inf\n")
        self.assertIn("1 number too large", self.said)

    def test_what_is_no_table(self):
        self.refused(npy(np.zeros((2, 2, 2))), "3 dimensions")
        self.refused(npy(np.array(1.0)), "0 dimensions")
        self.refused(npy(np.zeros((1, 70000), "f4")), "transpose")
        self.refused(npy(np.zeros(2, "c8")), "'<c8'")
        self.refused(npy(np.array([None]), allow_pickle=True), "Python objects")
        self.refused(npy(np.zeros(2, [("v", "f4", 3)])), "several values in its field 'v'")

    def test_damage(self):
        for order in "CF":
            whole = npy(np.ones((4, 2), order=order))
            self.refused(whole[:-1], "ends before the 4 rows")
        for length in range(6, 128, 9):
            self.refused(whole[:length], "damaged")
        for at in range(10, whole.index(b"}") + 1):
            if whole[at] not in b" ,248f<":
                self.refused(whole[:at] + b"\\" + whole[at + 1 :], "damaged")
        huge = whole.replace(b"(4, 2), }" + b" " * 19, b"(" + b"9" * 20 + b", 2), }")
        self.refused(huge, "more rows than a file can hold")


if __name__ == "__main__":
    main()
