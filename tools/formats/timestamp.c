/* Not strptime(), which takes 30 February, knows no fractions and has one format at a time. kgen
 * never leaves the C locale. */
#include "tools/formats/timestamp.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define MICROSECONDS INT64_C(1000000)

enum { CASE_BIT = 'a' ^ 'A' };
enum { DAY_SECONDS = 86400, SERIAL_OF_1970 = 25569, SERIAL_OF_2100 = 73051, LONGEST_NUMBER = 40 };

const char *const time_format_names[] = {"dmy", "mdy", "ymd", "epoch", "serial", NULL};

static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                     "june",     "july",     "august", "september", "october",
                                     "november", "december", NULL};
static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday",    NULL};

/* Pieces ------------------------------------------------------------------------------------- */

static inline bool take(const char **at, const char *word)
{
    bool found =
        (**at | CASE_BIT) == (*word | CASE_BIT) && strncasecmp(*at, word, strlen(word)) == 0;
    *at += found ? strlen(word) : 0;
    return found;
}

static void skip_blanks(const char **at)
{
    while (take(at, " ") || (**at & 0x80 && (take(at, "\u00a0") || take(at, "\u202f")))) {
    }
}

/* Returns how many it took. */
static int take_digits(const char **at, int most, int *value)
{
    int count = 0;
    for (*value = 0; count < most && isdigit((unsigned char)**at); count++)
        *value = 10 * *value + (*(*at)++ - '0');
    return count;
}

/* Three or more of a name's first letters. Returns its number from 1, or 0. */
static int take_name(const char **at, const char *const *names)
{
    size_t length = 0;
    while (isalpha((unsigned char)(*at)[length]))
        length++;
    for (int i = 0; length >= 3 && names[i]; i++)
        if (strncasecmp(*at, names[i], length) == 0) {
            *at += length;
            return i + 1;
        }
    return 0;
}

/* Dates -------------------------------------------------------------------------------------- */

typedef struct {
    int value;
    int digits; /* 0 in a month's name */
} date_part;

/* Counts years from March, so that a leap day is the last of its year. */
static int64_t days_since_1970(int year, int month, int day)
{
    enum { DAYS_BEFORE_1970 = 719468 };
    int64_t years = year - (month < 3), past_months = (month + 9) % 12;
    return 365 * years + years / 4 - years / 100 + years / 400 + (153 * past_months + 2) / 5 + day -
           1 - DAYS_BEFORE_1970;
}

static time_result count_days(date_part year, int month, int day, int64_t *days)
{
    if (year.digits != 2 && year.digits != 4)
        return TIME_UNKNOWN;
    int full = year.value + (year.digits == 4 ? 0 : year.value < 69 ? 2000 : 1900); /* as POSIX */
    if (full < 1 || month < 1 || month > 12 || day < 1)
        return TIME_IMPOSSIBLE;
    *days = days_since_1970(full, month, day);
    return *days < days_since_1970(full + month / 12, month % 12 + 1, 1) ? TIME_READ
                                                                         : TIME_IMPOSSIBLE;
}

static time_result order_parts(const date_part p[3], char separator, time_format *format,
                               int64_t *days)
{
    if (p[0].digits == 4 || (*format == TIME_YEAR_FIRST && p[0].digits == 2 && p[2].digits <= 2))
        return count_days(p[0], p[1].value, p[2].value, days);
    time_format order = p[0].digits == 0   ? TIME_MONTH_FIRST
                        : p[1].digits == 0 ? TIME_DAY_FIRST
                                           : *format;
    if (order != TIME_DAY_FIRST && order != TIME_MONTH_FIRST) {
        /* 14-04-01 may begin with its year. Nobody writes the month first with dots. */
        if (separator == '-' && p[2].digits == 2)
            return TIME_ORDER_IN_DOUBT;
        if (p[0].value > 12 || p[1].value > 12 || separator == '.')
            order = *format = p[1].value > 12 ? TIME_MONTH_FIRST : TIME_DAY_FIRST;
        else if (p[0].value != p[1].value)
            return TIME_ORDER_IN_DOUBT;
    }
    bool day_first = order == TIME_DAY_FIRST;
    return count_days(p[2], p[day_first].value, p[!day_first].value, days);
}

static time_result take_date(const char **at, time_format *format, int64_t *days)
{
    date_part parts[3] = {{0}};
    if (strspn(*at, DIGITS) >= 8) {
        for (int i = 0; i < 3; i++)
            parts[i].digits = take_digits(at, i ? 2 : 4, &parts[i].value);
        return order_parts(parts, 0, format, days);
    }
    if (take_name(at, weekdays))
        *at += strspn(*at, "., ");
    char separator = 0;
    for (int i = 0; i < 3; i++) {
        size_t gap = i ? strspn(*at, "-/., ") : 0;
        if (i && (gap == 0 || gap > 2))
            return TIME_UNKNOWN;
        separator = **at;
        *at += gap;
        parts[i].digits = take_digits(at, 4, &parts[i].value);
        if (!parts[i].digits && i < 2)
            parts[i].value = take_name(at, months);
        if (!parts[i].digits && !parts[i].value)
            return TIME_UNKNOWN;
    }
    return isdigit((unsigned char)**at) ? TIME_UNKNOWN
                                        : order_parts(parts, separator, format, days);
}

