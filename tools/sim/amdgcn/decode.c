/* Turns a module's code into instructions. kgen-cc disassembles it, so that LLVM is never loaded
 * into the program that uses the simulator. */
#include "gen/build/programs.h"
#include "tools/sim/amdgcn/syntax.h"
#include "tools/sim/amdgcn/wave.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { WORD_BYTES = 4 };

/* From lib/kgen/simulators, where the file that holds this code lies. */
static const char *find_disassembler(job *j)
{
    const char *chosen = getenv("KGEN_CC");
    Dl_info library;
    char path[PATH_MAX];
    if ((chosen && *chosen) || !dladdr(&amd_machine, &library) ||
        !realpath(library.dli_fname, path))
        return program_find(j, PROGRAM_KGEN_CC);
    return job_format(j, "%s/../../../bin/kgen-cc", dirname(path));
}

static char *disassemble(job *j, kgen_bytes code)
{
    const char *program = find_disassembler(j);
    if (!program)
        return NULL;
    process command = {.environment = environ, .input = code};
    process_add_argument(j, &command, "%s", program);
    process_add_argument(j, &command, "--disassemble");
    process_add_argument(j, &command, AMD_PROCESSOR);
    if (!processes_run(j, (process *[]){&command}, 1))
        return (char *)command.output.data;
    fail_program(j, PROGRAM_KGEN_CC, &command, "disassemble the code object");
    return NULL;
}

static sim_wave_status refuse(amd_wave *w, const amd_instruction *in)
{
    return amd_status(
        sim_fail(w->wave, amd_first_lane(w), SIM_FAULT_INSTRUCTION, "%s", (const char *)in->row));
}

static void count_registers(amd_instruction *in)
{
    for (const amd_operand *o = in->operands; o < in->operands + AMD_OPERANDS; o++) {
        uint16_t *count = &in->scalars;
        unsigned end = o->first < AMD_GENERAL_SCALARS ? o->first + o->words : 0;
        if (o->first >= AMD_VECTOR) {
            bool accumulator = o->first >= AMD_ACCUMULATOR;
            count = accumulator ? &in->accumulators : &in->vectors;
            end = o->first + o->words - (accumulator ? AMD_ACCUMULATOR : AMD_VECTOR);
        }
        *count = end > *count ? end : *count;
        in->footprint[o->first >= AMD_VECTOR] |= amd_footprint(o);
    }
}

static void decode(job *j, uint32_t encoding, amd_instruction *in)
{
    static const struct {
        const char *prefix;
        amd_decoder *decode;
    } decoders[] = {{"v_", amd_decode_vector},
                    {"s_", amd_decode_control},
                    {"s_", amd_decode_scalar},
                    {"", amd_decode_lanes},
                    {"", amd_decode_memory}};
    amd_line line = {.job = j, .encoding = encoding};
    amd_line_split(&line, in->text);
    bool known = false;
    for (size_t i = 0; i < COUNT_OF(decoders) && !known; i++)
        known = amd_after(line.mnemonic, decoders[i].prefix) && decoders[i].decode(&line, in);
    if (!known)
        amd_object_to(&line, "instruction", line.mnemonic);
    amd_line_finish(&line);
    if (line.problem) {
        memset(in->operands, 0, sizeof in->operands);
        in->execute = refuse;
        in->row = line.problem;
    }
    count_registers(in);
}

bool amd_decode_module(amd_module *module)
{
    job *j = &module->job;
    kgen_bytes code = module->code->contents;
    code.size -= code.size % WORD_BYTES;
    char *listing = disassemble(j, code);
    if (!listing)
        return false;
    size_t lines = 0;
    for (const char *end = listing; (end = strchr(end, '\n')); end++)
        lines++;
    amd_instruction *in = JOB_NEW(j, amd_instruction, lines + 1);
    module->by_word = JOB_NEW(j, const amd_instruction *, code.size / WORD_BYTES + 1);

    size_t offset = 0;
    for (; lines > 0 && offset < code.size; lines--, in++) {
        char *text;
        size_t size = strtoul(strsep(&listing, "\n"), &text, 10);
        if (size == 0 || size % WORD_BYTES != 0 || size > code.size - offset)
            break;
        *in = (amd_instruction){.address = module->code->address + offset,
                                .size = size,
                                .parts = 1,
                                .text = text + strspn(text, " \t")};
        uint32_t encoding;
        memcpy(&encoding, (const char *)code.data + offset, sizeof encoding);
        decode(j, encoding, in);
        module->by_word[offset / WORD_BYTES] = in;
        offset += size;
    }
    *in = (amd_instruction){.execute = refuse,
                            .row = "the wave ran past the last instruction",
                            .address = module->code->address + offset,
                            .text = "the end of the code"};
    return offset == code.size ||
           fail_run(j, "the disassembler's output stops at byte %zu of %zu; is KGEN_CC a kgen-cc?",
                    offset, code.size);
}

const amd_instruction *amd_instruction_at(const amd_module *module, uint64_t address)
{
    uint64_t offset = address - module->code->address;
    bool inside = offset < module->code->contents.size && offset % WORD_BYTES == 0;
    return inside ? module->by_word[offset / WORD_BYTES] : NULL;
}
