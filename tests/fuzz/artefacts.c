/* Harnesses for what kgen generates: bundles, with saved digests; PTX; and AMD's code objects. */
#include "gen/build.h"
#include "gen/hsaco/hsaco.h"
#include "runtime/core/bundle_format.h"
#include "tests/fuzz/parsers.h"
#include "tools/kernel/kernel.h"
#include "tools/lbm/case.h"
#include "tools/sim/ptx/ptx.h"
#include "tools/verify/verification.h"

#include <kgen/htm.h>
#include <kgen/rpn.h>
#include <kgen/rpn_population.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Last, since it has its own COUNT_OF. */
#undef COUNT_OF
#include "runtime/core/artefact.h"
#include "runtime/core/driver.h"

/* Bundles ------------------------------------------------------------------------------------ */

static void seal_bundle(char *bytes, size_t size)
{
    bundle_header *header = (bundle_header *)bytes;
    if (size < sizeof *header)
        return;
    header->size = (uint32_t)size;
    header->checksum = XXH64(bytes + BUNDLE_CHECKED_FROM, size - BUNDLE_CHECKED_FROM, 0);
}

/* What can be read can be written, and then reads the same. */
static void check_round_trip(job *j, const kgen_manifest *manifest)
{
    kgen_bytes first, second;
    kgen_bundle *again;
    REQUIRE(bundle_write(j, manifest, &first) && kgen_bundle_open(first, &again, NULL) == KGEN_OK);
    REQUIRE(bundle_write(j, kgen_bundle_manifest(again), &second));
    REQUIRE(first.size == second.size && memcmp(first.data, second.data, first.size) == 0);
    kgen_bundle_close(again);
}

/* As a user's program does, with no check of the spec before it. */
static void use_in_libraries(const kgen_bundle *bundle)
{
    kgen_error error;
    kgen_htm_defaults(bundle, &(kgen_htm_config){0}, &error);
    kgen_rpn_describe(bundle, &(kgen_rpn_columns){0}, &error);
    kgen_rpn_texts *texts;
    if (kgen_rpn_texts_create(bundle, (const char *[]){"x"}, 1, &texts, &error) == KGEN_OK) {
        kgen_rpn_texts_add(texts, "smoothstep(0, 2, x) + 1", NULL, &error);
        kgen_rpn_texts_destroy(texts);
    }
    kgen_lbm_config config;
    void *obstacles;
    if (kgen_lbm_defaults(bundle, &config, &error) == KGEN_OK &&
        kgen_lbm_load_obstacles(bundle, &config, &obstacles, &error) == KGEN_OK)
        free(obstacles);
}

static bool use_in_commands(job *j, const kgen_bundle *bundle)
{
    const spec *s =
        spec_from_bundle(j, generators(j), "fuzzed.kgb", kgen_bundle_manifest(bundle), NULL, 0);
    if (s && s->family == kernel_family.generator)
        return kernel_family.list_cases(j, bundle, &(size_t){0});
    return s && (strcmp(s->family->name, "lbm") != 0 || case_read(j, bundle, &(lbm_case){0}));
}

bool fuzz_bundle(job *j, char *bytes, size_t size)
{
    if (begins_with(bytes, "{")) {
        json_t *digests = saved_read(j, as_file("digests.json", bytes, size));
        json_decref(digests);
        return digests;
    }
    seal_bundle(bytes, size);
    kgen_bundle *bundle;
    kgen_error error;
    if (kgen_bundle_open((kgen_bytes){bytes, size}, &bundle, &error) != KGEN_OK)
        return fail_runtime(j, &error);
    check_round_trip(j, kgen_bundle_manifest(bundle));
    use_in_libraries(bundle);
    bool ok = use_in_commands(j, bundle);
    kgen_bundle_close(bundle);
    return ok;
}

/* Code --------------------------------------------------------------------------------------- */

bool fuzz_ptx(job *j, char *bytes, size_t size)
{
    (void)size;
    sim_memory memory = {.capacity = 1 << 20};
    ptx_module *loaded;
    sim_report why = {0};
    bool ok = ptx_module_load(bytes, &memory, &loaded, &why) == PTX_LOADED;
    if (ok)
        ptx_module_destroy(loaded);
    REQUIRE(memory.used == 0);
    sim_memory_free_all(&memory);
    return ok || fail_input(j, NOWHERE, "%s", why.text);
}

/* The runtime's look at it before HIP's, and then `kgen verify`'s, against a fixture's manifest. */
/* NOLINTNEXTLINE(readability-non-const-parameter): every harness has one type */
bool fuzz_code_object(job *j, char *bytes, size_t size)
{
    static kgen_bundle *fixture;
    if (!fixture)
        fixture = open_fixture(SOURCE_DIR "/tests/runtime/fixtures/format-1.kgb");
    kgen_artefact artefact = {"gfx942", KGEN_FORMAT_HSACO, 0, {bytes, size}};
    kgen_manifest manifest = *kgen_bundle_manifest(fixture);
    manifest.artefacts = &artefact;
    manifest.artefact_count = 1;
    kgen_device device = {.driver = &hip_driver, .info.target = "gfx942"};
    kgen_error error;
    kgen_status status = artefact_choose(&device, &manifest, &(const kgen_artefact *){0}, &error);
    return hsaco_check(j, &manifest, &artefact) && (status == KGEN_OK || fail_runtime(j, &error));
}
