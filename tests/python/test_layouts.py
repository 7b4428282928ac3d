"""What the Python module says about the C API, held against the headers by the C compiler."""

import ctypes
import re

from harness import KgenTest, main
from support.host import INCLUDE, c_compiler, output_of
from support.module import kgen

HEADERS = sorted((INCLUDE / "kgen").glob("*.h"))
TEXT = re.sub(r"(?s)/\*.*?\*/", "", "".join(path.read_text() for path in HEADERS))


def c_name(structure):
    return "kgen" + re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), structure.__name__)


def kind(ctype):
    """What __builtin_classify_type() says of it: an integer, a pointer, a real or a struct."""
    if issubclass(ctype, ctypes.Structure):
        return 12
    if issubclass(ctype, (ctypes._Pointer, ctypes.Array, ctypes.c_void_p, ctypes.c_char_p)):
        return 5
    return 8 if ctype in (ctypes.c_float, ctypes.c_double) else 1


def same_type(expression, ctype):
    size = f"sizeof({expression}) == {ctypes.sizeof(ctype)}"
    # A union is mirrored by an integer of its size.
    return f"{size} && __builtin_classify_type({expression}) % 12 == {kind(ctype) % 12}"


class Layouts(KgenTest):
    def hold(self, claims):
        lines = [f"#include <kgen/{path.name}>" for path in HEADERS]
        lines += [f'_Static_assert({claim}, "{claim}");' for claim in claims]
        output_of(*c_compiler(), f"-I{INCLUDE}", "-xc", "-fsyntax-only", "-", text="\n".join(lines))

    def test_a_false_claim_is_found(self):
        with self.assertRaisesRegex(AssertionError, "static.assert"):
            self.hold([same_type("((kgen_grid *)0)->groups[0]", ctypes.c_float)])

    def test_structs(self):
        claims = []
        for structure in ctypes.Structure.__subclasses__():
            if structure.__module__ != kgen._structs.__name__:
                continue
            name = c_name(structure)
            claims.append(f"sizeof({name}) == {ctypes.sizeof(structure)}")
            for member, ctype in structure._fields_:
                claims.append(f"offsetof({name}, {member}) == {getattr(structure, member).offset}")
                claims.append(same_type(f"(({name} *)0)->{member}", ctype))
        self.assertGreater(len(claims), 200)
        self.hold(claims)

    def test_prototypes(self):
        claims = []
        for name in {*kgen._c.FALLIBLE, *kgen._c.INFALLIBLE}:
            function = kgen._c.function(name)
            result, listed = re.search(
                rf"KGEN_API ([^(]*)\bkgen_{name}\((.*?)\);", TEXT, re.DOTALL
            ).groups()
            types = [re.sub(r"\w+\s*$", "", parameter) for parameter in listed.split(",")]
            self.assertEqual(len(types), len(function.argtypes), name)
            self.assertEqual(function.restype is None, result.strip() == "void", name)
            for written, ctype in zip([result, *types], [function.restype, *function.argtypes]):
                if ctype:
                    claims.append(same_type(f"*({' '.join(written.split())} *)0", ctype))
        self.hold(claims)

    def test_constants(self):
        program, detector = kgen._program, kgen.Detector
        values = {f"ERROR_{name}": n for n, name in enumerate(kgen._c.STATUSES) if n}
        values |= {f"DRIVER_{name}": n for n, name in kgen._device.DRIVERS.items()}
        values |= {f"TYPE_{t[0]}{8 * int(t[1])}": n for n, t in program.SCALARS.items()}
        values |= {name: n for name, n in vars(program).items() if name[:5] in ("PASS_", "TYPE_")}
        values |= {f"RPN_{name}": n for name, n in (kgen._rpn.LOSSES | kgen._rpn.ORDERS).items()}
        values |= {f"HTM_{name}": getattr(kgen._htm, name) for name in ("TIME", "CATEGORY")}
        values |= {f"HTM_ROW_{s}": getattr(detector, s) for s in ("OK", "WARMUP", "MISSING")}
        values |= {"HTM_ALARM": detector.ALARM, "LBM_FACE_COUNT": len(kgen._lbm.FACES)}
        values |= {name: n for name, n in vars(kgen._lbm).items() if name.startswith("PARAMETER_")}
        self.hold([f"KGEN_{name.upper()} == {value}" for name, value in values.items()])


if __name__ == "__main__":
    main()
