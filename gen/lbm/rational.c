#include "gen/lbm/rational.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

__extension__ typedef __int128 wide;

static rational reduced(wide numerator, wide denominator)
{
    if (denominator == 0)
        return (rational){0, 0};
    wide divisor = numerator, rest = denominator;
    while (rest != 0) {
        wide next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    if ((divisor < 0) != (denominator < 0))
        divisor = -divisor;
    numerator /= divisor;
    denominator /= divisor;
    if (numerator > INT64_MAX || numerator < -INT64_MAX || denominator > INT64_MAX)
        return (rational){0, 0};
    return (rational){(int64_t)numerator, (int64_t)denominator};
}

rational rational_add(rational a, rational b)
{
    return reduced((wide)a.numerator * b.denominator + (wide)b.numerator * a.denominator,
                   (wide)a.denominator * b.denominator);
}

rational rational_subtract(rational a, rational b)
{
    return rational_add(a, (rational){-b.numerator, b.denominator});
}

rational rational_multiply(rational a, rational b)
{
    return reduced((wide)a.numerator * b.numerator, (wide)a.denominator * b.denominator);
}

rational rational_divide(rational a, rational b)
{
    return rational_multiply(a, (rational){b.denominator, b.numerator});
}

bool rational_equal(rational a, rational b)
{
    return a.denominator != 0 && a.numerator == b.numerator && a.denominator == b.denominator;
}

double rational_value(rational a)
{
    return (double)a.numerator / (double)a.denominator;
}

rational rational_round(rational a, int bits)
{
    if (a.denominator == 0)
        return a;
    wide unit = (wide)1 << bits, half = a.numerator < 0 ? -a.denominator / 2 : a.denominator / 2;
    return reduced((a.numerator * unit + half) / a.denominator, unit);
}

/* Reads a signed decimal, with the blanks round it. */
static rational parse_decimal(const char **cursor)
{
    const char *at = *cursor + strspn(*cursor, " \t");
    rational value = WHOLE(0), scale = WHOLE(*at == '-' ? -1 : 1);
    at += *at == '-' || *at == '+';
    bool fraction = false, digits = false;
    for (; isdigit((unsigned char)*at) || (*at == '.' && !fraction); at++) {
        if (*at == '.') {
            fraction = true;
            continue;
        }
        digits = true;
        value = rational_add(rational_multiply(value, WHOLE(10)), WHOLE(*at - '0'));
        if (fraction)
            scale = rational_divide(scale, WHOLE(10));
    }
    *cursor = at + strspn(at, " \t");
    return digits ? rational_multiply(value, scale) : (rational){0, 0};
}

bool rational_parse(const char *text, rational *value)
{
    *value = parse_decimal(&text);
    if (*text == '/') {
        text++;
        *value = rational_divide(*value, parse_decimal(&text));
    }
    return *text == '\0' && value->denominator != 0;
}

rational rational_near(double value, double tolerance)
{
    wide numerators[] = {0, 1}, denominators[] = {1, 0};
    for (double rest = value; fabs(rest) < 0x1p53; rest = 1 / (rest - floor(rest))) {
        wide term = (wide)floor(rest);
        rational next =
            reduced(term * numerators[1] + numerators[0], term * denominators[1] + denominators[0]);
        if (next.denominator == 0 || fabs(rational_value(next) - value) <= tolerance * fabs(value))
            return next;
        numerators[0] = numerators[1];
        numerators[1] = next.numerator;
        denominators[0] = denominators[1];
        denominators[1] = next.denominator;
    }
    return (rational){0, 0};
}

const char *rational_text(job *j, rational a)
{
    if (a.denominator == 0)
        return "a fraction too long to hold";
    if (a.denominator == 1)
        return job_format(j, "%" PRId64, a.numerator);
    return job_format(j, "%" PRId64 "/%" PRId64, a.numerator, a.denominator);
}
