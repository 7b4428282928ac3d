"""Each built-in function gives the right values, and on every device the bits of earlier releases.

With KGEN_THOROUGH set, it takes more arguments, every conversion, and vectors of every function.
"""

import hashlib
import json
import re
from pathlib import Path

import numpy as np
from cases import GROUPS
from numbers_of_cl import DTYPES, REALS, pool

import harness
from harness import THOROUGH

ITEMS = 2048 if THOROUGH else 256
COUNT = ITEMS + 16  # a work-item's vector starts at its own element
DIGESTS = Path(__file__).with_name("digests.json")


def parts(kind):
    """The type of a lane, the width as names spell it, and the number of lanes."""
    element, width = re.fullmatch(r"(\D+)(\d*)", kind).groups()
    return element, width, int(width or 1)


def pool_keys(case):
    positions = [3] if len(case.arguments) == 1 else range(3)
    return [(parts(kind)[0], position, COUNT) for kind, position in zip(case.arguments, positions)]


def write_program(test, name, cases):
    """A row of groups runs each case. Returns where each one's results start, in ulongs."""
    pools, starts, body = {}, [0], []
    for index, case in enumerate(cases):
        body.append(f"    case {index}: {{")
        for variable, kind, key in zip("abc", case.arguments, pool_keys(case)):
            element, width, _ = parts(kind)
            start = pools.setdefault(key, len(pools) * COUNT)
            at = f"(__global const {element} *)(in + {start}) + i"
            load = f"vload{width}(0, {at})" if width else f"*({at})"
            body.append(f"        {kind} {variable} = {load};")
        element, width, lanes = parts(case.result)
        at = f"(__global {element} *)(out + {starts[-1]})"
        body += [
            f"        {case.result} r; {case.arguments[0]} spare; int{width} count;",
            f"        vstore{width}({case.call}, i, {at});"
            if width
            else f"        ({at})[i] = {case.call};",
            "        break;\n    }",
        ]
        starts.append(starts[-1] + ITEMS * lanes * np.dtype(DTYPES[element]).itemsize // 8)
    test.write(
        f"{name}.cl",
        "__kernel void calls(__global const ulong *in, __global ulong *out)\n{\n"
        "    const size_t i = get_global_id(0);\n"
        "    switch (get_group_id(1)) {\n" + "\n".join(body) + "\n    }\n}\n",
    )
    packed = b"".join(pool(*key).tobytes().ljust(8 * COUNT, b"\0") for key in pools)
    np.save(test.folder / f"{name}.npy", np.frombuffer(packed, np.uint64))
    arguments = {"in": {"npy": f"{name}.npy"}, "out": {"count": starts[-1]}}
    check = {"kernel": "calls", "global": [ITEMS, len(cases)], "local": [64, 1], "args": arguments}
    spec = {"family": "kernel", "source": f"{name}.cl", "checks": [check]}
    test.write(f"{name}.yaml", json.dumps(spec))
    return starts


def results(out, case, start):
    """A row for each work-item, with all NaNs alike."""
    element, _, lanes = parts(case.result)
    found = out[start:].view(DTYPES[element])[: ITEMS * lanes].reshape(ITEMS, lanes).copy()
    if element in REALS:
        found[np.isnan(found)] = np.nan
    return found


def expected(case):
    columns = [pool(*key).tolist() for key in pool_keys(case)]
    element, _, lanes = parts(case.result)
    if case.whole:
        widths = [parts(kind)[2] for kind in case.arguments]
        rows = [[c[i : i + n] for c, n in zip(columns, widths)] for i in range(ITEMS)]
        return np.array([case.reference(*row) for row in rows], DTYPES[element])
    values = np.array([case.reference(*row) for row in zip(*columns)], DTYPES[element])
    return np.lib.stride_tricks.sliding_window_view(values, lanes)[:ITEMS]


def is_close(found, wanted, ulps):
    """Within so many steps. Signs, infinities and NaNs must agree."""
    if found.dtype.kind != "f":
        return found == wanted
    as_integers = f"i{found.itemsize}"
    near = np.abs(found.view(as_integers) - wanted.view(as_integers)) <= ulps
    alike = (np.signbit(found) == np.signbit(wanted)) & (np.isinf(found) == np.isinf(wanted))
    return np.where(np.isnan(wanted), np.isnan(found), near & alike & ~np.isnan(found))


def complaint(case, good, found, wanted):
    item, lane = np.argwhere(~good)[0]
    arguments = [pool(*key)[item + (0 if case.whole else lane) :][:4] for key in pool_keys(case)]
    return f"{case.call} of {case.arguments}, from {arguments}: {found[item]}, not {wanted[item]}"


class Functions(harness.KgenTest):
    def run_on(self, device, name, cases, starts):
        self.kgen("run", f"{name}.yaml", "--device", device, "-o", "results")
        out = np.load(self.folder / "results" / "out.npy").ravel()
        return [results(out, case, start) for case, start in zip(cases, starts)]

    def assert_close(self, cases, all_found, all_wanted, exactly):
        complaints = []
        for case, found, wanted in zip(cases, all_found, all_wanted):
            good = is_close(found, wanted, 0 if exactly else case.ulps)
            complaints += [] if good.all() else [complaint(case, good, found, wanted)]
        self.assertFalse(complaints, "\n" + "\n".join(complaints))

    def check_group(self, name):
        cases = GROUPS[name]
        starts = write_program(self, name, cases)
        first, *others = harness.device_names()
        found = self.run_on(first, name, cases, starts)
        with self.subTest(first), np.errstate(all="ignore"):
            self.assert_close(cases, found, [expected(case) for case in cases], exactly=False)
        for device in others:
            with self.subTest(device):
                self.assert_close(cases, self.run_on(device, name, cases, starts), found, True)
        if not THOROUGH:
            digest = hashlib.sha256(b"".join(part.tobytes() for part in found)).hexdigest()[:16]
            self.assertEqual(digest, json.loads(DIGESTS.read_text()).get(name))

    def test_the_judge_refuses_wrong_results(self):
        wanted = np.array([1, 0, np.inf, np.nan, 1, 1], np.float32)
        found = np.array([1 + 2**-22, -0.0, 3.4028235e38, 1, np.nan, -1], np.float32)
        self.assertFalse(is_close(found, wanted, 1).any())
        self.assertTrue(is_close(found, wanted, 2)[0])


for group in GROUPS:
    setattr(Functions, f"test_{group}", lambda self, name=group: self.check_group(name))

if __name__ == "__main__":
    harness.main()
