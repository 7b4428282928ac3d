#include "gen/llvm/request.h"

#include <getopt.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

const char request_usage[] =
    "usage: kgen-cc --target TARGET -o OUT [OPTION...] FILE.cl\n"
    "       kgen-cc --disassemble AMD-TARGET < MACHINE-CODE\n"
    "Compiles OpenCL C, after kgen's prelude, to PTX or to an AMD code object.\n"
    "FILE.cl and OUT may be - for standard input and output.\n"
    "\n"
    "  -D NAME[=VALUE], -I FOLDER  as for clang\n"
    "  --describe                  write the kernels, their arguments and any faults, not code\n"
    "  --stdin-name NAME           what messages call standard input\n"
    "  --emit-llvm                 write the optimised LLVM IR, as text\n"
    "  --schedule NAME             -D, --kernel and --local-bytes from here on belong to this\n"
    "                              schedule, whose kernels are renamed KERNEL_NAME\n"
    "  --local-bytes N             the most local memory that one of its kernels may declare\n"
    "  --kernel SIGNATURE          keep this kernel, and check its arguments; with no --kernel,\n"
    "                              every kernel is kept\n"
    "  --group-size X[,Y[,Z]]      the reqd_work_group_size that this kernel must have\n"
    "  --groups-per-unit N         on NVIDIA, ration its registers so that up to N groups fit\n"
    "\n"
    "examples:\n"
    "  kgen-cc --target gfx942 -o scale.hsaco scale.cl\n"
    "  kgen-cc --target sm_90 -o - --schedule wide -DROWS=4 \\\n"
    "      --kernel 'scale(__global float *x, uint n)' --group-size 256 scale.cl\n";

static const struct option options[] = {
    {"help", no_argument, NULL, 'h'},
    {"emit-llvm", no_argument, NULL, 'e'},
    {"describe", no_argument, NULL, 'd'},
    {"target", required_argument, NULL, 't'},
    {"output", required_argument, NULL, 'o'},
    {"stdin-name", required_argument, NULL, 'n'},
    {"schedule", required_argument, NULL, 's'},
    {"local-bytes", required_argument, NULL, 'l'},
    {"kernel", required_argument, NULL, 'k'},
    {"group-size", required_argument, NULL, 'g'},
    {"groups-per-unit", required_argument, NULL, 'u'},
    {0},
};

static bool read_numbers(job *j, const char *text, uint32_t *numbers, size_t most)
{
    const char *at = text;
    for (size_t i = 0; i < most && *at >= '0' && *at <= '9'; i++) {
        char *end;
        unsigned long long number = strtoull(at, &end, 10);
        numbers[i] = (uint32_t)number;
        if (number > UINT32_MAX || (*end && *end != ','))
            break;
        if (!*end)
            return true;
        at = end + 1;
    }
    return fail_input(j, NOWHERE, "expected %s, but found '%s'",
                      most == 1 ? "a whole number" : "a size such as 32,8", text);
}

static bool read_target(job *j, const char *name, request *r)
{
    target_list list = {0};
    if (!targets_parse(j, name, &list))
        return false;
    r->target = list.items[0];
    if (list.count > 1 || r->target->format == KGEN_FORMAT_OPENCL_C)
        return fail_input(j, NOWHERE, "--target takes one GPU, such as sm_90, but not '%s'", name);
    return true;
}

static bool read_kernel_option(job *j, int option, const char *value, section *s)
{
    if (s->kernel_count == 0)
        return fail_input(j, NOWHERE, "--group-size and --groups-per-unit follow a --kernel");
    kernel_row *row = &s->kernels[s->kernel_count - 1];
    if (option == 'u')
        return read_numbers(j, value, &row->groups_per_unit, 1);
    if (!read_numbers(j, value, row->group_size, 3))
        return false;
    for (size_t axis = 1; axis < 3; axis++)
        if (row->group_size[axis] == 0)
            row->group_size[axis] = 1;
    return true;
}

