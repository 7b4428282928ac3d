#include "gen/llvm/disassemble.h"

#include "gen/llvm/back_end.h"
#include "gen/support/files.h"

#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>

#include <string.h>

enum { MOST_CODE_BYTES = 256 << 20, WORD_BYTES = 4 };

bool disassemble(job *j, const char *target_name, kgen_bytes *listing)
{
    target_list named = {0};
    if (!targets_parse(j, target_name, &named))
        return false;
    const target *t = named.count == 1 ? named.items[0] : NULL;
    if (!t || t->format != KGEN_FORMAT_HSACO)
        return fail_input(j, NOWHERE, "--disassemble takes one AMD target, not '%s'", target_name);
    kgen_bytes code;
    if (!file_read(j, "-", MOST_CODE_BYTES, &code))
        return false;
    back_end_of(t)->initialise();
    LLVMInitializeAMDGPUDisassembler();
    LLVMDisasmContextRef context =
        LLVMCreateDisasmCPU(back_end_of(t)->triple, t->name, NULL, 0, NULL, NULL);
    if (!context)
        return fail_run(j, "this LLVM cannot disassemble %s", t->name);

    text_stream text;
    FILE *out = text_open(j, &text);
    for (size_t at = 0, size; at + WORD_BYTES <= code.size; at += size) {
        uint8_t *bytes = (uint8_t *)code.data + at;
        char line[256];
        size = LLVMDisasmInstruction(context, bytes, code.size - at, at, line, sizeof line);
        if (size == 0) {
            uint32_t word;
            memcpy(&word, bytes, sizeof word);
            snprintf(line, sizeof line, ".long 0x%08x", word);
            size = WORD_BYTES;
        }
        fprintf(out, "%zu %s\n", size, line + strspn(line, "\t"));
    }
    LLVMDisasmDispose(context);
    listing->data = text_close(j, &text);
    listing->size = text.size;
    return true;
}
