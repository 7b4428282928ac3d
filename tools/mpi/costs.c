/* Times what a halo costs on its way, for scaling_model.py: `mpirun -n 2 bench-ranks [DEVICE]`
 * prints, for each size, the least seconds of a copy from the device, an exchange with both
 * neighbours, and a copy to the device. Host memory is plain, as a flow's is. */
#include "tools/mpi/ranks.h"
#include "tools/subject/progress.h"

#include <kgen/kgen.h>

#include <math.h>
#include <string.h>

enum { MOST_BYTES = 64 << 20, SIZE_RATIO = 8, REPEATS = 9 };
enum { FROM_DEVICE, EXCHANGE, TO_DEVICE, PARTS };

typedef struct {
    kgen_stream *stream;
    kgen_buffer *buffer;
    rank_group *ranks;
    char *host; /* a halo to send to each side, and room for one from each */
} rig;

static kgen_status carry(const rig *r, int part, size_t bytes, kgen_error *error)
{
    void *const send[2] = {r->host, r->host + bytes};
    void *const receive[2] = {r->host + 2 * bytes, r->host + 3 * bytes};
    if (part == EXCHANGE)
        return ranks_on_exchange(r->ranks, (const void *const *)send, receive, bytes, error);
    kgen_status status = part == FROM_DEVICE
                             ? kgen_buffer_read(r->stream, r->buffer, 0, send[0], bytes, error)
                             : kgen_buffer_write(r->stream, r->buffer, 0, receive[1], bytes, error);
    return status ? status : kgen_stream_wait(r->stream, error);
}

/* Ranks may share a device here, so only rank 0 copies. */
static bool time_size(job *j, rank_group *g, const rig *r, size_t bytes)
{
    double least[PARTS] = {INFINITY, INFINITY, INFINITY};
    kgen_error error;
    memset(r->host, 1, 2 * bytes);
    memset(r->host + 2 * bytes, 0, 2 * bytes);
    for (int turn = 0; turn < PARTS * REPEATS; turn++) {
        int part = PARTS - 1 - turn / REPEATS;
        if (part == FROM_DEVICE && r->host[4 * bytes - 1] != 1)
            return fail_run(j, "a halo of %zu bytes did not arrive", bytes);
        double began = monotonic_seconds();
        if ((part == EXCHANGE || g->rank == 0) && carry(r, part, bytes, &error))
            return fail_runtime(j, &error);
        least[part] = fmin(least[part], monotonic_seconds() - began);
    }
    if (g->rank == 0)
        printf("%zu,%.3g,%.3g,%.3g\n", bytes, least[FROM_DEVICE], least[EXCHANGE],
               least[TO_DEVICE]);
    return ranks_meet(j, g);
}

static bool time_sizes(job *j, rank_group *g, kgen_device *device)
{
    rig r = {.ranks = g, .host = job_allocate(j, 4, MOST_BYTES)};
    kgen_error error;
    bool ok = (!kgen_stream_create(device, &r.stream, &error) &&
               !kgen_buffer_create(device, MOST_BYTES, &r.buffer, &error)) ||
              fail_runtime(j, &error);
    if (ok && g->rank == 0)
        printf("# %s\nbytes,from_device,exchange,to_device\n",
               kgen_device_describe(device)->description);
    for (size_t bytes = 4; ok && bytes <= MOST_BYTES; bytes *= SIZE_RATIO)
        ok = time_size(j, g, &r, bytes);
    kgen_buffer_destroy(r.buffer);
    kgen_stream_destroy(r.stream);
    return ok;
}

int main(int count, char **arguments)
{
    job j = {0};
    rank_group g;
    kgen_device *device = NULL;
    kgen_error error;
    if (ranks_start(&j, &g) &&
        (g.count > 1 || fail_input(&j, NOWHERE, "start it with mpirun -n 2")) &&
        (!kgen_device_open(ranks_device(&j, &g, (const char **)arguments + 1, count - 1), &device,
                           &error) ||
         fail_runtime(&j, &error)))
        time_sizes(&j, &g, device);
    kgen_device_close(device);
    ranks_conclude(&j, &g);
    fault_kind status = j.error.kind;
    if (status != FAULT_NONE && g.rank == 0)
        diagnostic_print(&j.error, stderr);
    ranks_finish(&g);
    job_finish(&j);
    return (int)status;
}
