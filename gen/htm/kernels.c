/* The constants in front of templates/htm, its kernel, and the schedules. */
#include "gen/htm/htm.h"
#include "templates/htm/keys.h"
#include "templates/htm/shape.h"

#include <kgen/htm.h>

enum {
    MOST_LOCAL_BYTES = 48 * 1024 /* that PTX may declare */
};

typedef struct {
    const char *name;
    uint32_t suits, items, squad;
    uint32_t groups_per_unit;
    bool fused;
} team_shape;

/* Tuned on an H100. Larger groups mean fewer streams at a time, of which the cache holds more. */
static const team_shape serial = {"serial", KGEN_CLASS_CPU, 1, 1, 0, false};
static const team_shape wide = {"wide", KGEN_CLASS_ANY_GPU, 512, 8, 2, false};
static const team_shape narrow = {"narrow", KGEN_CLASS_ANY_GPU, 256, 8, 4, false};
static const team_shape fused = {"fused", KGEN_CLASS_ANY_GPU, 256, 8, 1, true};

#define BUFFER(name, passing, type) {name, KGEN_PASS_##passing, KGEN_TYPE_##type}
#define WORD(name) {name, KGEN_PASS_VALUE, KGEN_TYPE_U32}
#define RULE(name) WORD(#name),

static const kgen_argument_info arguments[] = {BUFFER("streams", BUFFER, U32),
                                               BUFFER("spans", INPUT, U32),
                                               BUFFER("inputs", INPUT, U32),
                                               BUFFER("scores", BUFFER, F32),
                                               BUFFER("active", BUFFER, U32),
                                               BUFFER("predicted", BUFFER, U32),
                                               BUFFER("winners", BUFFER, U32),
                                               WORD("first_span"),
                                               WORD("first_tick"),
                                               WORD("flags"),
                                               HTM_RULES(RULE)};

typedef struct {
    kgen_schedule *schedules;
    kgen_kernel_info *kernels;
    size_t schedule_count, kernel_count;
} tables;

static void add_schedule(job *j, tables *t, const htm_shape *shape, const team_shape *team)
{
    uint32_t scratch_bytes = 4 * shape->scratch_words;
    bool local = !team->fused && team->items > 1 && scratch_bytes <= MOST_LOCAL_BYTES;
    uint32_t squad = team->items % 32 ? 1 : htm_least(shape->mask_pitch, team->squad);
    const kgen_macro macros[] = {
        {"GROUP_ITEMS", team->items}, {"FUSED", team->fused},
        {"LOCAL_SCRATCH", local},     {"SQUAD_LANES", squad},
        {"LAYOUT", HTM_LAYOUT},       {"FOR_CPU", team->suits == KGEN_CLASS_CPU}};
    JOB_APPEND(j, t->schedules, t->schedule_count,
               (kgen_schedule){team->name, team->suits, local ? scratch_bytes : 0,
                               job_copy(j, macros, sizeof macros), COUNT_OF(macros)});
    JOB_APPEND(j, t->kernels, t->kernel_count,
               (kgen_kernel_info){"htm_steps",
                                  team->name,
                                  {team->items, 1, 1},
                                  team->groups_per_unit,
                                  arguments,
                                  COUNT_OF(arguments)});
}

