#include "tools/sim/core/access.h"

static int64_t as_signed(uint64_t value, unsigned size)
{
    return size == sizeof(int32_t) ? (int32_t)value : (int64_t)value;
}

static uint64_t add_floats(uint64_t left, uint64_t right, unsigned size)
{
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } sum = {left}, term = {right};
    if (size == sizeof(float))
        sum.narrow += term.narrow;
    else
        sum.wide += term.wide;
    return sum.bits;
}

#define COMBINE(name, result)                                                                   \
    uint64_t sim_atomic_##name(uint64_t old, uint64_t operand, uint64_t compare, unsigned size) \
    {                                                                                           \
        (void)old, (void)compare, (void)size;                                                   \
        return result;                                                                          \
    }

COMBINE(exchange, operand)
COMBINE(compare_exchange, old == compare ? operand : old)
COMBINE(add, old + operand)
COMBINE(subtract, old - operand)
COMBINE(and, (old & operand))
COMBINE(or, old | operand)
COMBINE(xor, old ^ operand)
COMBINE(min_signed, as_signed(old, size) < as_signed(operand, size) ? old : operand)
COMBINE(max_signed, as_signed(old, size) > as_signed(operand, size) ? old : operand)
COMBINE(min_unsigned, old < operand ? old : operand)
COMBINE(max_unsigned, old > operand ? old : operand)
COMBINE(increment, old >= operand ? 0 : old + 1)
COMBINE(decrement, old == 0 || old > operand ? operand : old - 1)
COMBINE(add_float, add_floats(old, operand, size))
