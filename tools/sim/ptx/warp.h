/* A running warp, as instructions see it. */
#ifndef KGEN_SIM_PTX_WARP_H
#define KGEN_SIM_PTX_WARP_H

#include "tools/sim/ptx/code.h"

#include <stdalign.h>
#include <string.h>

/* A slot holds a word for each lane. A 64-bit register takes two, as one array of uint64_t. A
 * predicate is 0 or 1. Whatever reads 8 or 16 bits ignores the rest of the word. */
typedef uint32_t ptx_slot[PTX_LANES];

enum { PTX_RESULT_BYTES = PTX_LANES * sizeof(uint64_t) };

/* The lanes in which a register was never written: its low word's, and above them its high word's.
 */
typedef uint64_t ptx_unwritten;

/* Lanes that are about to run the same block. */
typedef struct {
    const ptx_block *block;
    uint32_t lanes;
} ptx_path;

struct ptx_warp {
    sim_wave *wave;
    const ptx_code *code;
    const ptx_instruction *current;
    ptx_unwritten *unwritten; /* for each slot */
    uint32_t active, alive;
    uint32_t waiting;          /* at an instruction that needs other lanes too */
    unsigned polls;            /* accesses in this slice that may be a wait for another thread */
    unsigned turn;             /* counts the slices that ended in such a wait */
    ptx_path paths[PTX_LANES]; /* by falling rank */
    unsigned path_count;
    alignas(64) ptx_slot slots[];
};

#define PTX_EACH_LANE(lane) for (unsigned lane = 0; (lane) < PTX_LANES; (lane)++)

static inline const void *ptx_source(const ptx_warp *warp, unsigned index)
{
    return warp->slots[warp->current->sources[index]];
}

static inline ptx_unwritten ptx_both_words(uint32_t lanes)
{
    return (ptx_unwritten)lanes << PTX_LANES | lanes;
}

static inline uint32_t ptx_either_word(ptx_unwritten unwritten)
{
    return (uint32_t)(unwritten >> PTX_LANES | unwritten);
}

/* The active lanes in which a source of the current instruction was never written. */
static inline uint32_t ptx_unwritten_source(const ptx_warp *warp, unsigned index)
{
    return ptx_either_word(warp->unwritten[warp->current->sources[index]]) & warp->active;
}

/* The lanes whose word is not 0. */
uint32_t ptx_true_lanes(const uint32_t *words);

/* Copies the active lanes of `values` to a result of the current instruction. */
void ptx_set_result(ptx_warp *warp, unsigned index, const void *values, ptx_unwritten unwritten);

/* Runs an instruction that has a `compute`, whatever its lanes and operands. */
void ptx_compute_carefully(ptx_warp *warp, const ptx_instruction *instruction);

/* The row's `compute`, or what must wrap it for the form's modifiers and type. */
ptx_compute *ptx_computation(const ptx_form *form);

/* Bits ---------------------------------------------------------------------------------------- */

#define PTX_REINTERPRET(name, to, from) \
    SIM_INLINE to name(from value)      \
    {                                   \
        return (union {                 \
                   from in;             \
                   to out;              \
               }){value}                \
            .out;                       \
    }
PTX_REINTERPRET(ptx_float, float, uint32_t)
PTX_REINTERPRET(ptx_double, double, uint64_t)
PTX_REINTERPRET(ptx_float_bits, uint32_t, float)
PTX_REINTERPRET(ptx_double_bits, uint64_t, double)

/* The GPU has one NaN for the results of single precision. */
SIM_INLINE uint32_t ptx_float_result(float value)
{
    return value != value ? INT32_MAX : ptx_float_bits(value);
}

/* The low 16 bits as a half, and the half that a value rounds to. */
float ptx_half_value(uint32_t bits);
uint32_t ptx_round_to_half(long double value, int rounding);

/* Marks a loop over whole registers. Their size is fixed, and checking each access to them would
 * make sanitized builds too slow to run the suite; the arithmetic is still checked. Clang cannot
 * combine the two attributes. */
#ifdef __clang__
#define PTX_LANE_LOOP SIM_VECTORISED
#else
#define PTX_LANE_LOOP              \
    SIM_VECTORISED __attribute__(( \
        no_sanitize("address", "null", "alignment", "pointer-overflow", "object-size")))
#endif

/* The head of a ptx_compute. */
#define PTX_COMPUTATION(name)                                                          \
    static void name(void *restrict result, const void *first __attribute__((unused)), \
                     const void *second __attribute__((unused)),                       \
                     const void *third __attribute__((unused)),                        \
                     const ptx_warp *warp __attribute__((unused)))

/* A lane of a register, as that type. */
#define PTX_LANE(type, registers) (((const type *)(registers))[lane])

/* Defines a ptx_compute whose result is `expression`, of a, b and c. Those have the type `value`,
 * and lie in their registers as `word`. */
#define PTX_COMPUTE(name, result_word, word, value, expression)                              \
    PTX_LANE_LOOP PTX_COMPUTATION(name)                                                      \
    {                                                                                        \
        PTX_EACH_LANE(lane) {                                                                \
            const value a = (value)PTX_LANE(word, first), b = (value)PTX_LANE(word, second), \
                        c = (value)PTX_LANE(word, third);                                    \
            (void)a, (void)b, (void)c;                                                       \
            ((result_word *)result)[lane] = (result_word)(expression);                       \
        }                                                                                    \
    }

#endif
