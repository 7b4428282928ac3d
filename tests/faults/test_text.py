"""Names, paths and formulas that look like syntax stay text in every file that kgen writes."""

import csv
import itertools
import json
import os
import re
import subprocess
from xml.etree import ElementTree

import harness
from support.host import STRICT, c_compiler, installed, output_of

# Whatever runs a command in it makes the file `ran`.
ODD = """=1+1 "q" it's $(touch ran) `touch ran` <&]]> %s%n ,ü ??\\"""
CLOSER = "*/ #error"
ON_DEVICE = ["--device", "sim:sm_90"]
KERNEL = "__kernel void twice(__global int *x) { x[get_global_id(0)] *= FACTOR; }\n"


class Text(harness.KgenTest):
    def tearDown(self):
        self.assertEqual(list(self.folder.rglob("ran")), [])

    def spec(self, path, **keys):
        self.write(path, json.dumps(keys))
        return f"./{path}"

    def table(self, name):
        """The rows of a CSV file, in which a spreadsheet would find no formula."""
        with (self.folder / name).open(newline="", encoding="utf-8") as stream:
            rows = list(csv.reader(stream))
        self.assertEqual({len(row) for row in rows}, {len(rows[0])})
        for cell in itertools.chain(*rows):
            self.assertNotRegex(cell, r"^\s*([=@]|[-+]\D)")
        return rows


class Files(Text):
    def kernel_spec(self, folder, **keys):
        self.write(f"{folder}/factor $(x).h", "#define FACTOR 2\n")
        self.write(f"{folder}/-{ODD}.cl", '#include "factor $(x).h"\n' + KERNEL)
        arguments = {"x": {"values": [1, 2], "expect": [2, 5]}}
        check = {"kernel": "twice", "global": [2], "local": [2], "args": arguments}
        name = f"{folder}/{ODD}.yaml"
        return self.spec(name, family="kernel", source=f"-{ODD}.cl", checks=[check], **keys)

    def test_c_and_opencl(self):
        spec = self.kernel_spec(CLOSER)
        (bundle,) = self.kgen_json(spec, "--target", "opencl,gfx942", "-o", CLOSER)["bundles"]
        self.assertEqual(bundle["name"], ODD)
        for name in bundle["files"]:
            text = (self.folder / name).read_text(errors="replace")
            if name.endswith((".c", ".h")):
                output_of(*c_compiler(), *STRICT, "-xc", "-fsyntax-only", "-", text=text)
            elif name.endswith(".cl"):
                output_of(*c_compiler(), "-trigraphs", "-xc", "-E", "-", text=text)

    def test_reports_of_verify(self):
        spec = self.kernel_spec(CLOSER, name=f"{ODD}\ufffe\uffff")
        report = self.kgen_json("verify", spec, *ON_DEVICE, "--junit", "report.xml", status=1)
        self.assertEqual(report["results"][0]["bundle"], f"{ODD}\ufffe\uffff")
        suite = ElementTree.parse(self.folder / "report.xml").find("testsuite")
        self.assertEqual(suite.get("name"), f"{ODD}??.sim:sm_90")

    def test_a_path_that_is_not_utf8(self):
        name = os.fsdecode(b"caf\xe9.yaml")
        self.write(name, "family: vecadd\n")
        (bundle,) = self.kgen_json(name, "--target", "opencl", "-o", name + "d")["bundles"]
        self.assertEqual(bundle["files"][0], "caf_.yamld/caf_.kgb")

    def test_a_command_in_a_message_can_be_pasted(self):
        spec = self.kernel_spec(CLOSER, limits={"registers": 1})
        remedy = self.kgen_json(spec, "--target", "gfx942", status=1)["error"]["remedy"]
        command = re.match("`kgen (inspect .*)` shows", remedy)[1]
        words = output_of("sh", "-c", f"printf '%s\\n' {command}", cwd=self.folder)
        self.assertEqual(words.splitlines(), ["inspect", spec])

    def test_lbm(self):
        names = ["a=1 $(touch ran) `touch ran` <&]]> %s%n ü", f"a{CLOSER}"]
        spec = self.spec(
            "flow.yaml",
            family="lbm",
            size=[8, 6],
            viscosity=0.1,
            steps=2,
            snapshots_every=2,
            schedule={"steps_per_sweep": 1},
            obstacles={n: {"where": f"(x - {i + 4})^2 + y^2 - 1"} for i, n in enumerate(names)},
            probes={name: [1, 3] for name in names},
        )
        report = self.kgen_json("run", spec, *ON_DEVICE, "-o", ODD)
        for kind in "forces", "probes":
            self.assertEqual(list(report[kind]), names)
            written = {row[2] for row in self.table(f"{ODD}/{kind}.csv")[1:]}
            self.assertEqual(written, set(names))
        for name in "=a", 'a"', "a,":
            refusal = self.kgen("run", spec, f"--set=probes={{'{name}': [1, 3]}}", status=2)
            self.assertIn("use a plain word", refusal.stderr)
        for entry in ElementTree.parse(self.folder / ODD / "fields.pvd").iter("DataSet"):
            snapshot = (self.folder / ODD / entry.get("file")).read_bytes()
            ElementTree.fromstring(snapshot.split(b"<AppendedData")[0] + b"</VTKFile>")

    def test_formulas(self):
        column = f"={CLOSER} $(touch ran)"
        spec = self.spec("f.yaml", family="rpn", programs={ODD: f"`{column}` * 2", "-x": "3"})
        self.write("in.csv", f"{column},b\n4,0\n")
        self.kgen("run", spec, "in.csv", *ON_DEVICE, "-o", "out.csv")
        self.assertEqual(self.table("out.csv"), [[f"'{ODD}", "'-x"], ["8", "3"]])

    def test_programs(self):
        self.write("in.csv", "a,b\n1,2\n")
        self.write("programs.txt", f'a\n{ODD}\n`{CLOSER},"`\n')
        spec = harness.SOURCE / "tests" / "rpn" / "population.yaml"
        scoring = ["--programs", "programs.txt", "--fit", "b", "-o", "out.csv"]
        self.kgen_json("run", spec, "in.csv", *ON_DEVICE, *scoring)
        self.assertEqual([bool(row[2]) for row in self.table("out.csv")[1:]], [False, True, True])

    def test_streams(self):
        with (self.folder / "in.csv").open("w", newline="", encoding="utf-8") as stream:
            rows = [["2024-01-01 00:00", -1, name] for name in (ODD, " +x", "a\nb")]
            csv.writer(stream).writerows([["timestamp", "value", ODD], *rows])
        spec = harness.SOURCE / "tests" / "htm" / "fixtures" / "small.yaml"
        self.kgen_json("run", spec, "in.csv", *ON_DEVICE, "--stream-column", ODD, "-o", "out.csv")
        names = [row[2] for row in self.table("out.csv")]
        self.assertEqual([names[0], names[1], names[3]], [f"'{ODD}", f"'{ODD}", "a\nb"])


