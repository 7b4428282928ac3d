/* Reads a module's header and what it declares, gives its variables their memory, and has each
 * kernel translated. */
#include "tools/sim/ptx/translation.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TEXT_BYTES = 1 << 30 };

struct ptx_module {
    job arena;
    sim_memory *memory;
    uint64_t *allocations;
    size_t allocation_count;
    ptx_kernel *kernels;
    size_t kernel_count;
};

/* The header ---------------------------------------------------------------------------------- */

static void read_header(ptx_reader *r)
{
    static const struct {
        const char *name;
        int least_version;
    } targets[] = {{"sm_70", 60}, {"sm_72", 61}, {"sm_75", 63}, {"sm_80", 70},
                   {"sm_86", 71}, {"sm_87", 74}, {"sm_89", 78}, {"sm_90", 78}};
    if (!ptx_accept(r, ".version"))
        ptx_give_up(r, PTX_NOT_PTX, "the simulator runs only PTX, which starts with .version");
    const char *digits = r->token.text;
    if (r->token.length != 3 || digits[1] != '.' || strspn(digits, "0123456789.") != 3)
        ptx_refuse_token(r, "a version");
    int version = (digits[0] - '0') * 10 + digits[2] - '0';
    if (version > PTX_NEWEST_VERSION)
        ptx_give_up(r, PTX_TOO_NEW,
                    job_format(r->scratch, "PTX %.3s is newer than the simulator", digits));
    ptx_take(r);

    ptx_expect(r, ".target");
    size_t i = 0;
    while (i < COUNT_OF(targets) && !ptx_at(r, targets[i].name))
        i++;
    if (i == COUNT_OF(targets))
        ptx_refuse_token(r, "a target from sm_70 to sm_90");
    if (version < targets[i].least_version)
        ptx_refuse(r, "PTX %.3s is too old to have %s", digits, targets[i].name);
    ptx_take(r);
    if (ptx_accept(r, ","))
        ptx_expect(r, "texmode_independent");
    ptx_expect(r, ".address_size");
    ptx_expect(r, "64");
}

/* Declarations -------------------------------------------------------------------------------- */

/* Only notes where its parts are. A declaration without a body says nothing that is needed. */
static void skim_function(ptx_reader *r)
{
    ptx_symbol function = {.kind = PTX_FUNCTION, .entry = ptx_at(r, ".entry")};
    ptx_take(r);
    function.results = r->token;
    if (!function.entry && ptx_accept(r, "("))
        ptx_skip_past(r, ")");
    function.name = ptx_take_name(r);
    function.details = r->token;
    while (r->token.length > 0 && !ptx_at(r, "{") && !ptx_at(r, ";"))
        ptx_take(r);
    if (ptx_accept(r, ";"))
        return;
    ptx_expect(r, "{");
    ptx_skip_past(r, "}");
    JOB_APPEND(r->loading, r->globals.items, r->globals.count, function);
}

static void skim_variable(ptx_reader *r, bool external)
{
    ptx_symbol variable = ptx_take_variable(r);
    variable.external = external;
    bool stored = variable.space == PTX_GLOBAL || variable.space == PTX_CONST;
    if (variable.space != PTX_SHARED && (external || !stored || variable.size == 0))
        ptx_refuse(r, "the module cannot hold %.*s as it is declared", PTX_SPELLING(variable.name));
    if (stored && ptx_accept(r, "=")) {
        variable.details = r->token;
        ptx_skip_past(r, ";");
    } else {
        ptx_expect(r, ";");
    }
    JOB_APPEND(r->loading, r->globals.items, r->globals.count, variable);
}

static void skim_declarations(ptx_reader *r)
{
    while (r->token.length > 0) {
        bool external = ptx_at(r, ".extern");
        if (external || ptx_at(r, ".visible") || ptx_at(r, ".weak") || ptx_at(r, ".common"))
            ptx_take(r);
        if (ptx_at(r, ".entry") || ptx_at(r, ".func"))
            skim_function(r);
        else
            skim_variable(r, external);
    }
    ptx_sort_globals(r);
}

/* Variables ----------------------------------------------------------------------------------- */

static uint64_t allocate_zeros(ptx_reader *r, ptx_module *module, uint64_t size, bool read_only)
{
    JOB_APPEND(r->kept, module->allocations, module->allocation_count, 0);
    uint64_t address = sim_memory_allocate(module->memory, size);
    if (!address)
        ptx_give_up(r, PTX_NO_MEMORY, "the device has no room for the module's variables");
    module->allocations[module->allocation_count - 1] = address;
    sim_memory_fill(module->memory, address, "", 1, size, r->why);
    sim_memory_find(module->memory, address, size)->read_only = read_only;
    return address;
}

