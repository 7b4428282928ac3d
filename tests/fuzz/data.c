/* Harnesses for users' data: meshes, tables and treebanks. */
#include "gen/lbm/stl.h"
#include "tests/fuzz/parsers.h"
#include "tools/formats/csv_reader.h"
#include "tools/formats/npy_array.h"
#include "tools/formats/timestamp.h"
#include "tools/kernel/arrays.h"
#include "tools/sections/corpus.h"

#include <kgen/lbm_geometry.h>
#include <math.h>
#include <stdlib.h>

/* Meshes ------------------------------------------------------------------------------------- */

static bool find_cells(job *j, const stl_mesh *mesh)
{
    static kgen_bundle *tunnel;
    if (!tunnel)
        tunnel = open_fixture(SOURCE_DIR "/tests/lbm/fixtures/tunnel.kgb");
    kgen_lbm_config config;
    kgen_error error;
    REQUIRE(kgen_lbm_defaults(tunnel, &config, &error) == KGEN_OK);
    config.obstacles = &(kgen_lbm_obstacle){
        .name = "mesh", .triangles = mesh->corners, .triangle_count = mesh->count};
    config.obstacle_count = 1;
    kgen_lbm_geometry *geometry;
    if (kgen_lbm_geometry_create(tunnel, &config, &geometry, &error) != KGEN_OK)
        return fail_runtime(j, &error);
    uint16_t *bodies = JOB_NEW(j, uint16_t, (size_t)config.size[0] * config.size[1]);
    REQUIRE(kgen_lbm_geometry_layer(geometry, 0, bodies, &error) == KGEN_OK);
    REQUIRE(kgen_lbm_geometry_survey(geometry, 0, &(kgen_lbm_survey){0}, &error) == KGEN_OK);
    kgen_lbm_geometry_destroy(geometry);
    return true;
}

bool fuzz_stl(job *j, char *bytes, size_t size)
{
    stl_mesh mesh;
    if (!stl_read(j, as_file("mesh.stl", bytes, size), &mesh))
        return false;
    for (size_t i = 0; i < 9 * mesh.count; i++)
        REQUIRE(isfinite(mesh.corners[i]));
    bool ok = find_cells(j, &mesh);
    free(mesh.corners);
    return ok;
}

/* Tables ------------------------------------------------------------------------------------- */

enum { ROWS = 5, COLUMNS = 3, MOST_ARRAY_BYTES = 1 << 16 };

static const table_options options = {(const char *const[]){"timestamp", "value", "x", NULL}, 0};

/* As rpn does. */
static bool read_columns(job *j, const char *path)
{
    table *t = table_open(j, path, &options);
    if (!t)
        return false;
    float values[COLUMNS][ROWS];
    table_target targets[COLUMNS];
    size_t count = 0, rows = ROWS;
    for (size_t column = table_describe(t)->count; column-- > 0 && count < COLUMNS; count++)
        targets[count] = (table_target){column, values[count]};
    bool ok = true;
    while (ok && rows == ROWS)
        ok = table_read(j, t, targets, count, ROWS, &rows);
    table_close(t);
    return ok;
}

/* As lbm and users' kernels do. Either may refuse what makes a good table. */
static void read_arrays(const char *path)
{
    job aside = {0};
    npy_array mapped;
    if (npy_array_open(&aside, path, &mapped) && mapped.header.element_count > 0)
        npy_array_read(&mapped, 0, mapped.header.shape[0],
                       JOB_NEW(&aside, double, mapped.header.element_count));
    npy_array_close(&mapped);
    array_read(&aside, path, MOST_ARRAY_BYTES, &(array){0});
    job_finish(&aside);
}

/* As htm does: a time, then a number in double precision. */
static bool read_series(job *j, const char *path)
{
    input *in = input_open(j, path);
    table_heading heading;
    csv_reader *r = in ? csv_reader_open(j, in, &options, &heading) : NULL;
    const csv_row *row;
    bool ok = r;
    while (ok && (ok = csv_reader_next(j, r, &row)) && row) {
        double value;
        for (time_format format = 0; format <= TIME_UNSETTLED; format++)
            if (timestamp_parse(row->cells[0], &(time_format){format}, &value) == TIME_READ)
                REQUIRE(isfinite(value));
        ok = csv_reader_wide_number(j, r, heading.count - 1, &value);
    }
    csv_reader_close(r);
    input_close(in);
    return ok;
}

bool fuzz_table(job *j, char *bytes, size_t size)
{
    const char *path = as_file("table", bytes, size);
    if (begins_with(bytes, NPY_MAGIC))
        read_arrays(path);
    return begins_with(bytes, "timestamp") ? read_series(j, path) : read_columns(j, path);
}

/* Treebanks ---------------------------------------------------------------------------------- */

/* Its size chooses the rules for a word. */
bool fuzz_conllu(job *j, char *bytes, size_t size)
{
    enum { BATCH_WORDS = 8 };
    corpus c;
    word_rules rules = {.lemma = size & 1, .lower = size & 2};
    input *in = input_open(j, as_file("treebank.conllu", bytes, size));
    bool ok = corpus_open(j, rules, BATCH_WORDS, NULL, &c) && in && corpus_read(j, &c, in) &&
              corpus_flush(j, &c);
    corpus_close(&c);
    input_close(in);
    return ok;
}
