#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"
#include "base/unicode.h"

enum { SECRET_LIMIT = 1024 * 1024 };

void closep(const int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
}

int file_read(const char *path, size_t limit, Buffer *contents, Error *error)
{
    bool piped = text_equal(path, "-");
    AUTO(closep) int file = piped ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    const char *name = piped ? "<stdin>" : path;
    if (file < 0)
        return error_errno(error, "%s", name);
    for (size_t total = 0;;) {
        char chunk[16 * 1024];
        ssize_t length = read(file, chunk, sizeof chunk);
        if (length == 0)
            return 0;
        if (length < 0 && errno == EINTR)
            continue;
        if (length < 0)
            return error_errno(error, "%s", name);
        total += (size_t)length;
        if (total > limit)
            return error_set(error, ERROR_TOO_LARGE, "%s: larger than %zu MiB", name, limit >> 20);
        buffer_append(contents, chunk, (size_t)length);
    }
}

char *file_read_secret(const char *path, Error *error)
{
    AUTO(buffer_done) Buffer contents = {0};
    if (file_read(path, SECRET_LIMIT, &contents, error) < 0)
        return NULL;
    unicode_normalize(&contents);
    buffer_trim(&contents);
    return buffer_take(&contents);
}
