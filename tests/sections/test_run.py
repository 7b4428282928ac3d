"""`kgen run sections`: treebanks in, tables and states out."""

import collections
import fcntl
import random
import re
import shutil
import subprocess
from pathlib import Path

from harness import EXAMPLES, KGEN, KgenTest, device_names, environment, main, shared

FIXTURES = Path(__file__).parent / "fixtures"
HEADER = "count\tword\tconnectors\n"
WORDS = ["a", "a!", "A", "a-b", "a-", "b", "#", "_", "é", "É", "漢", "1 000", "+", "\\", "\\s", '"']


def line(number, form, head, lemma="_"):
    return f"{number}\t{form}\t{lemma}\t_\t_\t_\t{head}\tdep\t_\t_\n"


def treebank(seed, sentences):
    dice = random.Random(seed)
    text = ""
    for _ in range(sentences):
        length = dice.randint(1, 7)
        for number in range(1, length + 1):
            text += line(number, dice.choice(WORDS), dice.randint(0, length), dice.choice("xyÉ"))
        text += "\n"
    return text


def escape(word):
    return re.sub(r'^[-+=@"]|[-+]$|\\| ', lambda m: "\\" + m[0].replace(" ", "s"), word)


def table_of(text, column=1, change=str, least=1):
    counts = collections.Counter()
    for block in text.split("\n\n"):
        rows = [row.split("\t") for row in block.split("\n") if re.match(r"\d+\t", row)]
        words = [escape(change(row[column])) for row in rows]
        connectors = collections.defaultdict(list)
        for own, head in ((i, int(row[6]) - 1) for i, row in enumerate(rows) if row[6] != "0"):
            for one, other in {(own, head), (head, own)}:
                connectors[one].append((other > one, words[other]))
        for position, found in connectors.items():
            listed = " ".join(word + "-+"[right] for right, word in sorted(found))
            counts[f"{words[position]}\t{listed}"] += 1
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return HEADER + "".join(f"{count}\t{row}\n" for row, count in ranked if count >= least)


class Counting(KgenTest):
    def count(self, *arguments):
        self.report = self.kgen_json("run", "sections", *arguments, "-o", "out.tsv")
        return (self.folder / "out.tsv").read_bytes().decode()

    def refused(self, *arguments, status=2):
        """Returns the error, once it is seen that no file changed."""
        before = self.snapshot()
        error = self.kgen_json("run", "sections", *arguments, status=status)["error"]
        self.assertEqual(self.snapshot(), before)
        return error


class Tables(Counting):
    def test_the_english_web_treebank_on_every_device(self):
        path = shared("data/conllu/en_ewt-ud-dev.conllu")
        due = table_of(path.read_text())
        self.assertTrue(due.startswith(HEADER + "26\t.\thave-\n25\tI\thave+\n19\tyou\thave+\n"))
        for device in device_names():
            with self.subTest(device):
                self.assertEqual(self.count(path, "--device", device), due)
                self.assertEqual((self.report["total"], self.report["distinct"]), (25047, 21578))
                self.assertEqual(self.report["digest"], "8511ee81fac5a777")

    def test_odd_words_on_every_device_and_in_any_batches(self):
        text = treebank(1, 400)
        self.write("in", text)
        for device, batch in zip(device_names(), [1, 100, 1 << 20] * 9):
            with self.subTest(device):
                table = self.count("in", "--device", device, "--set", f"batch_words={batch}")
                self.assertEqual(table, table_of(text))

    def test_escapes(self):
        words = ["New York", "C++", "-", "=1+1", "a\\s", '"']
        self.write("in", "".join(line(i + 1, w, min(i, 1)) for i, w in enumerate(words)))
        self.assertIn("1\tNew\\sYork\t" + r"C+\++ \"+ \-+ \=1+1+ a\\s+" + "\n", self.count("in"))

    def test_lemmas_lower_case_and_a_minimum(self):
        text = treebank(2, 400)
        self.write("in", text)
        self.assertEqual(self.count("in", "--set", "word=lemma"), table_of(text, column=2))
        table = self.count("in", "--set", "case=lower", "--set", "min_count=3")
        self.assertEqual(table, table_of(text, change=str.lower, least=3))
        self.assertEqual(self.report["rows"], table.count("\n") - 1)
        self.assertLess(self.report["rows"], self.report["distinct"])

    def test_the_example_is_shown_without_an_output(self):
        shown = self.kgen("run", "sections", EXAMPLES / "sentences.conllu").stdout
        self.assertIn(HEADER + "2\t.\tsleeps-\n2\tThe\tcat+\n", shown)
        self.assertIn("20 sections, 18 distinct", shown)

    def test_memory_follows_the_distinct_sections(self):
        self.write("in", treebank(3, 300))
        peaks = []
        for copies in (10, 100):
            self.count(*["in"] * copies, "--set", "batch_words=2000")
            peaks.append(self.report["device_bytes"])
        self.assertEqual(peaks[0], peaks[1])

    def test_a_word_with_many_thousand_links(self):
        text = line(1, "hub", 0) + "".join(
            line(i, f"w{i * 7919 % 5003}", 1) for i in range(2, 20000)
        )
        self.assertEqual(self.count(self.write("in", text)), table_of(text))


