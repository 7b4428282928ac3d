"""Each folder includes and links only what its layer allows, and each rule catches a breach."""

import re
import unittest

from harness import BUILD, KGEN, SOURCE, main
from layers.rules import Layers, read_symbols, read_texts, stray_folders
from support.host import installed, output_of

TEXTS = read_texts(SOURCE)
SYMBOLS = read_symbols(SOURCE, BUILD)


def needed(path):
    """The shared libraries that a program or a library names, without their versions."""
    names = re.findall(r"NEEDED.*\[lib([A-Za-z]+)", output_of("readelf", "-d", path))
    return set(names) - {"asan", "ubsan"}


class TheTree(unittest.TestCase):
    maxDiff = None

    def test_has_only_the_top_level_folders(self):
        if not (SOURCE / ".git").exists():
            self.skipTest("this is no git checkout, so its folders cannot be told from outputs")
        paths = output_of(installed("git"), "ls-files", "-z", cwd=SOURCE).split("\0")
        self.assertIn("ir/graph.c", paths)
        self.assertEqual(stray_folders(paths), [])

    def test_includes_within_the_layers(self):
        self.assertEqual(list(Layers(TEXTS).includes()), [])

    def test_links_within_the_layers(self):
        self.assertEqual(list(Layers(TEXTS).links(SYMBOLS)), [])

    def test_names_a_family_only_in_its_own_folders(self):
        self.assertEqual(list(Layers(TEXTS).names()), [])

    def test_spells_the_ir_s_lack_of_memory_once(self):
        """Callers tell it from a mistake in a formula by that cause."""
        spelt = [p for p, text in TEXTS.items() if '"out of memory"' in text]
        self.assertEqual([p for p in spelt if p.startswith(("ir/", "runtime/"))], ["ir/ir.h"])
        self.assertEqual([p for p in spelt if re.search(r'cmp\(.*"out of memory', TEXTS[p])], [])

    def test_the_runtime_needs_only_libc(self):
        self.assertEqual(needed(BUILD / "lib/libkgen.so"), {"c", "m"})

    def test_only_kgen_cc_links_llvm_and_only_its_module_mpi(self):
        self.assertLessEqual({"LLVM", "clang"}, needed(BUILD / "bin/kgen-cc"))
        for path in (KGEN, *(BUILD / "lib/kgen/simulators").iterdir()):
            self.assertEqual(needed(path) & {"LLVM", "clang", "mpi", "OpenCL"}, set(), path)


class PlantedBreaches(unittest.TestCase):
    def with_file(self, path, text):
        """Judges one more file, beside the others' names."""
        table = {"tools/cli/families.c": TEXTS["tools/cli/families.c"]}
        return Layers({**dict.fromkeys(TEXTS, ""), **table, path: text})

    def test_an_include(self):
        for path, header, why in (
            ("ir/new.c", '"gen/family.h"', "outside its layer"),
            ("ir/new.c", '"../gen/family.h"', "outside its layer"),
            ("ir/new.c", '"prelude/prelude.h"', "outside its layer"),
            ("templates/lbm/new.h", '"ir/graph.h"', "outside its layer"),
            ("templates/math/new.h", '"lbm/layout.h"', "family lbm"),
            ("gen/spec/new.c", "<kgen/kgen.h>", "outside its layer"),
            ("gen/build/new.c", "<llvm-c/Core.h>", "outside its layer"),
            ("gen/htm/new.c", '"gen/lbm/keys.h"', "family lbm"),
            ("runtime/core/new.c", '"ir/graph.h"', "outside its layer"),
            ("runtime/core/new.c", "<CL/cl.h>", "outside its layer"),
            ("runtime/core/new.c", "<kgen/htm_detector.h>", "family htm"),
            ("runtime/lbm/new.c", "<yaml.h>", "outside its layer"),
            ("runtime/include/kgen/new.h", '"runtime/core/try.h"', "outside its layer"),
            ("tools/cli/new.c", '"gen/llvm/emit.h"', "kgen-cc"),
            ("tools/verify/new.c", "<kgen/lbm.h>", "family lbm"),
            ("tools/lbm/new.c", '"tests/ir/checks.h"', "outside its layer"),
        ):
            with self.subTest(path=path, header=header):
                (found,) = self.with_file(path, f"#  include {header}\n").includes()
                self.assertRegex(found, f"^{path} includes .* {why}$")

    def test_a_call_that_includes_nothing(self):
        for path, name, why in (
            ("gen/lbm/new.c", "kgen_lbm_create", "outside its layer"),
            ("runtime/core/new.c", "ir_create", "outside its layer"),
            ("tools/bench/new.c", "kgen_lbm_create", "family lbm"),
        ):
            with self.subTest(path):
                found = Layers(TEXTS).links([*SYMBOLS, (path, name, False)])
                self.assertRegex("\n".join(found), f"(?m)^{path} links {name} .* {why}$")

    def test_a_branch_on_a_family(self):
        layers = self.with_file("tools/cli/new.c", 'if (strcmp(name, "htm") == 0) /* "lbm" */')
        self.assertEqual(list(layers.names()), ["tools/cli/new.c names the family htm"])

    def test_a_new_top_level_folder(self):
        self.assertEqual(stray_folders(["LICENSE", "ir/a.c", "src/a.c"]), ["src/ is not a layer"])


if __name__ == "__main__":
    main()