/* Clocks ------------------------------------------------------------------------------------- */

static int take_fraction(const char **at)
{
    int fraction = 0;
    if ((**at != '.' && **at != ',') || !isdigit((unsigned char)(*at)[1]))
        return 0;
    ++*at;
    for (int digits = take_digits(at, 6, &fraction); digits < 6; digits++)
        fraction *= 10;
    *at += strspn(*at, DIGITS);
    return fraction;
}

/* Minutes or seconds, with or without a colon before them. */
static bool take_sixtieths(const char **at, int *value)
{
    bool colon = take(at, ":");
    int digits = take_digits(at, 2, value);
    return digits == 2 || (digits == 0 && !colon);
}

static time_result take_clock(const char **at, int64_t *microseconds)
{
    int hour, minute, second;
    *microseconds = 0;
    if (!take_digits(at, 2, &hour))
        return TIME_READ;
    const char *after_hour = *at;
    if (!take_sixtieths(at, &minute) || !take_sixtieths(at, &second))
        return TIME_UNKNOWN;
    int fraction = *at - after_hour > 3 ? take_fraction(at) : 0;
    skip_blanks(at);
    bool afternoon = take(at, "pm") || take(at, "p.m.");
    if (afternoon || take(at, "am") || take(at, "a.m.")) {
        if (hour > 12)
            return TIME_IMPOSSIBLE;
        hour = hour % 12 + 12 * afternoon;
    }
    int seconds = (hour * 60 + minute) * 60 + second;
    *microseconds = seconds * MICROSECONDS + fraction;
    return minute < 60 && second <= 60 && seconds <= DAY_SECONDS ? TIME_READ : TIME_IMPOSSIBLE;
}

static bool take_zone(const char **at, int *seconds_east)
{
    int hours = 0, minutes = 0;
    skip_blanks(at);
    (void)(take(at, "Z") || take(at, "UTC") || take(at, "GMT"));
    int sign = take(at, "+") ? 1 : take(at, "-") ? -1 : 0;
    if (sign && !(take_digits(at, 2, &hours) && take_sixtieths(at, &minutes)))
        return false;
    *seconds_east = sign * (hours * 60 + minutes) * 60;
    take(at, " UTC"); /* as Go prints it */
    return hours < 24 && minutes < 60;
}

static time_result read_calendar(const char *at, time_format *format, double *seconds)
{
    int64_t days, microseconds;
    int east;
    time_result result = take_date(&at, format, &days);
    if (result != TIME_READ)
        return result;
    (void)(take(&at, "T") || take(&at, ",") || take(&at, "_") || take(&at, ":"));
    skip_blanks(&at);
    result = take_clock(&at, &microseconds);
    if (!take_zone(&at, &east) || *at)
        return TIME_UNKNOWN;
    *seconds = (double)((days * DAY_SECONDS - east) * MICROSECONDS + microseconds) / MICROSECONDS;
    return result;
}

/* Numbers ------------------------------------------------------------------------------------ */

static bool read_number(const char *text, double *value)
{
    char plain[LONGEST_NUMBER + 1], *end;
    size_t length = strspn(text, DIGITS ".,eE+-");
    if (text[length] || length == 0 || length > LONGEST_NUMBER)
        return false;
    memcpy(plain, text, length + 1);
    char *comma = strchr(plain, ',');
    if (comma)
        *comma = '.';
    *value = strtod(plain, &end);
    return !*end;
}

static bool could_be_date(const char *text, double value)
{
    size_t digits = strspn(text, DIGITS);
    bool compact = (digits == 8 || digits == 12 || digits == 14) &&
                   (strncmp(text, "19", 2) == 0 || strncmp(text, "20", 2) == 0) &&
                   read_calendar(text, &(time_format){TIME_YEAR_FIRST}, &(double){0}) == TIME_READ;
    return compact || (value >= SERIAL_OF_1970 && value < SERIAL_OF_2100);
}

/* 10^11 seconds lie beyond the year 5000, and 10^11 milliseconds in 1973. */
static double epoch_seconds(double value)
{
    double size = fabs(value);
    double microseconds = size < 1e11   ? value * 1e6
                          : size < 1e14 ? value * 1e3
                          : size < 1e17 ? value
                                        : value / 1e3;
    return round(microseconds) / MICROSECONDS;
}

time_result timestamp_parse(const char *text, time_format *format, double *seconds)
{
    double value;
    if (*format == TIME_YEAR_FIRST || !read_number(text, &value))
        return read_calendar(text, format, seconds);
    if (*format == TIME_UNSETTLED && could_be_date(text, value))
        return TIME_NUMBER_IN_DOUBT;
    if (*format == TIME_UNSETTLED)
        *format = TIME_EPOCH;
    /* A spreadsheet's digits stand for whole seconds, a little above or below. */
    *seconds = *format == TIME_SERIAL ? round((value - SERIAL_OF_1970) * DAY_SECONDS)
                                      : epoch_seconds(value);
    return fabs(*seconds) < 1e11 ? TIME_READ : TIME_IMPOSSIBLE;
}
