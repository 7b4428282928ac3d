/* The kgen program: its commands, their options, and what they share. docs/commands.md describes
 * them for users. */
#ifndef KGEN_CLI_CLI_H
#define KGEN_CLI_CLI_H

#include "tools/formats/state.h"
#include "tools/subject/subject.h"

#define DEFAULT_TARGETS "sm_75,gfx942,opencl"
#define DEFAULT_FOLDER "kgen-out"

extern const family *const families[]; /* ends with NULL */

/* Options ------------------------------------------------------------------------------------ */

typedef enum {
    OPTION_TARGET,
    OPTION_DEVICE,
    OPTION_OUTPUT,
    OPTION_DEPFILE,
    OPTION_SET,
    OPTION_STATE,
    OPTION_JUNIT,
    OPTION_SAVE,
    OPTION_AGAINST,
    OPTION_RANDOM,
    OPTION_FAIL_FAST,
    OPTION_SHOW,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT
} option_id;

typedef struct {
    const char *name;
    const char *short_name; /* or NULL */
    const char *value;      /* what help calls its value; NULL if it takes none */
    bool repeats;
    bool writes; /* its value is the path of an output */
} option;

extern const option options[OPTION_COUNT];

typedef struct {
    const char **items;
    size_t count;
} word_list;

typedef struct {
    const struct command *command;
    bool command_named;
    word_list words;                /* those that are no options, after the command's name */
    word_list values[OPTION_COUNT]; /* an item for each time that the option was given */
    word_list family_options, family_values; /* side by side: those of `run` that families own */
    /* With --json, a command fills this and prints nothing. Else it is NULL. */
    json_t *report;
    rank_group *ranks;
    state_lock *lock; /* the program's, so that it can let go if memory runs out */
} invocation;

/* Reads to the end even after an error, so that --json is never missed. */
bool invocation_parse(job *j, int count, char **arguments, invocation *call);

/* The value of an option that does not repeat, or NULL. */
const char *option_value(const invocation *call, option_id id);

/* The option of that name in any family's run_options, or NULL. */
const run_option *family_option_find(const char *name);

/* Appends the name of every such option. */
void family_option_names(job *j, word_list *names);

/* The values for a run_request, or NULL if the family does not take one that was given. */
const char **family_option_values(job *j, const invocation *call, const family *f);

/* Commands ----------------------------------------------------------------------------------- */

typedef struct command {
    const char *name, *operands;
    size_t least_words, most_words;
    const char *summary, *details, *examples;
    /* What each option means here; NULL if the command does not take it. All of them take --json,
     * --help and --version. */
    const char *option_help[OPTION_COUNT];
    bool (*run)(job *j, const invocation *call);
} command;

/* The first is the default; the one after the last has no name. */
extern const command commands[];

/* Appends the presets' names if asked to, and ends with NULL. */
const char **command_names(job *j, bool with_presets);

/* What the option means to the command, or NULL if it does not take it. */
const char *command_option_help(const command *c, option_id id);

bool command_generate(job *j, const invocation *call);
bool command_run(job *j, const invocation *call);
bool command_verify(job *j, const invocation *call);
bool command_bench(job *j, const invocation *call);
bool command_tune(job *j, const invocation *call);
bool command_inspect(job *j, const invocation *call);
bool command_devices(job *j, const invocation *call);
bool command_targets(job *j, const invocation *call);
bool command_schema(job *j, const invocation *call);
bool command_keys(job *j, const invocation *call);
bool command_help(job *j, const invocation *call);
bool command_manual(job *j, const invocation *call);

/* To the file of -o, else to standard output unless that is the report's. */
bool write_document(job *j, const invocation *call, const char *text);

/* What --help and --version do in place of the command. */
bool show_help(job *j, const invocation *call);
bool show_version(const invocation *call);

/* Each of the invocation's words as a WHAT, or every preset if there are none. */
const subject **resolve_subjects(job *j, const invocation *call, size_t *count);

/* Those of --target, else the default ones. */
bool choose_targets(job *j, const invocation *call, target_list *targets);

/* Stages a rule, in the syntax that Make and Ninja share, by which the outputs need the inputs. */
bool depfile_stage(job *j, const char *path, word_list outputs, word_list inputs);

/* Has the staged files removed if a signal ends the program. */
void guard_staged_files(void);

/* files_commit(), which no signal may cut short. */
bool commit_outputs(job *j);

#endif
