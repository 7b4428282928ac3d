/* The only file that sees MPI. */
#include "tools/mpi/transport.h"

#include <math.h>
#include <mpi.h>
#include <sched.h>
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

/* A rank that has failed answers a neighbour's greeting with an empty one. */
static void turn_halo_away(void)
{
    int waiting;
    char greeting;
    MPI_Status from;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &waiting, &from);
    if (waiting)
        MPI_Sendrecv(NULL, 0, MPI_BYTE, from.MPI_SOURCE, !from.MPI_TAG, &greeting, 1, MPI_BYTE,
                     from.MPI_SOURCE, from.MPI_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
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

/* Two requests for each side: the first two receive. */
static void post(const int others[2], const char *const send[2], char *const receive[2],
                 size_t offset, int bytes, MPI_Request requests[4])
{
    for (int side = 0; side < 2; side++) {
        bool used = others[side] != MPI_PROC_NULL;
        MPI_Irecv(used ? receive[side] + offset : NULL, used ? bytes : 0, MPI_BYTE, others[side],
                  !side, MPI_COMM_WORLD, &requests[side]);
        MPI_Isend(used ? send[side] + offset : NULL, used ? bytes : 0, MPI_BYTE, others[side], side,
                  MPI_COMM_WORLD, &requests[2 + side]);
    }
}

/* Waits until the neighbours are ready too. Returns false if one has failed, and strikes it out. */
static bool greet(int others[2])
{
    char answers[2];
    MPI_Request requests[4];
    MPI_Status outcomes[4];
    post(others, (const char *[]){"", ""}, (char *[]){answers, answers + 1}, 0, 1, requests);
    int arrived = false;
    for (double began = MPI_Wtime(); !arrived; MPI_Testall(4, requests, &arrived, outcomes))
        pause_since(began);
    bool well = true;
    for (int side = 0; side < 2; side++) {
        int received;
        MPI_Get_count(&outcomes[side], MPI_BYTE, &received);
        if (others[side] != MPI_PROC_NULL && received == 0) {
            others[side] = MPI_PROC_NULL;
            well = false;
        }
    }
    return well;
}

/* A long message moves only while both ranks are inside MPI, so neither naps after the greeting. */
static bool exchange(const void *const send[2], void *const receive[2], size_t bytes)
{
    rank_place own = place();
    const uint32_t neighbours[2] = {(own.rank + own.count - 1) % own.count,
                                    (own.rank + 1) % own.count};
    int others[2];
    for (int side = 0; side < 2; side++)
        others[side] = send[side] && receive[side] ? (int)neighbours[side] : MPI_PROC_NULL;
    bool well = greet(others);
    for (size_t done = 0; done < bytes; done += MOST_BYTES) {
        MPI_Request requests[4];
        post(others, (const char *[]){send[0], send[1]}, (char *[]){receive[0], receive[1]}, done,
             next_part(bytes, done), requests);
        for (int arrived = false; !arrived; MPI_Testall(4, requests, &arrived, MPI_STATUSES_IGNORE))
            sched_yield();
    }
    return well;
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
