/* A saved stream: a header, a mark for each of the detector's keys, the stream_state, and then the
 * model's own bytes, which carry their own keys and checksum. */
#include "runtime/htm/detector.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { DETECTOR_MAGIC = 0x44544d48 /* "HMTD" */, DETECTOR_VERSION = 1 };

typedef struct {
    uint64_t checksum; /* of what follows it, up to the model's bytes */
    uint32_t magic, version, mark_count, state_bytes;
} saved_header;

typedef struct {
    uint64_t name, value; /* hashes */
} key_mark;

static bool is_own_key(const kgen_parameter *p)
{
    return strncmp(p->name, "encoders.", strlen("encoders.")) == 0 ||
           strncmp(p->name, "anomaly.", strlen("anomaly.")) == 0;
}

static key_mark mark_of(const kgen_parameter *p)
{
    key_mark mark = {XXH64(p->name, strlen(p->name), 0), p->type};
    for (size_t i = 0; i < p->count; i++)
        mark.value = p->type == KGEN_PARAMETER_TEXTS
                         ? XXH64(p->texts[i], strlen(p->texts[i]), mark.value)
                     : p->type == KGEN_PARAMETER_REALS
                         ? XXH64(&p->reals[i], sizeof *p->reals, mark.value)
                         : XXH64(&p->integers[i], sizeof *p->integers, mark.value);
    return mark;
}

static size_t own_bytes(const saved_header *header)
{
    return sizeof *header + header->mark_count * sizeof(key_mark) + header->state_bytes;
}

static uint64_t checksum_of(const char *bytes, size_t size)
{
    return XXH64(bytes + sizeof(uint64_t), size - sizeof(uint64_t), 0);
}

kgen_status kgen_htm_detector_save(kgen_htm_detector *detector, uint32_t stream, void **bytes,
                                   size_t *size, kgen_error *error)
{
    *bytes = NULL;
    const stream_state *state = detector_stream(detector, stream, error);
    void *model;
    size_t model_size;
    kgen_status status = state ? kgen_htm_save(detector->model, stream, &model, &model_size, error)
                               : KGEN_ERROR_ARGUMENT;
    if (status != KGEN_OK)
        return status;
    const kgen_manifest *manifest = kgen_bundle_manifest(detector->bundle);
    saved_header header = {0, DETECTOR_MAGIC, DETECTOR_VERSION, 0, (uint32_t)detector->state_bytes};
    for (size_t i = 0; i < manifest->parameter_count; i++)
        header.mark_count += is_own_key(&manifest->parameters[i]);
    *size = own_bytes(&header) + model_size;
    char *whole = *bytes = malloc(*size);
    if (whole) {
        char *at = mempcpy(whole, &header, sizeof header);
        for (size_t i = 0; i < manifest->parameter_count; i++)
            if (is_own_key(&manifest->parameters[i]))
                at = mempcpy(at, (key_mark[]){mark_of(&manifest->parameters[i])}, sizeof(key_mark));
        memcpy(mempcpy(at, state, detector->state_bytes), model, model_size);
        header.checksum = checksum_of(whole, own_bytes(&header));
        memcpy(whole, &header, sizeof header);
    }
    free(model);
    return whole ? KGEN_OK : detector_fail_memory(error);
}

/* The saved mark of that name, or else another. */
static key_mark find_mark(const char *marks, size_t count, uint64_t name)
{
    key_mark saved = {0};
    for (size_t k = 0; k < count && saved.name != name; k++)
        memcpy(&saved, marks + k * sizeof saved, sizeof saved);
    return saved;
}

/* If p is an encoder's size, the hashed name of that encoder's `values`; else 0. */
static uint64_t list_beside(const kgen_parameter *p)
{
    const char *last = strrchr(p->name, '.') + 1;
    char name[1024];
    int length = snprintf(name, sizeof name, "%.*svalues", (int)(last - p->name), p->name);
    return strcmp(last, "size") == 0 && length < (int)sizeof name ? XXH64(name, (size_t)length, 0)
                                                                  : 0;
}

/* A key with another value says more than one that the state lacks, so it is named first. Of those
 * that only the state has, most merely gave a size; but listed categories have other bits than
 * hashed ones. */
static const char *differing_key(const kgen_manifest *manifest, const char *marks, size_t count)
{
    const char *lacking = NULL;
    size_t saved_lists = 0, own_lists = 0;
    for (size_t i = 0; i < manifest->parameter_count; i++) {
        const kgen_parameter *p = &manifest->parameters[i];
        if (!is_own_key(p))
            continue;
        key_mark own = mark_of(p), saved = find_mark(marks, count, own.name);
        if (saved.name == own.name && saved.value != own.value)
            return p->name;
        if (saved.name != own.name && !lacking)
            lacking = p->name;
        uint64_t list = list_beside(p);
        saved_lists += list && find_mark(marks, count, list).name == list;
        own_lists += strcmp(strrchr(p->name, '.'), ".values") == 0;
    }
    return lacking || saved_lists <= own_lists ? lacking : "a category's list of values";
}

static kgen_status fail_damaged(kgen_error *error)
{
    return kgen_fail(error, KGEN_ERROR_ARGUMENT, "the saved stream is damaged, or no detector's");
}

static bool is_sound(const kgen_htm_detector *d, const char *state)
{
    likelihood_state likelihood;
    memcpy(&likelihood, state, sizeof likelihood);
    bool sound = likelihood_state_is_sound(&likelihood);
    for (size_t i = 0; i < d->encoders.count; i++) {
        encoder_state one;
        memcpy(&one, state + sizeof(stream_state) + i * sizeof one, sizeof one);
        sound &= encoder_state_is_sound(&one);
    }
    return sound;
}

kgen_status kgen_htm_detector_load(kgen_htm_detector *detector, uint32_t stream, kgen_bytes saved,
                                   kgen_error *error)
{
    stream_state *state = detector_stream(detector, stream, error);
    if (!state)
        return KGEN_ERROR_ARGUMENT;
    const char *bytes = saved.data;
    saved_header header = {0};
    if (saved.size >= sizeof header)
        memcpy(&header, bytes, sizeof header);
    if (header.magic == DETECTOR_MAGIC && header.version > DETECTOR_VERSION)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "the saved stream needs a newer runtime");
    size_t own = own_bytes(&header);
    if (header.magic != DETECTOR_MAGIC || own > saved.size ||
        header.checksum != checksum_of(bytes, own))
        return fail_damaged(error);
    const char *key = differing_key(kgen_bundle_manifest(detector->bundle), bytes + sizeof header,
                                    header.mark_count);
    if (key)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "the state was saved under another spec: %s differs\n"
                         "use the spec that it was saved under, or start afresh",
                         key);
    const char *saved_state = bytes + own - header.state_bytes;
    if (header.state_bytes != detector->state_bytes || !is_sound(detector, saved_state))
        return fail_damaged(error);
    kgen_status status =
        kgen_htm_load(detector->model, stream, (kgen_bytes){bytes + own, saved.size - own}, error);
    if (status == KGEN_OK)
        memcpy(state, saved_state, detector->state_bytes);
    return status;
}
