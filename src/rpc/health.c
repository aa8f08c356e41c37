/* grpc.health.v1.Health. The server is SERVING while the engine is ready and intake is open. */
#include "rpc/method.h"

#include "grpc/health/v1/health.pb-c.h"

#include <stdlib.h>
#include <string.h>

#define WATCH_PERIOD_MS 250
#define STATUS(name) GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__SERVING_STATUS__##name

typedef Grpc__Health__V1__HealthCheckResponse health_response;

static health_response response_with(Grpc__Health__V1__HealthCheckResponse__ServingStatus status)
{
    health_response response = GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__INIT;
    response.status = status;
    return response;
}

static health_response current_health(kiln_call *call)
{
    kiln_snapshot *snapshot = kiln_call_snapshot(call);
    bool serving = snapshot && snapshot->ready && kiln_call_intake_is_open(call);
    free(snapshot);
    return response_with(serving ? STATUS(SERVING) : STATUS(NOT_SERVING));
}

static bool names_our_service(const Grpc__Health__V1__HealthCheckRequest *request)
{
    return !request->service[0] || strcmp(request->service, KILN_PROVING_SERVICE) == 0;
}

static void check(kiln_call *call, const void *request)
{
    if (!names_our_service(request)) {
        kiln_call_fail(call, KILN_GRPC_NOT_FOUND, "there is no such service");
        return;
    }
    health_response response = current_health(call);
    kiln_call_reply(call, &response.base);
}

static void send_any_change(kiln_call *call)
{
    int *last_sent = &kiln_call_notes_of(call)->health;
    kiln_call_set_alarm(call, WATCH_PERIOD_MS);
    health_response response = current_health(call);
    if ((int)response.status != *last_sent) kiln_call_send(call, &response.base);
    *last_sent = (int)response.status;
}

static void watch(kiln_call *call, const void *request)
{
    health_response unknown = response_with(STATUS(SERVICE_UNKNOWN));
    if (names_our_service(request))
        send_any_change(call);
    else
        kiln_call_send(call, &unknown.base);
}

const kiln_method kiln_health_methods[] = {
    {"/grpc.health.v1.Health/Check", &grpc__health__v1__health_check_request__descriptor,
     .handle = check},
    {"/grpc.health.v1.Health/Watch", &grpc__health__v1__health_check_request__descriptor,
     .handle = watch, .alarm = send_any_change, .watches_server = true},
    {},
};
