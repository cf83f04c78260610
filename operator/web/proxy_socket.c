#include "web/proxy_socket.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"

static int open_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

/* A process that was killed leaves its socket behind. */
static int clear_path(const struct sockaddr_un *address, Error *error)
{
    const char *path = address->sun_path;
    struct stat found;
    if (lstat(path, &found) < 0)
        return errno == ENOENT ? 0 : error_errno(error, "--proxy-socket: %s", path);
    if (!S_ISSOCK(found.st_mode))
        return error_set(error, ERROR_INVALID, "--proxy-socket: %s exists and is not a socket", path);
    AUTO(closep) int probe = open_socket();
    if (probe < 0)
        return error_errno(error, "--proxy-socket: %s", path);
    if (connect(probe, (const struct sockaddr *)address, sizeof *address) == 0 || errno == EAGAIN)
        return error_set(error, ERROR_CONFLICT, "--proxy-socket: another process listens on %s", path);
    return errno == ECONNREFUSED && unlink(path) == 0 ? 0 : error_errno(error, "--proxy-socket: replacing %s", path);
}

int proxy_socket_listen(const char *path, Error *error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path)
        return error_set(error, ERROR_INVALID, "--proxy-socket: the path is longer than %zu bytes",
                         sizeof address.sun_path - 1);
    memcpy(address.sun_path, path, strlen(path) + 1);
    if (clear_path(&address, error) < 0)
        return -1;
    AUTO(closep) int descriptor = open_socket();
    /* Nobody can connect before listen(), so the mode that the umask gave never counts. */
    if (descriptor < 0 || bind(descriptor, (const struct sockaddr *)&address, sizeof address) < 0 ||
        chmod(path, S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP) < 0 || listen(descriptor, SOMAXCONN) < 0)
        return error_errno(error, "--proxy-socket: listening on %s", path);
    int listening = descriptor;
    descriptor = -1; // NOLINT(clang-analyzer-deadcode.DeadStores): closep reads it
    return listening;
}

bool proxy_socket_owns(int descriptor)
{
    int family = AF_UNSPEC;
    return getsockopt(descriptor, SOL_SOCKET, SO_DOMAIN, &family, &(socklen_t){sizeof family}) == 0 &&
           family == AF_UNIX;
}
