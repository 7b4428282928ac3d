/* Ordinary C, as a user might write it, which the test also compiles for the host: an interpreter
 * with a switch, a private stack, a constant table, calls that stay calls, structures by value,
 * narrow and wide integers, and a hash table. */
#ifdef __OPENCL_C_VERSION__
#include "prelude/prelude.h"
#endif

#define NOT_INLINED static __attribute__((noinline))

enum { STACK_DEPTH = 8, PROGRAM_LENGTH = 96, TABLE_SLOTS = 512 };

typedef struct {
    uchar tag;
    short narrow;
    float reals[3];
    ulong wide;
} record;

__constant float weights[5] = {0.5f, -1.25f, 3.0f, 0.1f, 7.0f};

NOT_INLINED ulong scrambled(ulong x)
{
    x = (x ^ x >> 29) * 0xBF58476D1CE4E5B9ul;
    return x << 17 | x >> 47;
}

NOT_INLINED record updated(record r, uint *operand)
{
    r.reals[*operand % 3] = fma(r.reals[r.tag % 3], weights[*operand % 5] / 8, (float)r.narrow);
    r.wide = scrambled(r.wide + *operand);
    r.narrow = (short)(r.wide >> 20);
    r.tag = (uchar)(r.tag + 1);
    *operand ^= (uint)r.wide;
    return r;
}

static uint interpret(uint seed)
{
    uint stack[STACK_DEPTH];
    for (uint i = 0; i < STACK_DEPTH; i++)
        stack[i] = seed * i + 1;
    record r = {1, -2, {1, 2, 3}, seed};
    ulong program = seed;
    for (uint step = 0; step < PROGRAM_LENGTH - seed % 7; step++) {
        program = scrambled(program + step);
        uint *top = &stack[program >> 8 & (STACK_DEPTH - 1)];
        const uint a = *top, b = stack[step % STACK_DEPTH];
        switch (program % 16) {
        case 0:
            *top = a + b;
            break;
        case 1:
            *top = a / (b % 1000 + 1);
            break;
        case 2:
            *top = (uint)((int)a % (int)(b % 77 + 2));
            break;
        case 3:
            *top = a << b % 32 | b >> 27;
            break;
        case 4:
            *top = (uint)((int)a >> b % 32);
            break;
        case 5:
            *top = (uint)((signed char)a * (short)b);
            break;
        case 6:
            *top = (uint)(program / (b | 1ul << 20));
            break;
        case 7:
            *top = (int)a < (int)b ? a ^ step : b - a;
            break;
        case 8:
            *top = (uint)(sqrt((float)a) * 1000.0f);
            break;
        case 9:
            *top = (uint)(long)floor((double)(int)a / ((double)b + 1.5));
            break;
        case 10:
            *top = (uint)(int)rint(fabs(r.reals[a % 3]) / 3.0f);
            break;
        case 11:
            *top = (a >> 5 & 0x3FF) | (b & 0xFF00) << 16;
            break;
        case 12:
            *top = (uint)((ulong)a * b >> 32) + (a != 0);
            break;
        case 13:
            r = updated(r, top);
            break;
        case 14:
            while (*top % 4)
                *top /= 3;
            break;
        default:
            continue;
        }
        *top += step;
    }
    uint sum = r.tag + (uint)r.narrow;
    for (uint i = 0; i < STACK_DEPTH; i++)
        sum = sum * 31 + stack[i];
    return sum;
}

static uint key_of(uint item)
{
    return (uint)(scrambled(item) % 300) + 1;
}

#ifdef __OPENCL_C_VERSION__
__kernel void interpreter(__global uint *results)
{
    results[get_global_id(0)] = interpret((uint)get_global_id(0));
}

/* `table` holds a key and its count in each slot. */
__kernel void count_keys(volatile __global uint *table)
{
    const uint key = key_of((uint)get_global_id(0));
    for (uint slot = key * 40503u % 64;; slot = (slot + 1) % TABLE_SLOTS) {
        const uint found = atomic_cmpxchg(&table[2 * slot], 0u, key);
        if (found == 0 || found == key) {
            atomic_inc(&table[2 * slot + 1]);
            return;
        }
    }
}
#endif