static bool read_option(job *j, int option, const char *value, request *r)
{
    section *s = r->schedule_count ? &r->schedules[r->schedule_count - 1] : &r->common;
    switch (option) {
    case 'h':
        r->help = true;
        return true;
    case 'e':
        r->emits_llvm = true;
        return true;
    case 'd':
        r->describe = true;
        return true;
    case 't':
        return read_target(j, value, r);
    case 'o':
        r->output = value;
        return true;
    case 'n':
        r->input_name = value;
        return true;
    case 's':
        JOB_APPEND(j, r->schedules, r->schedule_count,
                   (section){.name = value, .local_bytes = UINT32_MAX});
        return true;
    case 'l':
        return read_numbers(j, value, &s->local_bytes, 1);
    case 'k':
        r->has_table = true;
        JOB_APPEND(j, s->kernels, s->kernel_count,
                   (kernel_row){.name = job_copy(j, value, strcspn(value, "(")),
                                .signature = value,
                                .schedule = s->name});
        return true;
    case 'D':
    case 'I':
        JOB_APPEND(j, s->options, s->option_count, job_format(j, "-%c", option));
        JOB_APPEND(j, s->options, s->option_count, value);
        return true;
    default:
        return read_kernel_option(j, option, value, s);
    }
}

static bool read_arguments(job *j, int count, char **arguments, request *r)
{
    for (int option; (option = getopt_long(count, arguments, ":ho:D:I:", options, NULL)) != -1;) {
        if (option == '?' || option == ':')
            return fail_input(j, NOWHERE, "the option %s %s", arguments[optind - 1],
                              option == '?' ? "is unknown" : "needs a value");
        if (!read_option(j, option, optarg, r))
            return false;
    }
    if (r->help)
        return true;
    if (!r->target || !r->output || optind != count - 1)
        return fail_input(j, NOWHERE, "kgen-cc needs --target, -o and one source file");
    r->input = arguments[optind];
    if (strcmp(r->input, "-") != 0)
        r->input_name = r->input;
    return true;
}

bool request_parse(job *j, int argument_count, char **arguments, request *r)
{
    *r = (request){.input_name = "<stdin>", .common.local_bytes = UINT32_MAX};
    return read_arguments(j, argument_count, arguments, r) || advise(j, "see kgen-cc --help");
}

static void add_rows(job *j, unit *u, const section *s)
{
    for (size_t i = 0; i < s->kernel_count; i++)
        JOB_APPEND(j, u->rows, u->row_count, s->kernels[i]);
}

unit *request_units(job *j, const request *r, const char *text, size_t *count)
{
    *count = r->schedule_count ? r->schedule_count : 1;
    unit *units = JOB_NEW(j, unit, *count);
    units[0] = (unit){.request = r, .text = text, .schedule = &r->common};
    add_rows(j, &units[0], &r->common);
    for (size_t i = 0; i < r->schedule_count; i++) {
        units[i].request = r;
        units[i].text = text;
        units[i].schedule = &r->schedules[i];
        add_rows(j, &units[i], &r->schedules[i]);
    }
    return units;
}

static void add_options(job *j, const section *s, process *command)
{
    for (size_t i = 0; i < s->option_count; i++)
        process_add_argument(j, command, "%s", s->options[i]);
}

void unit_add_options(job *j, const unit *u, process *command)
{
    /* clang is given the text and not the file, so it must be told the file's folder. */
    if (strcmp(u->request->input, "-") != 0)
        process_add_argument(j, command, "-iquote%s",
                             dirname(job_format(j, "%s", u->request->input)));
    add_options(j, &u->request->common, command);
    if (u->schedule->name)
        add_options(j, u->schedule, command);
}

const char *unit_describe(job *j, const unit *u, const char *name)
{
    if (!u->schedule->name)
        return name;
    return job_format(j, "%s under the schedule %s", name, u->schedule->name);
}
