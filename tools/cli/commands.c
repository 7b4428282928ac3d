/* The table of commands, with their help. */
#include "tools/cli/cli.h"

#include <stdint.h>

static const char SET_HELP[] = "replace a key of the spec; VALUE is YAML; may be repeated";
static const char FILE_HELP[] = "the file to write, in place of standard output";
static const char DEVICE_HELP[] = "one of `kgen devices`; the default is a GPU, else an OpenCL CPU";

const command commands[] = {
    {.name = "generate",
     .operands = " [WHAT...]",
     .most_words = SIZE_MAX,
     .summary = "write kernels for each target; the default command",
     .details = "Writes NAME.kgb (the bundle), NAME.kgen.c (the same, embedded), NAME.kgen.h (its\n"
                "typed launchers) and a loose file for each target. With no WHAT, does so for\n"
                "every preset. No file changes unless all of them were made.\n",
     .examples = "  kgen\n"
                 "  kgen case.yaml --target sm_90,amd -o build/kernels\n"
                 "  kgen case.yaml --set name=other --depfile other.d\n",
     .option_help = {[OPTION_TARGET] =
                         "of `kgen targets`, or nvidia, amd, all (" DEFAULT_TARGETS ")",
                     [OPTION_OUTPUT] = "the folder to write to (" DEFAULT_FOLDER ")",
                     [OPTION_DEPFILE] = "also write a rule for Make or Ninja",
                     [OPTION_SET] = SET_HELP},
     .run = command_generate},
    {.name = "run",
     .operands = " WHAT [INPUT...]",
     .least_words = 1,
     .most_words = SIZE_MAX,
     .summary = "do the family's job on a device",
     .details = "A spec is first generated, into the cache, for the device's target. The digest\n"
                "that it reports is a fingerprint of the results, and the same on every device.\n",
     .examples = "  kgen run case.yaml -o out\n"
                 "  kgen run kgen-out/case.kgb --device opencl --json\n",
     .option_help = {[OPTION_DEVICE] = DEVICE_HELP,
                     [OPTION_OUTPUT] = "where the results go",
                     [OPTION_STATE] = "resume from this file if it exists, and save to it",
                     [OPTION_SET] = SET_HELP},
     .run = command_run},
    {.name = "verify",
     .operands = " [WHAT...]",
     .most_words = SIZE_MAX,
     .summary = "check that results are right, and the same on every device",
     .details = "Runs each family's suite on every device found, the simulators too. With no\n"
                "WHAT, checks every preset. A run that checked nothing fails.\n",
     .examples = "  kgen verify\n"
                 "  kgen verify kgen-out/case.kgb --device opencl,sim:gfx942 --junit report.xml\n"
                 "  kgen verify case.yaml --save digests.json\n"
                 "  kgen verify case.yaml --against digests.json\n",
     .option_help = {[OPTION_DEVICE] = "only these devices, separated by commas",
                     [OPTION_SET] = SET_HELP,
                     [OPTION_JUNIT] = "write a JUnit report",
                     [OPTION_SAVE] = "write the digests, if everything passes",
                     [OPTION_AGAINST] = "compare with digests that were saved elsewhere",
                     [OPTION_RANDOM] =
                         "run random cases 1 to N, or FIRST-LAST, in place of the suite",
                     [OPTION_FAIL_FAST] = "skip what remains after the first failure"},
     .run = command_verify},
    {.name = "bench",
     .operands = " WHAT",
     .least_words = 1,
     .most_words = 1,
     .summary = "time the kernels beside a device copy",
     .details = "Every result that is timed is also checked. A preset with no --set stands for\n"
                "its family's standard cases.\n",
     .examples = "  kgen bench case.yaml\n"
                 "  kgen bench kgen-out/case.kgb --device cuda:1 --json\n",
     .option_help = {[OPTION_DEVICE] = DEVICE_HELP, [OPTION_SET] = SET_HELP},
     .run = command_bench},
    {.name = "tune",
     .operands = " WHAT",
     .least_words = 1,
     .most_words = 1,
     .summary = "find the fastest schedule for a device, and record it",
     .details =
         "Times the bundle's own case under each schedule, and rejects any that changes the\n"
         "bits. kgen, and every program that loads the same code on the same kind of\n"
         "device, then uses the fastest. Use --set to time the size that you will run.\n",
     .examples = "  kgen tune case.yaml\n"
                 "  kgen tune kgen-out/case.kgb --device cuda:1 --json\n",
     .option_help = {[OPTION_DEVICE] = DEVICE_HELP, [OPTION_SET] = SET_HELP},
     .run = command_tune},
    {.name = "inspect",
     .operands = " WHAT [KERNEL...]",
     .least_words = 1,
     .most_words = SIZE_MAX,
     .summary = "show each kernel's arguments, registers, occupancy and operations",
     .details = "Only ptxas or NVIDIA's driver knows the registers of PTX. Where neither is\n"
                "installed, those figures are left out, and it says so.\n",
     .examples = "  kgen inspect case.yaml --target sm_90,gfx942\n"
                 "  kgen inspect kgen-out/case.kgb --device cuda --json\n"
                 "  kgen inspect vecadd vector_add_kernel --target gfx942 --show assembly\n",
     .option_help = {[OPTION_TARGET] = ("only these (a bundle's own, else " DEFAULT_TARGETS ")"),
                     [OPTION_DEVICE] = "the code that this device would load, in place of --target",
                     [OPTION_SET] = SET_HELP,
                     [OPTION_SHOW] = "print the source, the ir (LLVM's) or the assembly instead"},
     .run = command_inspect},
    {.name = "devices",
     .operands = "",
     .summary = "list this machine's devices",
     .details = "The first column is what --device takes. If a device is missing, name it with\n"
                "--device, and kgen says what is wrong with its driver.\n",
     .examples = "  kgen devices\n"
                 "  kgen devices --json\n",
     .run = command_devices},
    {.name = "targets",
     .operands = "",
     .summary = "list what kgen compiles for",
     .details = "The first column is what --target takes. The status is the most that the kgen\n"
                "project has done with the target: run on hardware, simulated or compiled only.\n",
     .examples = "  kgen targets\n"
                 "  kgen targets --json\n",
     .run = command_targets},
    {.name = "help",
     .operands = " [COMMAND | FAMILY]",
     .most_words = 1,
     .summary = "explain a command, or list the keys of a family's specs",
     .details = "For a family, also shows its preset, which is a spec to start from.\n",
     .examples = "  kgen help\n"
                 "  kgen help verify\n",
     .run = command_help},
    {.name = "schema",
     .operands = "",
     .summary = "write the JSON Schema of specs, for editors",
     .details = "With it, an editor completes keys, explains them, and marks mistakes. Begin the\n"
                "spec with this line: # yaml-language-server: $schema=spec.schema.json\n",
     .examples = "  kgen schema -o spec.schema.json\n",
     .option_help = {[OPTION_OUTPUT] = FILE_HELP},
     .run = command_schema},
    {.name = "keys",
     .operands = "",
     .summary = "write the reference page of every family's keys",
     .details = "The page is in Markdown. `kgen help FAMILY` shows one family's, as plain text.\n",
     .examples = "  kgen keys -o keys.md\n",
     .option_help = {[OPTION_OUTPUT] = FILE_HELP},
     .run = command_keys},
    {.name = "manual",
     .operands = "",
     .summary = "write the manual page",
     .details = "The page is in roff. An installed kgen has it already, as `man kgen`.\n",
     .examples = "  kgen manual\n"
                 "  kgen manual -o kgen.1\n",
     .option_help = {[OPTION_OUTPUT] = FILE_HELP},
     .run = command_manual},
    {0},
};

const char **command_names(job *j, bool with_presets)
{
    word_list names = {0};
    for (const command *c = commands; c->name; c++)
        JOB_APPEND(j, names.items, names.count, c->name);
    for (const char **preset = preset_names(j, families); with_presets && *preset; preset++)
        JOB_APPEND(j, names.items, names.count, *preset);
    JOB_APPEND(j, names.items, names.count, NULL);
    return names.items;
}

const char *command_option_help(const command *c, option_id id)
{
    static const char *const everywhere[OPTION_COUNT] = {
        [OPTION_JSON] = "print one JSON object, and nothing else, on standard output",
        [OPTION_HELP] = "show this help",
        [OPTION_VERSION] = "show the version",
    };
    return everywhere[id] ? everywhere[id] : c->option_help[id];
}
