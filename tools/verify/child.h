/* A forked process that reports through a pipe. Drivers are only ever used in one, since they do
 * not survive a fork, and since a bad kernel can crash, hang or spoil the process that runs it. */
#ifndef KGEN_VERIFY_CHILD_H
#define KGEN_VERIFY_CHILD_H

#include "gen/support/job.h"

#include <sys/types.h>

typedef struct {
    pid_t process; /* 0 if none is running */
    int pipe;
    int limit_seconds; /* for each message */
    double deadline_seconds;
} child;

/* Calls `work` in a new process, whose standard output goes to standard error. */
bool child_start(job *j, child *c, int limit_seconds, void (*work)(int pipe, const void *data),
                 const void *data);

/* In the child. A message has at most PIPE_BUF bytes, so it arrives whole or not at all. */
void child_send(int pipe, const void *message, size_t size);

/* The index of a running child that has sent a message, ended, or run out of time. Waits for one,
 * and returns `count` if none is running. */
size_t children_wait(job *j, const child *children, size_t count);

/* Returns NULL with the child's next message. If the child ends or runs out of time instead, stops
 * it and returns what became of it: "crashed (Segmentation fault)". */
const char *child_receive(job *j, child *c, void *message, size_t size);

/* Accepts a child that is not running. */
void child_stop(child *c);

#endif
