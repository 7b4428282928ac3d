"""The constants in templates/math are those that its scripts derive."""

import re
import subprocess
import sys
import unittest

import harness

FOLDER = harness.SOURCE / "templates" / "math"
LITERAL = re.compile(r"-?0x[0-9a-f.]+p-?\d+f?|0x[0-9a-f]{16}ul")


class Coefficients(unittest.TestCase):
    def test_each_derived_list_stands_in_a_header_in_order(self):
        sources = [*sorted(FOLDER.rglob("*.h")), FOLDER.parent / "prelude" / "amdgcn.h"]
        written = [word for path in sources for word in LITERAL.findall(path.read_text())]
        for script in "coefficients.py", "coefficients_f64.py":
            derived = subprocess.check_output([sys.executable, "-B", FOLDER / script], text=True)
            self.assertGreater(len(derived.splitlines()), 15)
            for line in derived.splitlines():
                with self.subTest(line):
                    self.assertIn(line.split(": ")[1], " ".join(written))


if __name__ == "__main__":
    harness.main()
