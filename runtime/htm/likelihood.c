/* The anomaly likelihood of Ahmad, Lavin, Purdy and Agha (Neurocomputing 262, 2017). Old scores
 * fade here, and are not kept in a window, so a stream needs a few hundred bytes and constant time.
 */
#include "runtime/htm/likelihood.h"

#include "math/erf.h"
#include "math/log.h"

/* Floors under the usual score, so that a stream which is never surprised is not alarmed by the
 * least surprise. */
#define LEAST_MEAN 0.03
#define LEAST_VARIANCE 0.0003

#define LEAST_TAIL 1e-10f /* scores 1 */
#define QUIET_SCORE 0.49f

enum { UNLIKELY = 1, OUTSIDE_RANGE };

kgen_status likelihood_read(const kgen_bundle *bundle, likelihood_settings *settings,
                            kgen_error *error)
{
    const struct {
        const char *name;
        uint32_t *member;
        int64_t least, most;
    } keys[] = {
#define KEY(member, value, low, high, help) \
    {"anomaly." #member, &settings->member, low, (int64_t)(high)},
        HTM_ANOMALY_KEYS(KEY)};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        const kgen_parameter *p =
            kgen_bundle_parameter(bundle, keys[i].name, KGEN_PARAMETER_INTEGERS, 1);
        if (!p || p->integers[0] < keys[i].least || p->integers[0] > keys[i].most)
            return kgen_fail(error, KGEN_ERROR_BUNDLE, "the bundle has no usable %s", keys[i].name);
        *keys[i].member = (uint32_t)p->integers[0];
    }
    const kgen_parameter *rule =
        kgen_bundle_parameter(bundle, "anomaly.range_rule", KGEN_PARAMETER_TEXTS, 1);
    settings->range_rule = rule && rule->texts[0][0] == 't';
    return KGEN_OK;
}

static double take_average(const likelihood_settings *settings, likelihood_state *state, float raw)
{
    uint32_t window = settings->averaging_window;
    state->recent[state->rows++ % window] = raw;
    double sum = 0;
    for (uint32_t i = 0; i < window; i++)
        sum += state->recent[i];
    return sum / (double)(state->rows < window ? state->rows : window);
}

/* A tenth of the decimal places of the chance of an average this high: 0.5 is one in 100,000. */
static float surprise(moments usual, double average)
{
    double mean = usual.sum / usual.weight;
    double variance = fmax(usual.squares / usual.weight - mean * mean, LEAST_VARIANCE);
    float tail = kgen_erfc((float)((average - fmax(mean, LEAST_MEAN)) / sqrt(2 * variance))) / 2;
    return tail <= LEAST_TAIL ? 1 : fabs(kgen_log10(tail)) / 10;
}

/* Rows join the usual only now and then, so that the start of an anomaly does not excuse it. */
static void remember(const likelihood_settings *settings, likelihood_state *state, double average,
                     bool warming)
{
    moments *usual = &state->usual, *pending = &state->pending;
    pending->weight++;
    pending->sum += average;
    pending->squares += average * average;
    if (!warming && pending->weight < settings->reestimation_period)
        return;
    double kept = fmax(1 - pending->weight / settings->historic_window_size, 0.0);
    *usual = (moments){usual->weight * kept + pending->weight, usual->sum * kept + pending->sum,
                       usual->squares * kept + pending->squares};
    *pending = (moments){0};
}

/* An incident lasts until quiet_period rows have passed without cause for alarm. It raises one
 * alarm, and a second if it goes on to leave the range. */
static float quieten(const likelihood_settings *settings, likelihood_state *state, float score,
                     uint32_t gravity)
{
    if (state->quiet_rows_left == 0)
        state->gravity = 0;
    else
        state->quiet_rows_left--;
    if (score < KGEN_HTM_ALARM)
        return score;
    state->quiet_rows_left = settings->quiet_period;
    if (gravity <= state->gravity)
        return QUIET_SCORE;
    state->gravity = gravity;
    return score;
}

kgen_htm_score likelihood_score(const likelihood_settings *settings, likelihood_state *state,
                                float raw, bool outside)
{
    double average = take_average(settings, state, raw);
    bool warming =
        state->rows <= (uint64_t)settings->learning_period + settings->estimation_samples;
    float score = 0;
    if (!warming)
        score = outside && settings->range_rule
                    ? quieten(settings, state, 1, OUTSIDE_RANGE)
                    : quieten(settings, state, surprise(state->usual, average), UNLIKELY);
    if (state->rows > settings->learning_period)
        remember(settings, state, average, warming);
    return (kgen_htm_score){score, raw, warming ? KGEN_HTM_ROW_WARMUP : KGEN_HTM_ROW_OK};
}

static bool are_sound(moments m)
{
    return isfinite(m.weight) && m.sum >= 0 && m.sum <= m.weight && m.squares >= 0 &&
           m.squares <= m.weight;
}

bool likelihood_state_is_sound(const likelihood_state *state)
{
    bool sound = are_sound(state->usual) && are_sound(state->pending);
    for (int i = 0; i < HTM_MOST_AVERAGED_ROWS; i++)
        sound &= state->recent[i] >= 0 && state->recent[i] <= 1;
    return sound;
}
