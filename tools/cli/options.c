/* From the command line to an invocation. Options may stand anywhere before a `--`. Unlike
 * getopt_long(), this takes no abbreviations, which a new option would break. */
#include "gen/spec/words.h"
#include "tools/cli/cli.h"

#include <string.h>
#include <unistd.h>

const option options[OPTION_COUNT] = {
    [OPTION_TARGET] = {"--target", .value = "T,...", .repeats = true},
    [OPTION_DEVICE] = {"--device", .value = "D", .repeats = true},
    [OPTION_OUTPUT] = {"--output", "-o", .value = "PATH", .writes = true},
    [OPTION_DEPFILE] = {"--depfile", .value = "FILE", .writes = true},
    [OPTION_SET] = {"--set", .value = "KEY=VALUE", .repeats = true},
    [OPTION_STATE] = {"--state", .value = "FILE", .writes = true},
    [OPTION_JUNIT] = {"--junit", .value = "FILE", .writes = true},
    [OPTION_SAVE] = {"--save", .value = "FILE", .writes = true},
    [OPTION_AGAINST] = {"--against", .value = "FILE"},
    [OPTION_RANDOM] = {"--random", .value = "N"},
    [OPTION_FAIL_FAST] = {"--fail-fast", .repeats = true},
    [OPTION_SHOW] = {"--show", .value = "TEXT"},
    [OPTION_JSON] = {"--json", .repeats = true},
    [OPTION_HELP] = {"--help", "-h", .repeats = true},
    [OPTION_VERSION] = {"--version", .repeats = true},
};

const char *option_value(const invocation *call, option_id id)
{
    return call->values[id].count ? call->values[id].items[0] : NULL;
}

static bool is_option(const char *argument)
{
    return argument[0] == '-' && argument[1] != '\0';
}

/* OPTION_COUNT if there is none. Sets *attached to the value in "--name=VALUE" or "-oVALUE". */
static option_id find_option(const char *argument, const char **attached)
{
    size_t length = strcspn(argument, "=");
    option_id id = 0;
    for (*attached = NULL; id < OPTION_COUNT; id++) {
        const option *o = &options[id];
        if (strlen(o->name) == length && strncmp(argument, o->name, length) == 0) {
            *attached = argument[length] ? argument + length + 1 : NULL;
            break;
        }
        /* "-output" is a slip for "--output", not the path "utput". */
        if (o->short_name && argument[1] == o->short_name[1] &&
            strstr(argument, o->name + 1) != argument) {
            *attached = argument[2] ? argument + 2 + (argument[2] == '=') : NULL;
            break;
        }
    }
    return id;
}

static void add_option(job *j, const option *o, word_list *given, const char *value)
{
    if (o->value && (!value || !*value)) {
        fail_input(j, NOWHERE, "%s needs a value", o->name);
        advise(j, "write %s %s", o->name, o->value);
    } else if (!o->value && value) {
        fail_input(j, NOWHERE, "%s takes no value", o->name);
        advise(j, "write just %s", o->name);
    } else if (o->writes && value && strcmp(value, "-") == 0) {
        fail_input(j, NOWHERE, "%s cannot write to standard output", o->name);
        advise(j, "give it a path; --json puts a report there");
    } else if (given->count > 0 && !o->repeats) {
        fail_input(j, NOWHERE, "%s is given twice", o->name);
        advise(j, "keep one of them");
    }
    JOB_APPEND(j, given->items, given->count, value);
}

static void add_family_option(job *j, invocation *call, const run_option *own, const char *value)
{
    word_list *names = &call->family_options;
    option o = {own->name, .value = own->value, .repeats = true};
    for (size_t i = 0; i < names->count; i++)
        o.repeats &= strcmp(names->items[i], own->name) != 0;
    JOB_APPEND(j, names->items, names->count, own->name);
    add_option(j, &o, &call->family_values, value);
}

/* Returns the first unknown option, or NULL. */
static const char *sort_arguments(job *j, int count, char **arguments, invocation *call)
{
    const char *unknown = NULL;
    bool options_ended = false;
    for (int i = 1; i < count; i++) {
        const char *argument = arguments[i], *value;
        if (options_ended || !is_option(argument)) {
            JOB_APPEND(j, call->words.items, call->words.count, argument);
            continue;
        }
        options_ended = strcmp(argument, "--") == 0;
        option_id id = find_option(argument, &value);
        size_t length = strcspn(argument, "=");
        const run_option *own = family_option_find(job_copy(j, argument, length));
        if (id == OPTION_COUNT && !own) {
            unknown = unknown || options_ended ? unknown : argument;
            continue;
        }
        if (own && argument[length])
            value = argument + length + 1;
        if ((own ? own->value : options[id].value) && !value && i + 1 < count &&
            !is_option(arguments[i + 1]))
            value = arguments[++i];
        if (own)
            add_family_option(j, call, own, value);
        else
            add_option(j, &options[id], &call->values[id], value);
    }
    return unknown;
}

