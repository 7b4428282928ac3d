#include "tools/subject/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static const double SECONDS_BETWEEN_UPDATES = 0.25;

double monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

progress progress_start(const char *label, uint64_t total)
{
    double now = monotonic_seconds();
    return (progress){.label = label,
                      .total = total,
                      .on_terminal = isatty(STDERR_FILENO),
                      .started_seconds = now,
                      .shown_seconds = now};
}

static void format_time_left(char *text, size_t size, double seconds)
{
    if (seconds < 100)
        snprintf(text, size, ", %.0f s left", seconds);
    else if (seconds < 100 * 60)
        snprintf(text, size, ", %.0f min left", seconds / 60);
    else
        snprintf(text, size, ", %.1f h left", seconds / 3600);
}

/* A line that wraps could not be erased. */
static int usable_columns(void)
{
    struct winsize window;
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    return (known ? window.ws_col : 80) - 1;
}

void progress_update(progress *p, uint64_t done, const char *note)
{
    if (!p->on_terminal)
        return;
    double now = monotonic_seconds();
    if (now - p->shown_seconds < SECONDS_BETWEEN_UPDATES)
        return;
    double share = done < p->total ? (double)done / (double)p->total : 1;
    char left[48] = "", line[256];
    if (share > 0)
        format_time_left(left, sizeof left, (now - p->started_seconds) * (1 - share) / share);
    snprintf(line, sizeof line, "%s: %d%%%s%s%s", p->label, (int)(100 * share), left,
             note && *note ? ", " : "", note ? note : "");
    fprintf(stderr, ERASE_LINE "%.*s", usable_columns(), line);
    p->shown_seconds = now;
    p->visible = true;
}

void progress_end(progress *p)
{
    if (p->visible)
        fputs(ERASE_LINE, stderr);
    p->visible = false;
}
