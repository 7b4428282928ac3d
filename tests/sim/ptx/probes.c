#include "tests/sim/ptx/probes.h"

#include "tests/sim/ptx/edges.h"
#include "tools/sim/core/approximate.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { CELL_BYTES = 16, EXACT_PAIRS = 40, APPROXIMATE_PAIRS = 12 };

/* The letters of a form's results, and of those sources that a probe must supply. */
typedef struct {
    char results[PTX_SYNTAX_BYTES], sources[PTX_SYNTAX_BYTES];
} operands;

static operands operands_of(const ptx_form *form)
{
    operands o = {0};
    char *end = o.results;
    for (const char *at = form->syntax; *at; at++)
        if (*at == '=')
            end = o.sources;
        else if (isalpha((unsigned char)*at) && !strchr("alw", *at))
            *end++ = *at;
    return o;
}

static bool starts(const ptx_form *form, const char *prefix)
{
    return strncmp(form->mnemonic, prefix, strlen(prefix)) == 0;
}

/* Values -------------------------------------------------------------------------------------- */

/* Warps split in different ways. A shuffle from outside the mask would be undefined. */
static uint64_t member_mask(const ptx_form *form, unsigned thread)
{
    static const uint32_t parts[] = {UINT32_MAX, 0x0000FFFF, 0x11111111, 0x80000001};
    uint32_t part = starts(form, "shfl") || starts(form, "bar")
                        ? UINT32_MAX
                        : parts[thread / 32 % COUNT_OF(parts)];
    return part >> thread % 32 & 1 ? part : ~part;
}

static uint64_t source_value(const ptx_form *form, const char *sources, unsigned index,
                             unsigned thread, unsigned paired)
{
    if (form->row->role == PTX_COLLECTIVE && !sources[index + 1])
        return member_mask(form, thread);
    if (starts(form, "shfl") && index == 2)
        return (thread / 32 % 2 ? sim_hash(thread / 32) : thread / 32 % 4 ? 31 : 0) & 0x1F1F;
    if (starts(form, "vote") && thread / 128 % 4 < 2)
        return thread / 128 % 4;
    if (starts(form, "match"))
        return (sim_hash(thread) & 0x100000003);
    if (starts(form, "nanosleep"))
        return thread;
    return edge_value(ptx_operand_type(form, sources[index]), thread, index + starts(form, "atom"),
                      paired);
}

unsigned probe_fill(const ptx_form *form, probe_row rows[PROBE_MOST_THREADS])
{
    const operands o = operands_of(form);
    bool atomic = starts(form, "atom"), moves = !atomic && strchr(form->syntax, 'a');
    bool several = atomic || (!moves && strlen(o.sources) > 1);
    unsigned paired = !several ? 0 : form->row->estimate ? APPROXIMATE_PAIRS : EXACT_PAIRS;
    unsigned threads = form->row->estimate             ? 128 + 64 * several
                       : several                       ? PROBE_MOST_THREADS
                       : moves || starts(form, "cvta") ? PROBE_GROUP_THREADS
                                                       : 512;
    for (unsigned thread = 0; thread < threads; thread++) {
        probe_row *row = &rows[thread];
        *row = (probe_row){.cell = {sim_hash(~thread), sim_hash(thread)}};
        for (unsigned i = 0; o.sources[i]; i++)
            row->values[i] = source_value(form, o.sources, i, thread, paired);
        if (atomic)
            row->cell[0] = edge_value(form->type, thread, 0, paired);
    }
    return threads;
}

static uint64_t with_one_nan(uint64_t bits, const ptx_type *type)
{
    if (type->kind != PTX_REAL)
        return bits;
    unsigned width = type->paired ? 16 : type->bits;
    uint64_t magnitude = UINT64_MAX >> (65 - width);
    uint64_t infinity = width == 16 ? 0x7C00 : width == 32 ? 0x7F800000 : 0x7FF0000000000000;
    for (unsigned shift = 0; shift < type->bits; shift += width)
        if ((bits >> shift & magnitude) > infinity)
            bits |= (2 * magnitude + 1) << shift;
    return bits;
}

void probe_canonicalise(const ptx_form *form, probe_row *rows, unsigned threads)
{
    bool copies =
        starts(form, "ld") || starts(form, "st") || starts(form, "mov") || starts(form, "selp");
    bool open = strstr(form->mnemonic, "f64") || starts(form, "atom") || starts(form, "neg") ||
                starts(form, "abs");
    if (copies || !open)
        return;
    const ptx_type *type = ptx_operand_type(form, operands_of(form).results[0]);
    for (unsigned thread = 0; thread < threads; thread++) {
        uint64_t *computed = starts(form, "atom") ? rows[thread].cell : rows[thread].values;
        *computed = with_one_nan(*computed, type);
    }
}

