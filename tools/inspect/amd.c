/* An AMD code object is machine code, and its metadata says what each kernel takes. */
#include "gen/build/programs.h"
#include "gen/hsaco/object.h"
#include "tools/inspect/figures.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static process *disassembler(job *j, const char *program, const target *t, kgen_bytes code)
{
    process *command = JOB_NEW(j, process, 1);
    *command = (process){.environment = environ, .input = code};
    process_add_argument(j, command, "%s", program);
    process_add_argument(j, command, "--disassemble");
    process_add_argument(j, command, "%s", t->name);
    return command;
}

/* kgen-cc puts each instruction's size before it. A reader of branches wants its offset. */
static const char *with_offsets(job *j, const char *symbol, const char *listing)
{
    text_stream text;
    FILE *out = text_open(j, &text);
    fprintf(out, "%s:\n", symbol);
    unsigned long offset = 0;
    for (char *rest = job_format(j, "%s", listing), *line; (line = strtok_r(rest, "\n", &rest));) {
        unsigned long size = strtoul(line, &line, 10);
        fprintf(out, "\t%-60s // %06lx\n", line + strspn(line, " "), offset);
        offset += size;
    }
    return text_close(j, &text);
}

/* In a job of its own, since a machine without LLVM still gets the other figures. */
static void disassemble(job *j, target_figures *t, const kgen_bytes *codes)
{
    job aside = {.exhausted = j->exhausted};
    const char *program = program_find(&aside, PROGRAM_KGEN_CC);
    process **commands = JOB_NEW(&aside, process *, t->kernel_count);
    for (size_t i = 0; program && i < t->kernel_count; i++)
        commands[i] = disassembler(&aside, program, t->target, codes[i]);
    const process *failed = program ? processes_run(&aside, commands, t->kernel_count) : NULL;
    if (failed)
        fail_program(&aside, PROGRAM_KGEN_CC, failed, "disassemble");
    if (!program || failed)
        t->unknown = job_format(j, "operations are not counted: %s", aside.error.cause);
    else
        for (size_t i = 0; i < t->kernel_count; i++)
            t->kernels[i].assembly =
                with_offsets(j, t->kernels[i].symbol, commands[i]->output.data);
    job_finish(&aside);
}

bool amd_gather(job *j, figures_request request, target_figures *t)
{
    hsaco_object object;
    if (!hsaco_read(j, t->artefact->code, &object))
        return false;
    kgen_bytes *codes = JOB_NEW(j, kgen_bytes, t->kernel_count);
    for (size_t i = 0; i < t->kernel_count; i++) {
        kernel_figures *k = &t->kernels[i];
        const hsaco_kernel *found = hsaco_find_kernel(&object, k->symbol);
        if (found)
            codes[i] = (kgen_bytes){hsaco_bytes_at(&object, found->code_address, found->code_bytes),
                                    found->code_bytes};
        if (!found || !codes[i].data)
            return fail_input(j, NOWHERE, "the code for %s lacks the kernel %s", t->target->name,
                              k->symbol);
        k->figures[REGISTERS] = found->vector_registers;
        k->figures[SPILL_BYTES] = (int64_t)sizeof(uint32_t) * found->vector_spills;
        k->figures[SCRATCH_BYTES] = found->scratch_bytes;
        k->figures[LOCAL_BYTES] = found->local_bytes;
        k->scalar_registers = found->scalar_registers;
        k->scalar_spills = found->scalar_spills;
        k->wave_items = found->wave_size;
        k->source = "metadata";
        k->measured_for = t->target;
    }
    if (request.needs_assembly)
        disassemble(j, t, codes);
    return true;
}
