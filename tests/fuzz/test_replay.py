"""Each fuzzer's samples and past findings, through the harness that it runs."""

import subprocess

from campaign import PARSERS
from samples import SAMPLES, write_samples

from harness import BUILD, SOURCE, KgenTest, environment, main

FINDINGS = SOURCE / "tests/fuzz/findings"

# A part of the verdict on each file there, whose name begins with its parser's.
VERDICTS = {
    "code_object-endless-list": "not MessagePack",
    "bundle-no-weights": "value for 'lattice.weights'",
}


class Replay(KgenTest):
    def verdicts(self, parser, paths):
        result = subprocess.run(
            [BUILD / "tests/fuzz/replay", parser, *paths],
            cwd=self.folder,
            env=environment({"ASAN_OPTIONS": PARSERS[parser].asan_options}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            check=False,
        )
        verdicts = result.stdout.split("\0")[:-1]
        self.assertEqual(result.returncode, 0, f"{paths[len(verdicts) :][:1]}\n{result.stderr}")
        return zip(paths, verdicts, strict=True)

    def test_samples_are_accepted_and_findings_are_mended(self):
        for parser in SAMPLES:
            paths = write_samples(parser, self.folder / "samples" / parser)
            paths += FINDINGS.glob(f"{parser}-*")
            for path, verdict in self.verdicts(parser, paths):
                with self.subTest(parser, file=path.name):
                    expected = VERDICTS[path.name] if path.parent == FINDINGS else "accepted"
                    self.assertIn(expected, verdict)

    def test_each_verdict_has_its_file(self):
        found = {path.name for parser in SAMPLES for path in FINDINGS.glob(f"{parser}-*")}
        self.assertEqual(found, set(VERDICTS))


if __name__ == "__main__":
    main()
