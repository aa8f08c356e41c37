#include "rpc/socket.h"

#include "base/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static void enable(int fd, int level, int option)
{
    setsockopt(fd, level, option, &(int){1}, sizeof(int));
}

/* Returns -1 and sets errno if it fails. */
static int open_connection(const kiln_address *address, int flags)
{
    int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
    if (fd < 0 || connect(fd, &address->any, address->size) == 0) return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

kiln_status kiln_address_connect(const kiln_address *address, int *fd, kiln_err *err)
{
    *fd = open_connection(address, 0);
    if (*fd < 0) return kiln_fail(err, KILN_EIO, "cannot connect to %s: %m", address->text);
    if (address->any.sa_family != AF_UNIX) enable(*fd, IPPROTO_TCP, TCP_NODELAY);
    return KILN_OK;
}

static kiln_status cannot_listen(const kiln_address *address, const char *cause, kiln_err *err)
{
    return kiln_fail(err, KILN_EIO, "cannot listen on %s: %s", address->text, cause);
}

static kiln_status remove_dead_socket(const kiln_address *address, kiln_err *err)
{
    struct stat file;
    if (lstat(address->local.sun_path, &file) != 0) return KILN_OK;
    if (!S_ISSOCK(file.st_mode))
        return cannot_listen(address, "the path exists and is not a socket", err);
    int probe = open_connection(address, SOCK_NONBLOCK);
    if (probe >= 0 || errno == EAGAIN) {
        if (probe >= 0) close(probe);
        return cannot_listen(address, "another process is listening there", err);
    }
    if (errno != ECONNREFUSED || unlink(address->local.sun_path) != 0)
        return cannot_listen(address, strerror(errno), err);
    return KILN_OK;
}

/* Nobody can connect before listen(), so the mode is right before it matters. */
static kiln_status take_path(kiln_listener *l, kiln_err *err)
{
    const char *path = l->address.local.sun_path;
    struct stat file;
    KILN_TRY(remove_dead_socket(&l->address, err));
    if (bind(l->fd, &l->address.any, l->address.size) != 0 || lstat(path, &file) != 0)
        return cannot_listen(&l->address, strerror(errno), err);
    l->inode = file.st_ino;
    if (chmod(path, 0660) != 0 || listen(l->fd, SOMAXCONN) != 0)
        return cannot_listen(&l->address, strerror(errno), err);
    return KILN_OK;
}

/* The directory's lock keeps two daemons that start together from taking each other's socket for a
 * dead one. */
static kiln_status listen_local(kiln_listener *l, kiln_err *err)
{
    struct sockaddr_un copy = l->address.local;
    if (kiln_make_parents(copy.sun_path, err) != KILN_OK)
        return cannot_listen(&l->address, err->message, err);
    int parent = open(dirname(copy.sun_path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent < 0) return cannot_listen(&l->address, strerror(errno), err);
    flock(parent, LOCK_EX);
    kiln_status st = take_path(l, err);
    close(parent);
    return st;
}

static kiln_status listen_tcp(kiln_listener *l, kiln_err *err)
{
    kiln_address *a = &l->address;
    enable(l->fd, SOL_SOCKET, SO_REUSEADDR);
    if (bind(l->fd, &a->any, a->size) != 0 || listen(l->fd, SOMAXCONN) != 0 ||
        getsockname(l->fd, &a->any, &a->size) != 0)
        return cannot_listen(a, strerror(errno), err);
    kiln_address_spell(a);
    return KILN_OK;
}

kiln_status kiln_listener_open(kiln_listener *out, const kiln_address *address, kiln_err *err)
{
    *out = (kiln_listener){.address = *address};
    out->fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (out->fd < 0) return cannot_listen(address, strerror(errno), err);
    kiln_status st =
        address->any.sa_family == AF_UNIX ? listen_local(out, err) : listen_tcp(out, err);
    if (st != KILN_OK) kiln_listener_close(out);
    return st;
}

void kiln_listener_close(kiln_listener *listener)
{
    const char *path = listener->address.local.sun_path;
    struct stat file;
    if (listener->inode && lstat(path, &file) == 0 && file.st_ino == listener->inode) unlink(path);
    if (listener->fd >= 0) close(listener->fd);
    listener->fd = -1;
    listener->inode = 0;
}
