/* A line on standard error that tells how far a long job has come. It shows only on a terminal, and
 * changes at most a few times a second, so an update may be called for as often as is convenient.
 */
#ifndef KGEN_SUBJECT_PROGRESS_H
#define KGEN_SUBJECT_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *label; /* must outlive the line */
    uint64_t total;
    bool on_terminal, visible;
    double started_seconds, shown_seconds;
} progress;

/* From an arbitrary start. */
double monotonic_seconds(void);

progress progress_start(const char *label, uint64_t total);

/* Shows the label, the per cent done, the time left and the note, which may be NULL. */
void progress_update(progress *p, uint64_t done, const char *note);

/* Erases the line. Call it before printing anything else; a later update shows the line again. */
void progress_end(progress *p);

#endif
