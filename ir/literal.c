#include "ir/literal.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Outside these powers of ten, an exponent is easier to read than a row of zeros. */
enum { LEAST_PLAIN_EXPONENT = -4, GREATEST_PLAIN_EXPONENT = 8 };

static void format_finite(double value, bool single, char *text)
{
    char scientific[LITERAL_BYTES / 2];
    int decimals = 0;
    for (; decimals < DBL_DECIMAL_DIG; decimals++) {
        snprintf(scientific, sizeof scientific, "%.*e", decimals, value);
        if ((single ? strtof(scientific, NULL) : strtod(scientific, NULL)) == value)
            break;
    }
    const char *suffix = single ? "f" : "";
    const int digits_end = (int)strcspn(scientific, "e");
    const int exponent = (int)strtol(scientific + digits_end + 1, NULL, 10);
    if (exponent < LEAST_PLAIN_EXPONENT || exponent > GREATEST_PLAIN_EXPONENT)
        snprintf(text, LITERAL_BYTES, "%.*se%d%s", digits_end, scientific, exponent, suffix);
    else
        snprintf(text, LITERAL_BYTES, "%.*f%s", decimals > exponent ? decimals - exponent : 1,
                 value, suffix);
}

/* INFINITY and NAN come from a header that a bare compiler lacks, and would not keep the bits. */
static void format_float(ir_type type, ir_scalar value, char *text)
{
    const double number = type == IR_F32 ? value.f32 : value.f64;
    const char *meaning = isnan(number) ? "NaN" : number < 0 ? "-inf" : "inf";
    if (isfinite(number)) {
        format_finite(number, type == IR_F32, text);
    } else if (type == IR_F32) {
        snprintf(text, LITERAL_BYTES, "as_float(0x%08" PRIx32 "u /* %s */)", value.u32, meaning);
    } else {
        uint64_t bits;
        memcpy(&bits, &value.f64, sizeof bits);
        snprintf(text, LITERAL_BYTES, "as_double(0x%016" PRIx64 "ul /* %s */)", bits, meaning);
    }
}

void ir_format_literal(ir_type type, ir_scalar value, char text[LITERAL_BYTES])
{
    switch (type) {
    case IR_BOOL:
        snprintf(text, LITERAL_BYTES, "%s", value.boolean ? "true" : "false");
        break;
    case IR_I32:
        /* 2147483648 would be a long. */
        if (value.i32 == INT32_MIN)
            snprintf(text, LITERAL_BYTES, "(-2147483647 - 1)");
        else
            snprintf(text, LITERAL_BYTES, "%" PRId32, value.i32);
        break;
    case IR_U32:
        /* Large ones are nearly always masks. */
        snprintf(text, LITERAL_BYTES, value.u32 > UINT16_MAX ? "0x%08" PRIx32 "u" : "%" PRIu32 "u",
                 value.u32);
        break;
    case IR_F32:
    case IR_F64:
        format_float(type, value, text);
        break;
    }
}
