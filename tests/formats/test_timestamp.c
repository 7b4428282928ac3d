#include "tools/formats/timestamp.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#include <cmocka.h>

#define DAY 1397433600.0 /* 2014-04-14 */
#define TIME (DAY + 13 * 3600 + 5 * 60)

static const struct {
    const char *text;
    time_format format;
    time_result result;
    double seconds;
} cases[] = {
#define READS(text, seconds) {text, TIME_UNSETTLED, TIME_READ, seconds}
#define REFUSES(text, result) {text, TIME_UNSETTLED, TIME_##result, 0}
    READS("2014-04-14", DAY),
    READS("2014-04-14 13:05:00", TIME),
    READS("2014-04-14T13:05:00.250000000Z", TIME + 0.25),
    READS("2014-04-14t15:05:07,5+02", TIME + 7.5),
    READS("2014-04-14T07:35-05:30", TIME),
    READS("2014-04-14 14:05:00 +0100", TIME),
    READS("2014-04-14 13:05:00 +0000 UTC", TIME),
    READS("20140414T130500Z", TIME),
    READS("2014/4/14 13:05", TIME),
    READS("2014-04-13 24:00", DAY),
    READS("4/14/2014 1:05:00\u202fPM", TIME),
    READS("4/14/14 12:00 am", DAY),
    READS("14/04/2014, 13:05", TIME),
    READS("01.04.2014", DAY - 13 * 86400),
    READS("04/04/2014", DAY - 10 * 86400),
    READS("14-Apr-14 13:05", TIME),
    READS("April 14, 2014 1:05 PM", TIME),
    READS("Mon, 14 Apr 2014 13:05:00 GMT", TIME),
    READS("14/Apr/2014:15:05:00 +0200", TIME),
    READS("1397480700", TIME),
    READS("1397480700.5", TIME + 0.5),
    READS("1397480700250", TIME + 0.25),
    READS("1397480700000000000", TIME),
    READS("-60", -60),
    READS("0", 0),
    {"01/04/2014", TIME_DAY_FIRST, TIME_READ, DAY - 13 * 86400},
    {"04/01/2014", TIME_MONTH_FIRST, TIME_READ, DAY - 13 * 86400},
    {"14-04-14", TIME_YEAR_FIRST, TIME_READ, DAY},
    {"201404141305", TIME_YEAR_FIRST, TIME_READ, TIME},
    {"41743.545139", TIME_SERIAL, TIME_READ, TIME},
    {"41743", TIME_EPOCH, TIME_READ, 41743},
    {"14/04/2014", TIME_MONTH_FIRST, TIME_IMPOSSIBLE, 0},
    REFUSES("01/04/2014", ORDER_IN_DOUBT),
    REFUSES("14-04-13", ORDER_IN_DOUBT),
    REFUSES("41743.5", NUMBER_IN_DOUBT),
    REFUSES("20140414", NUMBER_IN_DOUBT),
    REFUSES("1900-02-29", IMPOSSIBLE),
    REFUSES("2014-13-01", IMPOSSIBLE),
    REFUSES("2014-04-14 24:01", IMPOSSIBLE),
    REFUSES("2014-04-14 13:05 PM", IMPOSSIBLE),
    REFUSES("1e300", IMPOSSIBLE),
    REFUSES("2014-04-14 13:05 CEST", UNKNOWN),
    REFUSES("2014-04-14 13:5", UNKNOWN),
    REFUSES("2014-04-1413", IMPOSSIBLE),
    REFUSES("13:05", UNKNOWN),
    REFUSES("2014-04", UNKNOWN),
    REFUSES("", UNKNOWN),
};

static void reads_what_people_write(void **unused)
{
    (void)unused;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double seconds = 0;
        time_result result =
            timestamp_parse(cases[i].text, &(time_format){cases[i].format}, &seconds);
        if (result != cases[i].result || (result == TIME_READ && seconds != cases[i].seconds))
            fail_msg("%s gives result %d and %f", cases[i].text, result, seconds);
    }
}

static void agrees_with_gmtime_for_five_centuries(void **unused)
{
    (void)unused;
    for (time_t t = -8000000000; t < 8000000000; t += 86400 + 1013) {
        char text[32];
        double seconds;
        strftime(text, sizeof text, "%F %T", gmtime(&t));
        assert_int_equal(timestamp_parse(text, &(time_format){TIME_UNSETTLED}, &seconds),
                         TIME_READ);
        assert_true(seconds == (double)t);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_what_people_write),
                                       cmocka_unit_test(agrees_with_gmtime_for_five_centuries)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
