/* Mistakes that a real driver may crash on or overlook, and that the stand-in always names. */
#include "tests/runtime/support/checks.h"
#include "tests/sim/cuda/driver.h"
#include "tests/sim/ptx/kernel_text.h"
#include "tools/sim/core/memory.h"

#include <stdlib.h>
#include <string.h>

static driver d;

static void expect_refusal(unsigned code, unsigned expected, const char *words)
{
    const char *text = "";
    assert_int_equal(code, expected);
    assert_int_equal(d.cuGetErrorString(code, &text), 0);
    if (!strstr(text, words))
        fail_msg("'%s' lacks '%s'", text, words);
}

static void a_wrong_setting_stops_the_driver_starting(void **state)
{
    (void)state;
    setenv("KGEN_SIM_THREADS", "many", true);
    expect_refusal(d.cuInit(0), CUDA_ERROR_INVALID_VALUE, "KGEN_SIM_THREADS is 'many'");
    unsetenv("KGEN_SIM_THREADS");
    assert_true(driver_start(&d));
}

static void stale_and_mistaken_handles_are_refused(void **state)
{
    (void)state;
    CUstream stream;
    CUevent event;
    CUmodule module;
    CUfunction function;
    assert_int_equal(d.cuStreamCreate(&stream, 0) || d.cuEventCreate(&event, 0) ||
                         d.cuModuleLoadData(&module, KERNEL("")) ||
                         d.cuModuleGetFunction(&function, module, "k"),
                     0);
    expect_refusal(d.cuStreamSynchronize((CUstream)event), CUDA_ERROR_INVALID_HANDLE, "stream");
    assert_int_equal(
        d.cuStreamDestroy_v2(stream) || d.cuEventDestroy_v2(event) || d.cuModuleUnload(module), 0);
    expect_refusal(d.cuStreamSynchronize(stream), CUDA_ERROR_INVALID_HANDLE, "stream");
    expect_refusal(d.cuEventRecord(event, NULL), CUDA_ERROR_INVALID_HANDLE, "event");
    expect_refusal(d.cuModuleUnload(module), CUDA_ERROR_INVALID_HANDLE, "module");
    expect_refusal(d.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL),
                   CUDA_ERROR_INVALID_HANDLE, "function");
}

static void a_context_takes_all_that_it_owns_with_it(void **state)
{
    (void)state;
    size_t before, during, after;
    CUcontext context;
    CUstream stream;
    CUmodule module;
    CUdeviceptr address;
    assert_int_equal(d.cuMemGetInfo_v2(&before, NULL) || d.cuCtxCreate_v2(&context, 0, 0) ||
                         d.cuStreamCreate(&stream, 0) || d.cuMemAlloc_v2(&address, 1000) ||
                         d.cuModuleLoadData(&module, KERNEL_WITH(".global .u32 v[6];", "")) ||
                         d.cuMemGetInfo_v2(&during, NULL) || d.cuCtxDestroy_v2(context) ||
                         d.cuMemGetInfo_v2(&after, NULL),
                     0);
    assert_int_equal(before - during, 1024);
    assert_int_equal(after, before);
    expect_refusal(d.cuStreamSynchronize(stream), CUDA_ERROR_INVALID_HANDLE, "stream");
    expect_refusal(d.cuCtxPushCurrent_v2(context), CUDA_ERROR_INVALID_CONTEXT, "no such context");
    expect_refusal(d.cuMemsetD8_v2(address, 0, 1), CUDA_ERROR_INVALID_VALUE, "freed");
}

/* It spoils the device, so it comes last. */
static void a_kernels_fault_is_told_by_every_later_call(void **state)
{
    (void)state;
    CUmodule module;
    CUfunction function;
    CUdeviceptr address;
    unsigned char byte = 0;
    assert_int_equal(d.cuModuleLoadData(&module, KERNEL("st.global.u32 [%own], %x;")) ||
                         d.cuModuleGetFunction(&function, module, "k") ||
                         d.cuMemAlloc_v2(&address, 4) || d.cuMemcpyDtoH_v2(&byte, address, 1),
                     0);
    assert_int_equal(byte, SIM_UNWRITTEN_BYTE);
    assert_int_equal(
        d.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&address}, NULL), 0);
    expect_refusal(d.cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED,
                   "never written; kernel k, group");
    expect_refusal(d.cuMemFree_v2(address), CUDA_ERROR_LAUNCH_FAILED, "at line 6: st.global.u32");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_setting_stops_the_driver_starting),
        cmocka_unit_test(stale_and_mistaken_handles_are_refused),
        cmocka_unit_test(a_context_takes_all_that_it_owns_with_it),
        cmocka_unit_test(a_kernels_fault_is_told_by_every_later_call),
    };
    return driver_open(&d, STAND_IN) ? cmocka_run_group_tests(tests, NULL, NULL) : EXIT_FAILURE;
}
