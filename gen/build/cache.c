#include "gen/build/cache.h"

#include "gen/build.h"
#include "gen/support/files.h"
#include "runtime/core/bundle_format.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* An entry is a checksum and then the code. The version is part of the key, so that entries of
 * other versions are never opened. */
enum { CACHE_VERSION = 1 };
typedef XXH64_hash_t checksum;

const char *default_cache_folder(job *j)
{
    const char *own = getenv("KGEN_CACHE"), *xdg = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (own && *own)
        return job_format(j, "%s", own);
    if (xdg && *xdg == '/')
        return job_format(j, "%s/kgen", xdg);
    return home && *home ? job_format(j, "%s/.cache/kgen", home) : NULL;
}

static void print_identity(const char *path, FILE *out)
{
    struct stat status = {0};
    stat(path, &status);
    fprintf(out, "%s %jd %jd.%09ld%c", path, (intmax_t)status.st_size,
            (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec, '\0');
}

cache_key cache_key_of(job *j, const process *command, const char *const *programs)
{
    text_stream text;
    FILE *out = text_open(j, &text);
    for (; *programs; programs++)
        print_identity(*programs, out);
    for (size_t i = 0; i < command->argument_count; i++)
        fprintf(out, "%s%c", command->arguments[i], '\0');
    fwrite(command->input.data, 1, command->input.size, out);
    const char *material = text_close(j, &text);
    XXH128_hash_t hash = XXH3_128bits_withSeed(material, text.size, CACHE_VERSION);
    return (cache_key){hash.high64, hash.low64};
}

static const char *entry_path(job *j, const char *folder, cache_key key)
{
    return job_format(j, "%s/%016" PRIx64 "%016" PRIx64, folder, key.high, key.low);
}

/* Seeded by the key, so that an entry under another's name counts as damaged. */
static checksum checksum_of(cache_key key, kgen_bytes code)
{
    return XXH3_64bits_withSeed(code.data, code.size, key.low);
}

/* These two work in a job of their own, which keeps their errors and files from the caller's. */

bool cache_find(job *j, const char *folder, cache_key key, kgen_bytes *code)
{
    job aside = {.exhausted = j->exhausted};
    kgen_bytes entry;
    bool found = file_read(&aside, entry_path(&aside, folder, key), BUNDLE_MAX_BYTES, &entry) &&
                 entry.size > sizeof(checksum);
    if (found) {
        kgen_bytes stored = {(const char *)entry.data + sizeof(checksum),
                             entry.size - sizeof(checksum)};
        checksum sum = checksum_of(key, stored);
        found = memcmp(entry.data, &sum, sizeof sum) == 0;
        if (found)
            *code = (kgen_bytes){job_copy(j, stored.data, stored.size), stored.size};
    }
    job_finish(&aside);
    return found;
}

void cache_add(const job *j, const char *folder, cache_key key, kgen_bytes code)
{
    job aside = {.exhausted = j->exhausted};
    FILE *entry =
        folder_create(&aside, folder) ? file_stage(&aside, entry_path(&aside, folder, key)) : NULL;
    if (entry) {
        checksum sum = checksum_of(key, code);
        fwrite(&sum, sizeof sum, 1, entry);
        fwrite(code.data, 1, code.size, entry);
        files_commit(&aside);
    }
    job_finish(&aside);
}
