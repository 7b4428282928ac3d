/* The tables of memory instructions, and their operands. */
#include "tools/sim/amdgcn/memory.h"
#include "tools/sim/amdgcn/syntax.h"
#include "tools/sim/amdgcn/vector.h"

#include <math.h>

static double float_in(uint64_t bits, unsigned size)
{
    amd_number number = {bits};
    return size == sizeof(float) ? number.single : number.wide;
}

#define COMBINE(name, result)                                                            \
    static uint64_t name(uint64_t old, uint64_t operand, uint64_t second, unsigned size) \
    {                                                                                    \
        (void)second, (void)size;                                                        \
        return result;                                                                   \
    }
COMBINE(subtract_from, operand - old)
COMBINE(mask_and_or, (old & ~operand) | second)
COMBINE(min_float,
        isnan(float_in(old, size)) || float_in(operand, size) < float_in(old, size) ? operand : old)
COMBINE(max_float,
        isnan(float_in(old, size)) || float_in(operand, size) > float_in(old, size) ? operand : old)

#define ATOMICS(narrow, wide, combine) \
    {narrow, AMD_ATOMIC, 4, combine, 0}, {wide, AMD_ATOMIC, 8, combine, 0}
#define FLAT_ATOMICS(name, combine) ATOMICS("atomic_" name, "atomic_" name "_x2", combine)
#define LOCAL_ATOMICS(name, combine) ATOMICS(name "32", name "64", combine)
#define PLAIN(name, transfer, bytes) {name, AMD_##transfer, bytes, NULL, 0}

/* After global_, scratch_ or flat_. Loads that keep half a register are left out: with SRAM ECC
 * they do not, so compilers avoid them. */
static const amd_memory_row flat_rows[] = {
    PLAIN("load_dword", LOAD, 4),
    PLAIN("load_dwordx2", LOAD, 8),
    PLAIN("load_dwordx3", LOAD, 12),
    PLAIN("load_dwordx4", LOAD, 16),
    PLAIN("load_ubyte", LOAD, 1),
    PLAIN("load_sbyte", LOAD_SIGNED, 1),
    PLAIN("load_ushort", LOAD, 2),
    PLAIN("load_sshort", LOAD_SIGNED, 2),
    PLAIN("store_dword", STORE, 4),
    PLAIN("store_dwordx2", STORE, 8),
    PLAIN("store_dwordx3", STORE, 12),
    PLAIN("store_dwordx4", STORE, 16),
    PLAIN("store_byte", STORE, 1),
    PLAIN("store_byte_d16_hi", STORE_UPPER, 1),
    PLAIN("store_short", STORE, 2),
    PLAIN("store_short_d16_hi", STORE_UPPER, 2),
    FLAT_ATOMICS("swap", sim_atomic_exchange),
    FLAT_ATOMICS("cmpswap", sim_atomic_compare_exchange),
    FLAT_ATOMICS("add", sim_atomic_add),
    FLAT_ATOMICS("sub", sim_atomic_subtract),
    FLAT_ATOMICS("smin", sim_atomic_min_signed),
    FLAT_ATOMICS("smax", sim_atomic_max_signed),
    FLAT_ATOMICS("umin", sim_atomic_min_unsigned),
    FLAT_ATOMICS("umax", sim_atomic_max_unsigned),
    FLAT_ATOMICS("and", sim_atomic_and),
    FLAT_ATOMICS("or", sim_atomic_or),
    FLAT_ATOMICS("xor", sim_atomic_xor),
    FLAT_ATOMICS("inc", sim_atomic_increment),
    FLAT_ATOMICS("dec", sim_atomic_decrement),
    ATOMICS("atomic_add_f32", "atomic_add_f64", sim_atomic_add_float),
    {"atomic_min_f64", AMD_ATOMIC, 8, min_float, 0},
    {"atomic_max_f64", AMD_ATOMIC, 8, max_float, 0},
};

