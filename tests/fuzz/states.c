/* The harness for saved states and tuning records. A state is resumed by its family's own `run`, on
 * OpenCL, under the spec in cases/. */
#include "runtime/core/tuning.h"
#include "tests/fuzz/parsers.h"
#include "tools/cli/cli.h"
#include "tools/formats/state.h"
#include "tools/subject/subject.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define CASES SOURCE_DIR "/tests/fuzz/cases/"

/* Stands for a piece's size and checksum, so that a mutation can lengthen the piece. */
#define FRAME "<frame>"

/* The layouts are those of docs/formats.md and docs/htm-model.md. */
enum { HEADER_BYTES = 32, FAMILY_AT = 16, WORD = sizeof(uint64_t) };
enum { DETECTOR_HEADER_BYTES = 24, DETECTOR_COUNTS_AT = 16, MARK_BYTES = 16 };
enum { RECORD_BYTES = 296, RECORD_CHECKED_FROM = 16, RECORD_KEY_AT = 24 };

typedef struct {
    const char *family, *input;
    const subject *subject;
    workbench bench;
} resumer;

static resumer resumers[] = {{.family = "lbm"},
                             {.family = "htm", .input = CASES "htm.csv"},
                             {.family = "sections", .input = CASES "sections.conllu"}};

/* They last as long as the process. */
static const resumer *opened(resumer *r)
{
    static job lasting;
    static kgen_device *device;
    REQUIRE(device || kgen_device_open("opencl", &device, NULL) == KGEN_OK);
    if (r->subject)
        return r;
    const char *path = job_format(&lasting, CASES "%s.yaml", r->family);
    r->subject = subject_resolve(&lasting, families, path, NULL, 0);
    kgen_bundle *bundle = r->subject ? subject_open_for(&lasting, r->subject, device) : NULL;
    REQUIRE(bundle && workbench_open(&lasting, device, bundle, &r->bench));
    return r;
}

static void put_checksum(char *at, const char *bytes, size_t size)
{
    memcpy(at, &(uint64_t){XXH64(bytes, size, 0)}, WORD);
}

/* A stream of htm has two checksums of its own: the detector's, and the model's. */
static void seal_stream(char *piece, size_t size)
{
    uint32_t counts[2];
    if (size < DETECTOR_HEADER_BYTES || !begins_with(piece + WORD, "HMTD"))
        return;
    memcpy(counts, piece + DETECTOR_COUNTS_AT, sizeof counts);
    size_t own = DETECTOR_HEADER_BYTES + (size_t)counts[0] * MARK_BYTES + counts[1];
    if (own + WORD > size)
        return;
    put_checksum(piece, piece + WORD, own - WORD);
    put_checksum(piece + size - WORD, piece + own, size - own - WORD);
}

static char *find_frame(char *from, const char *end)
{
    return memmem(from, (size_t)(end - from), FRAME, strlen(FRAME));
}

/* An input without FRAME is taken as it is. */
static const char *write_state(job *j, char *bytes, size_t size)
{
    const char *end = bytes + size;
    char *frame = find_frame(bytes, end);
    if (!frame)
        return as_file("state", bytes, size);
    text_stream text;
    state_writer w = {text_open(j, &text), XXH64(bytes, (size_t)(frame - bytes), 0)};
    fwrite(bytes, 1, (size_t)(frame - bytes), w.stream);
    while (frame) {
        char *piece = frame + strlen(FRAME);
        frame = find_frame(piece, end);
        size_t piece_size = (size_t)((frame ? frame : end) - piece);
        seal_stream(piece, piece_size);
        state_add(&w, piece, piece_size);
    }
    state_finish(&w);
    text_close(j, &text);
    return as_file("state", text.bytes, text.size);
}

static bool resume(job *j, const resumer *r, const char *state)
{
    const family *f = r->subject->family;
    run_request request = {.inputs = &r->input,
                           .input_count = r->input != NULL,
                           .output = r->input ? "results" : NULL,
                           .state = state,
                           .options = JOB_NEW(j, const char *, f->run_option_count),
                           .ranks = &ONE_RANK,
                           .report = json_object()};
    bool ok = (!f->prepare || f->prepare(j, r->subject->spec, false, &request)) &&
              f->run(j, &r->bench, &request);
    json_decref(request.report);
    return ok;
}

/* The record takes the place and the key of one that the program saves. */
static bool read_tuning(job *j, char *bytes, size_t size)
{
    static char path[PATH_MAX], saved[RECORD_BYTES];
    kgen_program *program = opened(&resumers[0])->bench.program;
    if (!*path) {
        setenv("KGEN_TUNING", "tuning", true);
        REQUIRE(kgen_program_save_tuning(program, 0, path, sizeof path, NULL) == KGEN_OK);
        FILE *stream = fopen(path, "rb");
        REQUIRE(stream && fread(saved, sizeof saved, 1, stream) && fclose(stream) == 0);
    }
    if (size >= RECORD_BYTES) {
        memcpy(bytes + RECORD_KEY_AT, saved + RECORD_KEY_AT, WORD);
        put_checksum(bytes + WORD, bytes + RECORD_CHECKED_FROM, RECORD_BYTES - RECORD_CHECKED_FROM);
    }
    as_file(path, bytes, size);
    tuning slots[TUNING_SLOTS] = {0};
    tuning_read(program, slots);
    return tuning_nearest(slots, 1) || fail_input(j, NOWHERE, "the record is passed over");
}

bool fuzz_state(job *j, char *bytes, size_t size)
{
    if (begins_with(bytes, "\x89KGT"))
        return read_tuning(j, bytes, size);
    resumer *r = &resumers[COUNT_OF(resumers) - 1];
    while (r > resumers && (size < HEADER_BYTES || strcmp(bytes + FAMILY_AT, r->family) != 0))
        r--;
    return resume(j, opened(r), write_state(j, bytes, size));
}
