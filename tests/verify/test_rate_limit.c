/* Which rates `kgen bench` will print, on devices whose copy runs at 1,000 GB/s. */
#include "tools/bench/copy.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const struct {
    kgen_device_class device_class;
    bool admitted;
    double gigabytes_per_second;
    uint64_t working_mebibytes;
} rates[] = {
    {KGEN_CLASS_NVIDIA_GPU, true, 1050, 3072},   {KGEN_CLASS_NVIDIA_GPU, false, 1500, 3072},
    {KGEN_CLASS_NVIDIA_GPU, true, 3000, 24},     {KGEN_CLASS_NVIDIA_GPU, false, 20000, 24},
    {KGEN_CLASS_AMD_GPU, true, 3000, 200},       {KGEN_CLASS_AMD_GPU, false, 2000, 3072},
    {KGEN_CLASS_CPU, true, 6000, 8192},          {KGEN_CLASS_CPU, false, 20000, 8192},
    {KGEN_CLASS_OTHER_GPU, false, INFINITY, 24}, {KGEN_CLASS_OTHER_GPU, false, NAN, 24},
    {KGEN_CLASS_OTHER_GPU, false, 0, 24},
};

static void only_reachable_rates_are_admitted(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        job j = {0};
        kgen_device_info device = {.device_class = rates[i].device_class, .compute_units = 8};
        measurement m = {.name = "case",
                         .rate = rates[i].gigabytes_per_second,
                         .bytes_per_second = 1e9 * rates[i].gigabytes_per_second,
                         .working_bytes = rates[i].working_mebibytes << 20};
        assert_int_equal(copy_admits(&j, &device, 1e12, &m), rates[i].admitted);
        assert_int_equal(j.error.kind, rates[i].admitted ? FAULT_NONE : FAULT_RUN);
        job_finish(&j);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_reachable_rates_are_admitted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
