"""What `kgen run htm` makes of users' files and encoders, and faults known from other detectors."""

from datetime import timedelta, timezone

from harness import EXAMPLES, main
from support.detector import (
    HEADER,
    RESULTS,
    SMALL,
    START,
    DetectorTest,
    lines,
    moment,
    results,
    value,
)

ROWS = 60


def respelt(line, header=HEADER):
    return header + "".join(line(moment(row), value(row)) + "\n" for row in range(ROWS))


class Files(DetectorTest):
    def test_spellings_give_the_same_scores(self):
        clean = results(self.scored(lines(ROWS)))
        india = timezone(timedelta(hours=5, minutes=30))
        plain = HEADER + "".join(lines(ROWS))
        files = {
            "zone": respelt(lambda t, v: f"{t.astimezone(india).isoformat()},{v}"),
            "epoch": respelt(lambda t, v: f"{v},{t.timestamp():.0f}", "Value,TIME\n"),
            "american": respelt(lambda t, v: f"{t:%-m/%-d/%y %-I:%M %p},{v}", "date,cpu %\n"),
            "german": respelt(
                lambda t, v: f"{t:%d.%m.%Y %H:%M};{str(v).replace('.', ',')}", "timestamp;value\n"
            ),
            "two columns": respelt(lambda t, v: f"{t:%d/%m/%Y,%-H:%M},{v}", "Date,Time,kW\n"),
            "date as well": respelt(lambda t, v: f"{t:%Y-%m-%d},{t},{v}", "date,time,value\n"),
            "joined with marks": "\ufeff"
            + plain.replace(lines(ROWS)[9], "\ufeff" + HEADER + lines(ROWS)[9]),
            "excel": f"Load report\n\n{plain},\n".replace("\n", "\r\n").encode("utf-16"),
            "joined": plain.replace(lines(ROWS)[9], HEADER + lines(ROWS)[9]).rstrip(),
        }
        for name, contents in files.items():
            with self.subTest(name):
                self.assertEqual(results(self.scored(contents)), clean)
        named = respelt(lambda t, v: f"0,{v},{t}", "value,load,when\n")
        options = ("--time-column", "when", "--value-column", "load")
        self.assertEqual(results(self.scored(named, *options)), clean)

    def test_day_and_month_are_told_apart_or_asked_for(self):
        doubtful = ["01/02/2014 10:00,1\n", "02/02/2014 10:00,2\n"]
        self.assertRegex(self.refused(doubtful), r"(?s)in.csv:2:1: .*01/02/2014.*--time-format dmy")
        for rows, options, days in [
            (doubtful, ("--time-format", "mdy"), ["01-02", "02-02"]),
            ([*doubtful, "13/02/2014 10:00,3\n"], (), ["02-01", "02-02", "02-13"]),
        ]:
            weekly = ("--set", "encoders.timestamp={day_of_week: {active_bits: 4, radius: 1.2}}")
            self.scored(rows, "--state", days[0], *weekly, *options)
            iso = [f"2014-{day} 10:00,{i + 1}\n" for i, day in enumerate(days)]
            self.scored(iso, "--state", "iso" + days[0], *weekly)
            self.assertEqual(self.snapshot()[days[0]], self.snapshot()["iso" + days[0]])
        apart = "date,time,value\n01/02/2014,10:00,1\n"
        self.assertIn("'01/02/2014 10:00' in column 'time' is ambiguous", self.refused(apart))
        self.assertEqual(
            results(self.scored(apart + "13/02/2014,22:00,2\n,23:00,3\n")),
            results(self.scored(["2014-02-01 10:00,1\n", "2014-02-13 22:00,2\n", ",3\n"])),
        )
        self.assertIn("in.csv:3:", self.refused(["13/02/2014,1\n", "02/14/2014,1\n"]))

    def test_bad_input_names_its_place_and_cause(self):
        for contents, words in [
            ("".join(lines(3)), "in.csv:1:1: error: the first row is data"),
            ("timestamp,a,b\n0,1,2\n", "--value-column"),
            ("when,value\n0,1\n", "--time-column"),
            ("timestamp,value,value\n0,1,2\n", "both named"),
            (
                ["2014-02-30,1\n"],
                "in.csv:2:1: error: '2014-02-30' in column 'timestamp' is no poss",
            ),
            (["0,5%\n"], "in.csv:2:3: error: '5%' in column 'value' is not a number"),
            (["41730.5,1\n"], "--time-format serial"),
            ("", "empty"),
        ]:
            with self.subTest(words):
                self.assertIn(words, self.refused(contents))
        self.assertIn(
            "names no stream", self.refused("id,ts,value\n,0,1\n", "--stream-column", "id")
        )

    def test_the_example_has_one_alarm_at_its_spike(self):
        rows = self.scored((EXAMPLES / "metrics.csv").read_text(), spec=EXAMPLES / "detector.yaml")
        alarms = [row["timestamp"] for row in rows if float(row["anomaly_score"]) >= 0.5]
        self.assertEqual(alarms, ["2024-03-15 10:00"])

    def test_columns_are_echoed_as_text(self):
        rows = self.scored('timestamp,value,note\n0,-1.50,=cmd()\n60,+2,"a,""b"""\n')
        self.assertEqual(list(rows[0]), ["timestamp", "value", "note", *RESULTS])
        self.assertEqual(
            [(r["value"], r["note"]) for r in rows], [("-1.50", "'=cmd()"), ("+2", 'a,"b"')]
        )

    def test_values_keep_double_precision(self):
        large = [f"{START + row},{2**40 + row % 7}\n" for row in range(ROWS)]
        small = [f"{START + row},{row % 7}\n" for row in range(ROWS)]
        self.assertEqual(results(self.scored(large)), results(self.scored(small)))


