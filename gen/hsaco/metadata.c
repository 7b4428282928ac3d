#include "gen/hsaco/metadata.h"

#include <msgpack.h>
#include <string.h>

typedef struct {
    const char *key;
    size_t offset;
    bool optional;
} number_key;

static const number_key kernel_numbers[] = {
    {".kernarg_segment_size", offsetof(hsaco_kernel, argument_bytes), false},
    {".group_segment_fixed_size", offsetof(hsaco_kernel, local_bytes), false},
    {".private_segment_fixed_size", offsetof(hsaco_kernel, scratch_bytes), false},
    {".wavefront_size", offsetof(hsaco_kernel, wave_size), false},
    {".max_flat_workgroup_size", offsetof(hsaco_kernel, most_items), false},
    {".sgpr_count", offsetof(hsaco_kernel, scalar_registers), false},
    {".vgpr_count", offsetof(hsaco_kernel, vector_registers), false},
    {".agpr_count", offsetof(hsaco_kernel, accumulators), true},
    {".sgpr_spill_count", offsetof(hsaco_kernel, scalar_spills), true},
    {".vgpr_spill_count", offsetof(hsaco_kernel, vector_spills), true},
    {".uses_dynamic_stack", offsetof(hsaco_kernel, dynamic_stack), true},
};

static const msgpack_object *member(const msgpack_object *map, const char *key)
{
    if (map->type != MSGPACK_OBJECT_MAP)
        return NULL;
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object *name = &map->via.map.ptr[i].key;
        if (name->type == MSGPACK_OBJECT_STR && name->via.str.size == strlen(key) &&
            memcmp(name->via.str.ptr, key, name->via.str.size) == 0)
            return &map->via.map.ptr[i].val;
    }
    return NULL;
}

static bool malformed(job *j, const char *key)
{
    fail_run(j, "the code object's metadata lacks a well-formed %s", key);
    return false;
}

static bool to_number(const msgpack_object *value, uint32_t *number)
{
    if (value && value->type == MSGPACK_OBJECT_BOOLEAN)
        *number = value->via.boolean;
    else if (value && value->type == MSGPACK_OBJECT_POSITIVE_INTEGER && value->via.u64 <= INT32_MAX)
        *number = (uint32_t)value->via.u64;
    else
        return false;
    return true;
}

static bool read_number(job *j, const msgpack_object *map, const char *key, uint32_t *number)
{
    return to_number(member(map, key), number) || malformed(j, key);
}

static bool read_text(job *j, const msgpack_object *map, const char *key, const char **text)
{
    const msgpack_object *value = member(map, key);
    if (!value || value->type != MSGPACK_OBJECT_STR)
        return malformed(j, key);
    *text = job_copy(j, value->via.str.ptr, value->via.str.size);
    return true;
}

static bool read_list(job *j, const msgpack_object *map, const char *key,
                      msgpack_object_array *list)
{
    const msgpack_object *value = member(map, key);
    if (!value || value->type != MSGPACK_OBJECT_ARRAY)
        return malformed(j, key);
    *list = value->via.array;
    return true;
}

static bool read_numbers(job *j, const msgpack_object *map, const char *key, uint32_t *numbers,
                         uint32_t count)
{
    msgpack_object_array list;
    if (!read_list(j, map, key, &list))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (list.size != count || !to_number(&list.ptr[i], &numbers[i]))
            return malformed(j, key);
    return true;
}

static bool read_arguments(job *j, const msgpack_object *map, hsaco_kernel *kernel)
{
    msgpack_object_array list = {0};
    if (member(map, ".args") && !read_list(j, map, ".args", &list))
        return false;
    kernel->arguments = JOB_NEW(j, hsaco_argument, list.size);
    kernel->argument_count = list.size;
    for (uint32_t i = 0; i < list.size; i++) {
        hsaco_argument *argument = &kernel->arguments[i];
        if (!read_text(j, &list.ptr[i], ".value_kind", &argument->kind) ||
            !read_number(j, &list.ptr[i], ".offset", &argument->offset) ||
            !read_number(j, &list.ptr[i], ".size", &argument->size))
            return false;
        if (argument->offset + argument->size > kernel->argument_bytes)
            return fail_run(j, "kernel %s: argument %u ends beyond the %u bytes of arguments",
                            kernel->name, i + 1, kernel->argument_bytes);
        if (strncmp(argument->kind, "hidden_", strlen("hidden_")) != 0)
            kernel->explicit_count = i + 1;
    }
    return true;
}

static bool read_kernel(job *j, const msgpack_object *map, hsaco_kernel *kernel)
{
    if (!read_text(j, map, ".name", &kernel->name) ||
        !read_text(j, map, ".symbol", &kernel->symbol))
        return false;
    for (size_t i = 0; i < COUNT_OF(kernel_numbers); i++) {
        const number_key *row = &kernel_numbers[i];
        if ((!row->optional || member(map, row->key)) &&
            !read_number(j, map, row->key, (uint32_t *)((char *)kernel + row->offset)))
            return false;
    }
    if (member(map, ".reqd_workgroup_size") &&
        !read_numbers(j, map, ".reqd_workgroup_size", kernel->group_size, 3))
        return false;
    return read_arguments(j, map, kernel);
}

static bool read_root(job *j, const msgpack_object *root, hsaco_object *object)
{
    msgpack_object_array kernels;
    if (!read_text(j, root, "amdhsa.target", &object->target) ||
        !read_numbers(j, root, "amdhsa.version", object->metadata_version, 2) ||
        !read_list(j, root, "amdhsa.kernels", &kernels))
        return false;
    object->kernels = JOB_NEW(j, hsaco_kernel, kernels.size);
    object->kernel_count = kernels.size;
    for (uint32_t i = 0; i < kernels.size; i++)
        if (!read_kernel(j, &kernels.ptr[i], &object->kernels[i]))
            return false;
    return true;
}

bool hsaco_read_metadata(job *j, kgen_bytes note, hsaco_object *object)
{
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    msgpack_unpack_return outcome = msgpack_unpack_next(&unpacked, note.data, note.size, NULL);
    bool read =
        outcome == MSGPACK_UNPACK_SUCCESS
            ? read_root(j, &unpacked.data, object)
            : fail_run(j, "the code object's metadata is not MessagePack%s",
                       outcome == MSGPACK_UNPACK_NOMEM_ERROR ? ", or there is no memory for it"
                                                             : "");
    msgpack_unpacked_destroy(&unpacked);
    return read;
}
