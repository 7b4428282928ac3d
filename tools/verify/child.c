#include "tools/verify/child.h"

#include "gen/support/exhaustion.h"
#include "tools/subject/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_WITHOUT_MEMORY = 71 };

static void leave_without_memory(void *data)
{
    (void)data;
    _exit(EXIT_WITHOUT_MEMORY);
}

bool child_start(job *j, child *c, int limit_seconds, void (*work)(int pipe, const void *data),
                 const void *data)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_run(j, "cannot make a pipe: %s", strerror(errno));
    fflush(NULL);
    pid_t process = fork();
    if (process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        jobs_on_exhaustion(leave_without_memory, NULL);
        close(ends[0]);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        work(ends[1], data);
        _exit(EXIT_SUCCESS);
    }
    int failure = errno;
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        return fail_run(j, "cannot start a process: %s", strerror(failure));
    }
    *c = (child){process, ends[0], limit_seconds, monotonic_seconds() + limit_seconds};
    return true;
}

void child_send(int pipe, const void *message, size_t size)
{
    if (TEMP_FAILURE_RETRY(write(pipe, message, size)) != (ssize_t)size)
        _exit(EXIT_FAILURE);
}

static int poll_until(struct pollfd *pipes, size_t count, double deadline_seconds)
{
    return (int)TEMP_FAILURE_RETRY(
        poll(pipes, count, (int)(1e3 * fmax(deadline_seconds - monotonic_seconds(), 0))));
}

size_t children_wait(job *j, const child *children, size_t count)
{
    struct pollfd *pipes = JOB_NEW(j, struct pollfd, count);
    size_t first_due = count;
    for (size_t i = 0; i < count; i++) {
        const child *c = &children[i];
        pipes[i] = (struct pollfd){.fd = c->process ? c->pipe : -1, .events = POLLIN};
        if (c->process &&
            (first_due == count || c->deadline_seconds < children[first_due].deadline_seconds))
            first_due = i;
    }
    if (first_due < count)
        poll_until(pipes, count, children[first_due].deadline_seconds);
    for (size_t i = 0; i < count; i++)
        if (pipes[i].revents)
            return i;
    return first_due;
}

/* Returns the status that waitpid() gives. A process that has already ended keeps its own. */
static int end(child *c)
{
    int status = 0;
    kill(c->process, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(c->process, &status, 0));
    close(c->pipe);
    c->process = 0;
    return status;
}

const char *child_receive(job *j, child *c, void *message, size_t size)
{
    struct pollfd pipe = {.fd = c->pipe, .events = POLLIN};
    if (poll_until(&pipe, 1, c->deadline_seconds) <= 0) {
        end(c);
        return job_format(j, "did not answer within %d s; KGEN_CASE_SECONDS sets that limit",
                          c->limit_seconds);
    }
    if (TEMP_FAILURE_RETRY(read(c->pipe, message, size)) == (ssize_t)size) {
        c->deadline_seconds = monotonic_seconds() + c->limit_seconds;
        return NULL;
    }
    int status = end(c);
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_WITHOUT_MEMORY)
        return "ran out of memory";
    return WIFSIGNALED(status) ? job_format(j, "crashed (%s)", strsignal(WTERMSIG(status)))
                               : job_format(j, "crashed (exit status %d)", WEXITSTATUS(status));
}

void child_stop(child *c)
{
    if (c->process)
        end(c);
}
