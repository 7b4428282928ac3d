"""Follows a page of the manual, as a reader would.

A block under a line that ends in "`PATH`:" is that file, or as a diff, a change to it. An sh block is
run, and each line of a text block after it must be in what it printed. Other blocks are only read.
"""

import re

from harness import SOURCE
from support.host import output_of

BLOCK = re.compile(r"(?:`([^`\n]+)`:\n\n)?^```(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def blocks(page, language):
    found = BLOCK.findall((SOURCE / "docs" / page).read_text())
    return [text for _, kind, text in found if kind == language]


def edit(path, old, new):
    text = path.read_text()
    assert text.count(old) == 1, f"{path} must hold this once:\n{old}"
    path.write_text(text.replace(old, new))


def apply_diff(path, diff):
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
    edit(path, old, new)


def follow(page, folder):
    printed = None
    for name, language, text in BLOCK.findall((SOURCE / "docs" / page).read_text()):
        if language == "diff":
            apply_diff(folder / name, text)
        elif name:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        elif language == "sh":
            # Under -e, a failure on the left of && would not end the script.
            printed = output_of("sh", "-ec", text.replace(" && ", "\n"), cwd=folder)
        elif language == "text":
            for line in text.splitlines():
                assert line in printed, f"{page} promises {line!r}, but got:\n{printed}"
