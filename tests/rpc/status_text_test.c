/* /status and the metrics, from a snapshot in which every figure differs. */
#include "rpc/metrics.h"
#include "rpc/status_json.h"

#include "base/util.h"
#include "filecoin/json.h"

#include <regex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const kiln_partition_view partitions[] = {{KILN_PARTITION_DONE, 0.25, 1.5},
                                                 {KILN_PARTITION_GPU, 0.125, -1}};
static kiln_job_view job;
static kiln_span span;
static kiln_snapshot snapshot;

static void set_scene(const char *id)
{
    const kiln_circuit_type *circuit;
    kiln_err err;
    assert_int_equal(kiln_circuit_type_find(&circuit, "wpost-32g", &err), KILN_OK);
    job = (kiln_job_view){"", KILN_WINDOW_POST, KILN_HIGH, KILN_JOB_RUNNING, circuit, 90, 2,
                          1,  partitions};
    span = (kiln_span){"", KILN_WINDOW_POST, true, 1, 0, 1, 91, 92.5};
    snapshot = (kiln_snapshot){
        .uptime_s = 100.5,
        .kinds =
            {[KILN_POREP] = {.pending = 3,
                             .completed = 7,
                             .failed = 2,
                             .cancelled = 13,
                             .total = {{[8] = 5, 6, 6, 6, 6, 6, 6, 6}, 7, 2058.25}},
             [KILN_WINDOW_POST] = {.pending = 1, .in_progress = 1, .completed = 11, .failed = 4}},
        .budget_bytes = UINT64_C(1) << 40,
        .used_bytes = 776,
        .n_synthesizing = 5,
        .max_synthesizing = 8,
        .n_workers = 2,
        .workers = {{.ordinal = 2,
                     .state = KILN_WORKER_IDLE,
                     .restarts = 9,
                     .invalid_proofs = 4,
                     .fault = "it hung"},
                    {.ordinal = 3,
                     .state = KILN_WORKER_PROVING,
                     .partition = 1,
                     .proving_since_at_s = 98,
                     .vram_total_bytes = UINT64_C(85899345920),
                     .kernels_s = 12.5}},
        .n_keys = 1,
        .keys = {{.circuit = circuit, .file_bytes = 61, .circuit_bytes = 17, .last_used_at_s = 99}},
        .n_jobs = 1,
        .jobs = &job,
        .n_spans = 1,
        .spans = &span,
    };
    snprintf(job.id, sizeof job.id, "%s", id);
    snprintf(span.job_id, sizeof span.job_id, "%.63s", id);
    memcpy(snapshot.workers[1].job_id, job.id, sizeof job.id);
}

static void expect_parts(char *text, const char *const *parts, size_t n)
{
    assert_non_null(text);
    for (size_t i = 0; i < n; i++)
        if (!strstr(text, parts[i])) fail_msg("%s\nlacks\n%s", text, parts[i]);
    free(text);
}

static void status_has_cuzks_keys_with_true_values(void **)
{
    static const char *const parts[] = {
        "{\"uptime_secs\":100.5000,",
        "\"memory\":{\"total_bytes\":1099511627776,\"used_bytes\":776,",
        "\"available_bytes\":1099511627000,",
        "\"synthesis\":{\"max_concurrent\":8,\"active\":5}",
        "\"pipelines\":[{\"job_id\":\"w\",\"proof_kind\":\"window-post\",",
        "\"started_secs_ago\":10.5000,\"total_partitions\":2,\"partitions_done\":1,",
        "\"partitions\":[{\"index\":0,\"state\":\"done\",\"synth_ms\":250,\"gpu_ms\":1500}",
        "{\"index\":1,\"state\":\"gpu\",\"synth_ms\":125,\"gpu_ms\":null}",
        "\"gpu_workers\":[{\"worker_id\":0,\"gpu_ordinal\":2,\"state\":\"idle\",",
        "\"current_job\":null,\"current_partition\":null,\"busy_secs\":null,",
        "\"up\":true,\"restarts\":9,\"last_fault\":\"it hung\",",
        "{\"worker_id\":1,\"gpu_ordinal\":3,\"state\":\"proving\",",
        "\"current_job\":\"w\",\"current_partition\":1,\"busy_secs\":2.5000,",
        "\"allocations\":{\"srs\":[{\"circuit_id\":\"wpost-32g\",\"bytes\":61,",
        "\"pce\":[{\"circuit_id\":\"wpost-32g\",\"bytes\":17,",
        "\"last_used_secs_ago\":1.5000,\"evictable\":false",
        "\"completed_by_kind\":{\"porep-c2\":7,\"snap-update\":0,\"window-post\":11,",
        "\"failed_by_kind\":{\"porep-c2\":2,\"snap-update\":0,\"window-post\":4,",
        "\"total_completed\":18,\"total_failed\":6,\"queue_depth\":4,",
        "\"buffers\":{\"synth_in_flight\":5,\"provers_in_flight\":0,\"aux_in_flight\":0,",
        "\"shells_in_flight\":0,\"pending_handles\":0}",
    };
    set_scene("w");
    expect_parts(kiln_status_json(&snapshot), parts, KILN_COUNT(parts));

    set_scene("w");
    snapshot.used_bytes = snapshot.budget_bytes + 1;
    expect_parts(kiln_status_json(&snapshot), (const char *[]){"\"available_bytes\":0,"}, 1);
}

