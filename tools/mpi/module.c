/* The only file that sees MPI. */
#include "tools/mpi/transport.h"

#include <math.h>
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

/* A halo's tag is the side that it is sent to, since two ranks are neighbours on both sides. */
enum { TAG_PASS = 2 };
enum { MOST_BYTES = 1 << 30 }; /* of one message, whose count is an int */

static const double SPIN_SECONDS = 200e-6, LONGEST_NAP_SECONDS = 2e-3;

static rank_place place(void)
{
    int rank, count;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    return (rank_place){.rank = rank, .count = count};
}

static rank_place start(void)
{
    int provided, on_machine;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm machine;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &on_machine);
    MPI_Comm_free(&machine);
    rank_place own = place();
    own.rank_on_machine = on_machine;
    return own;
}

/* The launcher ends all ranks once one exits with an error, so none may leave before the rest. */
static void finish(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}

static int next_part(size_t bytes, size_t done)
{
    return bytes - done < MOST_BYTES ? (int)(bytes - done) : MOST_BYTES;
}

static void turn_halo_away(void)
{
    int waiting, bytes;
    MPI_Status halo;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &waiting, &halo);
    if (!waiting)
        return;
    MPI_Get_count(&halo, MPI_BYTE, &bytes);
    void *unused = malloc(bytes);
    if (!unused)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    MPI_Sendrecv(NULL, 0, MPI_BYTE, halo.MPI_SOURCE, !halo.MPI_TAG, unused, bytes, MPI_BYTE,
                 halo.MPI_SOURCE, halo.MPI_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    free(unused);
}

/* Between two looks at a request. MPI's own waiting would take a core from a device that is a CPU,
 * or from a rank that compiles. A nap adds about a sixteenth to the time waited. */
static void pause_since(double began)
{
    double waited = MPI_Wtime() - began, nap = fmin(waited / 16, LONGEST_NAP_SECONDS);
    if (waited > SPIN_SECONDS)
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * nap)}, NULL);
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows of waiting, but not of testing */
static bool agree(bool well)
{
    int all_well = well, done = false;
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &all_well, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD, &request);
    for (double began = MPI_Wtime(); !done; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
        if (!well)
            turn_halo_away();
        pause_since(began);
    }
    return all_well;
}

static bool exchange(const void *const send[2], void *const receive[2], size_t bytes)
{
    rank_place own = place();
    const uint32_t neighbours[2] = {(own.rank + own.count - 1) % own.count,
                                    (own.rank + 1) % own.count};
    bool whole = true;
    for (size_t done = 0; whole && done < bytes; done += MOST_BYTES) {
        int part = next_part(bytes, done);
        MPI_Request requests[4];
        MPI_Status outcomes[4];
        for (int side = 0; side < 2; side++) {
            bool used = send[side] && receive[side];
            int other = used ? (int)neighbours[side] : MPI_PROC_NULL;
            MPI_Irecv(used ? (char *)receive[side] + done : NULL, used ? part : 0, MPI_BYTE, other,
                      !side, MPI_COMM_WORLD, &requests[side]);
            MPI_Isend(used ? (const char *)send[side] + done : NULL, used ? part : 0, MPI_BYTE,
                      other, side, MPI_COMM_WORLD, &requests[2 + side]);
        }
        int arrived = false;
        for (double began = MPI_Wtime(); !arrived; MPI_Testall(4, requests, &arrived, outcomes))
            pause_since(began);
        for (int side = 0; side < 2; side++) {
            int received;
            MPI_Get_count(&outcomes[side], MPI_BYTE, &received);
            whole &= outcomes[side].MPI_SOURCE == MPI_PROC_NULL || received == part;
        }
    }
    return whole;
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static void gather(const void *own, void *all, size_t bytes)
{
    MPI_Allgather(own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, MPI_COMM_WORLD);
}

static void sum(void *words, size_t count)
{
    MPI_Allreduce(MPI_IN_PLACE, words, (int)count, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
}

static void pass(uint32_t from, uint32_t to, void *data, size_t bytes)
{
    uint32_t rank = place().rank;
    for (size_t done = 0; done < bytes; done += MOST_BYTES)
        if (rank == from)
            MPI_Send((char *)data + done, next_part(bytes, done), MPI_BYTE, (int)to, TAG_PASS,
                     MPI_COMM_WORLD);
        else if (rank == to)
            MPI_Recv((char *)data + done, next_part(bytes, done), MPI_BYTE, (int)from, TAG_PASS,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

__attribute__((visibility("default")))
const transport kgen_transport_1 = {start, finish, agree, exchange, gather, sum, pass};
