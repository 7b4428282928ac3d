/* From a bundle's parameters to a config, and from a config to what the kernel takes. */
#include "runtime/htm/model.h"

#include <stdlib.h>

#define TYPE_WHOLE uint32_t
#define TYPE_REAL double

static kgen_status check_range(const char *name, double value, double least, double most,
                               kgen_error *error)
{
    if (value >= least && value <= most)
        return KGEN_OK;
    return kgen_fail(error, KGEN_ERROR_ARGUMENT, "%s must be from %g to %g, but is %g", name, least,
                     most, value);
}

static kgen_status fail_bundle(const kgen_manifest *manifest, const char *part, kgen_error *error)
{
    return kgen_fail(error, KGEN_ERROR_BUNDLE,
                     "the bundle %s has no usable %s\ngenerate it again from its spec",
                     manifest->name, part);
}

kgen_status kgen_htm_defaults(const kgen_bundle *bundle, kgen_htm_config *config, kgen_error *error)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(bundle);
    *config = (kgen_htm_config){0};
    if (strcmp(manifest->family, "htm") != 0)
        return kgen_fail(error, KGEN_ERROR_BUNDLE,
                         "the bundle %s is of the family %s\n"
                         "generate one from a spec with `family: htm`",
                         manifest->name, manifest->family);
    double value;
#define READ(section, member, kind, fallback, least, most, help)            \
    value = htm_parameter(manifest->parameters, manifest->parameter_count,  \
                          HTM_KEY_NAME(section, member), NULL);             \
    if (check_range(#member, value, least, most, NULL))                     \
        return fail_bundle(manifest, HTM_KEY_NAME(section, member), error); \
    config->member = (TYPE_##kind)value;
    HTM_RUN_TIME_KEYS(READ)
    return KGEN_OK;
}

static uint32_t permanence(double share)
{
    return (uint32_t)round(share * KGEN_HTM_PERMANENCE_ONE);
}

static rules derive_rules(const kgen_htm *model)
{
    const kgen_htm_config *c = &model->config;
    const htm_shape *s = &model->shape;
    double density = (double)s->active_columns / s->columns;
    return (rules){
        .seed = c->seed,
        .pooler_connected = permanence(c->syn_perm_connected),
        .pooler_gain = permanence(c->syn_perm_active_inc),
        .pooler_loss = permanence(c->syn_perm_inactive_dec),
        .first_threshold = (uint32_t)(int32_t)round(c->initial_threshold * 0x1p20),
        .threshold_rise = (uint32_t)round(c->threshold_rate * (1 - density) * 0x1p20),
        .threshold_fall = (uint32_t)round(c->threshold_rate * density * 0x1p20),
        .chance = (uint32_t)round(c->potential_pct * pools_reach(model) / s->input_bits * 0x1p15),
        .activation_threshold = c->activation_threshold,
        .min_threshold = c->min_threshold,
        .new_synapses = c->max_new_synapse_count,
        .segments_per_cell = c->max_segments_per_cell,
        .initial = permanence(c->initial_permanence),
        .connected = permanence(c->connected_permanence),
        .gain = permanence(c->permanence_increment),
        .loss = permanence(c->permanence_decrement),
        .punishment = permanence(c->predicted_segment_decrement),
    };
}

static kgen_status read_grid_cap(uint32_t *cap, kgen_error *error)
{
    const char *text = getenv("HTM_FUSED_GRID_CAP");
    if (!text || !*text)
        return KGEN_OK;
    char *end;
    long long value = strtoll(text, &end, 10);
    if (*end || value < 1 || value > UINT32_MAX)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "HTM_FUSED_GRID_CAP must be a positive number of groups, but is '%.40s'",
                         text);
    *cap = (uint32_t)value;
    return KGEN_OK;
}

kgen_status model_configure(kgen_htm *model, const kgen_htm_config *config, kgen_error *error)
{
    const kgen_bundle *bundle = kgen_program_bundle(model->program);
    const kgen_manifest *manifest = kgen_bundle_manifest(bundle);
    TRY(kgen_htm_defaults(bundle, &model->config, error));
    if (config)
        model->config = *config;
    config = &model->config;
    htm_shape *s = &model->shape;
    const char *fault = htm_shape_derive(manifest->parameters, manifest->parameter_count, s);
    if (fault)
        return fail_bundle(manifest, fault, error);
    if (manifest->schedule_count == 0 ||
        kgen_schedule_macro(manifest->schedules, "LAYOUT", 0) != HTM_LAYOUT)
        return fail_bundle(manifest, "layout for this release", error);

#define CHECK(section, member, kind, fallback, least, most, help) \
    TRY(check_range(#member, config->member, least, most, error));
    HTM_RUN_TIME_KEYS(CHECK)
    uint32_t reachable = htm_least(s->active_columns, s->max_synapses);
    TRY(check_range("activation_threshold", config->activation_threshold, config->min_threshold,
                    htm_least(reachable, config->max_new_synapse_count), error));
    model->rules = derive_rules(model);
    model->info = (kgen_htm_info){.input_bits = s->input_bits,
                                  .columns = s->columns,
                                  .cells_per_column = s->cells,
                                  .active_columns = s->active_columns,
                                  .most_active_columns = s->most_active,
                                  .max_segments = s->max_segments,
                                  .max_synapses_per_segment = s->max_synapses,
                                  .stream_bytes = sizeof(uint32_t) * s->stream_words};
    return read_grid_cap(&model->grid_cap, error);
}
