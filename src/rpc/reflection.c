/* grpc.reflection.v1 and v1alpha, from the descriptors that protoc made of proto/. */
#include "rpc/method.h"

#include "grpc/reflection/v1/reflection.pb-c.h"
#include "outline.pb-c.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#define MAX_FILES 8
#define MAX_SERVICES 8
#define REQUEST(name) GRPC__REFLECTION__V1__SERVER_REFLECTION_REQUEST__MESSAGE_REQUEST_##name
#define RESPONSE(name) GRPC__REFLECTION__V1__SERVER_REFLECTION_RESPONSE__MESSAGE_RESPONSE_##name

typedef Grpc__Reflection__V1__ServerReflectionRequest request_type;
typedef Grpc__Reflection__V1__ServerReflectionResponse response_type;

static const uint8_t descriptors[] = {
#embed KILN_DESCRIPTORS
};

/* Each file as it is sent, and what it defines. */
typedef struct {
    Outline__Set *set;
    Outline__File *files[MAX_FILES];
    size_t n_files;
} schema;

static bool schema_open(schema *s)
{
    *s = (schema){.set = outline__set__unpack(nullptr, sizeof descriptors, descriptors)};
    if (!s->set) return false;
    assert(s->set->n_files <= MAX_FILES);
    for (; s->n_files < s->set->n_files; s->n_files++) {
        ProtobufCBinaryData encoded = s->set->files[s->n_files];
        s->files[s->n_files] = outline__file__unpack(nullptr, encoded.len, encoded.data);
        if (!s->files[s->n_files]) return false;
    }
    return true;
}

static void schema_close(schema *s)
{
    for (size_t i = 0; i < s->n_files; i++) outline__file__free_unpacked(s->files[i], nullptr);
    outline__set__free_unpacked(s->set, nullptr);
}

/* The rest of a dotted `symbol` that begins with `scope`: "" if that is all of it, or else null. */
static const char *within(const char *symbol, const char *scope)
{
    size_t n = strlen(scope);
    if (strncmp(symbol, scope, n) != 0) return nullptr;
    return symbol[n] == '\0' ? "" : symbol[n] == '.' && symbol[n + 1] ? symbol + n + 1 : nullptr;
}

static bool members_define(Outline__Member **members, size_t n, const char *symbol)
{
    for (size_t i = 0; i < n; i++)
        if (strcmp(members[i]->name, symbol) == 0) return true;
    return false;
}

static bool groups_define(Outline__Group **groups, size_t n, const char *symbol)
{
    for (size_t i = 0; i < n; i++) {
        const char *rest = within(symbol, groups[i]->name);
        if (rest && (!rest[0] || members_define(groups[i]->members, groups[i]->n_members, rest)))
            return true;
    }
    return false;
}

static bool messages_define(Outline__Message **messages, size_t n, const char *symbol)
{
    for (size_t i = 0; i < n; i++) {
        const Outline__Message *m = messages[i];
        const char *rest = within(symbol, m->name);
        if (rest && (!rest[0] || members_define(m->fields, m->n_fields, rest) ||
                     groups_define(m->enums, m->n_enums, rest) ||
                     messages_define(m->messages, m->n_messages, rest)))
            return true;
    }
    return false;
}

/* These give the file's index, or n_files if there is none. */

static size_t file_defining(const schema *s, const char *symbol)
{
    size_t i = 0;
    for (; i < s->n_files; i++) {
        const Outline__File *f = s->files[i];
        const char *rest = within(symbol, f->package);
        if (rest && (messages_define(f->messages, f->n_messages, rest) ||
                     groups_define(f->enums, f->n_enums, rest) ||
                     groups_define(f->services, f->n_services, rest)))
            break;
    }
    return i;
}

static size_t file_named(const schema *s, const char *name)
{
    size_t i = 0;
    while (i < s->n_files && strcmp(s->files[i]->name, name) != 0) i++;
    return i;
}

static void send_error(kiln_call *call, response_type response, kiln_grpc_code code, char *message)
{
    Grpc__Reflection__V1__ErrorResponse error = GRPC__REFLECTION__V1__ERROR_RESPONSE__INIT;
    error.error_code = (int32_t)code;
    error.error_message = message;
    response.message_response_case = RESPONSE(ERROR_RESPONSE);
    response.error_response = &error;
    kiln_call_send(call, &response.base);
}

