/* Solid cells and the lengths of links, against shapes whose answers are known. */
#include "runtime/lbm/geometry.h"
#include "runtime/lbm/tables.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { N = 32, CELLS = N * N * N, MOST_TRIANGLES = 4096 };

typedef struct {
    double corners[MOST_TRIANGLES][3][3];
    size_t count;
} soup;

static soup heap;
static uint16_t bodies[CELLS];

static physics box_of(uint32_t axes)
{
    physics p = {.axes = axes,
                 .size = {N, N, axes == 3 ? N : 1},
                 .sound_speed_squared = 1.0 / 3,
                 .real_bytes = 4,
                 .has_obstacles = true};
    p.directions = axes == 3 ? 27 : 9;
    for (uint32_t i = 0; i < p.directions; i++) {
        for (uint32_t axis = 0, rest = i; axis < axes; axis++, rest /= 3)
            p.velocity[i][axis] = (int)(rest % 3) - 1;
        p.opposite[i] = p.directions - 1 - i;
    }
    return p;
}

static kgen_lbm_config config_of(const physics *p, const kgen_lbm_obstacle *obstacles, size_t count)
{
    return (kgen_lbm_config){.size = {p->size[0], p->size[1], p->size[2]},
                             .obstacles = obstacles,
                             .obstacle_count = count,
                             .length_unit = 1,
                             .speed_unit = 1,
                             .density_unit = 1};
}

static kgen_lbm_obstacle heap_obstacle(void)
{
    return (kgen_lbm_obstacle){"heap", NULL, heap.corners[0][0], heap.count};
}

static void flip(size_t triangle)
{
    for (int axis = 0; axis < 3; axis++) {
        double *first = &heap.corners[triangle][0][axis], kept = *first;
        *first = heap.corners[triangle][1][axis];
        heap.corners[triangle][1][axis] = kept;
    }
}

