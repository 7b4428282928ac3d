#include "tools/subject/subject.h"

bool workbench_open(job *j, kgen_device *device, const kgen_bundle *bundle, workbench *bench)
{
    *bench = (workbench){.bundle = bundle, .device = device};
    kgen_error error;
    if (kgen_stream_create(device, &bench->stream, &error) == KGEN_OK &&
        kgen_program_load(device, bundle, &bench->program, &error) == KGEN_OK)
        return true;
    workbench_close(bench);
    return fail_runtime(j, &error);
}

void workbench_close(workbench *bench)
{
    if (bench->stream)
        kgen_stream_wait(bench->stream, NULL);
    kgen_program_destroy(bench->program);
    kgen_stream_destroy(bench->stream);
    *bench = (workbench){0};
}
