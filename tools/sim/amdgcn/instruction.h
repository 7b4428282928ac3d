/* An instruction, decoded once at load. Semantics throughout this folder are those of the "AMD
 * Instinct MI300 Instruction Set Architecture" (CDNA3) reference guide. */
#ifndef KGEN_SIM_AMDGCN_INSTRUCTION_H
#define KGEN_SIM_AMDGCN_INSTRUCTION_H

#include "tools/sim/amdgcn/amdgcn.h"
#include "tools/sim/core/access.h"

/* One numbering for all registers. Those below AMD_SCC have their numbers in the encoding. */
enum {
    AMD_GENERAL_SCALARS = 102,
    AMD_VCC = 106,
    AMD_M0 = 124,
    AMD_EXEC = 126,
    AMD_SCC = 128,
    AMD_CONSTANT = 129, /* stands for an operand's own value, of up to two words */
    AMD_NOWHERE = 131,  /* is never written */
    AMD_VECTOR = 132,
    AMD_ACCUMULATOR = AMD_VECTOR + 256,
    AMD_REGISTERS = AMD_ACCUMULATOR + 256
};

/* Where flat addresses reach local and private memory: 4 GiB each. */
#define AMD_LOCAL_APERTURE UINT64_C(0x100000000000)
#define AMD_PRIVATE_APERTURE UINT64_C(0x200000000000)

/* A mask is a pair of scalar registers, of which each lane sees its own bit. B16 is a half that is
 * only moved. */
typedef enum {
    AMD_NONE,
    AMD_MASK,
    AMD_U16,
    AMD_I16,
    AMD_B16,
    AMD_F16,
    AMD_U32,
    AMD_I32,
    AMD_F32,
    AMD_U64,
    AMD_I64,
    AMD_F64
} amd_type;

static inline unsigned amd_type_bits(amd_type type)
{
    return type >= AMD_U64 || type == AMD_MASK ? 64 : type >= AMD_U32 ? 32 : type ? 16 : 0;
}

static inline bool amd_type_is_float(amd_type type)
{
    return type == AMD_F16 || type == AMD_F32 || type == AMD_F64;
}

typedef struct {
    uint64_t constant;
    uint16_t first; /* register */
    uint8_t words;  /* 0: there is no such operand */
    uint8_t type;
    uint8_t field_shift, field_bits; /* 0 bits: the whole word */
    bool extends : 1;                /* the field's sign fills the bits above it */
    bool preserves : 1;              /* a target's other bits stay */
    bool widens : 1;                 /* a source's field is a half, which is used as a float */
    bool absolute : 1, negated : 1;
} amd_operand;

/* A bit for each of its registers, by their numbers modulo 64. If two footprints do not meet, the
 * operands do not. */
static inline uint64_t amd_footprint(const amd_operand *o)
{
    uint64_t bits = sim_first_lanes(o->words);
    return bits << o->first % 64 | bits >> (64 - o->first % 64) % 64;
}

/* Results arrive in order within the first two queues, and in any order within the third. */
typedef enum { AMD_MEMORY_QUEUE, AMD_LOCAL_QUEUE, AMD_SCALAR_QUEUE, AMD_QUEUES } amd_queue_kind;

enum { AMD_PARTS = 2, AMD_SOURCES = 4, AMD_OPERANDS = AMD_PARTS * (1 + AMD_SOURCES) + 1 };

/* Which lane each lane reads its first source from. */
typedef struct {
    int8_t from[AMD_LANES]; /* negative: none */
    sim_lanes enabled;
    bool fills_with_zero; /* otherwise a lane with no active source is disabled */
} amd_shuffle;

typedef struct amd_wave amd_wave;
typedef struct amd_instruction amd_instruction;
typedef sim_wave_status amd_execute(amd_wave *w, const amd_instruction *in);

struct amd_instruction {
    amd_execute *execute;
    const void *row; /* of the table that `execute` belongs to */
    /* Packed arithmetic and the paired accesses to local memory have a second part. */
    union {
        struct {
            amd_operand target[AMD_PARTS], flag, source[AMD_PARTS][AMD_SOURCES];
        };
        amd_operand operands[AMD_OPERANDS];
    };
    int32_t immediate[AMD_PARTS];
    uint8_t parts;
    uint8_t segment;    /* of a memory access */
    bool clamps;        /* a float result, to [0, 1] */
    bool is_vector_alu; /* so register indexing applies */
    uint32_t follows;   /* the queues, as in amd_wave.pending, whose results it cannot overtake */
    uint16_t scalars, vectors, accumulators; /* how many of each the wave must have */
    uint64_t footprint[2];                   /* of its scalar operands, and of the others */
    uint32_t address, size;                  /* in the code object */
    const amd_shuffle *shuffle;
    const char *text;
};

struct amd_module {
    job job; /* owns everything below */
    hsaco_object object;
    amd_kernel *kernels;
    sim_memory *memory;
    uint64_t base, packet_address; /* in that memory */
    const hsaco_segment *code;
    const amd_instruction **by_word; /* the instruction that starts at each word, or NULL */
};

/* Fills module->by_word. An instruction that cannot be run fails only when a wave gets to it. */
bool amd_decode_module(amd_module *module);

/* NULL unless an instruction starts at that address of the code object. */
const amd_instruction *amd_instruction_at(const amd_module *module, uint64_t address);

#endif
