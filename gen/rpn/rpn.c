/* The keys of the rpn family, and the parts of its module. */
#include "gen/rpn/rpn.h"

#include "gen/rpn/formulas.h"
#include "gen/rpn/opcodes.h"
#include "gen/rpn/parts.h"
#include "gen/rpn/reference.h"

/* The compiled programs come last, since their template redefines names. */
static const char *const part_names[] = {"drop_in", "population", "compiled", NULL};
static bool (*const part_makers[])(rpn_parts *) = {rpn_add_drop_in, rpn_add_population,
                                                   rpn_add_compiled};

/* Stored in the order of the table and without repeats, so equal choices give equal bundles. */
static bool read_kernels(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    text_list written = {0}, kinds = {0};
    bool listed[COUNT_OF(part_names)] = {false};
    if (!texts_read(j, node, key->name, &written))
        return false;
    for (size_t i = 0, index; i < written.count; i++) {
        if (!node_choice(j, written.origins[i], "a kind of kernel", part_names, &index))
            return false;
        listed[index] = true;
    }
    for (size_t i = 0; part_names[i]; i++)
        if (listed[i])
            texts_append(j, &kinds, part_names[i], NULL);
    texts_store(j, s, key->name, &kinds, node->where);
    return true;
}

static const char *const row_counts[] = {"auto", "1", "4", "8", NULL};
static const char *const population_places[] = {"none", "device", "host", NULL};
static const char *const truths[] = {"false", "true", NULL};

#define FORMULAS "{'*': {or: [formula, {rpn: text, infix: formula}]}}"
#define KINDS "drop_in|compiled|population"

/* A key that is read here may use those above it. */
static const spec_key keys[] = {
    {"dialect", KEY_CHOICE, .fallback = "standard", .choices = rpn_dialect_names, .compiled = true,
     .help = "k3d gives every kernel the quirks that the drop-in ones always have"},
    {"keep", KEY_CUSTOM, .fallback = "all", .compiled = true, .read = rpn_read_keep,
     .shape = ONE_OR_MORE_TEXTS,
     .help = "the standard opcodes that the kernels hold: a list of names, or all"},
    {"codes", KEY_CUSTOM, .fallback = "[]", .compiled = true, .read = rpn_read_codes,
     .shape = "{or: [{'*': integer}, []]}",
     .help = "other codes for opcodes, as in {add: 2, sub: 3}"},
    {"opcodes", KEY_CUSTOM, .fallback = "[]", .compiled = true, .read = rpn_read_opcodes,
     .shape = "[{name: text, code: integer, stack: text, body: text, fails: text, help: text, "
              "aliases: " ONE_OR_MORE_TEXTS ", examples: " ONE_OR_MORE_TEXTS "}]",
     .help = "opcodes to add, each with a name, stack, body and examples"},
    {"columns", KEY_CUSTOM, .fallback = "[]", .compiled = true, .read = texts_read_key,
     .shape = ONE_OR_MORE_TEXTS,
     .help = "names that are input columns, although a constant or an opcode has them too"},
    {"values", KEY_CUSTOM, .fallback = "[]", .compiled = true, .read = rpn_read_values,
     .shape = "{or: [" FORMULAS ", []]}",
     .help = "formulas with names, which later values and the programs may use"},
    {"gradients", KEY_CUSTOM, .fallback = "[]", .compiled = true, .read = texts_read_key,
     .shape = ONE_OR_MORE_TEXTS,
     .help = "input columns by which every program is also differentiated"},
    {"schedule.rows_per_item", KEY_CHOICE, .fallback = "auto", .choices = row_counts,
     .compiled = true, .help = "rows that a work-item of the compiled kernel holds at once"},
    {"programs", KEY_CUSTOM, .fallback = "[]", .compiled = true, .read = rpn_read_programs,
     .shape = "{or: [" FORMULAS ", opcodes, []]}",
     .help = "an output column each: 'name: formula', or 'name: {rpn: TEXT}'"},
    {"kernels", KEY_CUSTOM, .fallback = "[drop_in, compiled, population]", .compiled = true,
     .read = read_kernels, .shape = "{or: [" KINDS ", [" KINDS "]]}",
     .help = "the kinds of kernel to generate"},
    {"rows", KEY_INTEGER, .fallback = "1048576", .least = 1, .most = 0x1p36,
     .help = "rows of the seeded table, where none is given"},
    {"seed", KEY_INTEGER, .fallback = "1", .least = 0, .most = UINT32_MAX,
     .help = "chooses the seeded table"},
    {"population.bench", KEY_CHOICE, .fallback = "none", .choices = population_places,
     .help = "has `kgen bench` time random trees, whose tokens start on the device or the host"},
    {"population.count", KEY_INTEGER, .fallback = "10000", .least = 1, .most = 1e7,
     .help = "how many of those trees there are"},
    {"population.nodes", KEY_INTEGER, .fallback = "63", .least = 1, .most = 8191,
     .help = "the nodes in each, an odd number"},
    {"population.sines", KEY_REAL, .fallback = "0", .least = 0, .most = 1,
     .help = "the share of their opcodes that are sin or cos, and not add, sub or mul"},
    {"population.gradients", KEY_CHOICE, .fallback = "false", .choices = truths,
     .help = "whether their losses' gradients are timed too"},
};

static bool check(job *j, const spec *s)
{
    rpn_table *table = rpn_spec_table(j, s, NULL);
    if (!table)
        return false;
    rpn_table_destroy(table);
    text_list kinds = texts_of(s, "kernels");
    bool only_compiled = kinds.count == 1 && texts_find(&kinds, "compiled") == 0;
    if (kinds.count > 0 && (!only_compiled || texts_of(s, "programs").count > 0))
        return true;
    fail_input(j, spec_where(s, "kernels"), "there is no kernel to generate");
    return advise(j, only_compiled ? "add 'programs', with a line 'name: formula' for each output"
                                   : "list drop_in, compiled or population under 'kernels'");
}

static bool generate(job *j, const spec *s, module *m)
{
    rpn_table *table = rpn_spec_table(j, s, NULL);
    if (!table)
        return false;
    text_stream summary, source;
    rpn_parts parts = {j, s, table, text_open(j, &summary), .source = text_open(j, &source)};
    for (size_t i = 0; i < rpn_table_size(table); i++) {
        const rpn_opcode *opcode = rpn_table_at(table, i);
        fprintf(parts.source, "#define OPCODE_%s 0x%02x\n", rpn_constant_name(j, opcode),
                (unsigned)opcode->entry.code);
    }
    fputc('\n', parts.source);
    text_list kinds = texts_of(s, "kernels");
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(part_makers); i++)
        ok = texts_find(&kinds, part_names[i]) == kinds.count || part_makers[i](&parts);
    *m = (module){.summary = text_close(j, &summary),
                  .definitions = text_close(j, &source),
                  .schedules = parts.schedules,
                  .schedule_count = parts.schedule_count,
                  .kernels = parts.kernels,
                  .kernel_count = parts.kernel_count};
    rpn_table_destroy(table);
    return ok;
}

const gen_family rpn_generator = {
    .name = "rpn",
    .help = "formulas over tables: compiled, as populations, or on a stack machine",
    .preset = "family: rpn\n"
              "programs:\n"
              "  gauss: exp(-(theta / sigma)**2 / 2) / (sqrt(2 * pi) * sigma)\n",
    .keys = keys,
    .key_count = COUNT_OF(keys),
    .check = check,
    .generate = generate,
    .declare = rpn_declare,
    .document = rpn_document};
