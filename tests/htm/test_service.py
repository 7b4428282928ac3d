"""`kgen run htm` in service: pipes, many streams, states and signals."""

import itertools
import os
import signal
import struct
import subprocess
import time
import zlib

from harness import KGEN, device_names, environment, main
from support.detector import FIXTURES, HEADER, SMALL, DetectorTest, lines, results, table

STATE = ("--state", "state")
WHOLE_INPUT = ("--set", "encoders.value.rdse.resolution=whole_input")


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def exchange(service, text, count=1):
    service.stdin.write(text)
    service.stdin.flush()
    return "".join(service.stdout.readline() for _ in range(count))


class States(DetectorTest):
    def state(self):
        return (self.folder / "state").read_bytes()

    def test_any_split_gives_the_same_rows_and_the_same_state(self):
        rows = lines(1000)
        whole = self.scored(rows, "--state", "whole")
        self.assertEqual({row["status"] for row in whole[:30]}, {"warmup"})
        self.assertEqual({row["status"] for row in whole[30:]}, {"ok"})
        self.assertGreater(len(set(results(whole))), 100)
        cuts = [0, 1, 17, 215, 437, 437, 1000]
        for first, end in itertools.pairwise(cuts):
            self.assertEqual(self.scored(rows[first:end], *STATE), whole[first:end])
        self.assertEqual(self.state(), (self.folder / "whole").read_bytes())

    def test_a_single_file_resumes_wherever_its_scores_go(self):
        rows = lines(60)
        self.write("april.csv", HEADER + "".join(rows[:40]))
        self.kgen("run", SMALL, "april.csv", "-o", "scores/", *STATE)
        first = table((self.folder / "scores" / "april.csv").read_text())
        self.assertEqual(first + self.scored(rows[40:], *STATE), self.scored(rows))

    def test_a_stored_state_resumes_on_every_device(self):
        expected = table((FIXTURES / "state-1.csv").read_text())
        self.assertEqual(self.scored(lines(220), "--state", "whole")[200:], expected)
        for device in device_names():
            with self.subTest(device):
                self.write("state", (FIXTURES / "state-1.bin").read_bytes())
                self.assertEqual(
                    self.scored(lines(220)[200:], *STATE, "--device", device), expected
                )
                self.assertEqual(self.state(), (self.folder / "whole").read_bytes())

    def test_a_state_under_another_spec_is_refused_naming_the_key(self):
        self.scored(lines(5), *STATE)
        for setting in [
            "seed=8",
            "encoders.value.rdse.resolution=0.5",
            "encoders.timestamp.time_of_day.radius=4.01",
            "temporal_memory.permanence_increment=0.2",
            "anomaly.range_rule=false",
        ]:
            with self.subTest(setting):
                message = self.refused(lines(5), *STATE, "--set", setting)
                self.assertRegex(message, rf"^state: error: .*\b{setting.split('=')[0]}\b")

    def test_a_state_of_listed_categories_is_refused_for_hashed_ones(self):
        """Listed and hashed names have other bits, although the sizes agree."""
        listed = "encoders.value={category: {active_bits: 8, values: [a, b, c, d, e, f, g, h]}}"
        hashed = "encoders.value={category: {active_bits: 8, size: 72}}"
        self.scored(lines(5), *STATE, "--set", listed)
        message = self.refused(lines(5), *STATE, "--set", hashed)
        self.assertIn("a category's list of values differs", message)

    def test_a_state_resumes_under_the_same_size_given_another_way(self):
        scalar = "encoders.value={{scalar: {{minimum: 0, maximum: 100, active_bits: 21, {}}}}}"
        self.scored(lines(5), *STATE, "--set", scalar.format("radius: 21"))
        self.scored(lines(5), *STATE, "--set", scalar.format("size: 121"))

    def test_nothing_is_lost_to_a_bad_state_or_a_bad_row(self):
        self.scored(lines(5), *STATE)
        self.assertIn("in.csv:5002:", self.refused([*lines(5000), "soon,1\n"], *STATE))
        self.write("state", self.state()[:-100])
        self.assertIn("cut short", self.refused(lines(5), *STATE))
        self.assertIn("overwrite an input", self.refused(lines(5), "--state", "in.csv"))
        self.assertIn("two outputs", self.refused(lines(5), "--state", "out.csv"))
        for clash in [("p.png", "--plot", "p.png"), ("out/in.csv", "-o", "out")]:
            (self.folder / "out").mkdir(exist_ok=True)
            ended = self.kgen("run", SMALL, "in.csv", "--state", *clash, status=2)
            self.assertIn("two outputs", ended.stderr)
        self.assertIn("folder does not exist", self.refused(lines(5), "--state", "no/state"))
        self.assertIn("needs --state", self.refused(lines(5), "--skip-seen"))
        self.assertIn("30s", self.refused(lines(5), *STATE, "--save-every", "often"))

    def test_skip_seen_knows_repeated_times_and_steps_back(self):
        rows = lines(40)
        rows = rows[:20] + [rows[19]] * 3 + rows[12:]
        whole = self.scored(rows)
        for saved, replayed in [(21, 0), (26, 15), (40, 40)]:
            with self.subTest(saved=saved):
                (self.folder / "state").unlink(missing_ok=True)
                self.scored(rows[:saved], *STATE)
                self.assertEqual(self.scored(rows[replayed:], "--skip-seen", *STATE), whole[saved:])

    def test_full_pools_are_reported_and_go_on_alike(self):
        rows = lines(12000)
        whole = self.scored(rows)
        self.scored(rows[:9000], *STATE)
        self.write("rest.csv", HEADER + "".join(rows[9000:]))
        report = self.kgen_json("run", SMALL, "rest.csv", *STATE, "-o", "out.csv")
        self.assertEqual(table((self.folder / "out.csv").read_text()), whole[9000:])
        self.assertEqual((report["rows"], report["resumed_streams"]), (3000, 1))
        self.assertEqual(report["full_pools"], 1)
        self.assertGreater(report["evicted_segments"], 128)


