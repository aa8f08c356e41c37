/* A client that is not ours, and knows the schema only by reflection. */
#include "rpc/rig.h"

#include "base/util.h"

#define GRPCURL(status, ...) RIG_RUN(status, "grpcurl", "-plaintext", __VA_ARGS__)
#define CALL(method, json) GRPCURL(0, "-d", json, rig.address.text, method)
#define PROVING(method) KILN_PROVING_SERVICE "/" method

static void grpcurl_lists_and_describes_everything(void **)
{
    rig_start();
    assert_string_equal(GRPCURL(0, rig.address.text, "list"),
                        "cuzk.v1.ProvingEngine\n"
                        "grpc.health.v1.Health\n"
                        "grpc.reflection.v1.ServerReflection\n"
                        "grpc.reflection.v1alpha.ServerReflection\n");
    assert_string_equal(GRPCURL(0, rig.address.text, "list", KILN_PROVING_SERVICE),
                        "cuzk.v1.ProvingEngine.AwaitProof\n"
                        "cuzk.v1.ProvingEngine.CancelProof\n"
                        "cuzk.v1.ProvingEngine.EvictSRS\n"
                        "cuzk.v1.ProvingEngine.GetMetrics\n"
                        "cuzk.v1.ProvingEngine.GetStatus\n"
                        "cuzk.v1.ProvingEngine.PreloadSRS\n"
                        "cuzk.v1.ProvingEngine.Prove\n"
                        "cuzk.v1.ProvingEngine.SubmitProof\n");
    assert_contains(GRPCURL(0, rig.address.text, "describe"), "rpc Watch");
    assert_contains(GRPCURL(0, rig.address.text, "describe", "cuzk.v1.AwaitProofResponse.Status"),
                    "TIMEOUT = 4");
    assert_contains(GRPCURL(1, rig.address.text, "describe", "cuzk.v1.Nothing"), "not found");
}

static void grpcurl_calls_every_method(void **)
{
    static const struct {
        const char *method, *request, *response;
    } calls[] = {
        {PROVING("PreloadSRS"), "{\"circuit_id\":\"porep-2k\"}", "{"},
        {PROVING("Prove"), "{\"submit\":{\"proof_kind\":1,\"vanilla_proof\":\"bmFtZT1h\"}}",
         "COMPLETED"},
        {PROVING("SubmitProof"),
         "{\"request_id\":\"b\",\"proof_kind\":\"WINNING_POST\",\"vanilla_proofs\":[\"bmFtZT1i\"]}",
         "\"b\""},
        {PROVING("AwaitProof"), "{\"job_id\":\"b\"}", "COMPLETED"},
        {PROVING("CancelProof"), "{\"job_id\":\"b\"}", "{}"},
        {PROVING("GetStatus"), "{}", "winning-2k"},
        {PROVING("GetMetrics"), "{}", "cuzk_proofs_completed_total 2"},
        {PROVING("EvictSRS"), "{\"circuit_id\":\"porep-2k\"}", "true"},
        {"grpc.health.v1.Health/Check", "{}", "\"SERVING\""},
        {"grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
         "{\"file_by_filename\":\"absent.proto\"} {\"all_extension_numbers_of_type\":"
         "\"cuzk.v1.ProveRequest\"}",
         "cuzk.v1.ProveRequest"},
        {"grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
         "{\"list_services\":\"\"}", "grpc.health.v1.Health"},
    };
    rig.listen = "127.0.0.1:0";
    rig_start();
    for (size_t i = 0; i < KILN_COUNT(calls); i++)
        assert_contains(CALL(calls[i].method, calls[i].request), calls[i].response);

    const char *preload = PROVING("PreloadSRS");
    enum { GRPC_ERROR = 64 }; /* grpcurl exits with this plus the code */
    assert_contains(GRPCURL(GRPC_ERROR + KILN_GRPC_INTERNAL, "-d", "{\"circuit_id\":\"50% é\"}",
                            rig.address.text, preload),
                    "50% é");

    RIG_SPAWN("grpcurl", "-plaintext", rig.address.text, "grpc.health.v1.Health/Watch");
    RIG_UNTIL(strstr(rig_output(), "\"SERVING\""));
    kiln_server_close(rig.server);
    rig.server = nullptr;
    assert_contains(rig_reap(GRPC_ERROR + KILN_GRPC_UNAVAILABLE), "NOT_SERVING");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(grpcurl_lists_and_describes_everything),
        RIG_TEST(grpcurl_calls_every_method),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
