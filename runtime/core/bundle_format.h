/* The bytes of a bundle (.kgb). This header is the definition: the runtime reads by it and the
 * generator writes by it.
 *
 * A file is a bundle_header followed by tables, lists, strings and code in any order. Numbers are
 * little-endian. An offset counts from the start of the file. Tables, lists of numbers and code
 * start at a multiple of 8. Strings and code end in a NUL. Padding is zero, so equal contents give
 * equal bytes. Strings may be shared; tables, lists and code may not. Fields mean what their
 * namesakes in <kgen/bundle.h> do. */
#ifndef KGEN_BUNDLE_FORMAT_H
#define KGEN_BUNDLE_FORMAT_H

#include <stdint.h>

/* The high bit, CRLF and ^Z show up transfers in text mode. */
#define BUNDLE_MAGIC "\x89KGB\r\n\x1a\n"

enum {
    BUNDLE_VERSION = 1,
    BUNDLE_MAX_BYTES = 1 << 30,
    BUNDLE_MAX_ARGUMENTS = 128, /* of one kernel: OpenCL promises 1,024 bytes of them */
    BUNDLE_MAX_SCHEDULES = 1024,
    BUNDLE_MAX_NAME = 255, /* bytes in the name of a kernel, argument, schedule, macro or target */
    BUNDLE_MAX_GROUP_SIZE = 65536, /* in one dimension */
    BUNDLE_LOCAL_ALIGNMENT = 16,   /* of each __local argument in PTX and HSACO */
    BUNDLE_CHECKED_FROM = 16       /* the checksum covers everything from this offset on */
};

typedef uint32_t bundle_string; /* an offset; 0 is "none" where that is allowed */

typedef struct {
    uint32_t offset, count;
} bundle_span;

typedef struct {
    char magic[8];
    uint64_t checksum; /* XXH64, seed 0 */
    uint32_t version;
    uint32_t size; /* of the whole file. Every version keeps the fields up to here. */
    bundle_string name, family, generator;
    uint32_t reserved;
    bundle_span parameters, schedules, kernels, artefacts; /* tables of the records below */
} bundle_header;

typedef struct {
    bundle_string name;
    uint16_t type, compiled;
    bundle_span values; /* int64_t, double or bundle_string */
} bundle_parameter;

typedef struct {
    bundle_string name;
    uint32_t reserved;
    int64_t value;
} bundle_macro;

typedef struct {
    bundle_string name;
    uint32_t suits, local_bytes, reserved;
    bundle_span macros;
} bundle_schedule;

typedef struct {
    bundle_string name;
    uint16_t passing, type;
} bundle_argument;

typedef struct {
    bundle_string name;
    bundle_string schedule; /* or none */
    uint32_t group_size[3], groups_per_unit;
    bundle_span arguments;
} bundle_kernel;

typedef struct {
    bundle_string target;
    uint32_t format, least_driver, reserved;
    bundle_span code; /* bytes, without the NUL */
} bundle_artefact;

_Static_assert(sizeof(bundle_header) == 72 && sizeof(bundle_parameter) == 16 &&
                   sizeof(bundle_macro) == 16 && sizeof(bundle_schedule) == 24 &&
                   sizeof(bundle_argument) == 8 && sizeof(bundle_kernel) == 32 &&
                   sizeof(bundle_artefact) == 24,
               "records have no hidden padding");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "records are read as they lie");

#endif