static void print_constants(FILE *out, const htm_shape *s)
{
#define PLACE(name, words) {"AT_" #name, s->at[HTM_##name]},
    const kgen_macro constants[] = {{"INPUT_BITS", s->input_bits},
                                    {"INPUT_PITCH", s->input_pitch},
                                    {"COLUMNS", s->columns},
                                    {"ACTIVE_COLUMNS", s->active_columns},
                                    {"MOST_ACTIVE", s->most_active},
                                    {"GLOBAL", HTM_GLOBAL},
                                    {"LOCAL", HTM_LOCAL},
                                    {"INHIBITION", s->inhibition},
                                    {"INHIBITION_RADIUS", s->inhibition_radius},
                                    {"STIMULUS_THRESHOLD", s->stimulus_threshold},
                                    {"BOOST_SLOPE", s->boost_slope},
                                    {"WEAK_SHARE", s->weak_share},
                                    {"DUTY_PERIOD", s->duty_period},
                                    {"HEATS", s->heats},
                                    {"MOST_CONTENDERS", s->most_contenders},
                                    {"CELLS", s->cells},
                                    {"CELL_SHIFT", s->cell_shift},
                                    {"INDEX_SHIFT", s->index_shift},
                                    {"MAX_SEGMENTS", s->max_segments},
                                    {"MAX_SYNAPSES", s->max_synapses},
                                    {"SYNAPSE_SLOTS", s->synapse_slots},
                                    {"SOURCE_BYTES", s->source_bytes},
                                    {"SEGMENT_PITCH", s->segment_pitch},
                                    {"MASK_PITCH", s->mask_pitch},
                                    {"INDEX_ROWS", s->index_rows},
                                    {"REPEAT_WINNERS", s->repeat_winners},
                                    {"CHUNK", HTM_CHUNK},
                                    {"SHORTLIST", HTM_SHORTLIST},
                                    {"PHASES", HTM_PHASES},
                                    {"PERMANENCE_ONE", KGEN_HTM_PERMANENCE_ONE},
                                    {"NOT_IN_POOL", KGEN_HTM_NOT_IN_POOL},
                                    {"NO_LEARNING", KGEN_HTM_NO_LEARNING},
                                    {"POOLER_ONLY", KGEN_HTM_POOLER_ONLY},
                                    {"MEMORY_ONLY", KGEN_HTM_MEMORY_ONLY},
                                    {"PACKED", KGEN_HTM_PACKED},
                                    {"WANTS_SCORES", HTM_WANTS_SCORES},
                                    {"WANTS_ACTIVE", HTM_WANTS_ACTIVE},
                                    {"WANTS_PREDICTED", HTM_WANTS_PREDICTED},
                                    {"WANTS_WINNERS", HTM_WANTS_WINNERS},
                                    {"STREAM_WORDS", s->stream_words},
                                    {"SCRATCH_WORDS", s->scratch_words},
                                    HTM_ARRAYS(PLACE, s)};
    for (size_t k = 0; k < COUNT_OF(constants); k++)
        fprintf(out, "#define %s %lld\n", constants[k].name, (long long)constants[k].value);
    fprintf(out, "#define NO_COLUMN %#xu\n", KGEN_HTM_NO_COLUMN);
}

bool htm_generate(job *j, const spec *s, module *m)
{
    htm_shape shape;
    const char *fault = htm_shape_derive(s->parameters, s->parameter_count, &shape);
    if (fault)
        return fail_run(j, "cannot lay out the model: %s", fault);
    text_stream text;
    print_constants(text_open(j, &text), &shape);
    m->definitions = text_close(j, &text);
    m->summary =
        job_format(j,
                   "Hierarchical temporal memory: %u inputs, %u columns of %u cells.\n"
                   "A stream takes %llu bytes.\n",
                   shape.input_bits, shape.columns, shape.cells, 4ULL * shape.stream_words);
    m->template_path = "htm/htm.cl";

    tables t = {0};
    uint32_t items = (uint32_t)spec_parameter(s, "schedule.group_items")->integers[0];
    if (items) {
        team_shape forced = {"forced", KGEN_CLASS_ANY_GPU | KGEN_CLASS_CPU, items, 8, 1, false};
        add_schedule(j, &t, &shape, &forced);
    } else {
        add_schedule(j, &t, &shape, &wide);
        add_schedule(j, &t, &shape, &narrow);
        add_schedule(j, &t, &shape, &serial);
    }
    add_schedule(j, &t, &shape, &fused);
    m->schedules = t.schedules;
    m->schedule_count = t.schedule_count;
    m->kernels = t.kernels;
    m->kernel_count = t.kernel_count;
    return true;
}