/* After ds_, and without the _rtn of an atomic that returns the old value. */
static const amd_memory_row local_rows[] = {
    PLAIN("read_b32", LOAD, 4),
    PLAIN("read_b64", LOAD, 8),
    PLAIN("read_b96", LOAD, 12),
    PLAIN("read_b128", LOAD, 16),
    PLAIN("read_u8", LOAD, 1),
    PLAIN("read_i8", LOAD_SIGNED, 1),
    PLAIN("read_u16", LOAD, 2),
    PLAIN("read_i16", LOAD_SIGNED, 2),
    {"read2_b32", AMD_LOAD, 4, NULL, 1},
    {"read2_b64", AMD_LOAD, 8, NULL, 1},
    {"read2st64_b32", AMD_LOAD, 4, NULL, 64},
    {"read2st64_b64", AMD_LOAD, 8, NULL, 64},
    PLAIN("write_b32", STORE, 4),
    PLAIN("write_b64", STORE, 8),
    PLAIN("write_b96", STORE, 12),
    PLAIN("write_b128", STORE, 16),
    PLAIN("write_b8", STORE, 1),
    PLAIN("write_b8_d16_hi", STORE_UPPER, 1),
    PLAIN("write_b16", STORE, 2),
    PLAIN("write_b16_d16_hi", STORE_UPPER, 2),
    {"write2_b32", AMD_STORE, 4, NULL, 1},
    {"write2_b64", AMD_STORE, 8, NULL, 1},
    {"write2st64_b32", AMD_STORE, 4, NULL, 64},
    {"write2st64_b64", AMD_STORE, 8, NULL, 64},
    LOCAL_ATOMICS("wrxchg_b", sim_atomic_exchange),
    LOCAL_ATOMICS("cmpst_b", sim_atomic_compare_exchange),
    LOCAL_ATOMICS("add_u", sim_atomic_add),
    LOCAL_ATOMICS("sub_u", sim_atomic_subtract),
    LOCAL_ATOMICS("rsub_u", subtract_from),
    LOCAL_ATOMICS("min_i", sim_atomic_min_signed),
    LOCAL_ATOMICS("max_i", sim_atomic_max_signed),
    LOCAL_ATOMICS("min_u", sim_atomic_min_unsigned),
    LOCAL_ATOMICS("max_u", sim_atomic_max_unsigned),
    LOCAL_ATOMICS("and_b", sim_atomic_and),
    LOCAL_ATOMICS("or_b", sim_atomic_or),
    LOCAL_ATOMICS("xor_b", sim_atomic_xor),
    LOCAL_ATOMICS("mskor_b", mask_and_or),
    LOCAL_ATOMICS("inc_u", sim_atomic_increment),
    LOCAL_ATOMICS("dec_u", sim_atomic_decrement),
    LOCAL_ATOMICS("add_f", sim_atomic_add_float),
    LOCAL_ATOMICS("min_f", min_float),
    LOCAL_ATOMICS("max_f", max_float),
};

static amd_operand take_data(amd_line *line, unsigned bytes)
{
    amd_operand data = amd_take_registers(line, AMD_NONE, true);
    if (!line->problem && data.words != (bytes + 3) / 4)
        amd_object_to(line, "operand", line->tokens[line->next - 1]);
    return data;
}

/* One or two vector registers, or "off". */
static amd_operand take_address(amd_line *line)
{
    amd_operand address = amd_take_operand(line, AMD_NONE);
    if (!line->problem && address.words && (address.first < AMD_VECTOR || address.words > 2))
        amd_object_to(line, "operand", line->tokens[line->next - 1]);
    return address;
}

