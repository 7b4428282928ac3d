#include "tools/kernel/elements.h"

#include "gen/kernel/kernel.h"
#include "tools/verify/digest.h"

#include <float.h>
#include <string.h>
#include <tgmath.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a number holds any integer");

enum { MOST_ELEMENT_BYTES = 1 << 24 };

static const struct {
    number least, most; /* of a real: the least magnitude that rounds to infinity */
    int digits;         /* that tell any two reals apart; 0 for an integer */
} types[] = {
    [KGEN_TYPE_I8] = {INT8_MIN, INT8_MAX, 0},
    [KGEN_TYPE_U8] = {0, UINT8_MAX, 0},
    [KGEN_TYPE_I16] = {INT16_MIN, INT16_MAX, 0},
    [KGEN_TYPE_U16] = {0, UINT16_MAX, 0},
    [KGEN_TYPE_I32] = {INT32_MIN, INT32_MAX, 0},
    [KGEN_TYPE_U32] = {0, UINT32_MAX, 0},
    [KGEN_TYPE_I64] = {INT64_MIN, INT64_MAX, 0},
    [KGEN_TYPE_U64] = {0, UINT64_MAX, 0},
    [KGEN_TYPE_F16] = {0, 65520, 5},
    [KGEN_TYPE_F32] = {0, 0x1.ffffffp127, 9},
    [KGEN_TYPE_F64] = {0, INFINITY, 17},
};

bool type_is_real(kgen_type type)
{
    return types[type].digits > 0;
}

typedef union {
    uint64_t bits;
    _Float16 f16;
    float f32;
    double f64;
} word;

number number_load(kgen_type type, const void *at)
{
    word w = {0};
    memcpy(&w, at, kgen_type_size(type));
    if (type_is_real(type))
        return type == KGEN_TYPE_F64 ? w.f64 : type == KGEN_TYPE_F32 ? w.f32 : (float)w.f16;
    return w.bits > types[type].most ? w.bits + 2 * types[type].least : w.bits;
}

void number_store(kgen_type type, number value, void *at)
{
    word w = {0};
    if (type == KGEN_TYPE_F64)
        w.f64 = (double)value;
    else if (type == KGEN_TYPE_F32)
        w.f32 = (float)value;
    else if (type == KGEN_TYPE_F16)
        w.f16 = (_Float16)(double)value;
    else
        w.bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    memcpy(at, &w, kgen_type_size(type));
}

bool number_fits(kgen_type type, number value)
{
    if (type_is_real(type))
        return !isfinite(value) || fabs(value) < types[type].most;
    return value >= types[type].least && value <= types[type].most && value == floor(value);
}

const char *number_text(job *j, kgen_type type, number value)
{
    return job_format(j, "%.*Lg", type_is_real(type) ? types[type].digits : 20, value);
}

const kgen_parameter *manifest_parameter(const kgen_manifest *manifest, const char *name,
                                         kgen_parameter_type type)
{
    for (size_t i = 0; i < manifest->parameter_count; i++)
        if (manifest->parameters[i].type == type && strcmp(manifest->parameters[i].name, name) == 0)
            return &manifest->parameters[i];
    return NULL;
}

/* Runs lie in order, within the element. */
static bool add_slots(job *j, element *e, const int64_t run[3], int64_t *end)
{
    int64_t type = run[0], offset = run[1], count = run[2], room = (int64_t)e->bytes;
    if (type < KGEN_TYPE_I32 || type > KGEN_TYPE_F16 || offset < *end || offset > room ||
        count < 0 || count > room)
        return false;
    int64_t size = (int64_t)kgen_type_size((kgen_type)type);
    *end = offset + count * size;
    for (; *end <= room && offset < *end; offset += size)
        JOB_APPEND(j, e->slots, e->slot_count, (slot){(kgen_type)type, (size_t)offset});
    return *end <= room;
}

bool element_of(job *j, const kgen_manifest *manifest, const char *kernel, const char *argument,
                element *e)
{
    const kgen_parameter *p = manifest_parameter(
        manifest, job_format(j, LAYOUT_FORMAT, kernel, argument), KGEN_PARAMETER_INTEGERS);
    bool ok = p && p->count % 3 == 1 && p->integers[0] > 0 && p->integers[0] <= MOST_ELEMENT_BYTES;
    *e = (element){.bytes = ok ? (size_t)p->integers[0] : 0,
                   .fields =
                       manifest_parameter(manifest, job_format(j, FIELDS_FORMAT, kernel, argument),
                                          KGEN_PARAMETER_TEXTS)};
    int64_t end = 0;
    for (size_t i = 1; ok && i < p->count; i += 3)
        ok = add_slots(j, e, p->integers + i, &end);
    if (ok && e->slot_count > 0)
        return true;
    fail_input(j, NOWHERE, "argument %s of kernel %s has no layout that a check can fill", argument,
               kernel);
    return advise(j, "an element must hold numbers, in at most %d bytes", MOST_ELEMENT_BYTES);
}

bool element_is_uniform(const element *e)
{
    kgen_type type = e->slots[0].type;
    for (size_t i = 0; i < e->slot_count; i++)
        if (e->slots[i].type != type || e->slots[i].offset != i * kgen_type_size(type))
            return false;
    return true;
}

/* The part of the range that an integer type holds. */
static void narrow(kgen_type type, const number range[2], number *least, number *most)
{
    *least = fmax(ceil(range[0]), types[type].least);
    *most = fmin(floor(range[1]), types[type].most);
}

bool element_admits(const element *e, const number range[2])
{
    for (const slot *s = e->slots; s < e->slots + e->slot_count; s++) {
        number least, most;
        narrow(s->type, range, &least, &most);
        if (type_is_real(s->type) ? !number_fits(s->type, fmax(-range[0], range[1])) : least > most)
            return false;
    }
    return range[0] <= range[1] && isfinite(range[0]) && isfinite(range[1]);
}

void elements_randomise(const element *e, const number range[2], uint64_t seed, char *bytes,
                        size_t count)
{
    for (size_t k = 0; k < e->slot_count; k++) {
        const slot *s = &e->slots[k];
        number least, most;
        narrow(s->type, range, &least, &most);
        bool real = type_is_real(s->type);
        uint64_t span = real ? 0 : (uint64_t)(most - least) + 1; /* 0 for all 2^64 */
        for (size_t i = 0; i < count; i++) {
            uint64_t bits = seeded_word(seed, i * e->slot_count + k);
            double part = (double)(bits >> 11) * 0x1p-53;
            number value = real ? (double)range[0] * (1 - part) + (double)range[1] * part
                                : least + (span ? bits % span : bits);
            number_store(s->type, value, bytes + i * e->bytes + s->offset);
        }
    }
}

void elements_make_canonical(job *j, const element *e, char *bytes, size_t count)
{
    char *clean = JOB_NEW(j, char, e->bytes);
    for (char *at = bytes; at < bytes + count * e->bytes; at += e->bytes) {
        for (const slot *s = e->slots; s < e->slots + e->slot_count; s++)
            if (type_is_real(s->type) && isnan(number_load(s->type, at + s->offset)))
                number_store(s->type, NAN, clean + s->offset);
            else
                memcpy(clean + s->offset, at + s->offset, kgen_type_size(s->type));
        memcpy(at, clean, e->bytes);
    }
}
