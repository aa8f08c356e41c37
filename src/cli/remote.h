/* What the commands that talk to a daemon share. */
#pragma once

#include "cli/cli.h"
#include "cuzk/v1/proving.pb-c.h"
#include "rpc/client.h"

typedef struct {
    kiln_address address; /* zeroed for the default */
} kiln_remote_args;

extern const kiln_option kiln_remote_arg_options[]; /* --addr */

/* The caller closes *out. */
[[nodiscard]] kiln_status kiln_remote_connect(kiln_client **out, const kiln_remote_args *args,
                                              kiln_err *err);

/* Makes one call on a connection of its own, has `print` show the response or reports the failure,
 * and returns the exit status. */
int kiln_remote_ask(const kiln_remote_args *args, const char *path, const ProtobufCMessage *request,
                    const ProtobufCMessageDescriptor *response_type,
                    void (*print)(const void *request, const void *response));

/* -c ID, for preload and evict. Its group's `fields` is a pointer to a string. */
extern const kiln_option kiln_remote_circuit_options[];

/* Text from the daemon, which may quote other callers, with control characters as '?'. */
kiln_err kiln_remote_text(const char *text);
