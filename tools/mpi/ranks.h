/* The processes that `mpirun` started for one `kgen run`. Without a launcher there is one, and
 * every function here works as it should for one.
 *
 * All ranks make the same calls in the same order, until one fails. That one goes straight to
 * ranks_conclude(); the next call of each of the others then fails too, so none waits for ever. */
#ifndef KGEN_MPI_RANKS_H
#define KGEN_MPI_RANKS_H

#include "gen/support/job.h"
#include "tools/mpi/transport.h"

typedef struct {
    uint32_t rank, count; /* rank 0 speaks, and reads and writes all files of results */
    uint32_t rank_on_machine;
    const transport *mpi; /* NULL for one process */
    bool another_failed;
    bool failure_agreed; /* and all ranks know it */
    bool concluded;
} rank_group;

#define ONE_RANK ((rank_group){.count = 1})

/* Joins the other ranks, if a launcher started several. Sets the rank even if that fails. */
bool ranks_start(job *j, rank_group *g);

/* Leaves in the job of every rank the error of the lowest that failed, if any did. The others
 * are released before it allocates, so a rank without memory may call it, even a second time. */
void ranks_conclude(job *j, rank_group *g);

/* Whether this rank prints its job's error. Without MPI it cannot hand that to rank 0, which the
 * launcher may end before it has printed its own. */
static inline bool ranks_tells_error(const rank_group *g)
{
    return g->rank == 0 || !g->mpi;
}

/* Once rank 0 has spoken. */
void ranks_finish(rank_group *g);

/* Waits for all ranks. */
bool ranks_meet(job *j, rank_group *g);

/* Gives every rank the `bytes` of each, in rank order. */
bool ranks_gather(job *j, rank_group *g, const void *own, void *all, size_t bytes);

/* Adds up 64-bit integers, for every rank. Where all ranks but one hold zeros, that hands round
 * any data. `bytes` is a multiple of 8. */
bool ranks_sum(job *j, rank_group *g, void *words, size_t bytes);

/* Copies one rank's `data` into another's. All ranks call it. */
bool ranks_pass(job *j, rank_group *g, uint32_t from, uint32_t to, void *data, size_t bytes);

/* For a runtime library to call back, where there are several ranks. `context` is the group. */
kgen_status ranks_on_exchange(void *context, const void *const send[2], void *const receive[2],
                              size_t bytes, kgen_error *error);
kgen_status ranks_on_gather(void *context, const void *own, void *all, size_t bytes,
                            kgen_error *error);

/* This rank's device. The ranks of a machine take turns through the names, where none stands for
 * its GPUs, and a driver without a number for that driver's. NULL is the default device. */
const char *ranks_device(job *j, const rank_group *g, const char *const *names, size_t name_count);

#endif
