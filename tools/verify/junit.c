/* The report as JUnit XML: a test suite for each bundle on each device. */
#include "tools/formats/formats.h"
#include "tools/verify/verification.h"

static void write_counts(FILE *stream, const result *results, size_t count)
{
    fprintf(stream, " tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\"", count,
            results_with_status(results, count, STATUS_FAIL),
            results_with_status(results, count, STATUS_SKIP));
}

static void write_group_name(FILE *stream, const char *attribute, const result *r)
{
    fprintf(stream, " %s=\"", attribute);
    xml_write_text(stream, r->bundle->name);
    fprintf(stream, ".%s\"", result_device_name(r));
}

static void write_case(FILE *stream, const result *r)
{
    fputs("    <testcase", stream);
    write_group_name(stream, "classname", r);
    fputs(" name=\"", stream);
    xml_write_text(stream, r->name);
    if (r->status == STATUS_PASS) {
        fputs("\"/>\n", stream);
        return;
    }
    fprintf(stream, "\">\n      <%s message=\"", r->status == STATUS_FAIL ? "failure" : "skipped");
    xml_write_text(stream, r->message);
    fputs("\"/>\n    </testcase>\n", stream);
}

void report_junit(const verification *v, FILE *stream)
{
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"kgen verify\"", stream);
    write_counts(stream, v->results, v->result_count);
    fputs(">\n", stream);
    for (size_t first = 0, count; first < v->result_count; first += count) {
        const result *group = &v->results[first];
        count = results_in_group(v, first);
        fputs("  <testsuite", stream);
        write_group_name(stream, "name", group);
        write_counts(stream, group, count);
        fputs(">\n", stream);
        for (size_t i = 0; i < count; i++)
            write_case(stream, &group[i]);
        fputs("  </testsuite>\n", stream);
    }
    fputs("</testsuites>\n", stream);
}