/* Kernels ------------------------------------------------------------------------------------- */

void probe_write_header(FILE *ptx)
{
    fputs(".version 8.6\n.target sm_90\n.address_size 64\n", ptx);
    fprintf(ptx, ".const .align 16 .u64 constants[%d] = {1", PROBE_TABLE_BYTES / 8);
    for (unsigned i = 1; i < PROBE_TABLE_BYTES / 8; i++)
        fprintf(ptx, ", 0x%" PRIx64, sim_hash(i));
    fputs("};\n"
          ".func (.param .b32 result) odd_part(.param .b32 number) {\n"
          "  .reg .b32 %n, %bit; .reg .pred %p; ld.param.b32 %n, [number];\n"
          "  again: and.b32 %bit, %n, 1; setp.eq.b32 %p, %bit, 1; @%p bra done;\n"
          "  shr.u32 %n, %n, 1; bra again;\n"
          "  done: st.param.b32 [result], %n; ret;\n}\n",
          ptx);
}

/* Registers are %sN and %dN for sources and results. Those of 8 bits have 16. */
static unsigned declare(FILE *ptx, const ptx_form *form, char name, unsigned index, char letter)
{
    unsigned bits = ptx_operand_type(form, letter)->bits;
    bits = bits == 8 ? 16 : bits;
    if (bits == 1)
        fprintf(ptx, "  .reg .pred %%%c%u;\n", name, index);
    else
        fprintf(ptx, "  .reg .b%u %%%c%u;\n", bits, name, index);
    return bits;
}

static void load_sources(FILE *ptx, const ptx_form *form, const char *letters)
{
    for (unsigned i = 0; letters[i]; i++) {
        unsigned bits = declare(ptx, form, 's', i, letters[i]);
        if (bits == 1)
            fprintf(ptx, "  ld.global.b32 %%w, [%%in+%u]; setp.ne.b32 %%s%u, %%w, 0;\n", 8 * i, i);
        else
            fprintf(ptx, "  ld.global.b%u %%s%u, [%%in+%u];\n", bits, i, 8 * i);
        if (letters[i] == 'c')
            fputs(starts(form, "add") ? "  add.cc.u32 %w, %w, -1;\n" : "  sub.cc.u32 %w, 0, %w;\n",
                  ptx);
    }
}

static void store_results(FILE *ptx, const ptx_form *form, const char *letters)
{
    for (unsigned i = 0; letters[i]; i++) {
        unsigned bits = ptx_operand_type(form, letters[i])->bits;
        if (letters[i] == 'c')
            fprintf(ptx, "  %.3sc.u32 %%w, 0, 0;\n", form->mnemonic);
        else if (bits == 1)
            fprintf(ptx, "  selp.b32 %%w, 1, 0, %%d%u;\n", i);
        if (bits == 1)
            fprintf(ptx, "  st.global.b32 [%%out+%u], %%w;\n", 8 * i);
        else
            fprintf(ptx, "  st.global.b%u [%%out+%u], %%d%u;\n", bits == 8 ? 16 : bits, 8 * i, i);
    }
}

static void write_instruction(FILE *ptx, const ptx_form *form, const char *address)
{
    fprintf(ptx, "  %s ", form->mnemonic);
    char name = 'd';
    unsigned index = 0;
    for (const char *at = form->syntax; *at; at++) {
        if (*at == '=') {
            fputs(index > 0 && at[1] ? ", " : "", ptx);
            name = 's';
            index = 0;
        } else if (*at == 'a') {
            fprintf(ptx, "[%s]", address);
        } else if (!isalpha((unsigned char)*at)) {
            fputc(*at, ptx);
        } else if (*at != 'c') {
            fprintf(ptx, "%%%c%u", name, index++);
        }
    }
    fputs(";\n", ptx);
}

/* Memory -------------------------------------------------------------------------------------- */

static const char *const space_names[] = {"", ".global", ".shared", ".local", ".const", ".param"};

/* Points %a at the thread's cell, and fills the cell if it can be written. Generic addresses lead
 * to each space that the form may use, by turns. */
