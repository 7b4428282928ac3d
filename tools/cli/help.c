/* Help, written from the tables of commands, options and keys. */
#include "gen/spec/words.h"
#include "tools/cli/cli.h"
#include "tools/schema/shape.h"

#include <string.h>

enum { TERM_WIDTH = 22, LINE_WIDTH = 100 };

/* A term, and beside it a text that is wrapped between words. */
static void print_row(FILE *stream, const char *term, const char *text)
{
    int column = fprintf(stream, "  %-*s", TERM_WIDTH, term);
    bool own_line = column > 2 + TERM_WIDTH;
    for (; *text; text += strspn(text, " \n")) {
        int length = (int)strcspn(text, " \n");
        if (own_line || column + 1 + length > LINE_WIDTH)
            column = fprintf(stream, "\n  %*s", TERM_WIDTH, "") - 1;
        own_line = false;
        column += fprintf(stream, " %.*s", length, text);
        text += length;
    }
    fputc('\n', stream);
}

/* Commands ----------------------------------------------------------------------------------- */

static void print_options(job *j, FILE *stream, const command *c)
{
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        const option *o = &options[id];
        const char *term =
            o->short_name ? job_format(j, "%s, %s", o->short_name, o->name) : o->name;
        if (command_option_help(c, id))
            print_row(stream, o->value ? job_format(j, "%s %s", term, o->value) : term,
                      command_option_help(c, id));
    }
}

static void print_run_options(job *j, FILE *stream, const family *f)
{
    if (f->run_option_count > 0)
        fprintf(stream, "\nOptions of `kgen run` for %s:\n", f->generator->name);
    for (size_t i = 0; i < f->run_option_count; i++) {
        const run_option *o = &f->run_options[i];
        print_row(stream, o->value ? job_format(j, "%s %s", o->name, o->value) : o->name, o->help);
    }
}

static void print_command(job *j, FILE *stream, const command *c)
{
    fprintf(stream, "kgen %s: %s\n\nUsage: kgen %s%s [OPTION...]\n\n%s\nOptions:\n", c->name,
            c->summary, c->name, c->operands, c->details);
    print_options(j, stream, c);
    for (const family *const *f = families; c->run == command_run && *f; f++)
        print_run_options(j, stream, *f);
    fprintf(stream, "\nExamples:\n%s", c->examples);
}

static void print_families(FILE *stream, const char *heading, bool with_preset)
{
    fprintf(stream, "\n%s:\n", heading);
    for (const family *const *f = families; *f; f++)
        if (with_preset == ((*f)->generator->preset != NULL))
            print_row(stream, (*f)->generator->name, (*f)->generator->help);
}

static void print_overview(job *j, FILE *stream)
{
    fputs(
        "kgen: GPU kernels from a small spec, with the same bits on every device\n\n"
        "Usage: kgen [COMMAND] [WHAT...] [OPTION...]\n\n"
        "WHAT is the path of a spec, .cl file or bundle if it holds a . or a /, else a preset.\n\n"
        "Commands:\n",
        stream);
    for (const command *c = commands; c->name; c++)
        print_row(stream, c->name, c->summary);
    print_families(stream, "Families, each with a preset of its name", true);
    print_families(stream, "For your own code", false);
    fputs("\nOptions when generating:\n", stream);
    print_options(j, stream, &commands[0]);
    const char *preset = families[0]->generator->name;
    fprintf(stream,
            "\nExamples:\n%s  kgen run %s\n  kgen verify\n  kgen help run\n  kgen help %s\n\n"
            "Exit status: 0 done; 1 a check or the run failed; 2 bad usage or input.\n",
            commands[0].examples, preset, preset);
}

/* Families ----------------------------------------------------------------------------------- */

static const char *describe_key(job *j, const spec_key *key, bool common)
{
    text_stream text;
    FILE *stream = text_open(j, &text);
    fprintf(stream, "%s (", key->help);
    shape s; /* the help of a custom key says what it takes */
    if (key->type != KEY_CUSTOM && shape_of_key(j, key, &s))
        fprintf(stream, "%s; ", shape_describe(j, &s));
    if (key->fallback && *key->fallback)
        fprintf(stream, "default %s", key->fallback);
    else
        fputs(key->fallback ? "optional" : "required", stream);
    if (!common)
        fputs(key->compiled        ? "; compiled"
              : key->specializable ? "; run-time, unless specialized"
                                   : "; run-time",
              stream);
    fputc(')', stream);
    return text_close(j, &text);
}

static void print_family(job *j, FILE *stream, const family *whole)
{
    const gen_family *f = whole->generator;
    fprintf(stream, "%s: %s\n\nKeys:\n", f->name, f->help);
    for (size_t i = 0; i < f->key_count; i++)
        print_row(stream, f->keys[i].name, describe_key(j, &f->keys[i], false));
    fputs("\nKeys of every family:\n", stream);
    size_t count;
    const spec_key *common = spec_common_keys(&count);
    for (size_t i = 0; i < count; i++)
        print_row(stream, common[i].name, describe_key(j, &common[i], true));
    print_run_options(j, stream, whole);
    fputs("\nA compiled key is fixed in the kernels. A run-time key is a default in the bundle,\n"
          "which --set can change.\n",
          stream);
    if (f->preset)
        fprintf(stream, "\nThe preset `%s` is this spec:\n\n%s", f->name, f->preset);
}

/* Choosing ----------------------------------------------------------------------------------- */

static bool print_topic(job *j, FILE *stream, const char *topic)
{
    size_t index;
    if (!topic)
        print_overview(j, stream);
    else if (word_find(topic, command_names(j, false), &index))
        print_command(j, stream, &commands[index]);
    else if (word_find(topic, family_names(j, families), &index))
        print_family(j, stream, families[index]);
    else {
        fail_input(j, NOWHERE, "there is no command or family %s", word_quote(j, topic));
        return advise_nearest(j, topic, command_names(j, true));
    }
    return true;
}

static bool show_topic(job *j, const invocation *call, const char *topic)
{
    text_stream text;
    bool ok = print_topic(j, text_open(j, &text), topic);
    const char *help = text_close(j, &text);
    if (ok && call->report)
        json_object_set_new(call->report, "help", json_string(help));
    else
        fputs(help, stdout);
    return ok;
}

bool command_help(job *j, const invocation *call)
{
    return show_topic(j, call, call->words.count ? call->words.items[0] : NULL);
}

bool show_help(job *j, const invocation *call)
{
    if (call->command_named)
        return show_topic(j, call, call->command->name);
    bool preset = call->words.count > 0 && !what_is_path(call->words.items[0]);
    return show_topic(j, call, preset ? call->words.items[0] : NULL);
}

bool show_version(const invocation *call)
{
    if (call->report)
        json_object_set_new(call->report, "version", json_string(KGEN_VERSION));
    else
        puts("kgen " KGEN_VERSION);
    return true;
}
