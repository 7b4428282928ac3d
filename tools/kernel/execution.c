#include "tools/kernel/execution.h"

#include <string.h>
#include <tgmath.h>

context context_of(job *j, const workbench *bench)
{
    return (context){j, kgen_bundle_manifest(bench->bundle),
                     .schedule = kgen_program_schedule(bench->program)};
}

static void fill(const check *ck, const check_argument *a, char *bytes)
{
    size_t size = a->element.bytes;
    if (a->random) {
        digest seed = ck->seed;
        digest_add_bytes(&seed, a->info->name, 0, "", 1);
        elements_randomise(&a->element, a->range, seed, bytes, a->count);
    }
    for (size_t i = 0; a->given.bytes && i < a->count; i += a->given.count)
        memcpy(bytes + i * size, a->given.bytes, a->given.count * size);
}

static kgen_status prepare_argument(execution *x, size_t index, kgen_error *error)
{
    const check_argument *a = &x->check->arguments[index];
    size_t size = a->count * a->element.bytes;
    if (a->info->passing == KGEN_PASS_VALUE || a->info->passing == KGEN_PASS_LOCAL) {
        x->arguments[index] =
            a->given.bytes ? kgen_pass_bytes(a->given.bytes, size) : kgen_pass_local(size);
        return KGEN_OK;
    }
    kgen_status status = kgen_buffer_create(x->bench->device, size, &x->buffers[index], error);
    if (status != KGEN_OK)
        return status;
    x->arguments[index] = kgen_pass_buffer(x->buffers[index]);
    x->copies[index] = JOB_NEW(x->job, char, size);
    fill(x->check, a, x->copies[index]);
    return kgen_buffer_write(x->bench->stream, x->buffers[index], 0, x->copies[index], size, error);
}

bool execution_open(job *j, const workbench *bench, const check *ck, execution *x)
{
    size_t count = ck->kernel->argument_count;
    *x = (execution){j,
                     bench,
                     ck,
                     .arguments = JOB_NEW(j, kgen_argument, count),
                     .buffers = JOB_NEW(j, kgen_buffer *, count),
                     .copies = JOB_NEW(j, char *, count)};
    kgen_error error;
    kgen_status status =
        kgen_program_kernel(bench->program, ck->kernel->name, NULL, &x->kernel, &error);
    for (size_t i = 0; status == KGEN_OK && i < count; i++)
        status = prepare_argument(x, i, &error);
    return status == KGEN_OK || fail_runtime(j, &error);
}

void execution_close(execution *x)
{
    if (!x->check)
        return;
    kgen_stream_wait(x->bench->stream, NULL);
    for (size_t i = 0; i < x->check->kernel->argument_count; i++)
        kgen_buffer_destroy(x->buffers[i]);
    x->check = NULL;
}

kgen_status execution_launch(const execution *x, kgen_error *error)
{
    return kgen_launch(x->bench->stream, x->kernel, x->check->grid, x->arguments,
                       x->check->kernel->argument_count, error);
}

static bool is_near(number found, number expected, double tolerance)
{
    if (!isfinite(expected) || !isfinite(found))
        return found == expected || (isnan(found) && isnan(expected));
    return fabs(found - expected) <= tolerance * fmax(1, fabs(expected));
}

static bool meets_expectation(job *j, const check_argument *a, const char *bytes)
{
    const element *e = &a->element;
    const char *first = NULL;
    size_t wrong = 0;
    bool real = false;
    for (size_t i = 0; i < a->count; i++)
        for (const slot *s = e->slots; s < e->slots + e->slot_count; s++) {
            number found = number_load(s->type, bytes + i * e->bytes + s->offset);
            number expected = number_load(
                s->type, a->expected.bytes + i % a->expected.count * e->bytes + s->offset);
            if (is_near(found, expected, a->tolerance) || wrong++)
                continue;
            real = type_is_real(s->type);
            first = job_format(j, "%s[%zu]%s is %s, but %s is expected", a->info->name, i,
                               e->slot_count > 1 ? job_format(j, "[%td]", s - e->slots) : "",
                               number_text(j, s->type, found), number_text(j, s->type, expected));
        }
    if (!wrong)
        return true;
    fail_run(j, "%s; %zu of %zu numbers differ", first, wrong, a->count * e->slot_count);
    return real && a->tolerance == 0 &&
           advise(j, "without a 'tolerance', such as 1e-6, they must be equal");
}

bool execution_judge(execution *x, digest *d)
{
    job *j = x->job;
    kgen_error error;
    if (kgen_stream_wait(x->bench->stream, &error))
        return fail_runtime(j, &error);
    for (size_t i = 0; i < x->check->kernel->argument_count; i++) {
        const check_argument *a = &x->check->arguments[i];
        size_t size = a->count * a->element.bytes;
        if (a->info->passing != KGEN_PASS_BUFFER)
            continue;
        if (kgen_buffer_read(x->bench->stream, x->buffers[i], 0, x->copies[i], size, &error) ||
            kgen_stream_wait(x->bench->stream, &error))
            return fail_runtime(j, &error);
        elements_make_canonical(j, &a->element, x->copies[i], a->count);
        digest_add_bytes(d, job_format(j, "%s/%s", x->check->name, a->info->name), 0, x->copies[i],
                         size);
        x->judged |= a->expected.bytes != NULL;
        if (a->expected.bytes && !meets_expectation(j, a, x->copies[i]))
            return false;
    }
    return true;
}
