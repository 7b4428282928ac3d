#include "tests/runtime/support/checks.h"

#include "gen/build.h"

#include <fnmatch.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SKIPPED = 77, MOST_DEVICES = 64, SECONDS_BEFORE_DEADLOCK = 120 };

kgen_error last_error;
const char *device_name;

void expect_status(kgen_status found, kgen_status wanted, const char *words, const char *file,
                   int line)
{
    char pattern[512];
    snprintf(pattern, sizeof pattern, "*%s*", words);
    bool message_fits = last_error.status == found && fnmatch(pattern, last_error.message, 0) == 0;
    if (found == wanted && (found == KGEN_OK || message_fits))
        return;
    print_error("expected status %d '%s', found %d '%s'\n", wanted, words, found,
                found == KGEN_OK ? "" : last_error.message);
    _fail(file, line);
    abort();
}

kgen_bundle *bundle_of(const kgen_manifest *manifest)
{
    job j = {0};
    kgen_bytes bytes;
    kgen_bundle *bundle;
    assert_true(bundle_write(&j, manifest, &bytes));
    OK(kgen_bundle_open, bytes, &bundle);
    job_finish(&j);
    return bundle;
}

static bool passes_on(char *program, kgen_device_info *device)
{
    printf("On %s (%s)%s\n", device->name, device->description,
           device->simulated ? ", simulated" : "");
    fflush(stdout);
    pid_t child;
    int status;
    return posix_spawn(&child, program, NULL, NULL, (char *[]){program, device->name, NULL},
                       environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

int on_every_device(int count, char **arguments, int (*run)(void))
{
    if (count > 1) {
        device_name = arguments[1];
        alarm(SECONDS_BEFORE_DEADLOCK);
        return run() != 0;
    }
    static kgen_device_info devices[MOST_DEVICES];
    size_t found, tried = 0, failed = 0;
    /* Khronos's loader cuts this list up in place, which would hide drivers from the children. */
    char *drivers = getenv("OCL_ICD_FILENAMES");
    drivers = drivers ? strdup(drivers) : NULL;
    OK(kgen_device_list, devices, MOST_DEVICES, &found);
    if (drivers)
        setenv("OCL_ICD_FILENAMES", drivers, true);
    free(drivers);
    for (size_t i = 0; i < found && i < MOST_DEVICES; i++) {
        if (devices[i].unfit[0]) {
            printf("Skipped %s: %s\n", devices[i].name, devices[i].unfit);
            continue;
        }
        tried++;
        failed += !passes_on(arguments[0], &devices[i]);
    }
    printf("%zu of %zu devices passed\n", tried - failed, tried);
    return tried == 0 ? SKIPPED : failed > 0;
}

rig *rig_open(kgen_device *device, kgen_bytes bundle)
{
    rig *r = test_calloc(1, sizeof *r);
    r->device = device;
    OK(kgen_bundle_open, bundle, &r->bundle);
    OK(kgen_stream_create, device, &r->stream);
    OK(kgen_program_load, device, r->bundle, &r->program);
    return r;
}

int rig_drop_buffers(void **state)
{
    rig *r = *state;
    OK(kgen_stream_wait, r->stream);
    while (r->buffer_count > 0)
        kgen_buffer_destroy(r->buffers[--r->buffer_count]);
    return 0;
}

void rig_close(rig *r)
{
    rig_drop_buffers((void **)&r);
    kgen_program_destroy(r->program);
    kgen_stream_destroy(r->stream);
    kgen_device_close(r->device);
    kgen_bundle_close(r->bundle);
    test_free(r);
}

int rig_set_up(void **state, kgen_bytes bundle)
{
    kgen_device *device;
    OK(kgen_device_open, device_name, &device);
    *state = rig_open(device, bundle);
    return 0;
}

int rig_tear_down(void **state)
{
    if (*state)
        rig_close(*state);
    return 0;
}

kgen_buffer *rig_buffer(rig *r, const void *contents, size_t size)
{
    assert_in_range(r->buffer_count, 0, COUNT_OF(r->buffers) - 1);
    kgen_buffer *buffer;
    OK(kgen_buffer_create, r->device, size, &buffer);
    r->buffers[r->buffer_count++] = buffer;
    if (contents) {
        OK(kgen_buffer_write, r->stream, buffer, 0, contents, size);
        OK(kgen_stream_wait, r->stream);
    }
    return buffer;
}

void rig_read(rig *r, const kgen_buffer *buffer, void *contents)
{
    OK(kgen_buffer_read, r->stream, buffer, 0, contents, kgen_buffer_size(buffer));
    OK(kgen_stream_wait, r->stream);
}