class Pipes(DetectorTest):
    def test_each_row_is_answered_before_the_next_is_sent(self):
        rows = lines(60)
        service = self.start()
        answer = exchange(service, HEADER)
        for row, following in zip(rows, [*rows[1:], ""], strict=True):
            answer += exchange(service, (row if row is rows[0] else row[7:]) + following[:7])
        self.assertEqual(service.communicate()[0], "")
        self.assertEqual((service.returncode, table(answer)), (0, self.scored(rows)))

    def test_sigterm_saves_and_drops_half_a_row(self):
        rows = lines(90)
        service = self.start(*STATE)
        answer = exchange(service, HEADER + "".join(rows[:50]) + rows[50][:-2], 51)
        service.send_signal(signal.SIGTERM)
        self.assertEqual(service.wait(), 0)
        self.assertEqual(table(answer) + self.scored(rows[50:], *STATE), self.scored(rows))

    def test_a_crash_loses_only_what_came_after_the_last_save(self):
        rows = lines(90)
        whole = self.scored(rows)
        for interval, saved in [("20", 40), ("0.05s", 50)]:
            with self.subTest(interval):
                service = self.start("--state", interval, "--save-every", interval, "-o", "out.csv")
                exchange(service, HEADER + "".join(rows[:50]), 0)
                out, state = self.folder / "out.csv", self.folder / interval
                self.assertTrue(
                    eventually(
                        lambda s=state, o=out: s.exists() and len(table(o.read_text())) == 50
                    )
                )
                service.kill()
                self.assertEqual(table(out.read_text()), whole[:50])
                self.assertEqual(
                    self.scored(rows, "--state", interval, "--skip-seen"), whole[saved:]
                )

    def test_a_bad_row_ends_the_service_with_its_state_saved(self):
        rows = lines(60)
        service = self.start(*STATE)
        answer = exchange(service, HEADER + "".join(rows[:40]), 41)
        rest, message = service.communicate(rows[40] + "2014-04-20,oops\n")
        self.assertEqual(service.returncode, 2)
        self.assertIn("standard input:43:12: error: 'oops'", message)
        self.assertEqual(table(answer + rest) + self.scored(rows[41:], *STATE), self.scored(rows))

    def test_whole_input_waits_only_for_a_new_stream(self):
        rows = lines(5000)
        whole = self.scored(rows, *WHOLE_INPUT)
        self.assertNotEqual(whole[:200], self.scored(rows[:200], *WHOLE_INPUT))
        answer, message = self.start(*WHOLE_INPUT, *STATE).communicate(HEADER + "".join(rows))
        self.assertEqual(table(answer), whole)
        self.assertIn("until the input ends", message)
        self.assertIn(",ok\n", exchange(self.start(*WHOLE_INPUT, *STATE), HEADER + rows[0], 2))

    def test_rows_that_could_not_be_written_are_not_saved_as_seen(self):
        self.write("in.csv", HEADER + "".join(lines(5)))
        reading, writing = os.pipe()
        os.close(reading)
        command = [KGEN, "run", SMALL, "in.csv", *STATE]
        ended = subprocess.run(
            command,
            check=False,
            cwd=self.folder,
            env=environment(),
            stdout=writing,
            stderr=subprocess.PIPE,
        )
        os.close(writing)
        self.assertEqual((ended.returncode, list(self.snapshot())), (1, ["in.csv"]))


