/* Files, read and written so that nothing is lost: outputs are staged beside their final names and
 * take those names together, once all of them are whole. */
#ifndef KGEN_GEN_FILES_H
#define KGEN_GEN_FILES_H

#include "gen/support/job.h"

#include <kgen/bundle.h>

#include <sys/stat.h>

#define OTHER_PLACE_REMEDY "choose another place for the output"
#define FULL_DISK_REMEDY "free some space, or " OTHER_PLACE_REMEDY

/* Records "cannot ACTION" for an errno. A lack of memory or space is no fault of the input, and has
 * a remedy of its own. */
bool fail_file(job *j, const char *path, const char *action, int failure, const char *remedy);

/* Opens a file ("-" is standard input) and remembers it as an input, which no output may then
 * replace. The caller closes it. */
FILE *file_open(job *j, const char *path);

/* False, with the error, for a plain file of more bytes. A pipe can only be counted as it is read.
 */
bool file_check_size(job *j, FILE *stream, const char *name, size_t most_bytes);

/* Reads a whole file, opened so, into the arena, with an uncounted NUL after it. */
bool file_read(job *j, const char *path, size_t most_bytes, kgen_bytes *contents);

/* The path of each file that has been opened so, once and in order. */
const char **files_opened(job *j, size_t *count);

bool file_is_input(const job *j, const struct stat *status);

/* Creates the folder and its parents. */
bool folder_create(job *j, const char *path);

/* A stream to a temporary file that becomes `path` at files_commit(). The job closes it, and write
 * errors are found then. If `path` is a link, the file that it leads to is replaced. The new file
 * keeps the permissions of the old. */
FILE *file_stage(job *j, const char *path);

/* Whether file_stage() would succeed now, for a file that is written much later. */
bool file_may_stage(job *j, const char *path);

/* Whether writing to one path would replace the other. */
bool files_same_place(const char *a, const char *b);

/* Finds now whether all that a staged stream was given could be written. */
bool file_flush(job *j, const FILE *stream);

/* Closes a staged stream early, for a job with more outputs than it may hold open. */
bool file_finish(job *j, const FILE *stream);

/* For a service, whose outputs must show while they grow: puts every staged file on the disk under
 * its name, and leaves its stream open. */
bool files_publish(job *j);

/* Moves every staged file into place, the latest first. If one of them could not be written, none
 * is moved. */
bool files_commit(job *j);

void files_discard(job *j);

/* Only removes the staged files, of all jobs, so that a signal handler may call it on the way out.
 */
void files_abandon(void);

/* The path of `path` from that folder, or from the one that holds that file. Never "-". */
const char *path_in(job *j, const char *folder, const char *path);
const char *path_beside(job *j, const char *file, const char *path);

/* The path of `relative` from the folder that holds this executable. */
const char *path_beside_program(job *j, const char *relative);

#endif
