/* ptxas 13.0, which is also the driver's compiler, drops a negation when it joins two integer
 * minima or maxima into one instruction. It takes the result of abs for positive, even that of the
 * least integer, and in 16 bits it takes neg of -32768 for +32768. It sees through 0 - x and
 * x * -1, but not through ~(x - 1).
 *
 * This works on the text, since LLVM makes negations while it selects instructions. */
#include "gen/llvm/negations.h"

#include <string.h>

static void print_negation(FILE *out, int bits, const char *result, const char *operand)
{
    fprintf(out, "\tadd.s%d \t%s, %s, -1;\n", bits, result, operand);
    fprintf(out, "\tnot.b%d \t%s, %s;\n", bits, result, result);
}

static void print_magnitude(FILE *out, int bits, const char *result, const char *operand)
{
    fprintf(out, "\t{\n\t.reg .b%d negated;\n", bits);
    print_negation(out, bits, "negated", operand);
    fprintf(out, "\tmax.s%d \t%s, %s, negated;\n\t}\n", bits, result, operand);
}

static const struct form {
    const char *opcode;
    int bits;
    void (*print)(FILE *out, int bits, const char *result, const char *operand);
} forms[] = {
    {"neg.s16", 16, print_negation},  {"neg.s32", 32, print_negation},
    {"abs.s16", 16, print_magnitude}, {"abs.s32", 32, print_magnitude},
    {"abs.s64", 64, print_magnitude},
};

static void print_line(FILE *out, const char *line)
{
    char opcode[16], result[32], operand[32];
    if (sscanf(line, "%15s %31[^,], %31[^;]", opcode, result, operand) == 3)
        for (const struct form *f = forms; f < forms + COUNT_OF(forms); f++)
            if (strcmp(opcode, f->opcode) == 0) {
                f->print(out, f->bits, result, operand);
                return;
            }
    fprintf(out, "%s\n", line);
}

kgen_bytes respell_negations(job *j, const char *ptx)
{
    text_stream text;
    FILE *out = text_open(j, &text);
    for (char *rest = job_format(j, "%s", ptx); rest && *rest;)
        print_line(out, strsep(&rest, "\n"));
    const char *respelt = text_close(j, &text);
    return (kgen_bytes){respelt, text.size};
}