static void prepare_cell(FILE *ptx, const ptx_form *form)
{
    static const char shared_or_global[] =
        "mov.u64 %a, tile; mad.wide.u32 %a, %t, 16, %a; cvta.shared.u64 %a, %a;\n"
        "  add.u64 %x, %out, 32; and.b32 %w, %t, 1; setp.eq.b32 %p, %w, 0;\n"
        "  selp.b64 %a, %a, %x, %p;";
    static const char *const addresses[] = {
        [PTX_GENERIC] = shared_or_global,
        [PTX_GLOBAL] = "add.u64 %a, %out, 32;",
        [PTX_SHARED] = "mov.u64 %a, tile; mad.wide.u32 %a, %t, 16, %a;",
        [PTX_LOCAL] = "mov.u64 %a, frame;",
        [PTX_CONST] = "mov.u64 %a, constants; mad.wide.u32 %a, %t, 16, %a;",
        [PTX_PARAM] = "mov.u64 %a, table; mad.wide.u32 %a, %t, 16, %a;"};
    bool read_only = strstr(form->mnemonic, ".nc");
    fprintf(ptx, "  %s\n", read_only ? "add.u64 %a, %in, 32;" : addresses[form->space]);
    if (form->space == PTX_GENERIC && !form->ordered && !starts(form, "atom"))
        fputs("  mov.u64 %x, frame; cvta.local.u64 %x, %x; setp.lt.u32 %p, %t, 20; selp.b64 %a, "
              "%x, %a, %p;\n",
              ptx);
    if (form->space < PTX_CONST && !read_only)
        fprintf(ptx, "  ld.global.v2.b64 {%%x, %%y}, [%%in+32]; st%s.v2.b64 [%%a], {%%x, %%y};\n",
                space_names[form->space]);
}

static void write_access(FILE *ptx, const ptx_form *form)
{
    unsigned size = form->type->bits / 8 * form->elements;
    prepare_cell(ptx, form);
    fprintf(ptx, "  and.b32 %%w, %%t, %u; mad.wide.u32 %%x, %%w, %u, %%a;\n",
            starts(form, "atom") ? 0 : CELL_BYTES / size - 1, size);
    write_instruction(ptx, form, "%x");
    if (!starts(form, "ld"))
        fprintf(ptx, "  ld%s.v2.b64 {%%x, %%y}, [%%a]; st.global.v2.b64 [%%out+32], {%%x, %%y};\n",
                space_names[form->space]);
}

static void write_address_conversion(FILE *ptx, const ptx_form *form)
{
    const char *space = space_names[form->space];
    prepare_cell(ptx, form);
    fprintf(ptx, "  cvta%s.u64 %%a, %%a;\n", space);
    if (starts(form, "cvta.to"))
        fprintf(ptx, "  %s %%a, %%a; ld%s.b64 %%d0, [%%a+8];\n", form->mnemonic, space);
    else
        fputs("  ld.b64 %d0, [%a+8];\n", ptx);
}

/* Only a function can read what st.param wrote. */
static void write_receiver(FILE *ptx, const ptx_form *form, size_t number)
{
    const char *shape = form->mnemonic + strlen("st.param");
    const char *values = form->elements == 1   ? "%v0"
                         : form->elements == 2 ? "{%v0, %v1}"
                                               : "{%v0, %v1, %v2, %v3}";
    fprintf(ptx,
            ".func receive_%zu(.param .b64 to, .param .align 16 .b8 given[%u]) {\n"
            "  .reg .b64 %%to; .reg .b%u %%v<4>; ld.param.b64 %%to, [to];\n"
            "  ld.param%s %s, [given]; st.global%s [%%to], %s; ret;\n}\n",
            number, form->type->bits / 8 * form->elements,
            form->type->bits < 16 ? 16 : form->type->bits, shape, values, shape, values);
}

static void write_passing(FILE *ptx, const ptx_form *form, size_t number)
{
    fprintf(ptx, "  { .param .b64 to; .param .align 16 .b8 given[%u]; st.param.b64 [to], %%out;\n",
            form->type->bits / 8 * form->elements);
    write_instruction(ptx, form, "given");
    fprintf(ptx, "  call.uni receive_%zu, (to, given); }\n", number);
}

/* Control ------------------------------------------------------------------------------------- */

