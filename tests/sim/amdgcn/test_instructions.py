"""Instructions that random kernels seldom or never reach, against values worked out from the
manual; and division, square roots and approximations against NumPy."""

import itertools

import gfx942
import harness
import numpy as np

LANE = np.arange(64)
COLUMN = LANE % 16
A, B = np.random.default_rng(1).integers(0, 2**32, (2, 64))
OLD = 0xAABBCCDD
ALL_ROWS = "row_mask:0xf bank_mask:0xf"
WAIT = "; s_waitcnt vmcnt(0) lgkmcnt(0)"


def taken(source, valid=True, otherwise=OLD):
    return np.where(valid, A[source % 64], otherwise)


def single(value):
    return int(np.float32(value).view(np.uint32))


def half(value):
    return int(np.float16(value).view(np.uint16))


def halves(low, high):
    return half(low) | half(high) << 16


# %0 starts as OLD and is the result; %1 and %2 hold A and B, and %3 the lane's number.
BETWEEN_LANES = {
    "v_mov_b32_dpp %0, %1 quad_perm:[3,2,1,0]": taken(LANE ^ 3),
    "v_mov_b32_dpp %0, %1 row_shl:3": taken(LANE + 3, COLUMN < 13),
    f"v_mov_b32_dpp %0, %1 row_shr:3 {ALL_ROWS} bound_ctrl:1": taken(LANE - 3, COLUMN >= 3, 0),
    "v_mov_b32_dpp %0, %1 row_ror:1": taken(np.where(COLUMN == 0, LANE + 15, LANE - 1)),
    "v_mov_b32_dpp %0, %1 wave_shl:1": taken(LANE + 1, LANE < 63),
    "v_mov_b32_dpp %0, %1 wave_shr:1": taken(LANE - 1, LANE > 0),
    "v_mov_b32_dpp %0, %1 wave_rol:1": taken(LANE + 1),
    "v_mov_b32_dpp %0, %1 wave_ror:1": taken(LANE - 1),
    "v_mov_b32_dpp %0, %1 row_mirror": taken(LANE - COLUMN + 15 - COLUMN),
    "v_mov_b32_dpp %0, %1 row_half_mirror": taken(LANE // 8 * 8 + 7 - LANE % 8),
    "v_mov_b32_dpp %0, %1 row_bcast:15 row_mask:0xa": taken(LANE - COLUMN - 1, LANE & 16),
    "v_mov_b32_dpp %0, %1 row_bcast:31 row_mask:0xc": taken(31, LANE > 31),
    "v_mov_b32_dpp %0, %1 row_newbcast:5 bank_mask:0x3": taken(LANE - COLUMN + 5, COLUMN < 8),
    "v_add_u32_dpp %0, %1, %2 quad_perm:[1,0,3,2]": A[LANE ^ 1] + B,
    "s_mov_b64 exec, 6; v_mov_b32_dpp %0, %1 row_shr:1; s_mov_b64 exec, -1": taken(1, LANE == 2),
    f"ds_bpermute_b32 %0, %2, %1 offset:8{WAIT}": taken((B + 8) // 4),
    f"v_lshlrev_b32 v20, 2, %3; ds_permute_b32 %0, v20, %1 offset:4{WAIT}": taken(LANE - 1),
    f"ds_swizzle_b32 %0, %1 offset:swizzle(SWAP,4){WAIT}": taken(LANE ^ 4),
    f"ds_swizzle_b32 %0, %1 offset:swizzle(BROADCAST,8,2){WAIT}": taken(LANE // 8 * 8 + 2),
    f"ds_swizzle_b32 %0, %1 offset:swizzle(QUAD_PERM,2,3,0,1){WAIT}": taken(LANE ^ 2),
    "v_readlane_b32 s20, %1, 41; v_writelane_b32 %0, s20, 7": taken(41, LANE == 7),
    "s_mov_b64 exec, 48; v_readfirstlane_b32 s20, %1; s_mov_b64 exec, -1; v_mov_b32 %0, s20": A[4],
    "v_mbcnt_lo_u32_b32 %0, 5, 0; v_mbcnt_hi_u32_b32 %0, 1, %0": sum(LANE > n for n in (0, 2, 32)),
}
WITHIN_LANES = {
    "v_mov_b32_sdwa %0, sext(%1) src0_sel:BYTE_2": (A >> 16).astype(np.int8).astype(int),
    "v_mov_b32_sdwa %0, %1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE": 0xAABB00DD | A % 256 << 8,
    "v_mov_b32_sdwa %0, %1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT": ((A % 256 ^ 128) - 128) << 8,
    "v_mad_u16 %0, %1, %2, 1 op_sel:[1,0,0,1]": 0xCCDD | ((A >> 16) * B + 1) << 16,
    "v_pk_sub_u16 %0, %1, %2 op_sel:[1,0] op_sel_hi:[0,1]": ((A >> 16) - B) % 2**16
    | (A - (B >> 16)) << 16,
    "v_mov_b32 v20, %1; v_mov_b32 v21, 0; v_swap_b32 v20, v21; v_sub_u32 %0, v21, v20": A,
    "v_accvgpr_write_b32 a0, %1; v_accvgpr_mov_b32 a1, a0; v_accvgpr_read_b32 %0, a1": A,
    "v_mov_b32 v21, %2; s_set_gpr_idx_on 1, gpr_idx(SRC0); v_mov_b32 %0, v20; s_set_gpr_idx_off": B,
    "v_mov_b32 %0, 1; s_call_b64 s[20:21], 1; s_branch 2; v_add_u32 %0, 2, %0;"
    " s_setpc_b64 s[20:21]": 3,
}

# An instruction, its sources and its result.
VECTOR = [
    ("v_alignbyte_b32", [0x11223344, 0x55667788, 1], 0x44556677),
    ("v_perm_b32", [0x81223344, 0x55667788, 0x0B0C0D04], 0xFF00FF44),
    ("v_bfm_b32", [3, 4], 0x70),
    ("v_bfe_i32", [0xF0, 4, 0], 0),
    ("v_bfrev_b32", [6], 0x60000000),
    ("v_ffbh_i32", [0xFFF00000], 12),
    ("v_ffbh_i32", [0xFFFFFFFF], -1),
    ("v_mul_hi_u32_u24", [0xFF800000, 0x1000], 8),
    ("v_mul_hi_i32_i24", [0x800000, 0x1000], -8),
    ("v_mad_i32_i16", [0xFFFE, 3, 1], -5),
    ("v_mad_u32_u16", [0x1FFFE, 2, 1], 0x1FFFD),
    ("v_sad_u8", [0x01FF0203, 0x02000200, 1], 260),
    ("v_sad_u16", [0x00010100, 0x00030001, 1], 258),
    ("v_sad_u32", [3, 10, 1], 8),
    ("v_dot2_i32_i16", [0xFFFF0002, 0x00030004, 1], 6),
    ("v_dot2_u32_u16", [0xFFFF0002, 0x00010004, 1], 0x10008),
    ("v_dot4_i32_i8", [0xFF010203, 0x05010101, 1], 2),
    ("v_dot4_u32_u8", [0xFF010203, 0x01010101, 1], 262),
    ("v_dot8_i32_i4", [0xF0000021, 0x20000011, 1], 2),
    ("v_dot8_u32_u4", [0xF0000021, 0x20000011, 1], 34),
    ("v_cvt_pk_u16_u32", [0x12345, 7], 0x0007FFFF),
    ("v_cvt_pk_i16_i32", [0x12345, 0xFFF00000], 0x80007FFF),
    ("v_sat_pk_u8_i16", [0x0123FFFF], 0xFF00),
    ("v_med3_i16", [0xFFFF, 9, 4], 0xAABB0004),
    ("v_cvt_i32_f32", [single(3e9)], 0x7FFFFFFF),
    ("v_cvt_i32_f32", [single(np.nan)], 0),
    ("v_cvt_u32_f32", [single(-5)], 0),
    ("v_cvt_u32_f32", [single(np.inf)], 0xFFFFFFFF),
    ("v_cvt_flr_i32_f32", [single(-0.5)], -1),
    ("v_cvt_rpi_i32_f32", [single(-1.5)], -1),
    ("v_cvt_i16_f16", [half(-60000)], 0x8000),
    ("v_cvt_u16_f16", [half(2.9)], 2),
    ("v_cvt_pkrtz_f16_f32", [single(1e9), single(-2049.9)], halves(65504, -2048)),
    ("v_min_f32", [single(0.0), single(-0.0)], single(-0.0)),
    ("v_max_f32", [single(-0.0), single(0.0)], single(0.0)),
    ("v_max_f32", [single(np.nan), single(-3)], single(-3)),
    ("v_min_f32", [0x7F800001, single(1)], 0x7FC00001),
    ("v_med3_f32", [single(5), single(-1), single(2)], single(2)),
    ("v_med3_f32", [single(5), single(np.nan), single(2)], single(2)),
    ("v_fract_f32", [single(-1e-20)], 0x3F7FFFFF),
    ("v_frexp_mant_f32", [single(-12)], single(-0.75)),
    ("v_frexp_exp_i32_f32", [1], -148),
    ("v_mul_legacy_f32", [0, single(np.inf)], 0),
    ("v_rcp_f32", [1], single(np.inf)),
    ("v_rcp_f32", [single(2.0**127)], 0),
    ("v_fma_f16", [half(3), half(0.5), half(-4)], 0xAABB0000 | half(-2.5)),
    ("v_ldexp_f16", [half(3), 0xFFFF], half(1.5)),
    ("v_floor_f16", [half(-1.5)], half(-2)),
    ("v_fract_f16", [half(-1.25)], half(0.75)),
    ("v_max_f16", [half(-1), half(2)], half(2)),
    ("v_rcp_f16", [half(4)], half(0.25)),
    ("v_div_fixup_f16", [half(7), 0, half(-1)], 0xAABB0000 | half(-np.inf)),
    ("v_pk_fma_f16 neg_hi:[0,0,1]", [halves(2, 3), halves(4, 5), halves(1, 1)], halves(9, 14)),
    ("v_add_f32 clamp", [single(0.75), single(0.5)], single(1)),
    ("v_add_f32 clamp", [single(np.nan), 0], 0),
    (
        "v_fma_mix_f32 op_sel:[1,0,0] op_sel_hi:[1,0,1]",
        [halves(0, 3), single(2), half(1)],
        single(7),
    ),
    ("v_fma_mixhi_f16", [single(3), single(2), single(1)], half(7) << 16 | 0xCCDD),
]

# The same, with SCC afterwards, which starts as 1. A pair of registers has 64 bits.
SCALAR = [
    ("s_absdiff_i32 s20, s22, s24", [2, 9], 7, 1),
    ("s_abs_i32 s20, s22", [0x80000000], 0x80000000, 1),
    ("s_add_i32 s20, s22, s24", [0x7FFFFFFF, 1], 0x80000000, 1),
    ("s_sub_i32 s20, s22, s24", [0, 1], -1, 0),
    ("s_subb_u32 s20, s22, s24", [5, 5], -1, 1),
    ("s_lshl2_add_u32 s20, s22, s24", [0x40000001, 1], 5, 1),
    ("s_min_i32 s20, s22, s24", [3, 0xFFFFFFFF], -1, 0),
    ("s_bfm_b32 s20, s22, s24", [2, 3], 0x18, 1),
    ("s_bfe_i64 s[20:21], s[22:23], s24", [0xE << 40, 4 << 16 | 40], -2, 1),
    ("s_bfe_u32 s20, s22, s24", [0xF0, 4], 0, 0),
    ("s_bcnt0_i32_b64 s20, s[22:23]", [7 << 40], 61, 1),
    ("s_ff0_i32_b32 s20, s22", [0xFFFFFFFF], -1, 1),
    ("s_flbit_i32_i64 s20, s[22:23]", [1 << 40], 23, 1),
    ("s_brev_b64 s[20:21], s[22:23]", [1 << 62], 2, 1),
    ("s_bitreplicate_b64_b32 s[20:21], s22", [5], 0x33, 1),
    ("s_bitset1_b32 s20, s22", [33], OLD | 2, 1),
    ("s_bitcmp0_b64 s[22:23], s24", [1 << 40, 40], OLD, 0),
    ("s_pack_lh_b32_b16 s20, s22, s24", [0x11112222, 0x33334444], 0x33332222, 1),
    ("s_pack_hh_b32_b16 s20, s22, s24", [0x11112222, 0x33334444], 0x33331111, 1),
    ("s_nand_b32 s20, s22, s24", [0xFFFFFFFF, 0xFFFFFFFF], 0, 0),
    ("s_mov_b32 m0, 2; s_nop 0; s_movrels_b32 s20, s22", [1, 7], 7, 1),
    ("s_mov_b32 m0, 1; s_nop 0; s_movreld_b32 s22, 9; s_mov_b32 s20, s23", [1], 9, 1),
    ("s_cmovk_i32 s20, 0xfff0", [], -16, 1),
    ("s_cmpk_lt_u32 s22, 0xffff", [0x10000], OLD, 0),
    ("s_cmpk_gt_i32 s22, 0xffff", [0], OLD, 1),
]

# An atomic on a cell that holds 5, its operands, and what the cell holds then.
LOCAL_ATOMICS = [
    ("ds_rsub_rtn_u32", "9", 4),
    ("ds_inc_rtn_u32", "5", 0),
    ("ds_dec_rtn_u32", "3", 3),
    ("ds_min_rtn_i32", "-1", -1),
    ("ds_wrxchg_rtn_b32", "8", 8),
    ("ds_mskor_rtn_b32", "4 2", 3),
    ("ds_cmpst_rtn_b32", "5 9", 9),
    ("ds_max_rtn_f32", "2.0", single(2)),
    ("ds_add_rtn_f32", "2.0", single(2)),
]


def table():
    cases = {**BETWEEN_LANES, **WITHIN_LANES}
    for instruction, sources, result in VECTOR:
        name, _, modifiers = instruction.partition(" ")
        moves = "".join(f"v_mov_b32 v2{i}, {value}; " for i, value in enumerate(sources))
        operands = ", ".join(f"v2{i}" for i in range(len(sources)))
        cases[f"{moves}{name} %0, {operands} {modifiers}"] = result
    for instruction, sources, result, condition in SCALAR:
        words = [word for value in sources for word in (value % 2**32, value >> 32)]
        text = "".join(f"s_mov_b32 s{22 + i}, {word}; " for i, word in enumerate(words))
        text += f"s_mov_b32 s20, {OLD}; s_cmp_eq_u32 0, 0; {instruction}"
        cases[f"{text}; v_mov_b32 %0, s20"] = result
        cases[f"{text}; s_cselect_b32 s20, 1, 0; v_mov_b32 %0, s20"] = condition
    for name, sources, result in LOCAL_ATOMICS:
        text = "v_mov_b32 v22, 5; ds_write_b32 %4, v22; "
        text += "".join(f"v_mov_b32 v2{i}, {value}; " for i, value in enumerate(sources.split()))
        text += f"{name} %0, %4, {'v20, v21' if ' ' in sources else 'v20'}{WAIT}"
        cases[text] = 5
        cases[f"{text}; ds_read_b32 %0, %4{WAIT}"] = result

    # Flat addresses reach local, private and global memory.
    for aperture, offset in [("shared", "%4"), ("private", "%5")]:
        text = (
            f"s_mov_b64 s[20:21], src_{aperture}_base; v_mov_b32 v21, s21; v_mov_b32 v20, {offset}"
        )
        text += f"; flat_store_dword v[20:21], %1{WAIT}; "
        text += "ds_read_b32 %0, %4" if aperture == "shared" else "scratch_load_dword %0, %5, off"
        cases[text + WAIT] = A
    cases[f"flat_load_sshort %0, %6 offset:2{WAIT}"] = (A >> 16 ^ 0x8000) - 0x8000
    return cases


TABLE_KERNEL = """
#define CASE(number, text) {                                                                   \\
    uint result = OLD;                                                                         \\
    __asm__ volatile(text : "+&v"(result)                                                      \\
        : "v"(a), "v"(b), "v"(lane), "v"(cells + lane), "v"(&own), "v"(data + lane) : "memory",\\
          "v20", "v21", "v22", "a0", "a1", "s20", "s21", "s22", "s23", "s24", "s25", "scc");   \\
    data[(number + 2) * 64 + lane] = result; }
__kernel void run(__global uint *data) {
    __local uint cells[64];
    uint own, lane = get_local_id(0), a = data[lane], b = data[64 + lane];
"""

# Rows 0 and 1 are the operands.
ARITHMETIC_KERNEL = """
__kernel void run(__global REAL *data) {
    size_t i = get_global_id(0), n = get_global_size(0);
    REAL a = data[i], b = data[n + i];
    data[i] = FIRST;
    data[n + i] = SECOND;
}
"""


def hard_operands(real, count):
    """Every pair of edge values, then random bits, then quotients near each end of the range."""
    info, generator = np.finfo(real), np.random.default_rng(2)
    edges = [0, info.smallest_subnormal, info.tiny, 1, 2, 3, 1 / info.tiny, info.max, np.inf]
    edges = np.array([*edges, np.nan], real)
    edges = np.concatenate([edges, np.nextafter(edges, real(0)), -np.nextafter(edges, info.max)])
    pairs = np.array(list(itertools.product(edges, edges)), real).T
    operands = (
        np.frombuffer(generator.bytes(2 * count * info.bits // 8), real).reshape(2, -1).copy()
    )
    for part, end in enumerate([info.tiny / 2**10, info.max / 4], 1):
        operands[0, part::4] = operands[1, part::4] * (end * generator.uniform(0, 8, count // 4))
    operands[:, : pairs.shape[1]] = pairs
    return operands


class Instructions(harness.KgenTest):
    def test_each_gives_the_manual_s_result(self):
        cases = table()
        lines = (f'CASE({i}, "{text}")'.replace(";", r"\n") for i, text in enumerate(cases))
        source = f"#define OLD {OLD}u{TABLE_KERNEL}{' '.join(lines)} }}"
        data = np.zeros((len(cases) + 2, 64), np.uint32)
        data[:2] = A, B
        found = gfx942.launch(gfx942.compile_source(source, self.folder / "k"), "run", data)
        for (text, expected), row in zip(cases.items(), found[2:], strict=True):
            with self.subTest(text):
                np.testing.assert_array_equal(row, np.asarray(expected) % 2**32)

    def arithmetic(self, first, second, operands, seeds):
        real = "float" if operands.dtype == np.float32 else "double"
        macros = f"#define REAL {real}\n#define FIRST {first}\n#define SECOND {second}"
        code = gfx942.compile_source(macros + ARITHMETIC_KERNEL, self.folder / "k")
        groups = operands.shape[1] // 256
        return [gfx942.launch(code, "run", operands, groups, 256, seed=seed) for seed in seeds]

    @np.errstate(all="ignore")
    def test_division_and_square_root_are_correctly_rounded_whatever_the_seed(self):
        for real in np.float32, np.float64:
            operands = hard_operands(real, 2**16)
            expected = np.array([operands[0] / operands[1], np.sqrt(operands[1])])
            for found in self.arithmetic("a / b", "sqrt(b)", operands, range(3)):
                np.testing.assert_array_equal(found, expected)
                signs = np.signbit(found) == np.signbit(expected)
                self.assertTrue(np.all(signs | np.isnan(expected)))

    def test_approximations_move_with_the_seed_and_stay_within_one_ulp(self):
        operands = np.random.default_rng(3).uniform(0.1, 9, (2, 1024)).astype(np.float32)
        a, b = operands.astype(float)
        for first, second, exact in [
            ("rcp", "sqrt", [1 / a, np.sqrt(b)]),
            ("exp2", "log", [np.exp2(a), np.log2(b)]),
        ]:
            calls = f"__builtin_amdgcn_{first}f(a)", f"__builtin_amdgcn_{second}f(b)"
            one, other = self.arithmetic(*calls, operands, [1, 2])
            self.assertGreater(np.mean(one != other, axis=1).min(), 0.2)
            ulps = np.abs(one - exact) / np.spacing(np.abs(np.float32(exact)))
            self.assertTrue(0.5 < ulps.max() <= 1)


if __name__ == "__main__":
    harness.main()