static void send_file(kiln_call *call, response_type response, const schema *s, size_t index)
{
    if (index == s->n_files) {
        send_error(call, response, KILN_GRPC_NOT_FOUND, "there is no such file or symbol");
        return;
    }
    const Outline__File *file = s->files[index];
    ProtobufCBinaryData encoded[MAX_FILES] = {s->set->files[index]};
    for (size_t i = 0; i < file->n_imports; i++)
        encoded[1 + i] = s->set->files[file_named(s, file->imports[i])];
    Grpc__Reflection__V1__FileDescriptorResponse files =
        GRPC__REFLECTION__V1__FILE_DESCRIPTOR_RESPONSE__INIT;
    files.file_descriptor_proto = encoded;
    files.n_file_descriptor_proto = 1 + file->n_imports;
    response.message_response_case = RESPONSE(FILE_DESCRIPTOR_RESPONSE);
    response.file_descriptor_response = &files;
    kiln_call_send(call, &response.base);
}

static void send_services(kiln_call *call, response_type response, const schema *s)
{
    char names[MAX_SERVICES][128];
    Grpc__Reflection__V1__ServiceResponse services[MAX_SERVICES], *pointers[MAX_SERVICES];
    Grpc__Reflection__V1__ListServiceResponse list =
        GRPC__REFLECTION__V1__LIST_SERVICE_RESPONSE__INIT;
    list.service = pointers;
    for (size_t f = 0; f < s->n_files; f++) {
        for (size_t i = 0; i < s->files[f]->n_services; i++) {
            size_t n = list.n_service++;
            assert(n < MAX_SERVICES);
            snprintf(names[n], sizeof names[n], "%s.%s", s->files[f]->package,
                     s->files[f]->services[i]->name);
            grpc__reflection__v1__service_response__init(pointers[n] = &services[n]);
            services[n].name = names[n];
        }
    }
    response.message_response_case = RESPONSE(LIST_SERVICES_RESPONSE);
    response.list_services_response = &list;
    kiln_call_send(call, &response.base);
}

/* proto3 messages have no extensions. */
static void send_extensions(kiln_call *call, response_type response, const schema *s, char *type)
{
    if (file_defining(s, type) == s->n_files) {
        send_error(call, response, KILN_GRPC_NOT_FOUND, "there is no such type");
        return;
    }
    Grpc__Reflection__V1__ExtensionNumberResponse none =
        GRPC__REFLECTION__V1__EXTENSION_NUMBER_RESPONSE__INIT;
    none.base_type_name = type;
    response.message_response_case = RESPONSE(ALL_EXTENSION_NUMBERS_RESPONSE);
    response.all_extension_numbers_response = &none;
    kiln_call_send(call, &response.base);
}

static void answer(kiln_call *call, const request_type *request, const schema *s)
{
    response_type response = GRPC__REFLECTION__V1__SERVER_REFLECTION_RESPONSE__INIT;
    response.valid_host = request->host;
    response.original_request = (request_type *)request;
    switch (request->message_request_case) {
    case REQUEST(FILE_BY_FILENAME):
        send_file(call, response, s, file_named(s, request->file_by_filename));
        break;
    case REQUEST(FILE_CONTAINING_SYMBOL):
        send_file(call, response, s, file_defining(s, request->file_containing_symbol));
        break;
    case REQUEST(FILE_CONTAINING_EXTENSION):
        send_error(call, response, KILN_GRPC_NOT_FOUND, "there is no such extension");
        break;
    case REQUEST(ALL_EXTENSION_NUMBERS_OF_TYPE):
        send_extensions(call, response, s, request->all_extension_numbers_of_type);
        break;
    case REQUEST(LIST_SERVICES):
        send_services(call, response, s);
        break;
    default:
        send_error(call, response, KILN_GRPC_INVALID_ARGUMENT, "the request asks for nothing");
    }
}

static void reflect(kiln_call *call, const void *request)
{
    schema s;
    if (schema_open(&s))
        answer(call, request, &s);
    else
        kiln_call_fail(call, KILN_GRPC_RESOURCE_EXHAUSTED, "no memory for the schema");
    schema_close(&s);
}

const kiln_method kiln_reflection_methods[] = {
    {"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
     &grpc__reflection__v1__server_reflection_request__descriptor, .handle = reflect,
     .streams_requests = true},
    {"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
     &grpc__reflection__v1__server_reflection_request__descriptor, .handle = reflect,
     .streams_requests = true},
    {},
};