class ManyStreams(DetectorTest):
    def test_streams_join_at_any_time_and_score_as_if_alone(self):
        series = {name: lines(80, salt) for salt, name in enumerate(["a", "b b", "ü"])}
        timed = [
            (row + 30 * k, name, line)
            for k, name in enumerate(series)
            for row, line in enumerate(series[name])
        ]
        mixed = [f"{name},{line}" for _, name, line in sorted(timed)]
        header, options = "host," + HEADER, ("--stream-column", "host", *STATE)
        rows = self.scored(header + "".join(mixed[:10]), *options)
        service = self.start(*options)
        answer = exchange(service, header + "".join(mixed[10:60]), 51)
        rows += table(answer + service.communicate("".join(mixed[60:]))[0])
        self.assertEqual([row["host"] for row in rows], [line.split(",")[0] for line in mixed])
        for name, own in series.items():
            self.assertEqual(
                results(r for r in rows if r["host"] == name), results(self.scored(own))
            )

    def test_a_folder_mirrors_a_folder(self):
        series = {"a.csv": lines(700), "deep/er/b.CSV": lines(40, 1), "none.csv": []}
        for name, own in series.items():
            self.write(f"data/{name}", HEADER + "".join(own))
        self.write("data/README.md", "notes")
        self.write("data/.hidden/c.csv", "junk")
        reports = [self.kgen_json("run", SMALL, "data/", "-o", "data/scores") for _ in range(2)]
        self.assertEqual(reports[0], reports[1])
        self.assertEqual((reports[0]["streams"], reports[0]["rows"]), (2, 740))
        written = {n[12:]: t for n, t in self.snapshot().items() if n.startswith("data/scores/")}
        self.assertEqual(written.keys(), series.keys())
        for name, own in series.items():
            self.assertEqual(table(written[name].decode()), self.scored(own))
        before = self.snapshot()
        self.assertIn(
            "overwrite an input", self.kgen("run", SMALL, "data", "-o", "data", status=2).stderr
        )
        twins = self.kgen("run", SMALL, "data/a.csv", "data/scores/a.csv", status=2)
        self.assertIn("one stream", twins.stderr)
        self.assertEqual(self.snapshot(), before)

    def test_more_files_than_may_be_open(self):
        for number in range(700):
            self.write(f"data/{number}.csv", HEADER + "".join(lines(2)))
        command = [
            "sh",
            "-c",
            'ulimit -n 600 && exec "$@"',
            "sh",
            KGEN,
            "run",
            SMALL,
            "data",
            "-o",
            "out",
        ]
        ended = subprocess.run(
            command, cwd=self.folder, env=environment(), check=False, capture_output=True
        )
        self.assertEqual(ended.returncode, 0, ended.stderr)
        self.assertEqual(len(list((self.folder / "out").iterdir())), 700)

    def test_the_plot_marks_alarms_where_they_are(self):
        rows = self.scored(lines(272), "--plot", "plot.png")
        picture, data, at = (self.folder / "plot.png").read_bytes(), b"", 8
        while at < len(picture):
            size, kind = struct.unpack_from(">I4s", picture, at)
            data += picture[at + 8 : at + 8 + size] if kind == b"IDAT" else b""
            at += size + 12
        width, _, depth = struct.unpack_from(">IIB", picture, 16)
        stride, left, alarm, through_tall_bars = width * depth // 8 + 1, 96, 6, 240
        line = zlib.decompress(data)[through_tall_bars * stride :][:stride]
        self.assertEqual((depth, line[0]), (4, 0))
        marked = [row for row in range(272) if line[1 + (left + 4 * row) // 2] >> 4 == alarm]
        self.assertEqual(
            marked, [i for i, r in enumerate(rows) if float(r["anomaly_score"]) >= 0.5]
        )
        self.assertIn(210, marked)


if __name__ == "__main__":
    main()
