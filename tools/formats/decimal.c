/* Both directions work in f64, whose 29 spare bits settle all but about one rounding in 2^25. */
#include "tools/formats/decimal.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_POWER = 63,
    MOST_DIGITS = 19, /* that always fit in 64 bits */
    SPARE_BITS = DBL_MANT_DIG - FLT_MANT_DIG,
    DOUBT = 8, /* in f64's last place; four roundings and the dropped digits err by less than 5 */
    LEAST_PLAIN_EXPONENT = -4,
    GREATEST_PLAIN_EXPONENT = 9
};

static double power_of_ten(int exponent)
{
    static const double up[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    static const double sixteens[] = {1e-64, 1e-48, 1e-32, 1e-16, 1e0, 1e16, 1e32, 1e48};
    unsigned biased = (unsigned)(exponent + MOST_POWER + 1);
    return sixteens[biased / 16 % 8] * up[biased % 16];
}

/* Rounds digits * 10^exponent, unless that is too near a tie to tell, or not a normal f32. */
static bool round_surely(uint64_t digits, int64_t exponent, float *value)
{
    if (digits == 0) {
        *value = 0;
        return true;
    }
    if (exponent < -MOST_POWER || exponent > MOST_POWER)
        return false;
    double wide = (double)digits * power_of_ten((int)exponent);
    uint64_t bits, half = UINT64_C(1) << (SPARE_BITS - 1);
    memcpy(&bits, &wide, sizeof bits);
    *value = (float)wide;
    return wide >= FLT_MIN && (bits - half + DOUBT) % (2 * half) > 2 * DOUBT;
}

/* Reading ------------------------------------------------------------------------------------ */

static bool is_digit(char c)
{
    return (unsigned)(c - '0') < 10;
}

static const char *gather(const char *at, uint64_t *digits)
{
    uint64_t sum = *digits;
    for (; is_digit(*at); at++)
        sum = 10 * sum + (uint64_t)(*at - '0');
    *digits = sum;
    return at;
}

/* Keeps the first MOST_DIGITS significant digits, and returns how many it dropped. */
static int64_t gather_leading(const char *at, const char *end, uint64_t *digits)
{
    int64_t significant = 0;
    for (*digits = 0; at < end; at++) {
        significant += is_digit(*at) && (*digits || *at != '0');
        if (is_digit(*at) && significant <= MOST_DIGITS)
            *digits = 10 * *digits + (uint64_t)(*at - '0');
    }
    return significant > MOST_DIGITS ? significant - MOST_DIGITS : 0;
}

/* NULL if there are no digits. Saturates far outside the range of f32. */
static const char *add_exponent(const char *at, int64_t *exponent)
{
    bool negative = *at == '-';
    at += negative || *at == '+';
    if (!is_digit(*at))
        return NULL;
    int64_t written = 0;
    for (; is_digit(*at); at++)
        written = written < INT32_MAX ? 10 * written + (*at - '0') : written;
    *exponent += negative ? -written : written;
    return at;
}

static float round_slowly(const char *text, size_t length, char mark)
{
    char copy[DECIMAL_LONGEST_INPUT + 1];
    memcpy(copy, text, length + 1);
    char *point = memchr(copy, mark, length);
    if (point)
        *point = '.';
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    float value = strtof_l(copy, NULL, plain);
    freelocale(plain);
    return value;
}

bool decimal_parse(const char *text, char mark, float *value)
{
    bool negative = *text == '-';
    const char *first = text + (negative | (*text == '+'));
    uint64_t digits = 0;
    const char *at = gather(first, &digits);
    int64_t count = at - first, exponent = 0;
    if (*at == mark && mark) {
        const char *fraction = at + 1;
        at = gather(fraction, &digits);
        exponent = fraction - at;
        count -= exponent;
    }
    if (count > MOST_DIGITS)
        exponent += gather_leading(first, at, &digits);
    if (*at == 'e' || *at == 'E')
        at = add_exponent(at + 1, &exponent);
    if (count == 0 || !at || *at || at - first > DECIMAL_LONGEST_INPUT)
        return false;
    float magnitude;
    if (!round_surely(digits, exponent, &magnitude))
        magnitude = round_slowly(first, (size_t)(at - first), mark);
    *value = copysignf(magnitude, (float)-negative);
    return true;
}

/* Writing ------------------------------------------------------------------------------------ */

/* The first of 6 to 9 digits that surely round to the value. Nine always do, with room to spare. */
static uint32_t choose_digits(float value, int *exponent)
{
    int leading = (ilogbf(value) * 1233 + 4096 * MOST_POWER) / 4096 - MOST_POWER; /* log10(2) */
    leading += value >= power_of_ten(leading + 1);
    for (int count = FLT_DIG;; count++) {
        *exponent = leading + 1 - count;
        uint32_t digits = (uint32_t)(value * power_of_ten(-*exponent) + 0.5);
        float back;
        if (count == FLT_DECIMAL_DIG || (round_surely(digits, *exponent, &back) && back == value))
            return digits;
    }
}

/* Writes the last `count` digits, with a point before the last `decimals` of them. */
static char *put_digits(char *at, uint64_t digits, int count, int decimals)
{
    char *end = at + count + (decimals > 0);
    at = end;
    for (int i = 0; i < count; i++, digits /= 10) {
        if (i == decimals && i > 0)
            *--at = '.';
        *--at = (char)('0' + digits % 10);
    }
    return end;
}

static char *put_positive(char *at, float value)
{
    int exponent, count = 1;
    uint64_t digits = choose_digits(value, &exponent);
    for (; digits % 10 == 0; digits /= 10)
        exponent++;
    for (uint64_t limit = 10; digits >= limit; limit *= 10)
        count++;
    int leading = exponent + count - 1;
    if (leading < LEAST_PLAIN_EXPONENT || leading > GREATEST_PLAIN_EXPONENT) {
        at = put_digits(at, digits, count, count - 1);
        *at++ = 'e';
        *at++ = leading < 0 ? '-' : '+';
        return put_digits(at, (uint64_t)abs(leading), 2, 0);
    }
    if (exponent >= 0) /* A whole number is written as it is, not as its first digits and zeros. */
        return put_digits(at, (uint64_t)value, leading + (value >= power_of_ten(leading)), 0);
    return put_digits(at, digits, leading < 0 ? 1 - exponent : count, -exponent);
}

size_t decimal_format(float value, char text[DECIMAL_MOST_BYTES])
{
    *text = '-';
    char *at = text + (signbit(value) && !isnan(value));
    if (!isfinite(value))
        at = mempcpy(at, isnan(value) ? "nan" : "inf", 3);
    else if (value == 0)
        *at++ = '0';
    else
        at = put_positive(at, fabsf(value));
    return (size_t)(at - text);
}
