#include "base/thread.h"

#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"

static atomic_bool stopping;
static _Atomic int64_t stop_deadline;
static Waker stop_flag;
static pthread_once_t stop_flag_once = PTHREAD_ONCE_INIT;

static _Noreturn void out_of(const char *resource)
{
    (void)fprintf(stderr, "out of %s\n", resource);
    _Exit(EXIT_FAILURE);
}

static bool wait_readable(int descriptor, int64_t milliseconds)
{
    struct pollfd watched = {.fd = descriptor, .events = POLLIN};
    return poll(&watched, 1, milliseconds < 0 ? -1 : milliseconds > INT_MAX ? INT_MAX : (int)milliseconds) > 0;
}

Waker waker_new(void)
{
    Waker waker = {eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    if (waker.descriptor < 0)
        out_of("file descriptors");
    return waker;
}

void waker_wake(const Waker *waker)
{
    (void)eventfd_write(waker->descriptor, 1);
}

bool waker_wait(const Waker *waker, int64_t milliseconds)
{
    eventfd_t count;
    return wait_readable(waker->descriptor, milliseconds) && eventfd_read(waker->descriptor, &count) == 0;
}

void waker_done(Waker *waker)
{
    close(waker->descriptor);
    waker->descriptor = -1;
}

pthread_t thread_start(const char *name, void *(*run)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, argument) != 0)
        out_of("threads");
    char short_name[16];
    (void)snprintf(short_name, sizeof short_name, "%s", name);
    (void)pthread_setname_np(thread, short_name);
    return thread;
}

static void create_stop_flag(void)
{
    stop_flag = waker_new();
}

int stop_descriptor(void)
{
    pthread_once(&stop_flag_once, create_stop_flag);
    return stop_flag.descriptor;
}

void stop_request(void)
{
    stopping = true;
    waker_wake(&(Waker){stop_descriptor()});
}

void stop_at(int64_t deadline)
{
    if (!stop_requested())
        stop_deadline = deadline;
}

bool stop_requested(void)
{
    int64_t deadline = stop_deadline;
    if (!stopping && deadline && clock_monotonic() >= deadline)
        stop_request();
    return stopping;
}

bool stop_wait(int64_t milliseconds)
{
    return wait_readable(stop_descriptor(), milliseconds) || stop_requested();
}

pthread_mutex_t *thread_lock(pthread_mutex_t *mutex)
{
    pthread_mutex_lock(mutex);
    return mutex;
}

void thread_unlockp(pthread_mutex_t *const *mutex)
{
    pthread_mutex_unlock(*mutex);
}
