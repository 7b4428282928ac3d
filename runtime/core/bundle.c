/* Opening a bundle: its envelope of magic, size, checksum and version. */
#include "runtime/core/bundle_format.h"
#include "runtime/core/bundle_reader.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define REGENERATE "copy it again in binary mode, or generate it again with `kgen SPEC`"

enum {
    SIGNATURE_BYTES = 4, /* of the magic, before the part that text mode changes */
    ENVELOPE_BYTES = offsetof(bundle_header, name)
};

static kgen_status damaged(const char *label, const char *fault, kgen_error *error)
{
    return kgen_fail(error, KGEN_ERROR_BUNDLE, "%s is damaged: %s\n" REGENERATE, label, fault);
}

static kgen_status no_memory(const char *label, kgen_error *error)
{
    return kgen_fail(error, KGEN_ERROR_MEMORY, "out of host memory while reading %s", label);
}

static size_t at_most(size_t size, size_t limit)
{
    return size < limit ? size : limit;
}

/* Judges `size` bytes by their start alone, so that no large foreign file is read. */
static kgen_status check_start(const void *start, size_t size, const char *label, kgen_error *error)
{
    if (size == 0 || memcmp(start, BUNDLE_MAGIC, at_most(size, SIGNATURE_BYTES)) != 0)
        return kgen_fail(error, KGEN_ERROR_BUNDLE,
                         "%s is not a kgen bundle\nuse the NAME.kgb that `kgen SPEC` writes",
                         label);
    bundle_header header = {0};
    memcpy(&header, start, at_most(size, ENVELOPE_BYTES));
    if (size < ENVELOPE_BYTES)
        return kgen_fail(error, KGEN_ERROR_BUNDLE,
                         "%s is truncated: it ends within its header\n" REGENERATE, label);
    if (memcmp(header.magic, BUNDLE_MAGIC, sizeof header.magic) != 0)
        return damaged(label, "it seems to have been copied as text", error);
    if (header.size > BUNDLE_MAX_BYTES)
        return damaged(label, "it claims more than the limit of 1 GiB", error);
    if (size < header.size)
        return kgen_fail(error, KGEN_ERROR_BUNDLE,
                         "%s is truncated: it has %zu of its %u bytes\n" REGENERATE, label, size,
                         header.size);
    if (size > header.size)
        return damaged(label, "it is longer than its header says", error);
    return KGEN_OK;
}

static kgen_status check_and_read(kgen_bundle *bundle, const char *label, kgen_error *error)
{
    bundle_header header = {0};
    memcpy(&header, bundle->bytes, ENVELOPE_BYTES);
    if (header.checksum !=
        XXH64(bundle->bytes + BUNDLE_CHECKED_FROM, bundle->size - BUNDLE_CHECKED_FROM, 0))
        return damaged(label, "its checksum does not match", error);
    if (header.version > BUNDLE_VERSION)
        return kgen_fail(error, KGEN_ERROR_BUNDLE,
                         "%s has format version %u, newer than the %d that kgen " KGEN_VERSION
                         " reads\nupgrade kgen, or generate the bundle again with this version",
                         label, header.version, BUNDLE_VERSION);
    if (header.version == 0 || bundle->size < sizeof header)
        return damaged(label, "its header is of no known version", error);
    const char *fault;
    kgen_status status = bundle_read(bundle, &fault);
    if (status == KGEN_ERROR_MEMORY)
        return no_memory(label, error);
    return status == KGEN_OK ? status : damaged(label, fault, error);
}

static kgen_bundle *allocate(size_t size)
{
    kgen_bundle *bundle = calloc(1, offsetof(kgen_bundle, bytes) + size);
    if (bundle)
        bundle->size = size;
    return bundle;
}

static kgen_status keep_if_ok(kgen_status status, kgen_bundle **bundle)
{
    if (status != KGEN_OK) {
        kgen_bundle_close(*bundle);
        *bundle = NULL;
    }
    return status;
}

kgen_status kgen_bundle_open(kgen_bytes bytes, kgen_bundle **bundle, kgen_error *error)
{
    const char *label = "the data given as a bundle";
    *bundle = NULL;
    kgen_status status = check_start(bytes.data, bytes.size, label, error);
    if (status != KGEN_OK)
        return status;
    *bundle = allocate(bytes.size);
    if (!*bundle)
        return no_memory(label, error);
    memcpy((*bundle)->bytes, bytes.data, bytes.size);
    return keep_if_ok(check_and_read(*bundle, label, error), bundle);
}

static kgen_status unreadable(const char *path, kgen_error *error)
{
    return kgen_fail(error, KGEN_ERROR_FILE, "cannot read %s: %m", path);
}

static kgen_status read_start(int file, const char *path, void *target, size_t size,
                              kgen_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file, (char *)target + done, size - done, (off_t)done);
        if (got < 0)
            return unreadable(path, error);
        if (got == 0)
            return kgen_fail(error, KGEN_ERROR_FILE, "cannot read %s: it ended early", path);
        done += (size_t)got;
    }
    return KGEN_OK;
}

static kgen_status read_file(int file, const char *path, kgen_bundle **bundle, kgen_error *error)
{
    struct stat about;
    if (fstat(file, &about) != 0)
        return unreadable(path, error);
    if (!S_ISREG(about.st_mode))
        return kgen_fail(error, KGEN_ERROR_FILE, "cannot read %s: it is not a plain file", path);
    size_t size = (size_t)about.st_size;
    char start[ENVELOPE_BYTES];
    kgen_status status = read_start(file, path, start, at_most(size, sizeof start), error);
    if (status == KGEN_OK)
        status = check_start(start, size, path, error);
    if (status != KGEN_OK)
        return status;
    *bundle = allocate(size);
    if (!*bundle)
        return no_memory(path, error);
    status = read_start(file, path, (*bundle)->bytes, size, error);
    return status == KGEN_OK ? check_and_read(*bundle, path, error) : status;
}

kgen_status kgen_bundle_open_file(const char *path, kgen_bundle **bundle, kgen_error *error)
{
    *bundle = NULL;
    /* O_NONBLOCK, or opening a named pipe would wait for a writer. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return unreadable(path, error);
    kgen_status status = read_file(file, path, bundle, error);
    close(file);
    return keep_if_ok(status, bundle);
}

void kgen_bundle_close(kgen_bundle *bundle)
{
    if (!bundle)
        return;
    for (bundle_block *block = bundle->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    free(bundle);
}

const kgen_manifest *kgen_bundle_manifest(const kgen_bundle *bundle)
{
    return &bundle->manifest;
}

const kgen_parameter *kgen_bundle_parameter(const kgen_bundle *bundle, const char *name,
                                            kgen_parameter_type type, size_t least_count)
{
    for (size_t i = 0; i < bundle->manifest.parameter_count; i++) {
        const kgen_parameter *parameter = &bundle->manifest.parameters[i];
        if (strcmp(parameter->name, name) == 0)
            return parameter->type == type && parameter->count >= least_count ? parameter : NULL;
    }
    return NULL;
}

int64_t kgen_schedule_macro(const kgen_schedule *schedule, const char *name, int64_t absent)
{
    for (size_t i = 0; schedule && i < schedule->macro_count; i++)
        if (strcmp(schedule->macros[i].name, name) == 0)
            return schedule->macros[i].value;
    return absent;
}
