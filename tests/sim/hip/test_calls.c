/* The stand-in's results, limits and error codes. Codes are spelt as HIP's own numbers. */
#include "gen/support/files.h"
#include "tests/sim/hip/stand_in.h"

#include <dlfcn.h>
#include <elf.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define OBJECT(target) BINARY_DIR "/tests/sim/hip/calls." target ".hsaco"

enum { WORDS = 4096 };

static stand_in hip;
static hipModule_t module;
static void *buffer;
static uint32_t host[WORDS];

#define SUCCEEDS(call) assert_int_equal(hip.call, 0)
#define REFUSES(call, code, words) check_refusal(hip.call, code, words)

static void check_refusal(unsigned code, unsigned expected, const char *words)
{
    const char *text = hip.hipGetErrorString(code);
    if (code != expected || !strstr(text, words))
        fail_msg("got %u (%s), not %u (%s)", code, text, expected, words);
}

static hipFunction_t kernel(const char *name)
{
    hipFunction_t function;
    SUCCEEDS(hipModuleGetFunction(&function, module, name));
    return function;
}

static void read_back(void)
{
    SUCCEEDS(hipMemcpy(host, buffer, sizeof host, hipMemcpyDeviceToHost));
}

static int start(void **state)
{
    (void)state;
    return (int)(hip.hipModuleLoad(&module, OBJECT("gfx942")) |
                 hip.hipMalloc(&buffer, sizeof host) | hip.hipMemset(buffer, 0, sizeof host));
}

static int reset(void **state)
{
    (void)state;
    return (int)hip.hipDeviceReset();
}

static void check_layout(void *library, const char *symbol, const char *version, size_t size,
                         size_t architecture, size_t units, size_t warp)
{
    unsigned (*get)(void *, int) = dlvsym(library, symbol, version);
    assert_non_null(get);
    char properties[PROPERTIES_ROOM];
    memset(properties, '?', sizeof properties);
    assert_int_equal(get(properties, 0), 0);
    assert_int_equal(properties[size - 1], 0);
    assert_int_equal(properties[size], '?');
    assert_string_equal(properties + architecture, "gfx942:sramecc+:xnack-");
    assert_memory_equal(properties + units, &(int){AMD_COMPUTE_UNITS}, sizeof(int));
    assert_memory_equal(properties + warp, &(int){64}, sizeof(int));
    assert_int_equal(get(properties, 1), 101);
}

static void each_version_has_its_layouts_and_symbol_versions(void **state)
{
    (void)state;
    stand_in old = stand_in_open(5);
    check_layout(hip.library, "hipGetDevicePropertiesR0600", "hip_6.0", 1472, 1160, 388, 308);
    check_layout(hip.library, "hipGetDeviceProperties", "hip_4.2", 792, 396, 336, 276);
    check_layout(old.library, "hipGetDeviceProperties", "hip_4.2", 792, 396, 336, 276);
    assert_null(dlsym(old.library, "hipGetDevicePropertiesR0600"));
    assert_non_null(dlvsym(hip.library, "hipModuleLaunchCooperativeKernel", "hip_5.5"));
    assert_null(dlsym(hip.library, "amd_module_load"));
    assert_null(dlsym(hip.library, "hip_refuse"));
}

static void device_calls_check_their_arguments(void **state)
{
    (void)state;
    int value;
    REFUSES(hipInit(1), 1, "flags");
    REFUSES(hipSetDevice(1), 101, "no device 1");
    REFUSES(hipGetDeviceCount(NULL), 1, "NULL");
    REFUSES(hipDeviceGetAttribute(&value, 9999, 0), 1, "attribute 9999");
    assert_int_equal(hip.hipGetLastError(), 1);
    assert_int_equal(hip.hipGetLastError(), 0);
    assert_string_equal(hip.hipGetErrorName(720), "hipErrorCooperativeLaunchTooLarge");
}

static void memory_calls_keep_within_allocations(void **state)
{
    (void)state;
    void *other = buffer;
    char *inside = (char *)buffer + 4;
    SUCCEEDS(hipMalloc(&other, 0));
    assert_null(other);
    REFUSES(hipMalloc(&other, SIZE_MAX), 2, "out of memory");
    REFUSES(hipMemcpy(inside, host, sizeof host, hipMemcpyHostToDevice), 1, "out of bounds");
    REFUSES(hipMemcpy(host, buffer, 4, hipMemcpyHostToDevice), 21, "direction");
    REFUSES(hipMemsetD32Async(inside, 0, WORDS, NULL), 1, "out of bounds");
    REFUSES(hipMemsetD32Async(inside + 1, 0, 1, NULL), 1, "multiple of 4");
    REFUSES(hipFree(inside), 1, "start of an allocation");

    SUCCEEDS(hipMemsetD32Async(inside, 7, 1, NULL));
    SUCCEEDS(hipMemcpy(inside + 4, inside, 4, hipMemcpyDefault));
    read_back();
    assert_memory_equal(host, ((uint32_t[]){0, 7, 7, 0}), 16);
    SUCCEEDS(hipFree(buffer));
    REFUSES(hipFree(buffer), 1, "start of an allocation");
}

