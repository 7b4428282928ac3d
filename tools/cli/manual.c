/* `kgen manual`: the page kgen(1), written from the tables of commands, options and families. */
#include "gen/support/files.h"
#include "tools/cli/cli.h"

#include <string.h>

static const struct {
    const char *name, *help;
} variables[] = {
    {"KGEN_CACHE", "where compiled kernels are kept; else $XDG_CACHE_HOME/kgen or ~/.cache/kgen"},
    {"KGEN_CASE_SECONDS", "how long one case of `kgen verify` may take"},
    {"KGEN_CC", "the compiler kgen-cc, if it is not beside kgen"},
    {"KGEN_CLANG", "another clang, of the major version that kgen was built with"},
    {"KGEN_LLD", "another ld.lld, likewise"},
    {"KGEN_SIMULATORS", "the folder of the simulators; else ../lib/kgen/simulators from kgen's"},
};

/* Writes whole lines, of which roff reads no character as a request or as typography. */
static void print_text(FILE *out, const char *text)
{
    static const char special[] = "\\-'`~^";
    static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha"};
    bool line_start = true;
    for (; *text; line_start = *text++ == '\n') {
        const char *found = strchr(special, *text);
        if (line_start && *text == '.')
            fputs("\\&", out);
        if (found)
            fputs(escapes[found - special], out);
        else
            fputc(*text, out);
    }
    if (!line_start)
        fputc('\n', out);
}

/* `value` may be NULL. */
static void print_term(job *j, FILE *out, const char *name, const char *value, const char *help)
{
    fputs(".TP\n.B\n", out);
    print_text(out, value ? job_format(j, "%s %s", name, value) : name);
    print_text(out, help);
}

/* Either the command's own options, or those that every command takes. */
static void print_option_terms(job *j, FILE *out, const command *c, bool own)
{
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        const option *o = &options[id];
        const char *help = command_option_help(c, id);
        const char *name =
            o->short_name ? job_format(j, "%s, %s", o->short_name, o->name) : o->name;
        if (help && own == (c->option_help[id] != NULL))
            print_term(j, out, name, o->value, help);
    }
}

static void print_command_section(job *j, FILE *out, const command *c)
{
    fputs(".SS\n", out);
    print_text(out, job_format(j, "kgen %s%s", c->name, c->operands));
    print_text(out,
               job_format(j, "%c%s.\n%s", *c->summary - 'a' + 'A', c->summary + 1, c->details));
    print_option_terms(j, out, c, true);
    fputs(".PP\n.EX\n", out);
    print_text(out, c->examples);
    fputs(".EE\n", out);
}

static void print_family_section(job *j, FILE *out, const family *f)
{
    print_term(j, out, f->generator->name, NULL, f->generator->help);
    if (f->run_option_count == 0)
        return;
    fputs(".RS\n", out);
    for (const run_option *o = f->run_options; o < f->run_options + f->run_option_count; o++)
        print_term(j, out, o->name, o->value, o->help);
    fputs(".RE\n", out);
}

static void print_page(job *j, FILE *out)
{
    fputs(".TH KGEN 1 \"\" \"kgen " KGEN_VERSION "\" \"User Commands\"\n.ad l\n.nh\n"
          ".SH NAME\nkgen \\- GPU kernels from a small spec, with the same bits on every device\n"
          ".SH SYNOPSIS\n.B kgen\n[COMMAND] [WHAT...] [OPTION...]\n"
          ".SH DESCRIPTION\n"
          "kgen makes PTX, HSACO and OpenCL C from a spec or from a file of OpenCL C, with no\n"
          "vendor SDK. It runs them, times them, and checks that every target gives the same\n"
          "bits, with or without a GPU.\n.PP\n"
          "WHAT is the path of a spec, a .cl file or a bundle if it holds a . or a /, and else\n"
          "the name of a preset.\n"
          ".SH OPTIONS\nEvery command takes these.\n",
          out);
    print_option_terms(j, out, &commands[0], false);
    fputs(".SH COMMANDS\n", out);
    for (const command *c = commands; c->name; c++)
        print_command_section(j, out, c);
    fputs(".SH FAMILIES\n.B kgen help FAMILY\nlists the keys of its specs. The options here belong "
          "to\n.BR \"kgen run\" .\n",
          out);
    for (const family *const *f = families; *f; f++)
        print_family_section(j, out, *f);
    fputs(".SH ENVIRONMENT\n", out);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        print_term(j, out, variables[i].name, NULL, variables[i].help);
    fputs(".SH \"EXIT STATUS\"\n0 done; 1 a check or the run failed; 2 bad usage or input.\n"
          ".SH \"SEE ALSO\"\nThe manual and the examples, in share/doc/kgen under the prefix that "
          "kgen is installed in.\n",
          out);
}

bool command_manual(job *j, const invocation *call)
{
    text_stream text;
    print_page(j, text_open(j, &text));
    const char *page = text_close(j, &text), *path = option_value(call, OPTION_OUTPUT);
    if (call->report)
        json_object_set_new(call->report, "manual", json_string(page));
    if (!path && call->report)
        return true;
    FILE *out = path ? file_stage(j, path) : stdout;
    if (!out)
        return false;
    fputs(page, out);
    return commit_outputs(j);
}
