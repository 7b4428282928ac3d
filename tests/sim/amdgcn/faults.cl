/* Kernels with one fault each, and some that come close to a fault and must run. Each is launched
 * as one group of 128 work-items. */

#define KERNEL(name) __kernel void name(__global uint *data, __global uint *fresh)
#define ID ((uint)get_local_id(0))

/* Runs instructions, and stores v20, which starts as 0. They may use v20 to v23 and s20 to s23. */
#define ASSEMBLY(name, text)                                                              \
    KERNEL(name)                                                                          \
    {                                                                                     \
        __local uint cells[128];                                                          \
        __asm__ volatile("v_mov_b32 v20, 0\n" text "\n global_store_dword %0, v20, off"   \
                         :                                                                \
                         : "v"(data + ID), "s"(data), "v"(cells + ID)                     \
                         : "v20", "v21", "v22", "v23", "s20", "s21", "s22", "s23", "vcc", \
                           "memory");                                                     \
    }

#define LOAD(register) "global_load_dword " register ", %0, off\n"
#define LOCAL_LOAD(register) "ds_write_b32 %2, v20\n ds_read_b32 " register ", %2\n"
#define SCALAR_LOAD(register) "s_load_dword " register ", %1, 0\n"

ASSEMBLY(unknown_instruction, "v_cubeid_f32 v20, v20, v20, v20")
ASSEMBLY(unknown_modifier, "v_add_f32_e64 v20, v20, v20 mul:2")
ASSEMBLY(unknown_operand, "s_mov_b32 s20, ttmp0")
ASSEMBLY(no_instruction, ".long 0xffffffff")
ASSEMBLY(unallocated_register, "v_mov_b32 v200, 0")
ASSEMBLY(unallocated_accumulator, "v_accvgpr_write_b32 a100, 0")
ASSEMBLY(jump_into_literal, "s_branch 1\n s_mov_b32 s20, 0x12345")
ASSEMBLY(index_past_registers, "s_set_gpr_idx_on 64, gpr_idx(DST)\n v_mov_b32 v20, 0")
ASSEMBLY(index_past_scalars, "s_mov_b32 m0, 90\n s_movreld_b32 s20, 0")
ASSEMBLY(read_past_registers, "s_set_gpr_idx_on 64, gpr_idx(SRC0)\n v_mov_b32 v20, v20")
ASSEMBLY(misaligned_atomic, "global_atomic_add %0, v20, off offset:2")

ASSEMBLY(load_not_awaited, LOAD("v20"))
ASSEMBLY(later_load_not_awaited, LOAD("v21") LOAD("v20") "s_waitcnt vmcnt(1)")
ASSEMBLY(wrong_counter, LOAD("v20") "s_waitcnt lgkmcnt(0)")
ASSEMBLY(overwritten_before_arrival, LOAD("v21") "v_mov_b32 v21, 0")
ASSEMBLY(local_load_not_awaited, LOCAL_LOAD("v20") "s_waitcnt vmcnt(0)")
ASSEMBLY(scalar_loads_overtake,
         SCALAR_LOAD("s20") SCALAR_LOAD("s21") "s_waitcnt lgkmcnt(1)\n v_mov_b32 v20, s20")
ASSEMBLY(scalar_load_overtakes_local, LOCAL_LOAD("v20") SCALAR_LOAD("s21") "s_waitcnt lgkmcnt(1)")
ASSEMBLY(sound_earlier_load, LOAD("v20") LOAD("v21") "s_waitcnt vmcnt(1)")
ASSEMBLY(sound_loads_in_order, LOAD("v20") LOAD("v20") "s_waitcnt vmcnt(0)")

/* v23 and s23 are never written. */
ASSEMBLY(unwritten_register, "v_add_f32 v20, v23, v20")
ASSEMBLY(unwritten_scalar, "s_add_u32 s20, s23, 1\n v_mov_b32 v20, s20")
ASSEMBLY(unwritten_half, "v_lshl_or_b32 v20, v23, 16, 5")
ASSEMBLY(unwritten_comparison, "v_cmp_eq_u32 vcc, 12345, v23\n v_cndmask_b32 v20, 0, 1, vcc")
ASSEMBLY(unwritten_mask, "v_cmp_eq_u32 vcc, 12345, v23\n s_and_saveexec_b64 s[20:21], vcc")
ASSEMBLY(unwritten_condition, "s_cmp_eq_u32 s23, 12345\n s_cbranch_scc0 0")
ASSEMBLY(unwritten_address, "global_load_dword v21, v23, %1")
ASSEMBLY(unwritten_lane, "v_writelane_b32 v23, 1, 0\n v_mov_b32_dpp v20, v23 row_mirror")
ASSEMBLY(sound_shifted_out, "v_lshl_or_b32 v21, v23, 16, 5\n v_and_b32 v20, 0xffff, v21")
ASSEMBLY(sound_not_selected, "s_mov_b64 vcc, 0\n v_cndmask_b32 v20, v20, v23, vcc")
ASSEMBLY(sound_low_word, "v_mov_b32 v22, 1\n v_mad_u64_u32 v[20:21], vcc, 2, 3, v[22:23]")
ASSEMBLY(sound_merged_mask, "s_or_b64 vcc, s[22:23], exec\n v_cndmask_b32 v20, 0, 1, vcc")

KERNEL(past_the_buffer)
{
    data[ID + 129] = 1;
}

KERNEL(past_local_memory)
{
    volatile __local uint cells[100];
    cells[ID] = 1;
}

KERNEL(past_private_memory)
{
    volatile uint cells[100];
    cells[ID] = 1;
}

KERNEL(unwritten_global)
{
    if (ID != 70)
        fresh[ID] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[ID] = fresh[ID ^ 1] + 1;
}

KERNEL(unwritten_local)
{
    __local uint cells[129];
    cells[ID] = data[ID];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[ID] = cells[ID + 1] * 3;
}

KERNEL(sound_byte_among_unwritten)
{
    *(volatile __global uchar *)(fresh + ID) = 7;
    data[ID] = *(volatile __global uint *)(fresh + ID) & 0xff;
}

KERNEL(race)
{
    volatile __local uint cells[128];
    cells[ID] = 1;
    if (ID == 3)
        (void)cells[100];
}

KERNEL(barrier_without_a_lane)
{
    if (ID != 77)
        barrier(CLK_LOCAL_MEM_FENCE);
}

KERNEL(barrier_without_a_wave)
{
    if (ID < 64)
        barrier(CLK_LOCAL_MEM_FENCE);
}

KERNEL(endless)
{
    while (*(volatile __global uint *)data == 0)
        continue;
}

KERNEL(trap)
{
    if (ID == 9)
        __builtin_trap();
}

KERNEL(order_of_waves)
{
    data[ID] = atomic_inc(data + 128);
}
