/* Sockets that listen and connect. */
#pragma once

#include "base/address.h"

#include <sys/types.h>

/* Opens a blocking stream socket, which the caller closes. KILN_EIO if nothing answers. */
[[nodiscard]] kiln_status kiln_address_connect(const kiln_address *address, int *fd, kiln_err *err);

typedef struct {
    int fd;               /* does not block, and is closed on exec */
    kiln_address address; /* with the port that the system chose, if 0 was asked for */
    ino_t inode;          /* of the socket file that was made, or 0 */
} kiln_listener;

/* Listens at `address`. For a unix socket it makes the missing directories, lets only the owner and
 * the group connect, and replaces a socket file that nobody listens on.
 * KILN_OK:  the caller closes *out.
 * KILN_EIO: another process listens there, the path is not a socket, or the system refuses. */
[[nodiscard]] kiln_status kiln_listener_open(kiln_listener *out, const kiln_address *address,
                                             kiln_err *err);

/* Removes the socket file, unless another has taken its place. Whoever takes over `fd` sets it to
 * -1 first. Closing twice is allowed. */
void kiln_listener_close(kiln_listener *listener);
