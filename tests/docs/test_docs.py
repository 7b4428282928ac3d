"""What the manual points to exists: pages, headings, files, functions, variables and options."""

import re
import unittest

from harness import KGEN, SOURCE, main
from support.host import output_of

PAGES = {p: p.read_text() for p in [SOURCE / "README.md", *(SOURCE / "docs").rglob("*.md")]}
FOLDERS = ("ir", "templates", "gen", "runtime", "tools", "tests", "examples")
CODE = re.compile(r"^```.*?^```$", re.DOTALL | re.MULTILINE)


def anchors(text):
    headings = re.findall(r"^#+ (.*)", CODE.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page, text):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", CODE.sub("", text)):
        yield (page.parent / path).resolve() if path else page, anchor


def broken_links(page, text):
    return [
        f"{target.name}#{anchor}"
        for target, anchor in links(page, text)
        if not target.exists() or anchor and anchor not in anchors(PAGES[target])
    ]


def absent_paths(text):
    paths = re.findall(rf"(?<![\w/.-])(?:{'|'.join(FOLDERS)})/[\w./-]*\w", text)
    return [path for path in paths if "FAMILY" not in path and not (SOURCE / path).exists()]


def names(text):
    return set(re.findall(r"\b(?:kgen|KGEN)_\w*[^\W_]\b", text))


def options(text):
    """Those that follow `kgen` on a line, before anything else starts."""
    commands = re.findall(r"\bkgen [^`|#&\n]*", text)
    return {option for command in commands for option in re.findall(r" (--[a-z-]+)", command)}


class TheManual(unittest.TestCase):
    maxDiff = None

    def expect_none(self, faults_of):
        # The guides make up files and names, and are followed by tests of their own.
        pages = {p: text for p, text in PAGES.items() if p.parent.name != "guides"}
        faults = {p.name: sorted(faults_of(text)) for p, text in pages.items()}
        self.assertEqual({page: found for page, found in faults.items() if found}, {})

    def test_links_lead_somewhere(self):
        self.assertEqual([x for p, text in PAGES.items() for x in broken_links(p, text)], [])
        planted = "[a](docs/none.md) [b](#none) [c](#speed)"
        self.assertEqual(len(broken_links(SOURCE / "README.md", planted)), 2)

    def test_the_readme_leads_to_every_page(self):
        readme = SOURCE / "README.md"
        self.assertEqual(set(PAGES) - {to for to, _ in links(readme, PAGES[readme])}, {readme})

    def test_files_exist(self):
        self.expect_none(absent_paths)
        self.assertEqual(absent_paths("`ir/graph.c` and `ir/none.c`"), ["ir/none.c"])

    def test_names_are_in_the_source(self):
        files = [SOURCE / "CMakeLists.txt", SOURCE / "bootstrap"]
        files += [path for folder in FOLDERS for path in (SOURCE / folder).rglob("*")]
        known = set().union(*(names(p.read_text("latin-1")) for p in files if p.is_file()))
        self.expect_none(lambda text: names(text) - known - {"KGEN_URL"})  # the reader sets it

    def test_options_are_the_commands(self):
        known = set(re.findall(r"--[a-z-]+", output_of(KGEN, "manual").replace("\\-", "-")))
        self.expect_none(lambda text: options(text) - known)
        self.assertEqual(options("`kgen run lbm --none --json`") - known, {"--none"})


if __name__ == "__main__":
    main()
