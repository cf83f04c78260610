#include "web/address.h"

#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "base/file.h"

int address_parse(const char *text, Address *address, Error *error)
{
    const char *colon = strrchr(text, ':'), *port = colon ? colon + 1 : "";
    size_t length = colon ? (size_t)(colon - text) : 0, digits = strspn(port, "0123456789");
    if (!digits || digits > 5 || port[digits] || strtol(port, NULL, 10) > 65535 || length >= sizeof address->host)
        return error_set(error, ERROR_INVALID, "--listen: \"%s\" is not HOST:PORT, such as 127.0.0.1:8080", text);
    int bracket = length >= 2 && text[0] == '[' && text[length - 1] == ']';
    address->text = text;
    (void)snprintf(address->host, sizeof address->host, "%.*s", (int)length - 2 * bracket, text + bracket);
    (void)snprintf(address->port, sizeof address->port, "%s", port);
    return 0;
}

static int listen_at(const struct addrinfo *found, const char *text, Error *error)
{
    AUTO(closep) int descriptor = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return error_errno(error, "listening on %s", text);
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (found->ai_family == AF_INET6)
        setsockopt(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (bind(descriptor, found->ai_addr, found->ai_addrlen) < 0 || listen(descriptor, SOMAXCONN) < 0)
        return error_errno(error, "listening on %s", text);
    int listening = descriptor;
    descriptor = -1; // NOLINT(clang-analyzer-deadcode.DeadStores): closep reads it
    return listening;
}

static int listen_on(const Address *address, const char *host, Error *error)
{
    struct addrinfo *found = NULL;
    int code = getaddrinfo(host, address->port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (code)
        return error_set(error, ERROR_INVALID, "listening on %s: %s", address->text, gai_strerror(code));
    int descriptor = listen_at(found, address->text, error);
    freeaddrinfo(found);
    return descriptor;
}

int address_listen(const Address *address, Error *error)
{
    if (*address->host)
        return listen_on(address, address->host, error);
    /* One IPv6 socket serves both families, where the kernel has IPv6. */
    int descriptor = listen_on(address, "::", error);
    return descriptor >= 0 ? descriptor : listen_on(address, "0.0.0.0", error);
}
