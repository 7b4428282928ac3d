"""The table of layers in docs/architecture.md, and what breaks it."""

import json
import os
import re
import subprocess
from collections import defaultdict
from fnmatch import fnmatch
from pathlib import Path

TOP_LEVEL = {".ci", "docs", "examples", "gen", "ir", "runtime", "templates", "tests", "tools"}
FAMILY_TABLE = "tools/cli/families.c"
PUBLIC = "runtime/include/kgen"
BUNDLE_HEADERS = [f"{PUBLIC}/bundle.h", f"{PUBLIC}/error.h", "runtime/core/bundle_format.h"]

# Headers from outside the project. Any other that is in no folder of the source is libc's.
LIBRARIES = {
    "llvm": ["llvm/*", "llvm-c/*", "clang-c/*"],
    "mpi": ["mpi.h"],
    "vendor": ["CL/*", "cuda*.h", "hip/*"],
    "testing": ["cmocka.h", "mpfr.h"],
    **{name: [f"{name}.h"] for name in ("csv", "jansson", "msgpack", "png", "xxhash", "yaml")},
}

# What a file may use, by the first row that it matches. OWN stands for its own family.
GENERATOR = ["gen/*", "ir/*", "templates/*", *BUNDLE_HEADERS, "msgpack", "xxhash", "yaml"]
CORE = ["runtime/core/*", f"{PUBLIC}/*", "xxhash"]
TOOLS = ["tools/*", *GENERATOR, "runtime/*", "csv", "jansson", "png"]
MAY_USE = {
    "ir/*": ["ir/*", "templates/math/*"],
    # Host C, with which the generator and the runtime read the same sizes from a bundle.
    "templates/htm/shape.h": BUNDLE_HEADERS,
    "templates/*": ["templates/*"],
    "gen/llvm/*": [*GENERATOR, "llvm"],
    "gen/*": [*GENERATOR, f"{PUBLIC}/OWN.h"],
    f"{PUBLIC}/*": [f"{PUBLIC}/*"],
    "runtime/core/*": CORE,
    "runtime/*": [*CORE, "ir/*", "runtime/OWN/*", "templates/OWN/*", "templates/math/*"],
    "tools/mpi/module.c": ["tools/mpi/transport.h", "mpi"],
    "tools/*": TOOLS,
}


class Layers:
    """Judges a tree, given as the text of each C and OpenCL file by its path."""

    def __init__(self, texts):
        self.texts = texts
        self.families = set(re.findall(r"&(\w+)_family\b", texts[FAMILY_TABLE]))

    def family_of(self, path):
        if path.startswith(PUBLIC):
            name = re.match("[a-z0-9]*", Path(path).name)[0]
        else:
            name = path.partition("/")[2].partition("/")[0]
        return name if name in self.families else None

    def objection(self, user, used):
        """Why the file `user` may not use that file or library, or None."""
        own, other = self.family_of(user), self.family_of(used)
        if other not in (None, own) and user != FAMILY_TABLE:
            return f"belongs to the family {other}"
        if fnmatch(used, "gen/llvm/*") and not fnmatch(user, "gen/llvm/*"):
            return "belongs to kgen-cc"
        allowed = next((uses for layer, uses in MAY_USE.items() if fnmatch(user, layer)), [])
        if not any(fnmatch(used, pattern.replace("OWN", own or "/")) for pattern in allowed):
            return "is outside its layer"
        return None

    def resolve(self, user, name):
        """The file or the library that an #include names; None for libc."""
        for root in (os.path.dirname(user), "", "runtime/include", "templates"):
            path = os.path.normpath(os.path.join(root, name))
            if path in self.texts:
                return path
        found = (key for key, names in LIBRARIES.items() if any(fnmatch(name, n) for n in names))
        return next(found, None)

    def includes(self):
        for user, text in self.judged():
            for mark, name in re.findall(r'(?m)^\s*#\s*include\s*([<"])(.*?)[>"]', text):
                # <math.h> is libc's, even for a file that has a math.h beside it.
                used = self.resolve(user if mark == '"' else "", name)
                if why := used and self.objection(user, used):
                    yield f"{user} includes {name}, which {why}"

    def names(self):
        """Shared code that could ask for a family by name. "kernel" is also a plain word."""
        quoted = "|".join(sorted(self.families - {"kernel"}))
        for user, text in self.judged():
            code = re.sub(r"(?s)/\*.*?\*/|(?m:^\s*#\s*include.*?$)", "", text)
            for name in sorted(set(re.findall(rf'"({quoted})["/]', code))):
                if name != self.family_of(user):
                    yield f"{user} names the family {name}"

    def links(self, symbols):
        """`symbols` holds (file, name, whether the file defines it), as its object has them."""
        homes = defaultdict(list)
        for file, name, defined in symbols:
            if defined and not file.startswith("tests/"):
                homes[name].append(file)
        for user, name, defined in symbols:
            if not defined and not user.startswith("tests/") and name in homes:
                objections = [self.objection(user, home) for home in homes[name]]
                if all(objections):
                    yield f"{user} links {name} of {homes[name][0]}, which {objections[0]}"

    def judged(self):
        return ((path, text) for path, text in self.texts.items() if not path.startswith("tests/"))


def stray_folders(paths):
    tops = {path.partition("/")[0] for path in paths if "/" in path}
    return [f"{top}/ is not a layer" for top in sorted(tops - TOP_LEVEL)]


def read_texts(source):
    folders = (source / name for name in sorted(TOP_LEVEL - {"docs", "examples"}))
    paths = (p for folder in folders for p in folder.rglob("*") if p.suffix in (".c", ".h", ".cl"))
    return {str(path.relative_to(source)): path.read_text(errors="replace") for path in paths}


def read_symbols(source, build):
    """The external symbols of each object that the build has made from a file of the source."""
    files = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        made = Path(entry["directory"], re.search(r" -o (\S+)", entry["command"])[1])
        file = Path(entry["file"]).resolve()
        if made.exists() and not file.is_relative_to(build):
            files[str(made)] = str(file.relative_to(source))
    # With a target named, nm loads no linker plugin.
    command = ["nm", "--target=elf64-little", "--extern-only", "-A", "-P", *files]
    rows = re.findall(r"(?m)^(.*): (\S+) (\w)", subprocess.check_output(command, text=True))
    return [(files[made], name, kind not in "Uvw") for made, name, kind in rows]
