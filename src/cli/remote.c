#include "cli/remote.h"

#define DEFAULT_ADDRESS "http://127.0.0.1:9820"

static const char *parse_address(void *field, const char *text)
{
    kiln_err unused;
    return kiln_address_parse_target(field, text, &unused) == KILN_OK
               ? nullptr
               : "unix://PATH, or a numeric IP:port with or without http://";
}

const kiln_option kiln_remote_arg_options[] = {
    {KILN_OPTION("addr", "ADDR", parse_address, kiln_remote_args, address,
                 "the daemon: unix://PATH or IP:port (default " DEFAULT_ADDRESS ")"),
     .letter = 'a'},
    {},
};

const kiln_option kiln_remote_circuit_options[] = {
    {.name = "circuit-id",
     .letter = 'c',
     .value = "ID",
     .help = "the circuit, such as porep-32g",
     .parse = kiln_parse_text,
     .required = true},
    {},
};

kiln_status kiln_remote_connect(kiln_client **out, const kiln_remote_args *args, kiln_err *err)
{
    kiln_address address = args->address;
    *out = nullptr;
    if (!address.size) KILN_TRY(kiln_address_parse_target(&address, DEFAULT_ADDRESS, err));
    return kiln_client_open(out, &address, err);
}

int kiln_remote_ask(const kiln_remote_args *args, const char *path, const ProtobufCMessage *request,
                    const ProtobufCMessageDescriptor *response_type,
                    void (*print)(const void *request, const void *response))
{
    kiln_err err;
    kiln_client *client;
    kiln_client_call call = {.path = path, .response_type = response_type};
    kiln_status st = kiln_remote_connect(&client, args, &err);
    if (st == KILN_OK) {
        kiln_client_ask(client, &call, request);
        st = kiln_client_call_status(&call, &err);
    }
    if (st == KILN_OK) print(request, call.response);
    kiln_client_call_release(&call);
    kiln_client_close(client);
    return kiln_cli_finish(st, &err);
}

kiln_err kiln_remote_text(const char *text)
{
    kiln_err line;
    kiln_err_set(&line, "%s", text);
    return line;
}
