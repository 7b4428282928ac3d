/* Signals: an interrupted command leaves no staged files, and never half of its outputs. */
#include "gen/support/files.h"
#include "tools/cli/cli.h"

#include <signal.h>

static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};

/* `kgen run` shares its process with the driver, and on a CPU with the kernels. */
static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT};

static void end_program(int number)
{
    files_abandon();
    raise(number);
}

/* With this in place, a closed pipe or a limit on file size makes the write fail, which is then
 * reported. SIG_IGN would do that too, but child programs would inherit it. */
static void carry_on(int number)
{
    (void)number;
}

/* A signal that the caller has us ignore, as nohup does, stays ignored, and a handler that asks for
 * details is a sanitizer's. */
static void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && !(action.sa_flags & SA_SIGINFO) &&
        action.sa_handler != SIG_IGN)
        sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
}

void guard_staged_files(void)
{
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        handle(endings[i], end_program, SA_RESETHAND);
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        handle(crashes[i], end_program, SA_RESETHAND);
    handle(SIGPIPE, carry_on, SA_RESTART);
    handle(SIGXFSZ, carry_on, SA_RESTART);
    /* If the caller ignored this one, no child's exit status could be read. */
    signal(SIGCHLD, SIG_DFL);
}

/* Blocking would not do: a driver's threads can take the signal. */
bool commit_outputs(job *j)
{
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        handle(endings[i], carry_on, SA_RESTART);
    bool ok = files_commit(j);
    guard_staged_files();
    return ok;
}
