/* What kgen asks of MPI. It lives in a module of its own, so that kgen neither needs nor loads the
 * library unless a launcher started it. An error inside MPI ends every rank, as is MPI's default.
 */
#ifndef KGEN_MPI_TRANSPORT_H
#define KGEN_MPI_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TRANSPORT_SYMBOL "kgen_transport_1"

typedef struct {
    uint32_t rank, count;
    uint32_t rank_on_machine;
} rank_place;

typedef struct {
    rank_place (*start)(void);
    void (*finish)(void);
    /* Whether every rank is well. One that is not answers its neighbours' exchanges with nothing
     * meanwhile, so that they come to agree too. */
    bool (*agree)(bool well);
    /* As in kgen_lbm_ranks. False if a neighbour answered with nothing. */
    bool (*exchange)(const void *const send[2], void *const receive[2], size_t bytes);
    /* These three are for ranks that have just agreed. */
    void (*gather)(const void *own, void *all, size_t bytes);
    void (*sum)(void *words, size_t count);
    void (*pass)(uint32_t from, uint32_t to, void *data, size_t bytes);
} transport;

#endif
