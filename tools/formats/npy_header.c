#include "tools/formats/npy_header.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_HEADER_BYTES = 4 << 20, NEWEST_VERSION = 3 };

typedef struct {
    job *j;
    location where;
    const char *at;
    npy_header *header;
} parser;

static bool accept(parser *p, const char *token)
{
    p->at += strspn(p->at, " \n");
    bool found = strncmp(p->at, token, strlen(token)) == 0;
    p->at += found ? strlen(token) : 0;
    return found;
}

/* Whether a sequence goes on. The item that follows fails if the text has ended. */
static bool more(parser *p, const char *closing)
{
    accept(p, ",");
    return !accept(p, closing);
}

static const char *string(parser *p)
{
    if (!accept(p, "'") && !accept(p, "\""))
        return NULL;
    const char *first = p->at, quote = first[-1];
    while (*p->at && *p->at != quote)
        p->at += *p->at == '\\' && p->at[1] ? 2 : 1;
    return *p->at ? job_copy(p->j, first, (size_t)(p->at++ - first)) : NULL;
}

static bool refuse(parser *p, const char *what)
{
    fail_input(p->j, p->where, "the array holds %s", what);
    return advise(p->j, "save an array of numbers, or a structured one with a number to a field");
}

/* A type is the byte order, a kind and a size, which for Unicode counts characters. */
static bool add_field(parser *p, const char *name, const char *type)
{
    npy_header *h = p->header;
    if (!type || !*type || !strchr("<>|=", type[0]) || !type[1])
        return false;
    if (type[1] == 'O')
        return refuse(p, "Python objects");
    size_t size = strtoul(type + 2, NULL, 10), bytes = type[1] == 'U' ? 4 * size : size;
    if (size > NPY_MOST_ELEMENT_BYTES || h->element_bytes + bytes > NPY_MOST_ELEMENT_BYTES)
        return refuse(p,
                      job_format(p->j, "elements of more than %d bytes", NPY_MOST_ELEMENT_BYTES));
    if (!name || *name)
        JOB_APPEND(p->j, h->fields, h->field_count,
                   (npy_field){name, type, type[1], type[0] == '>', h->element_bytes, bytes});
    h->element_bytes += bytes;
    return true;
}

static bool read_description(parser *p)
{
    if (!accept(p, "["))
        return add_field(p, NULL, string(p));
    while (more(p, "]")) {
        const char *name = accept(p, "(") ? string(p) : NULL;
        if (!name || !accept(p, ","))
            return false;
        const char *type = string(p);
        if (accept(p, "[") || accept(p, ","))
            return refuse(p, job_format(p->j, "several values in its field '%s'", name));
        if (!add_field(p, name, type) || !accept(p, ")"))
            return false;
    }
    return true;
}

static bool read_order(parser *p)
{
    p->header->fortran_order = accept(p, "True");
    return p->header->fortran_order || accept(p, "False");
}

static bool read_shape(parser *p)
{
    npy_header *h = p->header;
    if (!accept(p, "("))
        return false;
    for (; more(p, ")"); h->rank++) {
        if (!isdigit((unsigned char)*p->at))
            return false;
        char *end;
        uint64_t length = strtoull(p->at, &end, 10);
        p->at = end + (*end == 'L'); /* Python 2 */
        if (__builtin_mul_overflow(h->element_count, length, &h->element_count))
            h->element_count = UINT64_MAX;
        if (h->rank < COUNT_OF(h->shape))
            h->shape[h->rank] = length;
    }
    return true;
}

static bool read_dictionary(parser *p)
{
    static const struct {
        const char *name;
        bool (*read)(parser *p);
    } keys[] = {{"descr", read_description}, {"fortran_order", read_order}, {"shape", read_shape}};
    unsigned missing = (1u << COUNT_OF(keys)) - 1;
    if (!accept(p, "{"))
        return false;
    while (more(p, "}")) {
        const char *name = string(p);
        size_t key = 0;
        while (name && key < COUNT_OF(keys) && strcmp(name, keys[key].name) != 0)
            key++;
        if (!name || !(missing >> key & 1) || !accept(p, ":") || !keys[key].read(p))
            return false;
        missing ^= 1u << key;
    }
    return !missing && p->header->field_count > 0 && p->header->element_bytes > 0;
}

static bool read_exactly(job *j, input *in, void *target, size_t size)
{
    size_t count;
    return input_read_bytes(j, in, target, size, &count) && count == size;
}

/* The magic string, the version, and the dictionary's length: two bytes in version 1, else four. */
static const char *read_text(job *j, input *in, size_t *data_offset)
{
    unsigned char opening[sizeof NPY_MAGIC + 1];
    if (!read_exactly(j, in, opening, sizeof opening))
        return NULL;
    int version = opening[strlen(NPY_MAGIC)];
    if (version > NEWEST_VERSION) {
        fail_input(j, (location){.file = in->name}, "kgen cannot read version %d of .npy", version);
        advise(j, "save it as version %d or older", NEWEST_VERSION);
        return NULL;
    }
    uint32_t length = 0;
    size_t length_bytes = version == 1 ? 2 : 4;
    if (!read_exactly(j, in, &length, length_bytes))
        return NULL;
    if (length > MOST_HEADER_BYTES) {
        fail_input(j, (location){.file = in->name},
                   "the header of this .npy file is damaged, or longer than the limit of %d bytes",
                   MOST_HEADER_BYTES);
        return NULL;
    }
    char *text = JOB_NEW(j, char, length + 1);
    *data_offset = sizeof opening + length_bytes + length;
    return read_exactly(j, in, text, length) ? text : NULL;
}

bool npy_header_read(job *j, input *in, npy_header *header)
{
    *header = (npy_header){.shape = {1, 1, 1, 1}, .element_count = 1};
    parser p = {j, {.file = in->name}, read_text(j, in, &header->data_offset), header};
    if (p.at && read_dictionary(&p))
        return true;
    fail_input(j, p.where, "the header of this .npy file is damaged");
    return advise(j, "save the array again with numpy.save()");
}
