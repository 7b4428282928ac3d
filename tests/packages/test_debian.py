"""The packages that CPack makes, unpacked but not installed."""

from harness import BUILD, THOROUGH, KgenTest, main
from support.copies import as_a_user
from support.host import installed, output_of, setting

FILES = "man/man1/kgen.1.gz", "doc/kgen/copyright", "kgen/spec.schema.json"


def field(package, name):
    return output_of("dpkg-deb", "--field", package, name)


class Packages(KgenTest):
    def pack(self, *options):
        installed("dpkg-deb")
        output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder, *options)
        self.llvm = output_of(setting("KGEN_LLVM_CONFIG"), "--version").split(".")[0]
        (package,) = self.folder.glob("kgen_*.deb")
        modules = list(self.folder.glob("kgen-mpi_*.deb"))
        self.assertEqual(len(modules), (BUILD / "lib/kgen/mpi.so").exists())
        return package, modules

    def test_names_the_programs_that_it_runs_and_works_where_it_is_unpacked(self):
        package, _ = self.pack("-D", "CPACK_DEBIAN_PACKAGE_SHLIBDEPS=OFF")
        self.assertEqual(field(package, "Depends"), f"clang-{self.llvm}, lld-{self.llvm}\n")
        self.assertIn("pocl-opencl-icd", field(package, "Recommends"))
        root = self.folder / "root"
        output_of("dpkg-deb", "--raw-extract", package, root)
        self.assertRegex((root / "DEBIAN/shlibs").read_text(), r"^libkgen \S+ kgen .*\n$")
        for name in FILES:
            self.assertTrue((root / "usr/share" / name).is_file(), name)
        self.assertFalse(list(root.rglob("mpi.so")))
        bundle = BUILD / "tests/vecadd/vecadd.kgb"
        with as_a_user(root / "usr/bin"):
            ran = output_of("kgen", "run", bundle, "--set", "count=9", "--device", "sim:gfx942")
        self.assertIn("added 9 floats", ran)

    def test_names_the_libraries_that_it_links(self):
        if not THOROUGH:
            self.skipTest("dpkg-shlibdeps takes ten seconds over LLVM: set KGEN_THOROUGH=1")
        package, modules = self.pack()
        depends = field(package, "Depends")
        for name in (f"libllvm{self.llvm}", f"libclang1-{self.llvm}", "libc6", "libyaml", "libcsv"):
            self.assertRegex(depends, f", {name}")
        self.assertNotRegex(depends, "mpi|pocl|-dev")
        for module in modules:
            self.assertRegex(field(module, "Depends"), r"kgen \(= .*mpi")


if __name__ == "__main__":
    main()
