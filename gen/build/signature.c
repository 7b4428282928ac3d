#include "gen/build/signature.h"

const type_names *type_spellings(kgen_type type)
{
    static const type_names names[] = {
        [0] = {"<unsupported>", NULL, NULL},
        [KGEN_TYPE_I32] = {"int", "int32_t", "i32"},
        [KGEN_TYPE_U32] = {"uint", "uint32_t", "u32"},
        [KGEN_TYPE_I64] = {"long", "int64_t", "i64"},
        [KGEN_TYPE_U64] = {"ulong", "uint64_t", "u64"},
        [KGEN_TYPE_F32] = {"float", "float", "f32"},
        [KGEN_TYPE_F64] = {"double", "double", "f64"},
    };
    return &names[type];
}

const char *kernel_signature(job *j, const kgen_kernel_info *kernel)
{
    text_stream text;
    FILE *out = text_open(j, &text);
    fprintf(out, "%s(", kernel->name);
    for (size_t i = 0; i < kernel->argument_count; i++) {
        const kgen_argument_info *argument = &kernel->arguments[i];
        bool pointer = argument->passing != KGEN_PASS_VALUE;
        fprintf(out, "%s%s%s%s %s%s", i > 0 ? ", " : "", pointer ? "__global " : "",
                argument->passing == KGEN_PASS_INPUT ? "const " : "",
                type_spellings(argument->type)->opencl, pointer ? "*" : "", argument->name);
    }
    fputc(')', out);
    return text_close(j, &text);
}
