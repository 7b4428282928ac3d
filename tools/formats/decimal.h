/* f32 from and to decimal text, exactly, quickly, and whatever the locale. */
#ifndef KGEN_FORMATS_DECIMAL_H
#define KGEN_FORMATS_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>

enum { DECIMAL_MOST_BYTES = 24, DECIMAL_LONGEST_INPUT = 512 };

/* Whether the whole text is a sign, digits round at most one `mark`, and an exponent, of which only
 * a digit is required. The value is correctly rounded. With 0 for the mark, there may be none. */
bool decimal_parse(const char *text, char mark, float *value);

/* Writes "nan", "inf", "-inf", or few digits that read back as the same value, be it directly or by
 * way of f64. Returns their length, and adds no NUL. */
size_t decimal_format(float value, char text[DECIMAL_MOST_BYTES]);

#endif