/* Each side has cuts x cuts squares. The sides come in the order of faces. */
static void add_box(const double low[3], const double high[3], int cuts, bool inside_out)
{
    static const int square[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    for (int face = 0; face < 6; face++)
        for (int k = 0; k < 2 * cuts * cuts; k++) {
            for (int corner = 0; corner < 3; corner++) {
                const int *at = square[k % 2 * 3 + corner];
                const int steps[3] = {face % 2 * cuts, k / 2 % cuts + at[0], k / 2 / cuts + at[1]};
                for (int n = 0; n < 3; n++) {
                    int axis = (face / 2 + n) % 3;
                    heap.corners[heap.count][corner][axis] =
                        low[axis] + (high[axis] - low[axis]) * steps[n] / cuts;
                }
            }
            if ((face % 2 == 0) != inside_out)
                flip(heap.count);
            heap.count++;
        }
}

static void add_cube(double low, double high, int cuts, bool inside_out)
{
    add_box((double[]){low, low, low}, (double[]){high, high, high}, cuts, inside_out);
}

static int empty_heap(void **state)
{
    (void)state;
    heap.count = 0;
    return 0;
}

static size_t paint(uint32_t axes, kgen_lbm_obstacle obstacle, kgen_lbm_survey *survey)
{
    physics p = box_of(axes);
    kgen_lbm_config config = config_of(&p, &obstacle, 1);
    kgen_lbm_geometry *g;
    size_t layer_cells = axes == 3 ? N * N : N, solid = 0;
    assert_int_equal(geometry_create(&p, &config, &g, NULL), KGEN_OK);
    for (uint32_t layer = 0; layer < N; layer++)
        assert_int_equal(kgen_lbm_geometry_layer(g, layer, bodies + layer * layer_cells, NULL),
                         KGEN_OK);
    if (survey)
        assert_int_equal(kgen_lbm_geometry_survey(g, 0, survey, NULL), KGEN_OK);
    kgen_lbm_geometry_destroy(g);
    for (size_t cell = 0; cell < N * layer_cells; cell++)
        solid += bodies[cell];
    return solid;
}

static size_t heap_cells(void)
{
    return paint(3, heap_obstacle(), NULL);
}

static void a_cube_has_its_volume_however_it_is_wound(void **state)
{
    (void)state;
    /* With 16 cuts from 8.5, every row runs through vertices, and some along edges and sides. */
    for (int k = 0; k < 4; k++) {
        heap.count = 0;
        add_cube(8 + k % 2 * 0.5, 24 + k % 2 * 0.5, 16, k / 2);
        assert_int_equal(heap_cells(), 4096);
        assert_int_equal(paint(2, heap_obstacle(), NULL), 256);
        for (size_t triangle = 0; triangle < heap.count; triangle += 7)
            flip(triangle);
        assert_int_equal(heap_cells(), 4096);
    }
}

static void shells_add_up_and_may_be_hollow(void **state)
{
    (void)state;
    add_cube(2, 12, 1, false);
    add_cube(8, 18, 1, false);
    assert_int_equal(heap_cells(), 2000 - 64);
    add_cube(18, 22, 1, false);
    add_cube(3, 6, 1, true);
    assert_int_equal(heap_cells(), 2000 - 64 + 64 - 27);
    add_cube(28, 1e6, 1, false);
    assert_int_equal(heap_cells(), 2000 - 27 + 64);
}

static void holes_are_closed_and_reported(void **state)
{
    (void)state;
    kgen_lbm_survey survey;
    add_cube(8, 24, 2, false);
    paint(3, heap_obstacle(), &survey);
    assert_true(survey.holds_a_cell && survey.open_edges == 0 && survey.thin_share == 0);
    /* A tube along the rows. */
    heap.count -= 16;
    memmove(heap.corners[0], heap.corners[16], heap.count * sizeof heap.corners[0]);
    assert_int_equal(paint(3, heap_obstacle(), &survey), 4096);
    assert_int_equal(survey.open_edges, 16);
}

static void triangles_that_do_not_quite_meet_still_enclose(void **state)
{
    (void)state;
    add_cube(8.1, 24.1, 4, false);
    for (size_t k = 0; k < 9 * heap.count; k++)
        heap.corners[k / 9][k / 3 % 3][k % 3] += 1e-4 * sin((double)k);
    assert_in_range(heap_cells(), 4090, 4100);
}

static void a_thin_plate_is_reported_across_any_axis(void **state)
{
    (void)state;
    for (int k = 0; k < 6; k++) {
        double low[3] = {8, 8, 8}, high[3] = {24, 24, 24};
        kgen_lbm_survey survey;
        high[k / 2] = k % 2 ? 9.2 : 8.3;
        heap.count = 0;
        add_box(low, high, 3, k / 2 == 1);
        assert_int_equal(paint(3, heap_obstacle(), &survey), k % 2 * 256);
        assert_int_equal(survey.holds_a_cell, k % 2);
        assert_true(k % 2 ? survey.thin_share == 0 : survey.thin_share > 0.9);
        paint(2, heap_obstacle(), &survey);
        assert_int_equal(survey.thin_share > 0.9, k == 0 || k == 2);
    }
}

static void meshes_without_a_place_are_refused(void **state)
{
    (void)state;
    const double values[] = {NAN, INFINITY, 3e9};
    physics p = box_of(3);
    add_cube(8, 24, 1, false);
    for (size_t k = 0; k < 4; k++) {
        heap.corners[5][1][2] = values[k % 3];
        heap.count = k < 3 ? 12 : 0;
        kgen_lbm_obstacle obstacle = heap_obstacle();
        kgen_lbm_config config = config_of(&p, &obstacle, 1);
        kgen_lbm_geometry *g;
        kgen_error error;
        assert_int_equal(geometry_create(&p, &config, &g, &error), KGEN_ERROR_ARGUMENT);
        assert_non_null(strstr(error.message, "obstacles.heap"));
    }
}

static tables build(const physics *p, const kgen_lbm_obstacle *obstacles, size_t count, slab held)
{
    kgen_lbm_config config = config_of(p, obstacles, count);
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++)
        config.inlet_velocity[face][0] = "0.001 * (y + z)";
    tables t;
    assert_int_equal(tables_build(p, &config, held, &t, NULL), KGEN_OK);
    return t;
}

/* What the marks say of a population: its k, or NAN if it comes from no obstacle. */
static float weight_of(const tables *t, size_t row, uint32_t x, uint32_t direction)
{
    uint32_t block = t->marks[row], word = block ? t->marks[block + x] : MARK_FLUID;
    if (word <= MARK_SOLID || !(t->marks[word] >> direction & 1))
        return NAN;
    float k;
    memcpy(&k, &t->marks[word + 1 + __builtin_popcount(t->marks[word] & ((1u << direction) - 1))],
           sizeof k);
    return k;
}

static void a_turned_cube_has_the_links_of_its_formula(void **state)
{
    (void)state;
    static const double turn[3][3] = {{2, -1, 2}, {2, 2, -1}, {-1, 2, 2}}; /* times 3 */
    add_cube(-7.3, 7.3, 5, false);
    for (size_t k = 0; k < 3 * heap.count; k++) {
        double *at = heap.corners[k / 3][k % 3], was[3] = {at[0], at[1], at[2]};
        for (int axis = 0; axis < 3; axis++)
            at[axis] =
                16 + (turn[0][axis] * was[0] + turn[1][axis] * was[1] + turn[2][axis] * was[2]) / 3;
    }
    /* Cubed, so that it is no distance. */
    const kgen_lbm_obstacle both[] = {
        heap_obstacle(),
        {"cube", .where = "max(max(abs(2*x - y + 2*z - 48), abs(2*x + 2*y - z - 48)), "
                          "abs(2*y + 2*z - x - 48))^3 - 21.9^3"}};
    physics p = box_of(3);
    tables mesh = build(&p, &both[0], 1, (slab){.own = N});
    tables formula = build(&p, &both[1], 1, (slab){.own = N});
    assert_int_equal(mesh.solid_cells, formula.solid_cells);
    assert_int_equal(mesh.link_count, formula.link_count);
    assert_true(mesh.link_count > 10000);
    for (const link *l = mesh.links; l < mesh.links + mesh.link_count; l++) {
        uint32_t x = l->place % N, direction = l->place >> LINK_DIRECTION_SHIFT;
        assert_true(fabsf(weight_of(&mesh, l->row, x, direction) -
                          weight_of(&formula, l->row, x, direction)) < 1e-4f);
    }
    tables_free(&mesh);
    tables_free(&formula);
}