static void stale_handles_are_refused(void **state)
{
    (void)state;
    hipStream_t stream;
    hipEvent_t first, last;
    float milliseconds = -1;
    REFUSES(hipStreamCreateWithFlags(&stream, 8), 1, "flags");
    SUCCEEDS(hipStreamCreate(&stream));
    SUCCEEDS(hipEventCreate(&first));
    SUCCEEDS(hipEventCreate(&last));
    SUCCEEDS(hipEventRecord(first, stream));
    REFUSES(hipEventElapsedTime(&milliseconds, first, last), 400, "recorded");
    SUCCEEDS(hipEventRecord(last, stream));
    SUCCEEDS(hipEventElapsedTime(&milliseconds, first, last));
    assert_true(milliseconds >= 0);
    SUCCEEDS(hipStreamDestroy(stream));
    REFUSES(hipStreamSynchronize(stream), 709, "no open stream");
    REFUSES(hipStreamDestroy(stream), 709, "not open");
    REFUSES(hipStreamWaitEvent(stream, last, 0), 400, "no open stream");
    REFUSES(hipEventSynchronize(last), 709, "no open stream");
    SUCCEEDS(hipEventDestroy(first));
    REFUSES(hipEventRecord(first, NULL), 400, "no open event");

    hipFunction_t function = kernel("number");
    REFUSES(hipModuleGetFunction(&function, module, "absent"), 500, "no kernel absent");
    SUCCEEDS(hipModuleUnload(module));
    REFUSES(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, &buffer, NULL), 400,
            "no open function");
}

static void only_sound_objects_for_the_device_load(void **state)
{
    (void)state;
    hipModule_t other;
    REFUSES(hipModuleLoad(&other, "absent.hsaco"), 301, "absent.hsaco");
    REFUSES(hipModuleLoad(&other, OBJECT("gfx90a")), 209, "for gfx90a");
    REFUSES(hipModuleLoadData(&other, ".version 7.8"), 200, "not a linked AMD");

    job j = {0};
    kgen_bytes image;
    assert_true(file_read(&j, OBJECT("gfx942"), SIZE_MAX / 2, &image));
    Elf64_Ehdr *header = (Elf64_Ehdr *)image.data;
    SUCCEEDS(hipModuleLoadData(&other, header));
    header->e_flags |= 3 << 8;
    REFUSES(hipModuleLoadData(&other, header), 209, "xnack+");
    header->e_phoff = image.size;
    REFUSES(hipModuleLoadData(&other, header), 200, "damaged");
    job_finish(&j);

    setenv("KGEN_CC", "/bin/true", true);
    unsigned code = hip.hipModuleLoad(&other, OBJECT("gfx942"));
    unsetenv("KGEN_CC");
    check_refusal(code, 303, "KGEN_CC");
}

