/* Signals that ask a long run for an orderly end: SIGINT, SIGTERM, SIGHUP and SIGUSR1. The last is
 * the one that mpirun hands on without killing its ranks soon after. */
#ifndef KGEN_SUBJECT_STOP_H
#define KGEN_SUBJECT_STOP_H

#include "gen/support/job.h"

bool stop_signals_catch(job *j);
bool stop_is_asked(void);

/* Whether the descriptor has something to read within so many seconds, which may be infinite, and
 * before a stop is asked. */
bool wait_for_input(int descriptor, double seconds);

#endif
