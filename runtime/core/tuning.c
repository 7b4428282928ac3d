#include "runtime/core/tuning.h"

#include "runtime/core/bundle_format.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define TUNING_MAGIC "\x89KGT\r\n\x1a\n"

enum { TUNING_VERSION = 1, FILE_NAME_BYTES = 32 };

/* The whole of FOLDER/KEY/SLOT.kgt. A file for each slot means that no writer reads first, so
 * writers need no lock. docs/formats.md describes it. */
typedef struct {
    char magic[8];
    uint64_t checksum;
    uint32_t version, reserved;
    uint64_t key, work;
    char schedule[BUNDLE_MAX_NAME + 1];
} tuning_record;

_Static_assert(sizeof(tuning_record) == 296, "a record has no hidden padding");

static uint64_t mix_text(uint64_t hash, const char *text)
{
    return XXH64(text, strlen(text), hash);
}

static uint64_t mix_number(uint64_t hash, uint64_t number)
{
    return XXH64(&number, sizeof number, hash);
}

/* What was timed, and on what. Run-time parameters and other targets' code are left out. */
static uint64_t key_of(const kgen_program *program)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(kgen_program_bundle(program));
    const kgen_device_info *device = kgen_device_describe(kgen_program_device(program));
    kgen_bytes code = kgen_program_artefact(program)->code;
    uint64_t hash = XXH64(code.data, code.size, 0);
    for (size_t i = 0; i < manifest->schedule_count; i++) {
        const kgen_schedule *schedule = &manifest->schedules[i];
        hash = mix_text(hash, schedule->name);
        for (const kgen_macro *m = schedule->macros; m < schedule->macros + schedule->macro_count;
             m++)
            hash = mix_number(mix_text(hash, m->name), (uint64_t)m->value);
    }
    hash = mix_text(hash, device->description);
    return mix_number(mix_number(hash, device->driver_version), device->compute_units);
}

static uint64_t checksum_of(const tuning_record *record)
{
    size_t from = offsetof(tuning_record, version);
    return XXH64((const char *)record + from, sizeof *record - from, 0);
}

static unsigned slot_of(uint64_t work)
{
    return work ? 64 - (unsigned)__builtin_clzll(work) : 0;
}

/* Leaves room for a file's name. */
static bool find_folder(uint64_t key, char folder[PATH_MAX])
{
    static const struct {
        const char *variable, *below;
        bool must_be_absolute;
    } places[] = {{"KGEN_TUNING", "", false},
                  {"KGEN_CACHE", "/tuning", false},
                  {"XDG_CACHE_HOME", "/kgen/tuning", true},
                  {"HOME", "/.cache/kgen/tuning", false}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *base = secure_getenv(places[i].variable);
        if (base && *base && (*base == '/' || !places[i].must_be_absolute))
            return snprintf(folder, PATH_MAX, "%s%s/%016" PRIx64, base, places[i].below, key) <
                   PATH_MAX - FILE_NAME_BYTES;
    }
    return false;
}

static bool read_record(int folder, unsigned slot, uint64_t key, tuning_record *record)
{
    char name[FILE_NAME_BYTES];
    snprintf(name, sizeof name, "%u.kgt", slot);
    /* O_NONBLOCK, or opening a named pipe would wait for a writer. */
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    bool whole = read(file, record, sizeof *record) == sizeof *record;
    close(file);
    return whole && memcmp(record->magic, TUNING_MAGIC, sizeof record->magic) == 0 &&
           record->checksum == checksum_of(record) && record->version == TUNING_VERSION &&
           record->key == key && slot_of(record->work) == slot &&
           record->schedule[BUNDLE_MAX_NAME] == '\0';
}

void tuning_read(const kgen_program *program, tuning slots[TUNING_SLOTS])
{
    const kgen_manifest *manifest = kgen_bundle_manifest(kgen_program_bundle(program));
    if (manifest->schedule_count < 2)
        return;
    uint64_t key = key_of(program);
    char path[PATH_MAX];
    int folder = find_folder(key, path) ? open(path, O_RDONLY | O_CLOEXEC | O_DIRECTORY) : -1;
    if (folder < 0)
        return;
    for (unsigned slot = 0; slot < TUNING_SLOTS; slot++) {
        tuning_record record;
        if (!read_record(folder, slot, key, &record))
            continue;
        for (size_t i = 0; i < manifest->schedule_count; i++) {
            const kgen_schedule *schedule = &manifest->schedules[i];
            if (strcmp(schedule->name, record.schedule) == 0 &&
                kgen_program_fits(program, schedule))
                slots[slot] = (tuning){record.work, schedule};
        }
    }
    close(folder);
}

const kgen_schedule *tuning_nearest(const tuning slots[TUNING_SLOTS], uint64_t work)
{
    const kgen_schedule *nearest = slots[0].schedule;
    double least_ratio = 2;
    for (const tuning *t = slots + 1; work && t < slots + TUNING_SLOTS; t++) {
        if (!t->schedule)
            continue;
        double ratio = (double)t->work / (double)work;
        ratio = ratio < 1 ? 1 / ratio : ratio;
        if (ratio <= least_ratio) {
            least_ratio = ratio;
            nearest = t->schedule;
        }
    }
    return nearest;
}

/* Makes the folders on the way to a file. Creating the file then tells whether that worked. */
static void make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

/* A record that a crash leaves unwritten is only passed over, so there is no fsync(). */
static kgen_status write_record(const tuning_record *record, const char *path, kgen_error *error)
{
    char temporary[PATH_MAX + sizeof ".XXXXXX"];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    make_parents(temporary);
    int file = mkostemp(temporary, O_CLOEXEC);
    bool written = file >= 0 && write(file, record, sizeof *record) == sizeof *record &&
                   fchmod(file, 0644) == 0;
    if (file >= 0 && close(file) == 0 && written && rename(temporary, path) == 0)
        return KGEN_OK;
    kgen_status status =
        kgen_fail(error, KGEN_ERROR_FILE,
                  "cannot write %s: %m\nset KGEN_TUNING to a folder that you may write to", path);
    if (file >= 0)
        unlink(temporary);
    return status;
}

kgen_status kgen_program_save_tuning(const kgen_program *program, uint64_t work, char *path,
                                     size_t path_capacity, kgen_error *error)
{
    const kgen_schedule *schedule = kgen_program_schedule(program);
    if (!schedule)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "the bundle has no schedules to choose from");
    tuning_record record = {.version = TUNING_VERSION, .key = key_of(program), .work = work};
    memcpy(record.magic, TUNING_MAGIC, sizeof record.magic);
    snprintf(record.schedule, sizeof record.schedule, "%s", schedule->name);
    record.checksum = checksum_of(&record);
    char file[PATH_MAX];
    if (!find_folder(record.key, file))
        return kgen_fail(error, KGEN_ERROR_FILE,
                         "there is no folder for tuning records\nset KGEN_TUNING to one");
    snprintf(file + strlen(file), FILE_NAME_BYTES, "/%u.kgt", slot_of(work));
    snprintf(path, path_capacity, "%s", file);
    return write_record(&record, file, error);
}