/* Each leaves its result in %w, and '?' stands for the mnemonic. */
static const struct {
    const char *prefix, *text;
} control_probes[] = {
    {"bra.uni", "mov.b32 %w, 5; setp.lt.u32 %p, %g, 3; @%p ? done; mov.b32 %w, %t; done:"},
    {"bra",
     "mov.b32 %w, 1; again: mad.lo.u32 %w, %w, 3, %t; setp.gt.u32 %p, %w, 999; @!%p ? again;"},
    {"brx", "rem.u32 %w, %t, 3; targets: .branchtargets one, two, done; ? %w, targets;\n"
            "  two: add.u32 %w, %w, 10; one: add.u32 %w, %w, 100; done:"},
    {"call",
     "{ .param .b32 number; .param .b32 result; add.u32 %w, %t, 1; st.param.b32 [number], %w;\n"
     "  ? (result), odd_part, (number); ld.param.b32 %w, [result]; }"},
    {"ret", "setp.lt.u32 %p, %t, 5; @%p ?; mov.b32 %w, %t;"},
    {"exit", "setp.lt.u32 %p, %t, 5; @%p ?; not.pred %p, %p; vote.sync.ballot.b32 %w, %p, -1;"},
    /* What happens when it is reached is among the driver's recorded answers. */
    {"trap", "setp.gt.u32 %p, %g, 99; @%p ?; mov.b32 %w, %t;"},
    {"bar.warp", "mov.u64 %a, tile; mad.wide.u32 %x, %t, 4, %a; st.shared.b32 [%x], %t; ? %s0;\n"
                 "  xor.b32 %w, %t, 31; mad.wide.u32 %x, %w, 4, %a; ld.shared.b32 %w, [%x];"},
    {"bar", "mov.u64 %a, tile; mad.wide.u32 %x, %t, 4, %a; st.shared.b32 [%x], %t; ? 0;\n"
            "  xor.b32 %w, %t, 63; mad.wide.u32 %x, %w, 4, %a; ld.shared.b32 %w, [%x];"},
    {"prefetch", "st.global.b32 [%out+8], %t; ? [%out]; ld.global.b32 %w, [%out+8];"},
    {"nanosleep", "? %s0; mov.b32 %w, %t;"},
    {"", "st.global.b32 [%out+8], %t; ?; ld.global.b32 %w, [%out+8];"}};

static void write_control(FILE *ptx, const ptx_form *form)
{
    size_t i = 0;
    while (!starts(form, control_probes[i].prefix))
        i++;
    for (const char *c = control_probes[i].text; *c; c++)
        if (*c == '?')
            fputs(form->mnemonic, ptx);
        else
            fputc(*c, ptx);
    fputs("\n  st.global.b32 [%out], %w;\n", ptx);
}

void probe_write(FILE *ptx, const ptx_form *form, size_t number)
{
    const operands o = operands_of(form);
    if (starts(form, "st.param"))
        write_receiver(ptx, form, number);
    fprintf(ptx,
            ".visible .entry probe_%zu(.param .u64 in, .param .u64 out, .param .align 16 .b8 "
            "table[%d]) {\n"
            "  .reg .b64 %%in, %%out, %%a, %%x, %%y; .reg .b32 %%t, %%g, %%w; .reg .pred %%p;\n"
            "  .shared .align 16 .b8 tile[%d]; .local .align 16 .b8 frame[%d];\n"
            "  mov.u32 %%t, %%tid.x; mov.u32 %%g, %%ctaid.x; mad.lo.u32 %%w, %%g, %d, %%t;\n"
            "  ld.param.u64 %%in, [in]; mad.wide.u32 %%in, %%w, %zu, %%in;\n"
            "  ld.param.u64 %%out, [out]; mad.wide.u32 %%out, %%w, %zu, %%out;\n",
            number, PROBE_TABLE_BYTES, PROBE_GROUP_THREADS * CELL_BYTES, CELL_BYTES,
            PROBE_GROUP_THREADS, sizeof(probe_row), sizeof(probe_row));
    for (unsigned i = 0; o.results[i]; i++)
        declare(ptx, form, 'd', i, o.results[i]);
    load_sources(ptx, form, o.sources);
    if (starts(form, "st.param"))
        write_passing(ptx, form, number);
    else if (starts(form, "cvta"))
        write_address_conversion(ptx, form);
    else if (strchr(form->syntax, 'a') && !starts(form, "prefetch"))
        write_access(ptx, form);
    else if (!o.results[0])
        write_control(ptx, form);
    else
        write_instruction(ptx, form, NULL);
    store_results(ptx, form, o.results);
    fputs("  ret;\n}\n", ptx);
}
