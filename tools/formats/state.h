/* The files of --state: a family's name and version, then pieces of its own, each checked before it
 * is handed over. docs/formats.md gives the layout. */
#ifndef KGEN_FORMATS_STATE_H
#define KGEN_FORMATS_STATE_H

#include "gen/support/job.h"

#include <kgen/bundle.h>

#define STATE_MAGIC "\x89KGS\r\n\x1a\n"

typedef struct {
    const char *family; /* at most 15 bytes */
    uint32_t version;   /* of its pieces, from 1: the one that is written, and the newest read */
} state_kind;

/* Keeps other runs off a state, as they would save over this one's work. It starts as {0}. */
typedef struct {
    const char *path; /* of the lock file beside the state; NULL while nothing is held */
    int descriptor;
} state_lock;

/* Fails at once if another run holds the state. */
bool state_lock_take(job *j, const char *state_path, state_lock *lock);
void state_lock_release(state_lock *lock);

typedef struct {
    FILE *stream; /* an error in writing stays there, where files_commit() finds it */
    uint64_t checksum;
} state_writer;

/* Stages the file, which files_commit() then puts in place whole. To save while other outputs are
 * staged, give it a job of its own. */
bool state_start(job *j, const char *path, state_kind kind, state_writer *w);
void state_add(state_writer *w, const void *bytes, size_t size);
void state_finish(state_writer *w);

typedef struct {
    const char *path;
    FILE *stream;     /* NULL if there is no such file yet */
    uint32_t version; /* the file's, which is at most the kind's */
    uint64_t checksum, bytes_left;
    void *piece;
} state_reader;

/* Also finds out whether the state could be saved there, so that no run ends by losing its work:
 * open the inputs and stage the outputs first. Call state_close() whatever the outcome. */
bool state_open(job *j, const char *path, state_kind kind, state_reader *r);

/* The same for a state that is only read, from a regular file that must exist. */
bool state_open_input(job *j, const char *path, state_kind kind, state_reader *r);

/* The next piece, which is aligned for any type and lasts until the next call. At the end of the
 * file piece->data is NULL; only then is it known that nothing was cut off. */
bool state_next(job *j, state_reader *r, kgen_bytes *piece);

/* For a piece that makes no sense to its family. Returns false. */
bool state_fail_damaged(job *j, const state_reader *r);

void state_close(state_reader *r);

#endif
