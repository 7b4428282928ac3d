#include "tools/mpi/ranks.h"

#include "gen/support/files.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ANOTHER_FAILED "another rank failed"

/* What launchers tell their processes: Open MPI's, then MPICH's. */
static const struct {
    const char *rank, *count;
} launchers[] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"}, {"PMI_RANK", "PMI_SIZE"}};

static uint32_t number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (uint32_t)strtoul(text, NULL, 10) : 0;
}

static const transport *load_transport(job *j, uint32_t rank, uint32_t count)
{
    const char *path = path_beside_program(j, "../lib/kgen/mpi.so");
    if (access(path, F_OK) != 0) {
        fail_input(j, NOWHERE,
                   "this kgen was built without MPI, so it cannot be one of %" PRIu32 " ranks",
                   count);
        advise(j, "install libopenmpi-dev and build it again, or start it without mpirun");
        return NULL;
    }
    /* Open MPI's own modules take its symbols from the global scope. */
    void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    const transport *mpi = module ? dlsym(module, TRANSPORT_SYMBOL) : NULL;
    if (!mpi) {
        fail_run(j, "on rank %" PRIu32 ", cannot load MPI: %s", rank, dlerror());
        advise(j, "install the MPI that kgen was built with, or start it without mpirun");
    }
    return mpi;
}

bool ranks_start(job *j, rank_group *g)
{
    *g = ONE_RANK;
    uint32_t launched = 0;
    for (size_t i = 0; i < COUNT_OF(launchers) && launched == 0; i++) {
        launched = number_in(launchers[i].count);
        g->rank = launched > 1 ? number_in(launchers[i].rank) : 0;
    }
    if (launched <= 1)
        return true;
    g->mpi = load_transport(j, g->rank, launched);
    if (!g->mpi)
        return false;
    rank_place place = g->mpi->start();
    if (place.count == launched) {
        *g = (rank_group){place.rank, place.count, place.rank_on_machine, .mpi = g->mpi};
        return true;
    }
    ranks_finish(g);
    fail_input(j, NOWHERE, "the launcher started %" PRIu32 " ranks, but MPI counts %" PRIu32,
               launched, place.count);
    return advise(j, "use the mpirun of the MPI that kgen was built with");
}

void ranks_finish(rank_group *g)
{
    if (g->mpi)
        g->mpi->finish();
    g->mpi = NULL;
}

/* Failures ----------------------------------------------------------------------------------- */

static bool all_are_well(rank_group *g)
{
    if (g->mpi && !g->another_failed && !g->mpi->agree(true))
        g->another_failed = g->failure_agreed = true;
    return !g->another_failed;
}

typedef struct {
    int64_t kind, line, column;
    char file[4096], line_text[4096], cause[4096], remedy[4096];
} packed_error;

static void pack_error(const diagnostic *e, packed_error *packed)
{
    *packed = (packed_error){.kind = e->kind, .line = e->where.line, .column = e->where.column};
    const char *texts[] = {e->where.file, e->where.line_text, e->cause, e->remedy};
    char *places[] = {packed->file, packed->line_text, packed->cause, packed->remedy};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        snprintf(places[i], sizeof packed->cause, "%s", texts[i] ? texts[i] : "");
}

static const char *unless_empty(const char *text)
{
    return *text ? text : NULL;
}

/* By halving, which needs no room for a list of all ranks. */
static uint32_t lowest_rank_that(const rank_group *g, bool holds)
{
    uint32_t first = 0;
    for (uint32_t last = g->count - 1; first < last;) {
        uint32_t middle = first + (last - first) / 2;
        uint64_t found = holds && g->rank <= middle;
        g->mpi->sum(&found, 1);
        if (found)
            last = middle;
        else
            first = middle + 1;
    }
    return first;
}

void ranks_conclude(job *j, rank_group *g)
{
    if (!g->mpi || g->concluded)
        return;
    g->concluded = true;
    if (!g->failure_agreed && g->mpi->agree(j->error.kind == FAULT_NONE))
        return;
    uint32_t first = lowest_rank_that(g, j->error.kind != FAULT_NONE && !g->another_failed);
    packed_error packed = {0};
    if (g->rank == first)
        pack_error(&j->error, &packed);
    g->mpi->sum(&packed, sizeof packed / sizeof(uint64_t));
    if (g->rank == first)
        return;
    const packed_error *e = job_copy(j, &packed, sizeof packed);
    j->error = (diagnostic){
        (fault_kind)e->kind,
        {unless_empty(e->file), (int)e->line, (int)e->column, unless_empty(e->line_text)},
        job_format(j, "on rank %" PRIu32 ", %s", first, e->cause),
        unless_empty(e->remedy)};
}

/* Messages ----------------------------------------------------------------------------------- */

bool ranks_meet(job *j, rank_group *g)
{
    return all_are_well(g) || fail_run(j, ANOTHER_FAILED);
}

bool ranks_gather(job *j, rank_group *g, const void *own, void *all, size_t bytes)
{
    if (!ranks_meet(j, g))
        return false;
    if (g->mpi)
        g->mpi->gather(own, all, bytes);
    else
        memcpy(all, own, bytes);
    return true;
}

bool ranks_sum(job *j, rank_group *g, void *words, size_t bytes)
{
    if (!ranks_meet(j, g))
        return false;
    if (g->mpi)
        g->mpi->sum(words, bytes / sizeof(uint64_t));
    return true;
}

bool ranks_pass(job *j, rank_group *g, uint32_t from, uint32_t to, void *data, size_t bytes)
{
    if (from == to)
        return true;
    if (!ranks_meet(j, g))
        return false;
    g->mpi->pass(from, to, data, bytes);
    return true;
}

/* Involves only the neighbours, so that a sweep never waits for all ranks. */
kgen_status ranks_on_exchange(void *context, const void *const send[2], void *const receive[2],
                              size_t bytes, kgen_error *error)
{
    rank_group *g = context;
    g->another_failed = g->another_failed || !g->mpi->exchange(send, receive, bytes);
    return g->another_failed ? kgen_fail(error, KGEN_ERROR_DRIVER, ANOTHER_FAILED) : KGEN_OK;
}

kgen_status ranks_on_gather(void *context, const void *own, void *all, size_t bytes,
                            kgen_error *error)
{
    rank_group *g = context;
    if (!all_are_well(g))
        return kgen_fail(error, KGEN_ERROR_DRIVER, ANOTHER_FAILED);
    g->mpi->gather(own, all, bytes);
    return KGEN_OK;
}