class Reading(Counting):
    def test_files_as_they_are_saved(self):
        text = treebank(4, 30)
        extras = "# text = a\tb\n" + line("1-2", "ab", "_") + line("0.1", "c", "_")
        forms = [
            text.rstrip("\n"),
            text.replace("\n", "\r\n"),
            text.replace("\n", "\r"),
            text.replace("\n", "\t\t\n"),
            text.replace("\n", "\n\n"),
            text.replace("\n\n", "\n"),
            text.replace("\n\n", "\n" + line("9.1", "c", "_") + "\n" + extras),
            "\ufeff" + text.replace("\n\n", "\n\n\ufeff"),
            text.encode("utf-16"),
            "#" + "x" * 300_000 + "\n" + text,
        ]
        paths = [self.write(f"{i}.conllu", form) for i, form in enumerate(forms)]
        self.assertEqual(self.count(*paths), table_of(text * len(forms)))

    def test_joined_files_with_different_line_ends(self):
        text = "# first\n" + treebank(9, 5)
        joined = "".join(text.replace("\n", end) for end in ("\n", "\r", "\r\n", "\r"))
        self.assertEqual(self.count(self.write("in", joined)), table_of(text * 4))

    def test_a_line_end_that_is_split_between_reads_counts_once(self):
        for end in ("\r", "\r\n"):
            self.write("in", "#" * (2**17 - 1) + end + "short")
            self.assertEqual(self.refused("in")["line"], 2)

    def test_standard_input(self):
        text = treebank(5, 4000)
        command = [KGEN, "run", "sections", "-", "-o", self.folder / "out.tsv"]
        subprocess.run(
            command, input=text.encode(), env=environment(), capture_output=True, check=True
        )
        self.assertEqual((self.folder / "out.tsv").read_text(), table_of(text))

    def test_an_empty_file_is_pointed_out(self):
        result = self.kgen("run", "sections", self.write("in", "# nothing\n"), "-o", "out.tsv")
        self.assertIn("warning: the file has no words", result.stderr)
        self.assertEqual((self.folder / "out.tsv").read_text(), HEADER)

    def test_errors_name_the_line(self):
        good = line(1, "a", 0)
        faults = [
            (line(2, "b", 3) + "\n" + good, "the head is 3, but its sentence ends at word 2"),
            (line(2, "b", 7) + line(3, "c", 1), "the head is 7"),
            (line(2, "b", "_"), "the head is '_'"),
            (line(2, "b", -1), "the head is '-1'"),
            (line(2, "b", 2**32 + 1), "the head is '4294967297'"),
            ("2\tb\t_\t_\t_\t_\t1\n", "has 7 columns"),
            (line(2, "b\tc", 1), "more than 10 columns"),
            (line(2, "b", 1).replace("\t", " "), "no tabs"),
            (line(3, "b", 1), "the ID is 3 where 2 is due"),
            (line("2.0", "b", 1), "the ID is '2.0'"),
            (line(2, "", 1), "the form is empty"),
            (line(2, "\x1b[1m", 1), "control character"),
            (line(2, "caf\udce9", 1), "not UTF-8"),
            ("#" * 2_000_000, "longer than the limit"),
        ]
        self.write("out.tsv", "earlier")
        for text, message in faults:
            with self.subTest(message):
                self.write("in", ("# c\n" + good + text).encode(errors="surrogateescape"))
                error = self.refused("in", "-o", "out.tsv", "--state", "state")
                self.assertEqual((error["file"], error["line"]), ("in", 3))
                self.assertIn(message, error["message"])

    def test_too_long_a_sentence(self):
        self.write("in", "".join(line(i, "a", 0) for i in range(1, 70000)))
        self.assertEqual(self.refused("in")["line"], 65537)

    def test_bad_usage(self):
        self.write("in", line(1, "a", 0))
        self.write("other.conllu", line(1, "b", 0))
        shutil.copy(FIXTURES / "counts-1.state", self.folder / "saved")
        for arguments, message in [
            ([], "no treebank"),
            (["--state", "absent"], "no such state"),
            (["in", "absent"], "cannot open"),
            (["in", "-o", "in"], "overwrite an input"),
            (["-o", "other.conllu", "in"], "overwrite a treebank"),
            (["in", "-o", "saved"], "overwrite a state"),
            (["in", "--set", "word=lemma"], "no lemmas"),
            (["in", "--set", "schedule.tile_items=1024"], "does not fit"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.refused(*arguments)["message"])


class States(Counting):
    def test_runs_accumulate_and_states_merge_to_the_same_bytes(self):
        texts = [treebank(seed, 100) for seed in (6, 7)]
        due = table_of("".join(texts))
        for name, text, device in zip("ab", texts, device_names()[::-1] * 2):
            self.write(name, text)
            self.count(name, "--state", f"{name}.state", "--device", device, "--set", "min_count=9")
        self.assertEqual(self.count("b.state", "a.state", "--state", "merged.state"), due)
        self.assertEqual(self.count("b", "--state", "a.state"), due)
        self.assertEqual(self.count("--state", "a.state"), due)
        files = self.snapshot()
        self.assertEqual(files["a.state"], files["merged.state"])

    def test_a_state_of_several_pieces(self):
        text = "".join(line(1, f"w{i}", 2) + line(2, "x", 0) + "\n" for i in range(35000))
        table = self.count(self.write("in", text), "--state", "state")
        self.assertEqual(self.report["distinct"], 70000)
        self.assertEqual(self.count("state"), table)

    def test_the_first_version_is_read_and_written_back(self):
        shutil.copy(FIXTURES / "counts-1.state", self.folder / "state")
        error = self.refused("--state", "state")
        self.assertIn("--set word=lemma --set case=lower", error["remedy"])
        table = self.count("--state", "state", "--set", "word=lemma", "--set", "case=lower")
        self.assertEqual(table, (FIXTURES / "counts-1.tsv").read_text())
        self.assertEqual(self.snapshot()["state"], (FIXTURES / "counts-1.state").read_bytes())

    def test_a_state_that_another_run_holds_is_refused(self):
        self.write("in", treebank(1, 5))
        with self.write("state.kgen-lock", "").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            error = self.kgen("run", "sections", "in", "--state", "state", status=1).stderr
        self.assertIn("another run is using it", error)
        self.assertNotIn("state", self.snapshot())
        self.kgen("run", "sections", "in", "--state", "state")
        self.assertEqual(set(self.snapshot()), {"in", "state"})

    def test_failures_leave_the_state_alone(self):
        self.write("in", treebank(8, 200))
        self.count("in", "--state", "state")
        error = self.refused("in", "--state", "state", "--set", "max_device_bytes=50000", status=1)
        self.assertIn("the limit is 50000", error["message"])
        self.assertIn("overwrite an input", self.refused("state", "--state", "state")["message"])
        saved = self.snapshot()["state"]
        self.write("cut", saved[:-16])
        self.write("flipped", saved[:-30] + bytes([saved[-30] ^ 1]) + saved[-29:])
        self.assertIn("cut short", self.refused("in", "--state", "cut")["message"])
        self.assertIn("damaged", self.refused("flipped", "--state", "state")["message"])


main()
