#include "kube/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/thread.h"

enum { EXIT_POLL_MS = 10 };

typedef struct {
    int reader, writer;
    Buffer text;
} Stream;

typedef struct {
    pid_t id; /* 0 unless it has yet to be waited for */
    Stream output, complaints;
} Child;

static void close_end(int *descriptor)
{
    closep(descriptor);
    *descriptor = -1;
}

static int stream_open(Stream *stream, Error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(error, "making a pipe");
    stream->reader = ends[0];
    stream->writer = ends[1];
    return 0;
}

static void stream_read(Stream *stream)
{
    char chunk[4096];
    ssize_t length = read(stream->reader, chunk, sizeof chunk);
    if (length > 0)
        buffer_append(&stream->text, chunk, (size_t)length);
    else if (length == 0 || errno != EINTR)
        close_end(&stream->reader);
}

static void stream_done(Stream *stream)
{
    close_end(&stream->reader);
    close_end(&stream->writer);
    buffer_done(&stream->text);
}

static void child_done(Child *child)
{
    if (child->id > 0) {
        kill(-child->id, SIGKILL);
        (void)TEMP_FAILURE_RETRY(waitpid(child->id, NULL, 0));
    }
    stream_done(&child->output);
    stream_done(&child->complaints);
}

static void list_environment(const Pairs *added, Arena *arena, Strings *variables)
{
    for (const char *const *inherited = environment_given(); *inherited; inherited++)
        if (!pairs_get(added, arena_strndup(arena, *inherited, strcspn(*inherited, "="))))
            *ARRAY_PUSH(variables) = *inherited;
    ARRAY_FOREACH (pair, added)
        *ARRAY_PUSH(variables) = arena_printf(arena, "%s=%s", pair->name, pair->value);
    *ARRAY_PUSH(variables) = NULL;
}

/* A process group of its own, and none of the signals that we block or ignore. Returns an errno value. */
static int spawn(Child *child, const Strings *arguments, const Strings *variables)
{
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, child->output.writer, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, child->complaints.writer, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

    pid_t id;
    int code = posix_spawnp(&id, arguments->items[0], &actions, &attributes, (char *const *)arguments->items,
                            (char *const *)variables->items);
    child->id = code == 0 ? id : 0;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return code;
}

static int child_start(Child *child, const KubeProcess *process, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Strings arguments = {0};
    AUTO(array_done) Strings variables = {0};
    *ARRAY_PUSH(&arguments) = process->command;
    ARRAY_FOREACH (argument, &process->arguments)
        *ARRAY_PUSH(&arguments) = *argument;
    *ARRAY_PUSH(&arguments) = NULL;
    list_environment(&process->environment, &arena, &variables);

    if (stream_open(&child->output, error) < 0 || stream_open(&child->complaints, error) < 0)
        return -1;
    errno = spawn(child, &arguments, &variables);
    if (errno)
        return error_errno(error, "cannot be started");
    close_end(&child->output.writer);
    close_end(&child->complaints.writer);
    return 0;
}

/* Waits briefly for output, and says whether there was any. */
static bool child_read(Child *child)
{
    struct pollfd watched[] = {{.fd = child->output.reader, .events = POLLIN},
                               {.fd = child->complaints.reader, .events = POLLIN}};
    int ready = poll(watched, COUNT_OF(watched), child->id ? EXIT_POLL_MS : 0);
    if (watched[0].revents)
        stream_read(&child->output);
    if (watched[1].revents)
        stream_read(&child->complaints);
    return ready != 0;
}

/* The end of the program counts, not that of its pipes, which an agent that it started may hold open. */
static int child_wait(Child *child, int64_t timeout, int *status, Error *error)
{
    int64_t deadline = clock_monotonic() + timeout;
    while (child_read(child) || child->id) {
        if (stop_requested())
            return error_set(error, ERROR_CANCELLED, "stopping");
        if (clock_monotonic() > deadline)
            return error_set(error, ERROR_UNAVAILABLE, "did not end within %g s", (double)timeout / 1000);
        if (child->output.text.length + child->complaints.text.length > KUBE_PROCESS_OUTPUT_LIMIT)
            return error_set(error, ERROR_TOO_LARGE, "printed more than %d KiB", KUBE_PROCESS_OUTPUT_LIMIT / 1024);
        if (child->id && waitpid(child->id, status, WNOHANG) != 0)
            child->id = 0;
    }
    return 0;
}

int kube_process_run(const KubeProcess *process, Buffer *output, Error *error)
{
    AUTO(child_done) Child child = {.output = {.reader = -1, .writer = -1}, .complaints = {.reader = -1, .writer = -1}};
    int status = 0;
    if (child_start(&child, process, error) < 0 || child_wait(&child, process->timeout, &status, error) < 0)
        return -1;
    if (WIFSIGNALED(status))
        return error_set(error, ERROR_FAILED, "was ended by signal %d", WTERMSIG(status));
    buffer_trim(&child.complaints.text);
    if (WEXITSTATUS(status) != 0)
        return error_set(error, ERROR_FAILED, "exited with status %d%s%s", WEXITSTATUS(status),
                         child.complaints.text.length ? ": " : "", buffer_text(&child.complaints.text));
    buffer_add(output, buffer_text(&child.output.text));
    return 0;
}
