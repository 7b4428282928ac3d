"""tools/bench/headline: it measures, and the pages that it writes hold what its record says."""

import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import harness

PAGES = ["README.md", "docs/performance.md"]


class Headline(harness.KgenTest):
    def setUp(self):
        super().setUp()
        (self.folder / "docs").mkdir()
        for name in PAGES:
            shutil.copy(harness.SOURCE / name, self.folder / name)

    def headline(self, *arguments, status=0):
        command = [sys.executable, "-B", harness.SOURCE / "tools/bench/headline"]
        result = subprocess.run(
            [*command, "--build", harness.BUILD, "--root", self.folder, *arguments],
            cwd=self.folder,
            env=harness.environment(),
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def test_every_case_generates(self):
        self.headline("--bundles", "bundles", "--generate", "opencl", "--nab", self.tiny_nab())
        generated = {path.stem for path in self.folder.glob("bundles/*.kgb")}
        self.assertLessEqual(
            {"d2q9-cavity", "d3q19-sphere", "population", "sections", "htm"}, generated
        )

    def tiny_nab(self):
        return self.write("nab/data/made-up/one.csv", "timestamp,value\n").parents[2]

    def test_measures_from_bundles_and_names_what_it_skips(self):
        cases = ["--bundles", "bundles", "--only", "vecadd", "htm"]
        self.headline(*cases, "--generate", "opencl")
        self.headline(*cases, "--tiny", "--device", harness.device_names("cpu")[0])
        record = json.loads((self.folder / "docs/performance.json").read_text())
        self.assertEqual(record["cases"]["vecadd"]["count"], 4096)
        page = (self.folder / "docs/performance.md").read_text("utf-8")
        row = next(line for line in page.splitlines() if line.startswith("| Vector add"))
        shown = float(row.split("|")[2].split()[0])
        self.assertAlmostEqual(shown / record["cases"]["vecadd"]["rate"], 1, delta=0.005)
        self.assertRegex(page, r"Skipped: HTM.*\(needs --nab\); torch.add \(.*\); cupy.add \(")
        chart = ElementTree.parse(self.folder / "docs/performance.svg")
        self.assertIn("copy rate", chart.getroot().itertext())
        measured = self.snapshot()
        self.write("docs/performance.svg", "")
        self.headline("--redraw")
        self.assertEqual(self.snapshot(), measured)

    def test_the_manual_shows_its_record(self):
        for name in ("docs/performance.json", "docs/performance.svg"):
            shutil.copy(harness.SOURCE / name, self.folder / name)
        before = self.snapshot()
        self.headline("--redraw")
        self.assertEqual(self.snapshot(), before)

    def test_a_failure_changes_nothing(self):
        before = self.snapshot()
        device = harness.device_names("cpu")[0]
        result = self.headline(
            "--bundles", "none", "--device", device, "--only", "vecadd", status=1
        )
        self.assertIn("none/vecadd.kgb", result.stderr)
        self.assertEqual(self.snapshot(), before)


if __name__ == "__main__":
    harness.main()
