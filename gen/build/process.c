#include "gen/build/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOG_BYTES = 8192 };

/* A running process. The end of its standard error tells that it is over, which spares a wait for
 * any child at all: the caller may have children of its own. */
typedef struct {
    process *process;
    pid_t id;
    int output_file, log_pipe;
    char *log;
    size_t log_size;
} child;

void process_add_argument(job *j, process *p, const char *format, ...)
{
    text_stream text;
    va_list values;
    va_start(values, format);
    vfprintf(text_open(j, &text), format, values);
    va_end(values);
    JOB_APPEND(j, p->arguments, p->argument_count, text_close(j, &text));
}

static int spawn(job *j, const process *p, const int streams[3], pid_t *id)
{
    char **arguments = JOB_NEW(j, char *, p->argument_count + 1);
    for (size_t i = 0; i < p->argument_count; i++)
        arguments[i] = (char *)p->arguments[i];
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    for (int stream = 0; stream < 3 && !failure; stream++)
        failure = posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
    if (!failure)
        failure = posix_spawn(id, p->arguments[0], &actions, NULL, arguments, p->environment);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static void close_if_open(int file)
{
    if (file >= 0)
        close(file);
}

static bool start(job *j, process *p, child *c)
{
    int input = memfd_create("input", MFD_CLOEXEC), output = memfd_create("output", MFD_CLOEXEC);
    int log[2] = {-1, -1};
    pid_t id = 0;
    errno = ENOSPC; /* what a short write means */
    bool ready = input >= 0 && output >= 0 && pipe2(log, O_CLOEXEC) == 0 &&
                 pwrite(input, p->input.data, p->input.size, 0) == (ssize_t)p->input.size;
    p->start_failure = ready ? spawn(j, p, (int[]){input, output, log[1]}, &id) : errno;
    close_if_open(input);
    close_if_open(log[1]);
    if (p->start_failure) {
        close_if_open(output);
        close_if_open(log[0]);
        return false;
    }
    *c = (child){p, id, output, log[0], JOB_NEW(j, char, LOG_BYTES + p->more_log_bytes + 1), 0};
    return true;
}

/* Returns whether more may come. */
static bool read_log(child *c)
{
    char surplus[LOG_BYTES];
    size_t room = LOG_BYTES + c->process->more_log_bytes - c->log_size;
    ssize_t size = room > 0 ? read(c->log_pipe, c->log + c->log_size, room)
                            : read(c->log_pipe, surplus, sizeof surplus);
    if (size > 0 && room > 0)
        c->log_size += (size_t)size;
    return size > 0 || (size < 0 && errno == EINTR);
}

static bool read_output(job *j, int file, kgen_bytes *output)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return false;
    void *bytes = job_allocate(j, (size_t)status.st_size + 1, 1);
    *output = (kgen_bytes){bytes, (size_t)status.st_size};
    errno = EIO; /* what a short read means */
    return pread(file, bytes, output->size, 0) == status.st_size;
}

static void finish(job *j, child *c)
{
    process *p = c->process;
    if (TEMP_FAILURE_RETRY(waitpid(c->id, &p->status, 0)) < 0 ||
        !read_output(j, c->output_file, &p->output))
        p->start_failure = errno;
    while (c->log_size > 0 && c->log[c->log_size - 1] == '\n')
        c->log[--c->log_size] = '\0';
    p->log = c->log;
    close(c->output_file);
    close(c->log_pipe);
}

static bool has_failed(const process *p)
{
    return p->start_failure != 0 || p->status != 0;
}

/* Waits until one of the children is over, and returns its index. */
static size_t await_one(child *children, struct pollfd *logs, size_t count)
{
    for (;;) {
        for (size_t i = 0; i < count; i++)
            logs[i] = (struct pollfd){.fd = children[i].log_pipe, .events = POLLIN};
        poll(logs, count, -1);
        for (size_t i = 0; i < count; i++)
            if (logs[i].revents && !read_log(&children[i]))
                return i;
    }
}

static size_t usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

process *processes_run(job *j, process *const *list, size_t count)
{
    size_t most = usable_cores(), running = 0, started = 0;
    child *children = JOB_NEW(j, child, most);
    struct pollfd *logs = JOB_NEW(j, struct pollfd, most);
    bool failed = false;
    while (running > 0 || (started < count && !failed)) {
        if (running < most && started < count && !failed) {
            failed = !start(j, list[started++], &children[running]);
            running += !failed;
        } else {
            child *over = &children[await_one(children, logs, running)];
            finish(j, over);
            failed = failed || has_failed(over->process);
            *over = children[--running];
        }
    }
    for (size_t i = 0; i < started; i++)
        if (has_failed(list[i]))
            return list[i];
    return NULL;
}
