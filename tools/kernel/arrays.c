#include "tools/kernel/arrays.h"

#include "tools/formats/formats.h"
#include "tools/formats/npy_header.h"

#include <string.h>

static const struct {
    char kind;
    npy_type written;
} kinds[] = {
    [KGEN_TYPE_I8] = {'i', NPY_I8},   [KGEN_TYPE_U8] = {'u', NPY_U8},
    [KGEN_TYPE_I16] = {'i', NPY_I16}, [KGEN_TYPE_U16] = {'u', NPY_U16},
    [KGEN_TYPE_I32] = {'i', NPY_I32}, [KGEN_TYPE_U32] = {'u', NPY_U32},
    [KGEN_TYPE_I64] = {'i', NPY_I64}, [KGEN_TYPE_U64] = {'u', NPY_U64},
    [KGEN_TYPE_F16] = {'f', NPY_F16}, [KGEN_TYPE_F32] = {'f', NPY_F32},
    [KGEN_TYPE_F64] = {'f', NPY_F64},
};

static kgen_type type_of(const npy_field *field)
{
    for (kgen_type type = KGEN_TYPE_I32; !field->name && type < COUNT_OF(kinds); type++)
        if (kinds[type].kind == (field->kind == 'b' ? 'u' : field->kind) &&
            kgen_type_size(type) == field->bytes)
            return type;
    return 0;
}

static void swap_bytes(char *bytes, size_t count, size_t size)
{
    for (char *at = bytes; at < bytes + count * size; at += size)
        for (size_t i = 0; i < size / 2; i++) {
            char kept = at[i];
            at[i] = at[size - 1 - i];
            at[size - 1 - i] = kept;
        }
}

static bool read_array(job *j, input *in, size_t most_bytes, array *a)
{
    location where = {.file = in->name};
    npy_header header;
    if (!input_begins_with(in, NPY_MAGIC)) {
        fail_input(j, where, "this is no .npy file");
        return advise(j, "save one array with numpy.save()");
    }
    if (!npy_header_read(j, in, &header))
        return false;
    *a = (array){.type = type_of(header.fields),
                 .count = header.element_count,
                 .columns = header.rank == 2 ? header.shape[1] : 0};
    if (!a->type || (header.fortran_order && header.rank > 1)) {
        fail_input(j, where, "the array %s",
                   a->type ? "is in Fortran's order" : "is not of plain numbers");
        return advise(j, "save numpy.ascontiguousarray() of an array of integers or reals");
    }
    size_t size = header.fields->bytes, found;
    if (a->count > most_bytes / size) {
        fail_input(j, where, "the array is larger than the limit of %zu bytes", most_bytes);
        return advise(j, "use a smaller one");
    }
    char *bytes = JOB_NEW(j, char, a->count *size + sizeof(int64_t));
    if (!input_read_bytes(j, in, bytes, a->count * size, &found))
        return false;
    if (found < a->count * size) {
        fail_input(j, where, "the file ends after %zu of its %zu numbers", found / size, a->count);
        return advise(j, "save or copy it again");
    }
    if (header.fields->big_endian)
        swap_bytes(bytes, a->count, size);
    a->bytes = bytes;
    return true;
}

bool array_read(job *j, const char *path, size_t most_bytes, array *a)
{
    input *in = input_open(j, path);
    bool ok = in && read_array(j, in, most_bytes, a);
    input_close(in);
    return ok;
}

static kgen_type saved_type(const element *e)
{
    return element_is_uniform(e) ? e->slots[0].type : KGEN_TYPE_U8;
}

static size_t saved_columns(const element *e)
{
    size_t size = kgen_type_size(saved_type(e));
    return size > 1 ? e->bytes / size : e->bytes;
}

void array_write(FILE *stream, const element *e, const char *bytes, size_t count)
{
    const size_t shape[] = {count, saved_columns(e)};
    npy_write(stream, kinds[saved_type(e)].written, shape, shape[1] > 1 ? 2 : 1, bytes);
}

size_t array_saved_row(const array *a, const element *e, size_t count)
{
    size_t row = saved_columns(e);
    bool is_bare = row > e->slot_count && count && a->count == count * e->slot_count;
    bool has_type = element_is_uniform(e) || a->type == KGEN_TYPE_U8;
    return a->columns == row && has_type && !is_bare ? row : 0;
}