static void launches_keep_to_the_limits(void **state)
{
    (void)state;
    static const struct {
        const char *kernel;
        unsigned groups[3], size[3], local_bytes, code;
        const char *words;
    } rows[] = {
        {"number", {0, 1, 1}, {1, 1, 1}, 0, 1, "0 work-items along x"},
        {"number", {1, 1, 1}, {1, 1, 0}, 0, 1, "0 work-items along z"},
        {"number", {1 << 22, 1, 1}, {1024, 1, 1}, 0, 9, "4294967296 work-items"},
        {"number", {1, 65537, 1}, {1, 1, 1}, 0, 1, "along y are too many"},
        {"number", {1, 1, 1}, {33, 32, 1}, 0, 1, "1056 work-items"},
        {"number", {1, 1, 1}, {1, 1, 1}, 65537, 1, "65537 bytes of LDS"},
        {"rotate", {1, 1, 1}, {1, 1, 1}, 32769, 1, "65537 bytes of LDS"},
        {"fill", {1, 1, 1}, {128, 1, 1}, 0, 719, "allows 64"},
        {"fill", {1, 1, 1}, {32, 2, 1}, 0, 1, "requires groups of (64, 1, 1)"},
        {"fill", {1, 1, 1}, {64, 1, 1}, 0, 1, "lacks its argument 1"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const unsigned *g = rows[i].groups, *s = rows[i].size;
        REFUSES(hipModuleLaunchKernel(kernel(rows[i].kernel), g[0], g[1], g[2], s[0], s[1], s[2],
                                      rows[i].local_bytes, NULL, NULL, NULL),
                rows[i].code, rows[i].words);
    }
    SUCCEEDS(hipDeviceSynchronize());
}

static void arguments_may_come_as_one_block(void **state)
{
    (void)state;
    struct {
        void *out;
        uint32_t value;
    } block = {buffer, 42};
    size_t size = 12;
    void *extra[] = {(void *)1, &block, (void *)2, &size, (void *)3};
    hipFunction_t fill = kernel("fill");
    SUCCEEDS(hipModuleLaunchKernel(fill, 2, 1, 1, 64, 1, 1, 0, NULL, NULL, extra));
    read_back();
    assert_memory_equal(host + 126, ((uint32_t[]){42, 42, 0}), 12);
    REFUSES(hipModuleLaunchKernel(fill, 1, 1, 1, 64, 1, 1, 0, NULL, extra, extra), 1, "not both");
    size = 8;
    REFUSES(hipModuleLaunchKernel(fill, 1, 1, 1, 64, 1, 1, 0, NULL, NULL, extra), 1, "argument 2");
    extra[4] = NULL; /* CUDA's end marker */
    REFUSES(hipModuleLaunchKernel(fill, 1, 1, 1, 64, 1, 1, 0, NULL, NULL, extra), 1, "extra must");
}

static void every_work_item_of_an_odd_grid_runs_once(void **state)
{
    (void)state;
    SUCCEEDS(hipModuleLaunchKernel(kernel("number"), 2, 3, 4, 7, 5, 3, 0, NULL, (void *[]){&buffer},
                                   NULL));
    read_back();
    for (uint32_t i = 0; i < WORDS; i++)
        assert_int_equal(host[i], i < 24 * 105 ? i : 0);
}

static void a_kernel_s_failure_stays_until_a_reset(void **state)
{
    SUCCEEDS(hipModuleLaunchKernel(kernel("fill"), WORDS / 64 + 1, 1, 1, 64, 1, 1, 0, NULL,
                                   (void *[]){&buffer, &(uint32_t){1}}, NULL));
    REFUSES(hipDeviceSynchronize(), 700, "kernel fill, group (64, 0, 0), thread (0, 0, 0)");
    REFUSES(hipMemset(buffer, 0, 4), 700, "global_store_dword");
    assert_int_equal(reset(state), 0);
    assert_int_equal(start(state), 0);
}

static void resident_groups_can_wait_for_each_other(void **state)
{
    (void)state;
    enum { ITEMS = 128, ROUNDS = 5 };
    hipFunction_t rotate = kernel("rotate");
    int per_unit;
    SUCCEEDS(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&per_unit, rotate, ITEMS, 0));
    assert_int_equal(per_unit, 2);
    unsigned groups = 2 * AMD_COMPUTE_UNITS, count = groups * ITEMS;
    void *arrivals = (uint32_t *)buffer + count;
    void *values[] = {&buffer, &arrivals, &(uint32_t){ROUNDS}};
    REFUSES(
        hipModuleLaunchCooperativeKernel(rotate, groups + 1, 1, 1, ITEMS, 1, 1, 0, NULL, values),
        720, "at once");
    SUCCEEDS(
        hipModuleLaunchKernel(kernel("number"), groups, 1, 1, ITEMS, 1, 1, 0, NULL, values, NULL));
    SUCCEEDS(hipModuleLaunchCooperativeKernel(rotate, groups, 1, 1, ITEMS, 1, 1, 0, NULL, values));
    read_back();
    for (uint32_t i = 0; i < count; i++)
        assert_int_equal(host[i], (i + ROUNDS * ITEMS) % count);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, start, reset)
    const struct CMUnitTest tests[] = {
        TEST(each_version_has_its_layouts_and_symbol_versions),
        TEST(device_calls_check_their_arguments),
        TEST(memory_calls_keep_within_allocations),
        TEST(stale_handles_are_refused),
        TEST(only_sound_objects_for_the_device_load),
        TEST(launches_keep_to_the_limits),
        TEST(arguments_may_come_as_one_block),
        TEST(every_work_item_of_an_odd_grid_runs_once),
        TEST(a_kernel_s_failure_stays_until_a_reset),
        TEST(resident_groups_can_wait_for_each_other),
    };
    hip = stand_in_open(6);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
