/* `kgen devices` and `kgen targets`. */
#include "tools/cli/cli.h"
#include "tools/subject/text.h"

/* devices ------------------------------------------------------------------------------------ */

static json_t *describe_device(job *j, const kgen_device_info *d)
{
    json_t *device = device_describe(j, d, "name");
    json_object_update_new(device, json_pack("{ss sI sI ss?}", "target", text_as_utf8(j, d->target),
                                             "compute_units", (json_int_t)d->compute_units,
                                             "memory_bytes", (json_int_t)d->memory_bytes, "unfit",
                                             *d->unfit ? text_as_utf8(j, d->unfit) : NULL));
    return device;
}

static void print_devices(const kgen_device_info *devices, size_t count)
{
    if (count == 0) {
        puts("No device was found. Install a GPU driver, or pocl-opencl-icd to use the CPU.");
        return;
    }
    printf("%-11s %-8s %-9s %10s  %s\n", "DEVICE", "TARGET", "KIND", "MEMORY", "DESCRIPTION");
    for (const kgen_device_info *d = devices; d < devices + count; d++) {
        printf("%-11s %-8s %-9s %6.1f GiB  %s\n", d->name, d->target, device_kind_name(d),
               (double)d->memory_bytes / 0x1p30, d->description);
        if (*d->unfit)
            printf("%-11s cannot be used: %s\n", "", d->unfit);
    }
}

bool command_devices(job *j, const invocation *call)
{
    kgen_device_info *devices;
    size_t capacity, count = 32;
    do {
        capacity = count;
        devices = JOB_NEW(j, kgen_device_info, capacity);
        kgen_error error;
        if (kgen_device_list(devices, capacity, &count, &error) != KGEN_OK)
            return fail_runtime(j, &error);
    } while (count > capacity);

    if (!call->report) {
        print_devices(devices, count);
        return true;
    }
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, describe_device(j, &devices[i]));
    json_object_set_new(call->report, "devices", list);
    return true;
}

/* targets ------------------------------------------------------------------------------------ */

static const struct {
    const char *name, *phrase;
} statuses[] = {
    [EVIDENCE_COMPILED] = {"compiled", "compiled only"},
    [EVIDENCE_SIMULATED] = {"simulated", "simulated"},
    [EVIDENCE_HARDWARE] = {"hardware", "run on hardware"},
};

static json_t *describe_target(const target *t)
{
    return json_pack("{ss ss? ss ss sb si}", "name", t->name, "group", t->group, "hardware",
                     t->hardware, "status", statuses[t->evidence].name, "available",
                     target_available(t), "least_llvm", t->least_llvm);
}

static void print_targets(const target *table, size_t count)
{
    printf("%-8s %-7s %-16s %s\n", "TARGET", "GROUP", "STATUS", "HARDWARE");
    for (const target *t = table; t < table + count; t++) {
        printf("%-8s %-7s %-16s %s", t->name, t->group ? t->group : "-",
               statuses[t->evidence].phrase, t->hardware);
        if (!target_available(t))
            printf(" (needs kgen built with LLVM %d or newer)", t->least_llvm);
        putchar('\n');
    }
    puts("\nThe status is the most that the kgen project has done with the target; hardware is a "
         "GPU.\n"
         "`kgen verify` reports what this machine can show.");
}

bool command_targets(job *j, const invocation *call)
{
    (void)j;
    size_t count;
    const target *table = target_table(&count);
    if (!call->report) {
        print_targets(table, count);
        return true;
    }
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, describe_target(&table[i]));
    json_object_set_new(call->report, "targets", list);
    return true;
}
