/* Times as people and programs write them, whatever the locale and the machine's zone. */
#ifndef KGEN_FORMATS_TIMESTAMP_H
#define KGEN_FORMATS_TIMESTAMP_H

/* What a text alone may leave in doubt. */
typedef enum {
    TIME_DAY_FIRST,
    TIME_MONTH_FIRST,
    TIME_YEAR_FIRST, /* 14-04-01, and 20140401 */
    TIME_EPOCH,      /* seconds since 1970; milliseconds and so on are told by their size */
    TIME_SERIAL,     /* a spreadsheet's days since 1899-12-30 */
    TIME_UNSETTLED
} time_format;

extern const char *const time_format_names[]; /* in that order; ends with NULL */

typedef enum {
    TIME_READ,
    TIME_UNKNOWN,
    TIME_IMPOSSIBLE,     /* 30 February, or day first where the month is */
    TIME_ORDER_IN_DOUBT, /* 01/02/2014 */
    TIME_NUMBER_IN_DOUBT /* 41730.5 or 20140401 */
} time_result;

/* Sets seconds since 1970-01-01 00:00 UTC, to the microsecond. A time with no zone counts as UTC.
 * A text that can be in only one format settles *format, for the texts that follow it. */
time_result timestamp_parse(const char *text, time_format *format, double *seconds);

#endif
