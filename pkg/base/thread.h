/* Threads, locks, and a way to sleep that another thread can end. */
#pragma once

#include <pthread.h>

#include "base/alloc.h"

/* Holds a mutex until the end of the enclosing block. */
#define LOCKED(mutex) AUTO(thread_unlockp) __attribute__((unused)) pthread_mutex_t *held_mutex = thread_lock(mutex)

/* A flag that one thread raises and another sleeps on. It is a file descriptor rather than a condition variable, so
 * that it can be polled beside sockets and raised in a signal handler, and its timeouts are relative. */
typedef struct {
    int descriptor;
} Waker;

Waker waker_new(void);
void waker_wake(const Waker *waker);
/* Sleeps until the flag is raised or the time is up (never, if negative). Lowers the flag and says if it was raised. */
bool waker_wait(const Waker *waker, int64_t milliseconds);
void waker_done(Waker *waker);

/* Failing to start a thread ends the process, as failing to allocate does. `name` shows in top and gdb. */
pthread_t thread_start(const char *name, void *(*run)(void *), void *argument);

/* Asks the whole process to stop; safe in a signal handler. It cannot be taken back. Every blocking call in pkg/ gives
 * up soon afterwards, with ERROR_CANCELLED. */
void stop_request(void);
/* Requests a stop for this moment of clock_monotonic(), unless another call moves it before then. */
void stop_at(int64_t deadline);
bool stop_requested(void);
/* Sleeps (for ever, if negative) and returns false, or returns true as soon as a stop is requested. */
bool stop_wait(int64_t milliseconds);
/* Becomes readable, and stays so, when a stop is requested. Call it once before a signal handler may need it. */
int stop_descriptor(void);

pthread_mutex_t *thread_lock(pthread_mutex_t *mutex);
void thread_unlockp(pthread_mutex_t *const *mutex);