static bool names_target(const char *word)
{
    job attempt = {0};
    bool known = targets_parse(&attempt, word, &(target_list){0});
    job_finish(&attempt);
    return known;
}

/* A word that names no file, and belongs after an option. */
static bool check_stray(job *j, const invocation *call, const char *word)
{
    bool device = strchr(word, ':') || word_matches(word, "cuda") || word_matches(word, "hip") ||
                  (word_matches(word, "opencl") && call->values[OPTION_DEVICE].count);
    const char *remedy = strchr(word, '=') ? "each setting needs its own --set before it"
                         : device ? "devices follow --device, separated by commas: cuda,opencl"
                         : names_target(word)
                             ? "targets follow --target, separated by commas: sm_90,gfx942"
                             : NULL;
    const char *named_input = strchr(word, '=') ? strchr(word, '=') + 1 : word; /* x=data.npy */
    if (!remedy || strchr(word, '/') || access(word, F_OK) == 0 || access(named_input, F_OK) == 0)
        return true;
    fail_input(j, NOWHERE, "%s is no file, preset or command", word_quote(j, word));
    return advise(j, "%s", remedy);
}

static bool choose_command(job *j, invocation *call)
{
    call->command = &commands[0];
    if (call->words.count == 0 || what_is_path(call->words.items[0]))
        return true;
    const char *word = call->words.items[0], **names = command_names(j, true);
    size_t index;
    if (word_find(word, command_names(j, false), &index)) {
        call->command = &commands[index];
        call->command_named = true;
        call->words = (word_list){call->words.items + 1, call->words.count - 1};
        return true;
    }
    /* The name of a file gets its own advice when it is resolved. */
    if (word_find(word, names, &index) || access(word, F_OK) == 0 ||
        access(job_format(j, "%s.yaml", word), F_OK) == 0)
        return true;
    fail_input(j, NOWHERE, "kgen %s has no command or preset %s", KGEN_VERSION,
               word_quote(j, word));
    return advise_nearest(j, word, names);
}

static bool fail_unknown_option(job *j, const command *c, const char *argument)
{
    word_list names = {0};
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (command_option_help(c, id))
            JOB_APPEND(j, names.items, names.count, options[id].name);
    if (c->run == command_run)
        family_option_names(j, &names);
    JOB_APPEND(j, names.items, names.count, NULL);
    const char *name = job_copy(j, argument, strcspn(argument, "="));
    fail_input(j, NOWHERE, "`kgen %s` has no option %s", c->name, word_quote(j, name));
    return advise_nearest(j, name, names.items);
}

static bool check_words(job *j, const invocation *call)
{
    const command *c = call->command;
    size_t index;
    if (!call->command_named)
        for (size_t i = 0; i < call->words.count; i++)
            if (word_find(call->words.items[i], command_names(j, false), &index)) {
                fail_input(j, NOWHERE, "the command '%s' must come first", commands[index].name);
                return advise(j, "write kgen %s%s", commands[index].name, commands[index].operands);
            }
    if (call->words.count < c->least_words)
        fail_input(j, NOWHERE, "`kgen %s` needs a spec, a bundle or a preset", c->name);
    else if (call->words.count > c->most_words)
        fail_input(j, NOWHERE, "`kgen %s` has no use for %s", c->name,
                   word_quote(j, call->words.items[c->most_words]));
    else
        return true;
    return advise(j, "write kgen %s%s; `kgen help %s` has examples", c->name, c->operands, c->name);
}

bool invocation_parse(job *j, int count, char **arguments, invocation *call)
{
    const char *unknown = sort_arguments(j, count, arguments, call);
    if (j->error.kind != FAULT_NONE)
        return false;
    for (size_t i = 0; !unknown && i < call->words.count; i++)
        if (!check_stray(j, call, call->words.items[i]))
            return false;
    /* The value of an unknown option looks like a word, so the option is blamed first. */
    if (!choose_command(j, call) && !unknown)
        return false;
    if (unknown) {
        j->error = (diagnostic){0};
        return fail_unknown_option(j, call->command, unknown);
    }
    if (call->values[OPTION_HELP].count || call->values[OPTION_VERSION].count)
        return true;
    if (!check_words(j, call))
        return false;
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (call->values[id].count && !command_option_help(call->command, id))
            return fail_unknown_option(j, call->command, options[id].name);
    if (call->family_options.count && call->command->run != command_run)
        return fail_unknown_option(j, call->command, call->family_options.items[0]);
    return true;
}