class Encoders(DetectorTest):
    def test_every_field_of_a_row_counts(self):
        encoders = (
            "encoders={load: {scalar: {minimum: 0, maximum: 9, size: 24, active_bits: 6}},"
            " day: {day_of_week: {active_bits: 4}, weekend: {active_bits: 4}},"
            " kind: {category: {size: 36, active_bits: 8}}}"
        )
        usual = "kind,day,load\n" + "get,2014-04-14,1\n" * 40
        for last, surprising in [
            ("get,2014-04-21,1", False),
            ("put,2014-04-14,1", True),
            ("get,2014-04-19,1", True),
            ("get,2014-04-14,8", True),
        ]:
            with self.subTest(last):
                frozen = "spatial_pooler.syn_perm_active_inc=0"
                rows = self.scored(usual + last, "--set", encoders, "--set", frozen)
                self.assertEqual(float(rows[-1]["raw_score"]) > 0, surprising)

    def test_bad_encoders_are_refused(self):
        for encoders, words in [
            ("{value: {rsde: {}}}", "rdse"),
            ("{value: {rdse: {resolution: fine}}}", "auto, whole_input"),
            ("{value: {rdse: {resolution: 0}}}", "encoders.value.rdse.resolution"),
            ("{value: {rdse: {size: 30}}}", "needs 84"),
            ("{value: {scalar: {minimum: 1}}}", "a maximum above it"),
            ("{value: {scalar: {minimum: 0, maximum: 1e9, resolution: 1}}}", "the most is 65535"),
            ("{value: {scalar: {minimum: 0, maximum: 1, size: 50, radius: 1}}}", "more than one"),
            ("{value: {rdse: {}, weekend: {}}}", "both numbers and times"),
            ("{kind: {category: {values: a}}}", "a list of names"),
        ]:
            with self.subTest(encoders):
                self.assertIn(words, self.refused(lines(1), "--set", f"encoders={encoders}"))


class KnownFaults(DetectorTest):
    """Resuming at row 437 is in test_service.py, and encoders' extremes in test_encoders.c."""

    def test_time_is_neither_f32_nor_local(self):
        self.scored(["1700000001,1\n"], "--state", "state")
        later = self.scored(["1700000001,1\n", "1700000060,1\n"], "--state", "state", "--skip-seen")
        self.assertEqual([row["timestamp"] for row in later], ["1700000060"])
        zones = ("UTC0", "EST5EDT", "NPT-5:45")
        outputs = [self.scored(lines(ROWS), env={"TZ": zone}) for zone in zones]
        self.assertEqual(outputs, [outputs[0]] * 3)

    def test_bad_values_are_marked_missing_and_not_learnt(self):
        rows = [f"{START + 60 * i},{v}\n" for i, v in enumerate(["1", "2", "nan", "", "inf", "3"])]
        marked = self.scored(rows, "--state", "six")
        self.assertEqual(results(marked)[2:5], [("0", "0", "missing")] * 3)
        self.assertEqual(
            marked[:2] + marked[5:], self.scored(rows[:2] + rows[5:], "--state", "three")
        )
        self.assertEqual(self.snapshot()["six"], self.snapshot()["three"])
        self.assertEqual(
            {r["status"] for r in self.scored(["0,N/A\n", ",1\n", "NaN,1\n", "0,NULL\n"])},
            {"missing"},
        )

    def test_a_constant_settles_and_a_jump_surprises(self):
        value_only = "encoders={value: {rdse: {size: 454}}}"
        rows = self.scored(
            "value\n" + "7.0\n" * 1000 + "70.0\n",
            "--set",
            value_only,
            spec=EXAMPLES / "detector.yaml",
        )
        self.assertEqual({row["raw_score"] for row in rows[49:1000]}, {"0"})
        self.assertGreaterEqual(float(rows[1000]["raw_score"]), 0.9)
        self.assertGreaterEqual(float(rows[1000]["anomaly_score"]), 0.5)

    def test_a_threshold_out_of_reach_is_refused_when_generating(self):
        message = self.kgen(
            SMALL, "--set", "temporal_memory.activation_threshold=13", status=2
        ).stderr
        self.assertRegex(message, "activation_threshold is 13, .*active_columns is only 8")

    def test_huge_values_give_scores(self):
        rows = self.scored(
            [f"{i},{v}\n" for i, v in enumerate([1, 1e300, -1e300, 1.7e308, -1.7e308] * 9)],
            "--plot",
            "p.png",
        )
        self.assertTrue(all(0 <= float(row["anomaly_score"]) <= 1 for row in rows))
        self.assertEqual(rows[-1]["status"], "ok")


if __name__ == "__main__":
    main()
