#include "tests/sim/ptx/trials.h"

#include <string.h>

#include "tests/runtime/support/checks.h"

enum { FORMS_A_MODULE = 256 };

static void require(const trials *t, size_t form, unsigned code, const char *log)
{
    const char *text = "";
    if (code == 0)
        return;
    t->driver->cuGetErrorString(code, &text);
    fail_msg("%s: error %u: %s\n%s", t->forms->forms[form].mnemonic, code, text, log);
}

trials *trials_begin(job *j, const driver *d, const ptx_forms *forms)
{
    trials *t = JOB_NEW(j, trials, 1);
    t->driver = d;
    t->forms = forms;
    assert_int_equal(d->cuMemAlloc_v2(&t->device_in, sizeof t->in), 0);
    assert_int_equal(d->cuMemAlloc_v2(&t->device_out, sizeof t->out), 0);
    return t;
}

static void load(trials *t, size_t first)
{
    if (t->module)
        require(t, first, t->driver->cuModuleUnload(t->module), "");
    job j = {0};
    text_stream text;
    FILE *ptx = text_open(&j, &text);
    probe_write_header(ptx);
    for (size_t i = first; i < first + FORMS_A_MODULE && i < t->forms->count; i++)
        probe_write(ptx, &t->forms->forms[i], i);
    char log[1024] = "";
    unsigned options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    unsigned code =
        t->driver->cuModuleLoadDataEx(&t->module, text_close(&j, &text), COUNT_OF(options), options,
                                      (void *[]){log, (void *)sizeof log});
    job_finish(&j);
    require(t, first, code, log);
    t->first_loaded = first;
}

void trials_run(trials *t, size_t form)
{
    const driver *d = t->driver;
    if (!t->module || form - t->first_loaded >= FORMS_A_MODULE)
        load(t, form);
    t->threads = probe_fill(&t->forms->forms[form], t->in);
    size_t size = t->threads * sizeof(probe_row);
    char name[32];
    snprintf(name, sizeof name, "probe_%zu", form);
    CUfunction probe = NULL;
    require(t, form, d->cuModuleGetFunction(&probe, t->module, name), "");
    require(t, form, d->cuMemcpyHtoD_v2(t->device_in, t->in, size), "");
    require(t, form, d->cuMemsetD8_v2(t->device_out, 0, size), "");

    uint64_t table[PROBE_TABLE_BYTES / sizeof(uint64_t)];
    for (size_t i = 0; i < COUNT_OF(table); i++)
        table[i] = t->in[i / 2].cell[i % 2];
    void *arguments[] = {&t->device_in, &t->device_out, table};
    require(t, form,
            d->cuLaunchKernel(probe, t->threads / PROBE_GROUP_THREADS, 1, 1, PROBE_GROUP_THREADS, 1,
                              1, 0, NULL, arguments, NULL),
            "");
    require(t, form, d->cuMemcpyDtoH_v2(t->out, t->device_out, size), "");
}

void trials_end(trials *t)
{
    if (t->module)
        assert_int_equal(t->driver->cuModuleUnload(t->module), 0);
    assert_int_equal(t->driver->cuMemFree_v2(t->device_in), 0);
    assert_int_equal(t->driver->cuMemFree_v2(t->device_out), 0);
}
