#include "tools/formats/npy_array.h"

#include "gen/spec/words.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

static bool check_elements(job *j, const npy_header *h, location where)
{
    const npy_field *field = h->fields;
    bool is_sized = field->bytes <= 8 && (field->bytes & (field->bytes - 1)) == 0;
    if (field->name || !is_sized || !strchr(field->bytes > 1 ? "fiu" : "iub", field->kind)) {
        fail_input(j, where, "the array holds %s, which are not plain numbers",
                   field->name ? "records" : word_quote(j, field->type));
        return advise(j, "convert it with astype(numpy.float32)");
    }
    if (h->rank <= NPY_KEPT_DIMENSIONS)
        return true;
    fail_input(j, where, "the array has %zu dimensions", h->rank);
    return advise(j, "reshape it to at most %d", NPY_KEPT_DIMENSIONS);
}

static bool map(job *j, input *in, npy_array *array)
{
    location where = {.file = in->name};
    const npy_header *h = &array->header;
    if (!input_begins_with(in, NPY_MAGIC)) {
        fail_input(j, where, "this is not a .npy file");
        return advise(j, "write it with numpy.save(), not with savez(), savetxt() or tofile()");
    }
    if (!npy_header_read(j, in, &array->header) || !check_elements(j, h, where))
        return false;
    double bytes = (double)h->element_bytes;
    for (size_t k = 0; k < h->rank; k++)
        bytes *= (double)h->shape[k];
    struct stat status;
    if (fstat(fileno(in->stream), &status) != 0 ||
        (double)status.st_size < (double)h->data_offset + bytes) {
        fail_input(j, where, "the file ends before its array does");
        return advise(j, "copy or save it again; a pipe will not do");
    }
    void *mapping =
        mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fileno(in->stream), 0);
    if (mapping == MAP_FAILED)
        return fail_input(j, where, "cannot read the file: %s", strerror(errno));
    array->mapping = mapping;
    array->mapped_bytes = (size_t)status.st_size;
    return true;
}

bool npy_array_open(job *j, const char *path, npy_array *array)
{
    *array = (npy_array){0};
    input *in = input_open(j, path);
    bool ok = in && map(j, in, array);
    input_close(in);
    return ok;
}

void npy_array_close(npy_array *array)
{
    if (array->mapping)
        munmap(array->mapping, array->mapped_bytes);
    array->mapping = NULL;
}

static double element_value(const npy_field *field, const char *at)
{
    size_t spare_bits = 64 - 8 * field->bytes;
    uint64_t top = npy_field_bits(at, field->bytes, field->big_endian);
    union {
        uint64_t bits;
        _Float16 f16;
        float f32;
        double f64;
    } value = {top >> spare_bits};
    if (field->kind != 'f')
        return field->kind == 'i' ? (double)((int64_t)top >> spare_bits) : (double)value.bits;
    return field->bytes == 2 ? (float)value.f16 : field->bytes == 4 ? value.f32 : value.f64;
}

void npy_array_read(const npy_array *array, uint64_t first, uint64_t count, double *values)
{
    const npy_header *h = &array->header;
    const char *elements = (const char *)array->mapping + h->data_offset;
    uint64_t inner = h->shape[1] * h->shape[2] * h->shape[3];
    if (!h->fortran_order)
        for (uint64_t k = 0; k < count * inner; k++)
            values[k] = element_value(h->fields, elements + (first * inner + k) * h->element_bytes);
    /* In the order of the file, where the first index varies fastest. */
    for (uint64_t run = 0; h->fortran_order && run < inner; run++) {
        uint64_t a = run % h->shape[1], rest = run / h->shape[1];
        uint64_t place = (a * h->shape[2] + rest % h->shape[2]) * h->shape[3] + rest / h->shape[2];
        const char *at = elements + (run * h->shape[0] + first) * h->element_bytes;
        for (uint64_t k = 0; k < count; k++)
            values[k * inner + place] = element_value(h->fields, at + k * h->element_bytes);
    }
    /* So that the process does not come to hold the whole file. */
    madvise(array->mapping, array->mapped_bytes, MADV_DONTNEED);
}
