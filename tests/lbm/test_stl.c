/* One triangle, in the forms in which STL files come; and files that hold no mesh. */
#include "gen/lbm/stl.h"

#include <ctype.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#define FACET                                                                   \
    "facet normal 0 0 1\nouter loop\nvertex 1 2 3\nvertex 4.5 5 6\nvertex 7 8 " \
    "0.1\nendloop\nendfacet\n"

static const float corners[9] = {1, 2, 3, 4.5f, 5, 6, 7, 8, 0.1f};

/* Expects that many copies of the triangle or, for 0, an error that holds `cause`. */
static void expect(const void *bytes, size_t size, size_t triangles, const char *cause, int line)
{
    job j = {0};
    int file = memfd_create("mesh", 0);
    assert_int_equal(write(file, bytes, size), size);
    stl_mesh mesh;
    bool done = stl_read(&j, job_format(&j, "/proc/self/fd/%d", file), &mesh);
    if (done != (triangles > 0) || (!done && !strstr(j.error.cause, cause)))
        fail_msg("%.60s: %s", (const char *)bytes, done ? "was read" : j.error.cause);
    assert_int_equal(mesh.count, triangles);
    assert_int_equal(j.error.where.line, line);
    assert_true(done || (j.error.remedy && j.error.kind == FAULT_INPUT));
    for (size_t k = 0; k < 9 * triangles; k++)
        assert_true(mesh.corners[k] == corners[k % 9]);
    free(mesh.corners);
    close(file);
    job_finish(&j);
}

static void text_is_read_as_it_is_saved(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "solid\n" FACET FACET "endsolid",
        "\xef\xbb\xbf\n\n solid a facet, Ø 3\n" FACET FACET "endsolid a facet\n\x1a",
        "solid a\n" FACET "endsolid a\n\xef\xbb\xbfsolid b\n" FACET
        "end solid b\nsolid\nendsolid\n",
        "solid one line facet normal nan -1.#IND 0 outer loop vertex 1 2 3 vertex 4,5 +5. 6e0 "
        "vertex 7\t8 1.0E-001 end loop end facet " FACET "endsolid"};
    for (size_t k = 0; k < COUNT_OF(texts); k++)
        expect(texts[k], strlen(texts[k]), 2, "", 0);

    char shouted[512], wide[1024] = "\xff\xfe";
    size_t size = 0;
    for (const char *c = texts[0]; *c; c++) {
        if (*c == '\n')
            shouted[size++] = '\r';
        shouted[size++] = (char)toupper(*c);
    }
    for (size_t k = 0; k < size; k++)
        wide[2 + 2 * k] = shouted[k];
    expect(shouted, size, 2, "", 0);
    expect(wide, 2 + 2 * size, 2, "", 0);
}

static void bad_text_is_refused_at_its_line(void **state)
{
    (void)state;
    static const struct {
        const char *text, *cause;
        int line;
    } cases[] = {{"", "no triangle", 0},
                 {"solid\nendsolid\n", "no triangle", 0},
                 {"ISO-10303-21;", "STEP", 0},
                 {"v 1 2 3\n", "expected `solid`, but found `v`", 1},
                 {"solid\r" FACET, "ends where `facet` or `endsolid`", 9},
                 {"solid\r\nfacet\nouter loop\nvertex 1 2 nan", "finite number", 4},
                 {"solid\nfacet\nouter loop\nvertex 1 2 1e39", "found `1e39`", 4},
                 {"solid\nfacet\nouter loop\nvertex 1 2 1,000.5", "found `1,000.5`", 4},
                 {"solid\nfacet outer loop vertex 1 2 3 vertex 1 2 3 vertex 1 2 3\nvertex 1 2 3",
                  "three vertices", 3}};
    for (size_t k = 0; k < COUNT_OF(cases); k++)
        expect(cases[k].text, strlen(cases[k].text), 0, cases[k].cause, cases[k].line);
}

static void binary_is_told_from_text_and_checked(void **state)
{
    (void)state;
    enum { SIZE = 84 + 3 * 50 };
    char bytes[SIZE + 2] = {0};
    bytes[80] = 3;
    for (size_t k = 0; k < 3; k++)
        memcpy(bytes + 96 + 50 * k, corners, sizeof corners);
    expect(bytes, SIZE, 3, "", 0);
    memset(bytes, ' ', 80);
    for (size_t k = 0; k < 5; k++)
        bytes[k] = "solid"[k];
    expect(bytes, SIZE, 3, "", 0);
    expect(bytes, SIZE + 2, 3, "", 0);
    for (size_t size = 82; size < SIZE; size++)
        expect(bytes, size, 0, size < 84 ? "too few" : "states 3 triangles", 0);
    memset(bytes + 80, 0xff, 3);
    expect(bytes, SIZE, 0, "states 16777215 triangles but holds 3", 0);
    memset(bytes + 80, 0, 3);
    expect(bytes, SIZE, 3, "", 0);
    memcpy(bytes + 150, &(float){NAN}, sizeof(float));
    expect(bytes, SIZE, 0, "triangle 2", 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(text_is_read_as_it_is_saved),
                                       cmocka_unit_test(bad_text_is_refused_at_its_line),
                                       cmocka_unit_test(binary_is_told_from_text_and_checked)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
