/* A driver's thread may be the one to take a signal, so the handler wakes ours through an eventfd.
 */
#include "tools/subject/stop.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* A handler can be given its data in no other way. */
static atomic_int wakeup = -1;
static atomic_bool asked;

static void ask_stop(int number)
{
    (void)number;
    int before = errno;
    asked = true;
    eventfd_write(wakeup, 1); /* NOLINT(bugprone-signal-handler): only write() */
    errno = before;
}

bool stop_signals_catch(job *j)
{
    static const int signals[] = {SIGTERM, SIGINT, SIGHUP, SIGUSR1};
    if (wakeup < 0)
        wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (wakeup < 0)
        return fail_run(j, "cannot wait for signals: %s", strerror(errno));
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaction(signals[i],
                      &(struct sigaction){.sa_handler = ask_stop, .sa_flags = SA_RESTART}, NULL);
    }
    return true;
}

bool stop_is_asked(void)
{
    return asked;
}

bool wait_for_input(int descriptor, double seconds)
{
    struct pollfd watched[] = {{descriptor, POLLIN, 0}, {wakeup, POLLIN, 0}};
    int milliseconds = (int)fmin(fmax(ceil(seconds * 1000), 0), INT_MAX);
    return poll(watched, COUNT_OF(watched), milliseconds) > 0 && !asked;
}
