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
        [KGEN_TYPE_I8] = {"char", "int8_t", "i8"},
        [KGEN_TYPE_U8] = {"uchar", "uint8_t", "u8"},
        [KGEN_TYPE_I16] = {"short", "int16_t", "i16"},
        [KGEN_TYPE_U16] = {"ushort", "uint16_t", "u16"},
        [KGEN_TYPE_F16] = {"half", "uint16_t", "f16"},
    };
    return &names[type < KGEN_TYPE_BYTES ? type % KGEN_TYPE_LANE : 0];
}

const char *type_text(job *j, kgen_type type)
{
    if (type >= KGEN_TYPE_BYTES)
        return job_format(j, "struct<%zu>", kgen_type_size(type));
    const char *scalar = type_spellings(type)->opencl;
    return type < KGEN_TYPE_LANE ? scalar : job_format(j, "%s%u", scalar, type / KGEN_TYPE_LANE);
}

const char *kernel_signature(job *j, const kgen_kernel_info *kernel)
{
    static const char *const qualifiers[] = {[KGEN_PASS_VALUE] = "",
                                             [KGEN_PASS_INPUT] = "__global const ",
                                             [KGEN_PASS_BUFFER] = "__global ",
                                             [KGEN_PASS_LOCAL] = "__local "};
    text_stream text;
    FILE *out = text_open(j, &text);
    fprintf(out, "%s(", kernel->name);
    for (size_t i = 0; i < kernel->argument_count; i++) {
        const kgen_argument_info *argument = &kernel->arguments[i];
        fprintf(out, "%s%s%s %s%s", i > 0 ? ", " : "", qualifiers[argument->passing],
                type_text(j, argument->type), argument->passing == KGEN_PASS_VALUE ? "" : "*",
                argument->name);
    }
    fputc(')', out);
    return text_close(j, &text);
}