class Builds(Text):
    def depfile(self, spec, folder, status=0):
        """Returns the warnings."""
        self.write(spec, "family: vecadd\nname: k\n")
        arguments = [spec, "--target=opencl", "--depfile=k.d", "-o", folder]
        return self.kgen(*arguments, status=status).stderr

    def is_stale(self, tool, output):
        question = {"make": ["--question"], "ninja": ["-n"]}[tool]
        command = [installed(tool), *question, output]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, check=False)
        self.assertIn(result.returncode, (0, 1), result.stderr)
        return result.returncode == 1 or b"[1/1]" in result.stdout

    def check(self, tool, spec, output):
        made = (self.folder / output).stat().st_mtime
        for seconds, stale in (made - 9, False), (made + 9, True):
            os.utime(self.folder / spec, (seconds, seconds))
            self.assertEqual(self.is_stale(tool, output), stale)

    def test_make_sees_a_change_wherever_the_files_lie(self):
        self.write("Makefile", "include k.d\n%.kgb:\n\ttrue\n")
        plain = ["a b", "$(touch ran)", "`touch ran`", "#", "a:b", '"', "'", "a(b)"]
        for name in [*plain, "=a", "a=b", "x!=touch ran", "%"]:
            with self.subTest(name):
                folder = name if name in plain else "out"
                self.assertEqual(self.depfile(f"{name}/{name}.yaml", folder), "")
                self.check("make", f"{name}/{name}.yaml", f"{folder}/k.kgb")

    def test_ninja_does_too(self):
        outputs = "out/k.kgb out/k.kgen.c out/k.kgen.h out/k.opencl.cl"
        rule = "rule r\n command = true\n depfile = k.d\n generator = 1\n"
        self.write("build.ninja", f"{rule}build {outputs}: r\n")
        for name in "a b", "$(touch ran)", "#", "a:b", "=a", "%":
            with self.subTest(name):
                self.depfile(f"{name}.yaml", "out")
                self.check("ninja", f"{name}.yaml", "out/k.kgb")

    def test_what_make_would_misread(self):
        for spec, folder in (
            ("*.yaml", "out"),
            ("~/a.yaml", "out"),
            ("a.yaml", "a=b"),
            ("a.yaml", "%"),
        ):
            self.assertIn("warning: Make would take", self.depfile(spec, folder))
        self.assertIn("without !=", self.depfile("a.yaml", "x!=touch ran", status=2))

    def test_cmake(self):
        self.write("=$(touch ran) `touch ran`.yaml", "family: rpn\nkernels: [compiled]\n")
        lists = f"""
            cmake_minimum_required(VERSION 3.21)
            project(odd C)
            add_library(kgen::static INTERFACE IMPORTED)
            target_include_directories(kgen::static INTERFACE "{harness.SOURCE}/runtime/include")
            foreach(program kgen kgen-cc)
              add_executable(kgen::${{program}} IMPORTED)
              set_target_properties(kgen::${{program}} PROPERTIES
                                    IMPORTED_LOCATION "{harness.KGEN.parent}/${{program}}")
            endforeach()
            include("{harness.SOURCE}/tools/cmake/kgen-functions.cmake")
            kgen_add_library(k SPEC [[=$(touch ran) `touch ran`.yaml]] TARGETS opencl
                             SET [==[programs={{{json.dumps(ODD + CLOSER)}: a}}]==])
        """
        self.write("CMakeLists.txt", lists)
        for build, generator in ("n", "Ninja"), ("m", "Unix Makefiles"):
            output_of(installed("cmake"), "-G", generator, "-B", build, cwd=self.folder)
            output_of("cmake", "--build", build, cwd=self.folder)
            bundle = (self.folder / build / "k.kgen" / "k.kgb").read_bytes()
            self.assertIn((ODD + CLOSER).encode(), bundle)


if __name__ == "__main__":
    harness.main()
