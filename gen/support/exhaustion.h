/* What a program does when a job that has no `exhausted` of its own finds no memory. */
#ifndef KGEN_GEN_EXHAUSTION_H
#define KGEN_GEN_EXHAUSTION_H

/* `end` allocates nothing, and does not return. Without one, the process aborts. */
void jobs_on_exhaustion(void (*end)(void *data), void *data);

/* The same end, for memory that belongs to no job. */
_Noreturn void end_without_memory(void);

#endif