static void a_link_knows_where_the_surface_is(void **state)
{
    (void)state;
    enum { WESTWARD = 3, EASTWARD = 5, NORTHWARD = 7 };
    add_box((double[]){8.25, -5, 0}, (double[]){20.25, 10, 0.01}, 1, false);
    const kgen_lbm_obstacle obstacles[] = {
        heap_obstacle(), {"later", .where = "max(abs(x - 20) - 0.375 - 1, y - 2)"}};
    physics p = box_of(2);
    tables t = build(&p, obstacles, 2, (slab){.own = N});
    assert_true(weight_of(&t, 5, 7, WESTWARD) == (float)(1 / 1.5 - 1));
    assert_true(weight_of(&t, 5, 20, EASTWARD) == 0.5f);
    assert_true(weight_of(&t, 1, 21, EASTWARD) == 0.75f);
    assert_true(weight_of(&t, 10, 12, NORTHWARD) == 0);
    assert_true(weight_of(&t, N - 1, 12, 8 - NORTHWARD) == 0); /* where the box cuts it */
    assert_true(isnan(weight_of(&t, 5, 7, EASTWARD)));
    tables_free(&t);
}

static void a_surface_just_past_a_periodic_face_is_not_at_it(void **state)
{
    (void)state;
    enum { WESTWARD = 3 };
    const kgen_lbm_obstacle post = {"post", .where = "abs(x - 1 - 1/8192) - 1"};
    physics p = box_of(2);
    tables t = build(&p, &post, 1, (slab){.own = N});
    assert_true(fabs(weight_of(&t, 5, N - 1, WESTWARD) - (1 / (1 + 2.0 / 8192) - 1)) < 1e-6);
    tables_free(&t);
}

static void a_slab_has_its_part_of_the_whole(void **state)
{
    (void)state;
    add_cube(-3.2, 9.7, 2, false);
    const kgen_lbm_obstacle obstacles[] = {heap_obstacle(),
                                           {"ball", .where = "(x-9)^2 + (y-9)^2 + (z-29)^2 - 70"}};
    physics p = box_of(3);
    memcpy(p.faces, (int[]){FACE_INLET, FACE_WALL, FACE_SLIP, FACE_WALL}, 4 * sizeof(int));
    tables whole = build(&p, obstacles, 2, (slab){.own = N});
    const link *next = whole.links;
    uint64_t solid = 0;
    for (uint32_t first = 0; first < N; first += 8) {
        slab held = {first, 8, 2, 3};
        tables part = build(&p, obstacles, 2, held);
        solid += part.solid_cells;
        for (const link *l = part.links; l < part.links + part.link_count; l++, next++)
            assert_true(l->place == next->place && l->row + first * N == next->row + 2 * N);
        for (size_t row = 0, rows = (size_t)slab_layers(held) * N; row < rows; row++) {
            size_t same = (row + (size_t)(first + N - 2) * N) % (N * N);
            for (uint32_t k = 0; k < N * p.directions; k++) {
                float a = weight_of(&part, row, k % N, k / N);
                float b = weight_of(&whole, same, k % N, k / N);
                assert_true(a == b || (isnan(a) && isnan(b)));
            }
            for (size_t i = 0; i < p.directions; i++)
                assert_true(((float *)part.faces)[FIRST_INLET + i * rows + row] ==
                            ((float *)whole.faces)[FIRST_INLET + i * N * N + same]);
        }
        tables_free(&part);
    }
    assert_ptr_equal(next, whole.links + whole.link_count);
    assert_int_equal(solid, whole.solid_cells);
    tables_free(&whole);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup(name, empty_heap)
    const struct CMUnitTest tests[] = {TEST(a_cube_has_its_volume_however_it_is_wound),
                                       TEST(shells_add_up_and_may_be_hollow),
                                       TEST(holes_are_closed_and_reported),
                                       TEST(triangles_that_do_not_quite_meet_still_enclose),
                                       TEST(a_thin_plate_is_reported_across_any_axis),
                                       TEST(meshes_without_a_place_are_refused),
                                       TEST(a_turned_cube_has_the_links_of_its_formula),
                                       TEST(a_link_knows_where_the_surface_is),
                                       TEST(a_surface_just_past_a_periodic_face_is_not_at_it),
                                       TEST(a_slab_has_its_part_of_the_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