static void metrics_have_cuzks_names_and_histograms(void **)
{
    static const char *const parts[] = {
        "\n# TYPE cuzk_proofs_completed_total counter\ncuzk_proofs_completed_total 18\n",
        "\ncuzk_proofs_failed_total 6\n",
        "\ncuzk_proofs_completed{proof_kind=\"porep_c2\"} 7\n",
        "\ncuzk_proofs_failed{proof_kind=\"window_post\"} 4\n",
        "\ncuzk_uptime_seconds 100\n",
        "\ncuzk_queue_depth 4\n",
        "\ncuzk_running_jobs 1\n",
        "\ncuzk_gpu_workers 2\n",
        "\n# TYPE cuzk_proof_duration_seconds summary\n",
        "\ncuzk_proof_duration_seconds_sum{proof_kind=\"porep_c2\"} 2058.250\n",
        "\ncuzk_proof_duration_seconds_count{proof_kind=\"porep_c2\"} 7\n",
        "\nkiln_job_duration_seconds_bucket{proof_kind=\"porep_c2\",le=\"5\"} 0\n",
        "\nkiln_job_duration_seconds_bucket{proof_kind=\"porep_c2\",le=\"10\"} 5\n",
        "\nkiln_job_duration_seconds_bucket{proof_kind=\"porep_c2\",le=\"1800\"} 6\n",
        "\nkiln_job_duration_seconds_bucket{proof_kind=\"porep_c2\",le=\"+Inf\"} 7\n",
        "\nkiln_jobs_cancelled_total{proof_kind=\"porep_c2\"} 13\n",
        "\nkiln_worker_restarts_total{worker=\"0\",gpu=\"2\"} 9\n",
        "\nkiln_worker_invalid_proofs_total{worker=\"0\",gpu=\"2\"} 4\n",
        "\nkiln_worker_kernel_seconds_total{worker=\"1\",gpu=\"3\"} 12.5\n",
        "\nkiln_vram_bytes{worker=\"1\",gpu=\"3\"} 85899345920\n",
    };
    set_scene("w");
    expect_parts(kiln_metrics_text(&snapshot), parts, KILN_COUNT(parts));
}

static void every_line_of_the_metrics_is_well_formed(void **)
{
    regex_t form;
    assert_int_equal(
        regcomp(&form,
                "^(# HELP [a-z_]+ [^\\]+|# TYPE [a-z_]+ (counter|gauge|summary|histogram)|"
                "[a-z_]+(\\{[a-z_]+=\"[^\"\\]+\"(,[a-z_]+=\"[^\"\\]+\")*\\})? [0-9.]+)$",
                REG_EXTENDED | REG_NOSUB),
        0);
    set_scene("w");
    char *text = kiln_metrics_text(&snapshot);
    for (char *line = strtok(text, "\n"); line; line = strtok(nullptr, "\n"))
        if (regexec(&form, line, 0, nullptr, 0) != 0) fail_msg("malformed: %s", line);
    free(text);
    regfree(&form);
}

/* `shown` is what simdjson must read back. */
static void expect_harmless(const char *id, const char *shown)
{
    set_scene("w");
    char *plain_metrics = kiln_metrics_text(&snapshot);
    set_scene(id);
    char *metrics = kiln_metrics_text(&snapshot), *status = kiln_status_json(&snapshot);
    assert_string_equal(metrics, plain_metrics);

    kiln_json root, jobs[1], workers[2];
    kiln_err err;
    if (kiln_json_parse(&root, "/status", (uint8_t *)status, strlen(status), &err) != KILN_OK)
        fail_msg("%s", err.message);
    kiln_json_items(kiln_json_member(root, "pipelines"), jobs, 1, "jobs");
    kiln_json_items(kiln_json_member(root, "gpu_workers"), workers, 2, "workers");
    assert_string_equal(kiln_json_string(kiln_json_member(jobs[0], "job_id")), shown);
    assert_string_equal(kiln_json_string(kiln_json_member(workers[1], "current_job")), shown);
    kiln_json_free(root.document);
    free(status);
    free(metrics);
    free(plain_metrics);
}

static void a_hostile_request_id_breaks_neither_json_nor_metrics(void **)
{
    static const char *const valid[] = {
        "a,b\r\ncuzk_queue_depth 99\n",
        "\",\"job_id\":\"forged",
        "\\",
        "\\u0022\t\x01\x7f",
        "</script><img src=x onerror=alert(1)>",
        "%s%n",
        "caf\xc3\xa9 \xf0\x9f\x94\xa5",
        /* The waterfall's copy ends within the last character. */
        "01234567890123456789012345678901234567890123456789012345678901\xe2\x82\xac",
    };
    for (size_t i = 0; i < KILN_COUNT(valid); i++) expect_harmless(valid[i], valid[i]);
    expect_harmless("a\xff\"", "a%ff\"");
    expect_harmless("\xc0\xa2", "%c0%a2");
    expect_harmless("\xed\xa0\x80", "%ed%a0%80");

    char longest[KILN_JOB_ID_BYTES] = "", shown[3 * KILN_JOB_ID_BYTES] = "", *end = shown;
    memset(longest, 0xfe, sizeof longest - 1);
    for (size_t i = 0; longest[i]; i++) end = stpcpy(end, "%fe");
    expect_harmless(longest, shown);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(status_has_cuzks_keys_with_true_values),
        cmocka_unit_test(metrics_have_cuzks_names_and_histograms),
        cmocka_unit_test(every_line_of_the_metrics_is_well_formed),
        cmocka_unit_test(a_hostile_request_id_breaks_neither_json_nor_metrics),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
