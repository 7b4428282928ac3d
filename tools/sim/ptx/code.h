/* A kernel as it runs: blocks of decoded instructions, with calls inlined. */
#ifndef KGEN_SIM_PTX_CODE_H
#define KGEN_SIM_PTX_CODE_H

#include "tools/sim/ptx/forms.h"
#include "tools/sim/ptx/ptx.h"

enum { PTX_MOST_RESULTS = 4, PTX_MOST_SOURCES = 5 };

/* Where state spaces lie among generic addresses, below all global memory. A kernel's parameters
 * have addresses of their own; those of a function are local memory, as in PTX's ABI. */
#define PTX_WINDOW_BYTES (UINT64_C(1) << 32)
#define PTX_SHARED_WINDOW (UINT64_C(1) << 40)
#define PTX_LOCAL_WINDOW (UINT64_C(2) << 40)
#define PTX_ARGUMENTS_ADDRESS (UINT64_C(1) << 30)

/* When an instruction may compute straight into its result, overwriting inactive lanes. */
typedef enum { PTX_NEVER, PTX_IF_CONVERGED, PTX_ALWAYS } ptx_directness;

/* Operands are registers' numbers during translation, and their slots afterwards. Number 0 and slot
 * 0 hold zeros, and stand for a source that is absent. */
struct ptx_instruction {
    ptx_compute *compute;
    uint32_t sources[PTX_MOST_SOURCES], results[PTX_MOST_RESULTS];
    uint8_t source_count, result_count;
    uint8_t wide_results; /* a bit for each that has 64 bits */
    uint8_t directness;
    const ptx_form *form;
    int32_t offset; /* added to an address */
    uint32_t line;
    const char *text;
};

typedef struct {
    uint32_t first, last; /* instructions; the last one ends the block */
    uint32_t written;     /* how many of them stand in the text */
    ptx_role ending;
    /* Indices into the kernel's edges. The last instruction's first source picks one. */
    uint32_t first_edge, edge_count;
    /* Lanes in a block of lower rank run first, which brings diverged lanes together again. */
    uint32_t rank;
} ptx_block;

typedef struct {
    const char *name;
    uint32_t (*read)(const sim_wave *wave, unsigned lane, unsigned axis);
    unsigned axis;
    bool follows_group;
} ptx_special;

/* Ends with an empty row. */
extern const ptx_special ptx_specials[];

/* A register that is filled before the kernel starts, and never changes. */
typedef struct {
    uint32_t slot;
    bool wide;
    const ptx_special *special; /* or else */
    uint64_t value;
} ptx_preset;

typedef struct ptx_code {
    ptx_instruction *instructions;
    ptx_block *blocks;
    uint32_t *edges; /* the blocks that they lead to */
    ptx_preset *presets;
    size_t instruction_count, block_count, edge_count, preset_count;
    /* Presets come first, then registers that outlive a block, then those that do not. */
    uint32_t preset_slots, lasting_slots, slot_count;
    uint32_t argument_bytes;
    uint64_t constants_address;
} ptx_code;

typedef struct {
    unsigned bits;

} ptx_register;

/* Sets the rank of every block. */
void ptx_rank_blocks(job *scratch, ptx_code *code);

/* Replaces registers' numbers by slots, in instructions and presets. */
void ptx_assign_slots(job *scratch, ptx_code *code, const ptx_register *registers, size_t count);

#endif
