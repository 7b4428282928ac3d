/* The forms as loops on the host. */
#include "ir/operations.h"

#include "math/math.h"

typedef bool host_BOOL;
typedef int32_t host_I32;
typedef uint32_t host_U32;
typedef float host_F32;
typedef double host_F64;

#define READ(type, name, column) const type name = ((const type *)(column))[row];
#define READ_NONE(name, column)
#define READ_BOOL(name, column) READ(host_BOOL, name, column)
#define READ_I32(name, column) READ(host_I32, name, column)
#define READ_U32(name, column) READ(host_U32, name, column)
#define READ_F32(name, column) READ(host_F32, name, column)
#define READ_F64(name, column) READ(host_F64, name, column)

/* clang-format off */
#define FORM_LOOP(operation, result, x_type, y_type, z_type, precedence, expression) \
    case FORM_##operation##_##x_type##_TO_##result:                                  \
        for (size_t row = 0; row < rows; row++) {                                    \
            READ_##x_type(x, xs) READ_##y_type(y, ys) READ_##z_type(z, zs)           \
            ((host_##result *)results)[row] = (expression);                          \
        }                                                                            \
        break;
/* clang-format on */

static inline void apply(ir_form form, const void *restrict xs, const void *restrict ys,
                         const void *restrict zs, size_t rows, void *restrict results)
{
    switch (form) {
        FOR_EACH_FORM(FORM_LOOP)
    case FORM_COUNT:
        break;
    }
}

#ifdef __x86_64__
/* Baseline x86-64 has no fma instruction, and calls libm for each: the same bits, much later. */
__attribute__((target("avx2,fma"), flatten)) static void
apply_with_fma(ir_form form, const void *const *operands, size_t rows, void *results)
{
    apply(form, operands[0], operands[1], operands[2], rows, results);
}
#endif

void ir_apply(ir_form form, const void *const operands[MAX_OPERANDS], size_t rows, void *results)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        apply_with_fma(form, operands, rows, results);
        return;
    }
#endif
    apply(form, operands[0], operands[1], operands[2], rows, results);
}
