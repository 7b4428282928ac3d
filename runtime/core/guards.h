/* Guard words round buffers, to catch kernels that write outside them. */
#ifndef KGEN_CORE_GUARDS_H
#define KGEN_CORE_GUARDS_H

#include <kgen/kgen.h>

/* On each side. A multiple of the alignment that any driver asks of a buffer. */
enum { GUARD_BYTES = 4096 };

/* The size of the whole that holds a buffer of `size` bytes and its guards. */
size_t guarded_size(size_t size);

/* Fills buffer->whole, and has the device watch it. Takes no host memory. */
kgen_status guards_attach(kgen_buffer *buffer, kgen_error *error);

/* Checks the guards a last time, and keeps what it finds for kgen_device_check_guards(). */
void guards_detach(kgen_buffer *buffer);

#endif
