#include "engine/link.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

typedef union {
    char bytes[CMSG_SPACE(sizeof(int))];
    struct cmsghdr header;
} enclosure;

bool kiln_link_send(int socket, const void *message, size_t size, int file, bool wait)
{
    struct iovec body = {(void *)message, size};
    struct msghdr packet = {.msg_iov = &body, .msg_iovlen = 1};
    enclosure rights = {};
    if (file >= 0) {
        rights.header = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(rights.bytes + CMSG_LEN(0), &file, sizeof file);
        packet.msg_control = &rights;
        packet.msg_controllen = sizeof rights;
    }
    ssize_t sent;
    do sent = sendmsg(socket, &packet, MSG_NOSIGNAL | (wait ? 0 : MSG_DONTWAIT));
    while (sent < 0 && errno == EINTR);
    return sent == (ssize_t)size;
}

bool kiln_link_receive(int socket, void *message, size_t size, int *file)
{
    struct iovec body = {message, size};
    enclosure rights = {};
    struct msghdr packet = {.msg_iov = &body,
                            .msg_iovlen = 1,
                            .msg_control = &rights,
                            .msg_controllen = file ? sizeof rights : 0};
    ssize_t received;
    do received = recvmsg(socket, &packet, MSG_CMSG_CLOEXEC);
    while (received < 0 && errno == EINTR);
    if (file) *file = -1;
    if (file && rights.header.cmsg_type == SCM_RIGHTS)
        memcpy(file, rights.bytes + CMSG_LEN(0), sizeof *file);
    return received > 0;
}

/* The file holds the inputs, then the data. */
static size_t inputs_bytes(const kiln_statement *s)
{
    return (size_t)s->n_partitions * s->n_inputs * sizeof *s->inputs;
}

static size_t file_bytes(const kiln_statement *s)
{
    return inputs_bytes(s) + s->n_partitions * s->data_bytes;
}

uint64_t kiln_statement_exported_bytes(const kiln_statement *statement)
{
    return file_bytes(statement) + inputs_bytes(statement);
}

kiln_status kiln_statement_export(kiln_statement *statement, int *file, kiln_err *err)
{
    const int seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE;
    struct iovec arrays[] = {{statement->inputs, inputs_bytes(statement)},
                             {statement->data, file_bytes(statement) - inputs_bytes(statement)}};
    errno = ENOMEM; /* which is what a short write means */
    *file = memfd_create("statement", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (*file < 0 || writev(*file, arrays, 2) != (ssize_t)file_bytes(statement) ||
        fcntl(*file, F_ADD_SEALS, seals) != 0)
        return kiln_fail(err, KILN_ENOMEM, "cannot keep the request: %s", strerror(errno));
    free(statement->data);
    statement->data = nullptr;
    return KILN_OK;
}

kiln_status kiln_statement_map(kiln_statement *statement, int file, kiln_err *err)
{
    statement->inputs = nullptr;
    uint8_t *bytes = mmap(nullptr, file_bytes(statement), PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        return kiln_fail(err, KILN_ENOMEM, "the worker cannot map the request: %s",
                         strerror(errno));
    statement->inputs = (kiln_fr *)bytes;
    statement->data = bytes + inputs_bytes(statement);
    return KILN_OK;
}

void kiln_statement_unmap(kiln_statement *statement)
{
    if (statement->inputs) munmap(statement->inputs, file_bytes(statement));
}