/* These choose a scope, and every access here has the widest. */
static void take_cache_policy(amd_line *line)
{
    static const char *const names[] = {"sc0", "sc1", "nt", "glc"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        amd_take_modifier(line, names[i]);
}

static bool decode_flat(amd_line *line, amd_instruction *in, const char *name)
{
    const amd_memory_row *row = in->row = AMD_FIND_ROW(flat_rows, name);
    if (!row)
        return false;
    amd_operand *sources = in->source[0];
    if (row->transfer < AMD_STORE ||
        (row->transfer == AMD_ATOMIC && amd_take_modifier(line, "sc0")))
        in->target[0] = take_data(line, row->bytes);
    sources[AMD_ADDRESS] = take_address(line);
    if (row->combine == sim_atomic_compare_exchange) {
        sources[AMD_DATA] = take_data(line, 2 * row->bytes);
        sources[AMD_DATA].words /= 2;
        sources[AMD_COMPARAND] = sources[AMD_DATA];
        sources[AMD_COMPARAND].first += sources[AMD_DATA].words;
    } else if (row->transfer >= AMD_STORE) {
        sources[AMD_DATA] = take_data(line, row->bytes);
    }
    if (in->segment != AMD_FLAT)
        sources[AMD_BASE] = amd_take_scalar(line, AMD_NONE);
    in->immediate[0] = (int32_t)amd_take_number(line, "offset", 0);
    in->follows = amd_queue_byte(AMD_MEMORY_QUEUE);
    take_cache_policy(line);
    return true;
}

static bool decode_local(amd_line *line, amd_instruction *in, const char *name)
{
    const char *returns = strstr(name, "_rtn");
    if (returns)
        name =
            job_format(line->job, "%.*s%s", (int)(returns - name), name, returns + strlen("_rtn"));
    const amd_memory_row *row = in->row = AMD_FIND_ROW(local_rows, name);
    if (!row)
        return false;
    amd_operand *sources = in->source[0];
    in->parts = row->pair_stride ? AMD_PARTS : 1;
    if (row->transfer < AMD_STORE || returns)
        in->target[0] = take_data(line, in->parts * row->bytes);
    sources[AMD_ADDRESS] = take_address(line);
    if (row->combine == sim_atomic_compare_exchange)
        sources[AMD_COMPARAND] = take_data(line, row->bytes);
    for (unsigned part = 0; part < in->parts; part++) {
        if (row->transfer >= AMD_STORE)
            in->source[part][AMD_DATA] = take_data(line, row->bytes);
        const char *offset = !row->pair_stride ? "offset" : part ? "offset1" : "offset0";
        long scale = row->pair_stride ? row->pair_stride * row->bytes : 1;
        in->immediate[part] = (int32_t)(amd_take_number(line, offset, 0) * scale);
    }
    if (row->combine == mask_and_or)
        sources[AMD_COMPARAND] = take_data(line, row->bytes);
    in->follows = amd_queue_byte(AMD_LOCAL_QUEUE);
    return true;
}

/* The target's registers give the size. */
static bool decode_scalar_load(amd_line *line, amd_instruction *in, const char *name)
{
    (void)name;
    in->target[0] = amd_take_registers(line, AMD_NONE, false);
    in->source[0][AMD_BASE] = amd_take_scalar(line, AMD_U64);
    in->source[0][AMD_ADDRESS] = amd_take_scalar(line, AMD_U32);
    in->immediate[0] = (int32_t)amd_take_number(line, "offset", 0);
    take_cache_policy(line);
    return true;
}

static bool decode_cache_control(amd_line *line, amd_instruction *in, const char *name)
{
    (void)in, (void)name;
    take_cache_policy(line);
    return true;
}

bool amd_decode_memory(amd_line *line, amd_instruction *in)
{
    static const struct {
        const char *prefix;
        bool (*decode)(amd_line *line, amd_instruction *in, const char *name);
        amd_execute *execute;
        unsigned segment;
    } kinds[] = {
        {"global_", decode_flat, amd_access_memory, SIM_GLOBAL},
        {"scratch_", decode_flat, amd_access_memory, SIM_PRIVATE},
        {"flat_", decode_flat, amd_access_memory, AMD_FLAT},
        {"ds_", decode_local, amd_access_memory, SIM_LOCAL},
        {"s_load_dword", decode_scalar_load, amd_load_scalars, SIM_GLOBAL},
        {"buffer_inv", decode_cache_control, amd_control_caches, SIM_GLOBAL},
        {"buffer_wbl2", decode_cache_control, amd_control_caches, SIM_GLOBAL},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *name = amd_after(line->mnemonic, kinds[i].prefix);
        if (!name)
            continue;
        in->execute = kinds[i].execute;
        in->segment = kinds[i].segment;
        return kinds[i].decode(line, in, name);
    }
    return false;
}