static uint64_t take_initial_value(ptx_reader *r, const ptx_type *type)
{
    if (ptx_at_number(r))
        return ptx_take_number(r, type);
    bool generic = ptx_accept(r, "generic");
    if (generic)
        ptx_expect(r, "(");
    const ptx_symbol *target = ptx_find_global(r, r->token);
    if (!target || (target->space != PTX_GLOBAL && target->space != PTX_CONST))
        ptx_refuse_token(r, "a number, or a variable in .global or .const");
    ptx_take(r);
    if (generic)
        ptx_expect(r, ")");
    return target->address + (generic ? ptx_window(r, target->space) : 0) +
           (uint64_t)(int64_t)ptx_take_offset(r);
}

static void initialise(ptx_reader *r, sim_memory *memory, const ptx_symbol *variable)
{
    r->token = variable->details;
    bool list = ptx_accept(r, "{");
    uint64_t start = variable->address + ptx_window(r, variable->space), done = 0;
    size_t size = variable->type->bits / 8;
    do {
        if (done == variable->size)
            ptx_refuse(r, "%.*s has too many initial values", PTX_SPELLING(variable->name));
        uint64_t value = take_initial_value(r, variable->type);
        sim_memory_write(memory, start + done, &value, size, r->why);
        done += size;
    } while (list && ptx_accept(r, ","));
    if (list)
        ptx_expect(r, "}");
    ptx_expect(r, ";");
}

/* Addresses in .const count from 0, so a global pointer that is used as one is out of bounds. */
static void create_variables(ptx_reader *r, ptx_module *module)
{
    uint32_t constant_bytes = 0;
    for (size_t i = 0; i < r->globals.count; i++) {
        ptx_symbol *s = &r->globals.items[i];
        if (s->space == PTX_CONST)
            s->address = ptx_place(r, s, &constant_bytes, PTX_MOST_CONSTANT_BYTES);
        else if (s->space == PTX_GLOBAL)
            s->address = allocate_zeros(r, module, s->size, false);
    }
    r->constants_address =
        constant_bytes ? allocate_zeros(r, module, constant_bytes, true) : SIM_GLOBAL_END;
    for (size_t i = 0; i < r->globals.count; i++)
        if (r->globals.items[i].kind == PTX_VARIABLE && r->globals.items[i].details.text)
            initialise(r, module->memory, &r->globals.items[i]);
}

/* The module ---------------------------------------------------------------------------------- */

static void read_module(ptx_reader *r, ptx_module *module)
{
    if (strnlen(r->token.text, MOST_TEXT_BYTES) == MOST_TEXT_BYTES)
        ptx_give_up(r, PTX_INVALID, "the simulator takes less than 1 GiB of PTX");
    r->token.text = job_copy(r->kept, r->token.text, strlen(r->token.text));
    ptx_take(r);
    read_header(r);
    skim_declarations(r);
    create_variables(r, module);
    r->forms = ptx_list_forms(r->loading);
    r->forms.forms = job_copy(r->kept, r->forms.forms, r->forms.count * sizeof(ptx_form));
    for (size_t i = 0; i < r->globals.count; i++) {
        if (!r->globals.items[i].entry)
            continue;
        r->kernel_name = r->globals.items[i].name;
        ptx_kernel kernel = ptx_translate(r, &r->globals.items[i]);
        JOB_APPEND(r->kept, module->kernels, module->kernel_count, kernel);
        job_finish(r->scratch);
    }
}

/* An arena that knows where to go when the host has no memory left. */
typedef struct {
    job job;
    ptx_reader *reader;
} arena;

static void exhausted(job *j)
{
    ptx_give_up(((arena *)j)->reader, PTX_NO_MEMORY,
                "the host has no memory left to load the module");
}

static ptx_verdict try_reading(ptx_reader *r, ptx_module *module)
{
    if (setjmp(r->escape) == 0)
        read_module(r, module);
    return r->verdict;
}

ptx_verdict ptx_module_load(const char *text, sim_memory *memory, ptx_module **module,
                            sim_report *why)
{
    *module = calloc(1, sizeof **module);
    if (!*module) {
        sim_report_set(why, SIM_FAULT_HOST, "the host has no memory left");
        return PTX_NO_MEMORY;
    }
    ptx_reader r;
    arena kept = {{.exhausted = exhausted}, &r}, loading = kept, scratch = kept;
    r = (ptx_reader){.kept = &kept.job,
                     .loading = &loading.job,
                     .scratch = &scratch.job,
                     .why = why,
                     .token = {text, 0, 1}};
    (*module)->memory = memory;
    ptx_verdict verdict = try_reading(&r, *module);
    (*module)->arena = kept.job;
    job_finish(&scratch.job);
    job_finish(&loading.job);
    if (verdict != PTX_LOADED) {
        ptx_module_destroy(*module);
        *module = NULL;
    }
    return verdict;
}

void ptx_module_destroy(ptx_module *module)
{
    for (size_t i = 0; i < module->allocation_count; i++)
        sim_memory_free(module->memory, module->allocations[i]);
    job_finish(&module->arena);
    free(module);
}

const ptx_kernel *ptx_module_kernel(const ptx_module *module, const char *name)
{
    for (size_t i = 0; i < module->kernel_count; i++)
        if (strcmp(module->kernels[i].name, name) == 0)
            return &module->kernels[i];
    return NULL;
}
