"""What the tests of `kgen run htm` share."""

import csv
import io
import subprocess
from datetime import UTC, datetime

from harness import KGEN, SOURCE, KgenTest, environment

FIXTURES = SOURCE / "tests" / "htm" / "fixtures"
SMALL = FIXTURES / "small.yaml"
HEADER = "timestamp,value\n"
START = 1_397_433_600  # 2014-04-14, a Monday
RESULTS = ("anomaly_score", "raw_score", "status")


def moment(row):
    return datetime.fromtimestamp(START + 1800 * row, UTC)


def value(row, salt=0):
    """A daily triangle with a ripple, and now and then a spike that is higher than the last."""
    spike = row if row % 211 == 210 else 0
    return abs(row % 48 - 24) + (row * row + salt) * (7 + salt) % 11 / 4 + spike


def lines(count, salt=0):
    return [f"{moment(row):%Y-%m-%d %H:%M:%S},{value(row, salt)}\n" for row in range(count)]


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def results(rows):
    return [tuple(row[name] for name in RESULTS) for row in rows]


class DetectorTest(KgenTest):
    def scored(self, contents, *options, spec=SMALL, env=None):
        """The rows that kgen prints for a file. A list of lines gets the usual header."""
        self.write("in.csv", HEADER + "".join(contents) if isinstance(contents, list) else contents)
        return table(self.kgen("run", spec, "in.csv", *options, env=env).stdout)

    def refused(self, contents, *options, spec=SMALL):
        """The message, for a run that must change no file."""
        self.write("in.csv", HEADER + "".join(contents) if isinstance(contents, list) else contents)
        self.write("out.csv", "earlier")
        before = self.snapshot()
        message = self.kgen("run", spec, "in.csv", "-o", "out.csv", *options, status=2).stderr
        self.assertEqual(self.snapshot(), before)
        return message

    def start(self, *options):
        """A service on a pipe."""
        pipe = subprocess.PIPE
        service = subprocess.Popen(
            [KGEN, "run", SMALL, "-", *options],
            cwd=self.folder,
            env=environment(),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            text=True,
            bufsize=1,
        )
        self.enterContext(service)
        self.addCleanup(service.kill)
        return service
