/* What the tests of the runtime share. */
#ifndef KGEN_TESTS_CHECKS_H
#define KGEN_TESTS_CHECKS_H

#include "gen/support/job.h"

#include <kgen/kgen.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Both call a function of the runtime, and add its last argument, the error. */
#define OK(function, ...) expect_status(function(__VA_ARGS__, &last_error), KGEN_OK, "", HERE)
#define FAILS(status, words, function, ...) \
    expect_status(function(__VA_ARGS__, &last_error), KGEN_ERROR_##status, words, HERE)
#define HERE __FILE__, __LINE__

extern kgen_error last_error;

/* `words` is a pattern for fnmatch(), which some part of the message must match. */
void expect_status(kgen_status found, kgen_status wanted, const char *words, const char *file,
                   int line);

/* The manifest, written and opened. The caller closes it. */
kgen_bundle *bundle_of(const kgen_manifest *manifest);

/* Calls `run` for the device that the command line names. With none named, it starts this program
 * again for each usable device, so that no driver meets another. Returns the exit status. */
int on_every_device(int count, char **arguments, int (*run)(void));

extern const char *device_name;

/* A device with a stream and a program on it. */
typedef struct {
    kgen_bundle *bundle;
    kgen_device *device;
    kgen_stream *stream;
    kgen_program *program;
    kgen_buffer *buffers[8]; /* those that rig_buffer() made */
    size_t buffer_count;
} rig;

/* Takes over the device. */
rig *rig_open(kgen_device *device, kgen_bytes bundle);
void rig_close(rig *r);

/* For cmocka: the rig is in *state, on the device named `device_name`. */
int rig_set_up(void **state, kgen_bytes bundle);
int rig_tear_down(void **state);
int rig_drop_buffers(void **state);

/* `contents` may be NULL. */
kgen_buffer *rig_buffer(rig *r, const void *contents, size_t size);

/* Reads the whole buffer, and waits. */
void rig_read(rig *r, const kgen_buffer *buffer, void *contents);

#endif
