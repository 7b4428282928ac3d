/* --plot: a panel for each of the streams with most alarms, with its values above its scores. */
#include "gen/support/files.h"
#include "tools/formats/canvas.h"
#include "tools/htm/run.h"

#include <math.h>
#include <stdlib.h>

enum { BINS = 1024, MOST_PANELS = 12 };
enum {
    LEFT = 96,
    RIGHT = 16,
    WIDTH = 1088,
    TITLE = 28,
    VALUES = 160,
    GAP = 14,
    SCORES = 64,
    FOOT = 26
};
enum { PANEL = TITLE + VALUES + GAP + SCORES + FOOT };
enum { PAPER, INK, FRAME, WARMUP, VALUE, SCORE, ALARM, ALARM_BAND, COLOURS };

static const uint8_t palette[COLOURS][3] = {
    [PAPER] = {255, 255, 255},  [INK] = {40, 40, 40},          [FRAME] = {190, 190, 190},
    [WARMUP] = {238, 238, 238}, [VALUE] = {20, 90, 170},       [SCORE] = {235, 160, 60},
    [ALARM] = {200, 20, 30},    [ALARM_BAND] = {255, 190, 190}};

typedef struct {
    double least, most; /* NaN if every row was missing */
    float score;
    bool warmup;
} bin;

/* When the bins are full, neighbours merge, so memory does not grow with the rows. */
typedef struct trace {
    uint64_t rows, bin_rows;
    bin bins[BINS];
} trace;

static bin merge(bin a, bin b)
{
    return (bin){fmin(a.least, b.least), fmax(a.most, b.most), fmaxf(a.score, b.score),
                 a.warmup || b.warmup};
}

void plot_add(job *j, stream *s, double value, kgen_htm_score score)
{
    if (!s->trace) {
        s->trace = JOB_NEW(j, trace, 1);
        s->trace->bin_rows = 1;
    }
    trace *t = s->trace;
    if (t->rows == BINS * t->bin_rows) {
        for (size_t i = 0; i < BINS / 2; i++)
            t->bins[i] = merge(t->bins[2 * i], t->bins[2 * i + 1]);
        t->bin_rows *= 2;
    }
    value = score.status == KGEN_HTM_ROW_MISSING ? NAN : value;
    bin row = {value, value, score.anomaly, score.status == KGEN_HTM_ROW_WARMUP};
    bin *own = &t->bins[t->rows / t->bin_rows];
    *own = t->rows++ % t->bin_rows == 0 ? row : merge(*own, row);
}

static int height_of(double value, bin all)
{
    double range = all.most / 2 - all.least / 2;
    return (int)lround((range > 0 ? (value / 2 - all.least / 2) / range : 0.5) * (VALUES - 1));
}

static void draw_bins(canvas *c, const trace *t, int count, bin all, int top)
{
    int values_end = top + VALUES, scores_end = values_end + GAP + SCORES;
    for (int i = 0; i < count; i++) {
        bin b = t->bins[i], before = t->bins[i > 0 ? i - 1 : 0];
        int x = LEFT + i * WIDTH / count, width = LEFT + (i + 1) * WIDTH / count - x;
        bool alarm = b.score >= KGEN_HTM_ALARM;
        if (alarm || b.warmup)
            canvas_fill(c, x, top, width, VALUES, alarm ? ALARM_BAND : WARMUP);
        int bar = (int)lroundf(b.score * SCORES);
        canvas_fill(c, x, scores_end - bar, width, bar, alarm ? ALARM : SCORE);
        if (isnan(b.least))
            continue;
        int low = height_of(b.least, all), high = height_of(b.most, all);
        canvas_fill(c, x, values_end - 1 - high, width, high - low + 1, VALUE);
        low = height_of(fmin(b.least, before.most), all);
        high = height_of(fmax(b.most, before.least), all);
        canvas_fill(c, x, values_end - 1 - high, 1, high - low + 1, VALUE);
    }
}

static void label_axis(canvas *c, int y, const char *text)
{
    canvas_text(c, LEFT - 6 - canvas_text_width(text), y, text, INK);
}

static void draw_panel(job *j, canvas *c, const stream *s, int top)
{
    const trace *t = s->trace;
    int count = (int)((t->rows + t->bin_rows - 1) / t->bin_rows);
    bin all = t->bins[0];
    for (int i = 1; i < count; i++)
        all = merge(all, t->bins[i]);
    canvas_text(
        c, LEFT, top + 10,
        job_format(j, "%.100s%salarms: %" PRIu64, s->name, *s->name ? "   " : "", s->alarms), INK);
    top += TITLE;
    int scores = top + VALUES + GAP;
    canvas_frame(c, LEFT, top, WIDTH, VALUES, FRAME);
    canvas_frame(c, LEFT, scores, WIDTH, SCORES, FRAME);
    canvas_fill(c, LEFT, scores + SCORES / 2, WIDTH, 1, FRAME);
    draw_bins(c, t, count, all, top);
    label_axis(c, top, job_format(j, "%.4g", all.most));
    label_axis(c, top + VALUES - CANVAS_TEXT_HEIGHT, job_format(j, "%.4g", all.least));
    label_axis(c, scores, "score 1");
    label_axis(c, scores + SCORES - CANVAS_TEXT_HEIGHT, "0");
    const char *last = job_format(j, "%" PRIu64, t->rows);
    canvas_text(c, LEFT, scores + SCORES + 6, "row 1", INK);
    canvas_text(c, LEFT + WIDTH - canvas_text_width(last), scores + SCORES + 6, last, INK);
}

static int by_alarms(const void *a, const void *b)
{
    const stream *one = *(const stream *const *)a, *other = *(const stream *const *)b;
    return one->alarms != other->alarms ? (one->alarms < other->alarms ? 1 : -1)
                                        : (one > other) - (one < other);
}

bool plot_stage(job *j, const stream_table *t, const char *path)
{
    const stream **ranked = JOB_NEW(j, const stream *, t->count);
    size_t count = 0;
    for (const stream *s = t->items; s < t->items + t->count; s++)
        if (s->trace)
            ranked[count++] = s;
    qsort(ranked, count, sizeof(const stream *), by_alarms);
    int panels = count < MOST_PANELS ? (int)count : MOST_PANELS;
    bool has_note = count == 0 || count > MOST_PANELS;
    canvas c = canvas_create(j, LEFT + WIDTH + RIGHT, panels * PANEL + has_note * TITLE);
    for (int i = 0; i < panels; i++)
        draw_panel(j, &c, ranked[i], i * PANEL);
    if (has_note)
        canvas_text(&c, LEFT, panels * PANEL + 10,
                    count ? job_format(j, "the %d of %zu streams with most alarms", panels, count)
                          : "no rows",
                    INK);
    FILE *out = file_stage(j, path);
    return out && canvas_write_png(j, out, &c, palette, COLOURS);
}
