/* Keys and batches that share one card. */
#include "cuda/cases.h"

static toy_keys *make_keys(uint32_t n_rows, uint32_t batch_partitions)
{
    kiln_backend *cpu = open_cpu(0);
    toy_keys *keys = toy_keys_make(cpu, n_rows);
    cpu->ops->close(cpu);
    keys->params->batch_partitions = batch_partitions;
    return keys;
}

void resident_streamed_and_pinned_keys_agree(void **)
{
    toy_keys *keys = make_keys(400, 3);
    toy_batch batch = toy_batch_make(keys->circuit, 3, 1);
    const uint64_t limits[] = {UINT64_MAX, 70000, 0};
    for (size_t i = 0; i < 3; i++) {
        kiln_cuda_tuning tuning = cramped_tuning();
        tuning.resident_bytes = limits[i];
        kiln_backend *be = open_card(tuning, 0);
        kiln_key *key = load_key(be, keys);
        assert_true(key->resident_bytes <= limits[i]);
        assert_int_equal(key->resident_bytes > 0, i < 2);
        assert_int_equal(key->streamed_bytes > 0, i > 0);
        if (i == 2) {
            EXPECT_OK(be->ops->key_pin(be, key, key->streamed_bytes / 2, nullptr, &err));
            print_message("pinned %zu of %zu bytes\n", key->pinned_bytes, key->streamed_bytes);
            assert_true(key->pinned_bytes <= key->streamed_bytes / 2);
        }
        expect_cpu_proofs(be, key, keys, &batch);
        be->ops->key_free(be, key);
        be->ops->close(be);
    }
    toy_batch_release(&batch);
    toy_keys_free(keys);
}

/* Work that a progress callback slips in. */
typedef struct {
    kiln_backend *be;
    toy_keys *keys;
    toy_batch batch;
    kiln_key *key;
    unsigned n_steps, n_refusals, n_runs;
} intruder;

static bool intrude(void *context, const char *, uint64_t done, uint64_t total)
{
    assert_true(done <= total);
    intruder *small = context, *large = small + 1;
    kiln_backend *be = small->be;
    assert_true(be->ops->can_start(be, small->key));
    if (small->n_steps++ % 23 == 0) {
        expect_cpu_proofs(be, small->key, small->keys, &small->batch);
        small->n_runs++;
    }
    if (!be->ops->can_start(be, large->key)) {
        large->n_refusals++;
    } else if (large->n_refusals > 0 && large->n_steps++ % 3 == 0) {
        if (!large->key) large->key = load_key(be, large->keys); /* which moves the workspace */
        expect_cpu_proofs(be, large->key, large->keys, &large->batch);
        large->n_runs++;
    }
    return true;
}

void urgent_batches_run_between_steps(void **)
{
    kiln_cuda_tuning tuning = cramped_tuning();
    tuning.lg_small = 7;
    tuning.resident_bytes = 20000;
    kiln_backend *be = open_card(tuning, 0);
    intruder urgent[2] = {{.be = be, .keys = make_keys(50, 1)}, {.keys = make_keys(600, 1)}};
    for (size_t i = 0; i < 2; i++) urgent[i].batch = toy_batch_make(urgent[i].keys->circuit, 1, i);
    urgent[0].key = load_key(be, urgent[0].keys);

    toy_keys *keys = make_keys(200, 2);
    toy_batch batch = toy_batch_make(keys->circuit, 2, 3);
    kiln_key *key = load_key(be, keys);
    toy_proofs proofs;
    kiln_progress progress = {intrude, urgent};
    EXPECT_OK(kiln_prove(be, proofs.bytes, nullptr, key, &batch.batch, &progress, &err));
    assert_true(urgent[0].n_runs >= 2 && urgent[1].n_runs >= 2);

    be->ops->key_free(be, key);
    toy_batch_release(&batch);
    toy_keys_free(keys);
    for (size_t i = 0; i < 2; i++) {
        be->ops->key_free(be, urgent[i].key);
        toy_batch_release(&urgent[i].batch);
        toy_keys_free(urgent[i].keys);
    }
    be->ops->close(be);
}

static bool offer_witness(void *context, const char *, uint64_t, uint64_t)
{
    intruder *next = context;
    if (next->be->ops->prefetch(next->be, next->key, next->batch.witness))
        next->n_runs++;
    else
        next->n_refusals++;
    return true;
}

void prefetched_witness_is_used_only_for_its_own_batch(void **state)
{
    kiln_backend *be = *state;
    toy_keys *keys = make_keys(100, 3);
    toy_batch first = toy_batch_make(keys->circuit, 2, 1);
    intruder next = {
        .be = be, .batch = toy_batch_make(keys->circuit, 3, 2), .key = load_key(be, keys)};
    kiln_progress progress = {offer_witness, &next};
    toy_proofs proofs;
    for (int round = 0; round < 2; round++)
        EXPECT_OK(kiln_prove(be, proofs.bytes, nullptr, next.key, &first.batch, &progress, &err));
    assert_true(next.n_refusals > 0 && next.n_runs > 0);

    /* The card has its own copy, so the host's no longer matters. */
    const kiln_lanes *lanes = &next.batch.witness->segments[1];
    memset(lanes->fields, 0,
           keys->circuit->segments[1].n_field_slots * sizeof(kiln_fr) * lanes->n_lanes);
    EXPECT_OK(kiln_prove(be, proofs.bytes, nullptr, next.key, &next.batch.batch, nullptr, &err));

    be->ops->key_free(be, next.key);
    toy_batch_release(&next.batch);
    toy_batch_release(&first);
    toy_keys_free(keys);
}

static unsigned count_steps(kiln_backend *be, kiln_key *key)
{
    toy_batch batch = toy_batch_make(key->params->circuit, 1, 1);
    step_counter counter = {};
    kiln_progress progress = counting_progress(&counter);
    toy_proofs proofs;
    EXPECT_OK(kiln_prove(be, proofs.bytes, nullptr, key, &batch.batch, &progress, &err));
    toy_batch_release(&batch);
    return counter.steps;
}

/* The least limit, to within 4 KiB, under which the whole key stays on the card; and if `n_steps`
 * is not 0, under which a proof takes no more steps than that. */
static uint64_t limit_that_just_fits(const toy_keys *keys, unsigned n_steps)
{
    uint64_t low = UINT64_C(1) << 30, high = low + (64 << 20);
    while (high - low > 4096) {
        kiln_backend *be = nullptr;
        kiln_key *key = nullptr;
        kiln_err err;
        kiln_cuda_tuning tuning = cramped_tuning();
        kiln_backend_options options = {.memory_limit_bytes = (low + high) / 2};
        kiln_status st = kiln_cuda_open_tuned(&be, &options, &tuning, &err);
        if (st == KILN_OK) st = be->ops->key_load(be, &key, keys->params, nullptr, &err);
        if (st != KILN_OK && !strstr(err.message, "free under the limit")) FAIL("%s", err.message);
        bool fits =
            key && key->streamed_bytes == 0 && (!n_steps || count_steps(be, key) <= n_steps);
        *(fits ? &high : &low) = options.memory_limit_bytes;
        if (key) be->ops->key_free(be, key);
        if (be) be->ops->close(be);
    }
    return high;
}

void new_key_takes_memory_from_resident_points(void **)
{
    toy_keys *old_keys = make_keys(500, 2), *new_keys = make_keys(100, 1);
    toy_batch old_batch = toy_batch_make(old_keys->circuit, 2, 1);
    toy_batch new_batch = toy_batch_make(new_keys->circuit, 1, 1);
    kiln_backend *be = open_card(cramped_tuning(), limit_that_just_fits(old_keys, 0));
    kiln_key *old_key = load_key(be, old_keys);
    assert_int_equal(old_key->streamed_bytes, 0);

    kiln_key *new_key = load_key(be, new_keys);
    assert_true(old_key->streamed_bytes > 0 && old_key->resident_bytes > 0);
    expect_cpu_proofs(be, new_key, new_keys, &new_batch);
    be->ops->key_free(be, new_key);
    expect_cpu_proofs(be, old_key, old_keys, &old_batch);
    assert_int_equal(old_key->streamed_bytes, 0);

    be->ops->key_free(be, old_key);
    be->ops->close(be);
    toy_batch_release(&old_batch);
    toy_batch_release(&new_batch);
    toy_keys_free(old_keys);
    toy_keys_free(new_keys);
}

static bool load_once(void *context, const char *stage, uint64_t, uint64_t)
{
    intruder *late = context;
    if (!late->key && strcmp(stage, "variables") == 0 &&
        late->be->ops->can_start(late->be, nullptr))
        late->key = load_key(late->be, late->keys);
    return true;
}

/* A smaller workspace shows in more steps. */
void new_key_takes_memory_from_the_workspace(void **)
{
    toy_keys *keys = make_keys(100, 1);
    kiln_backend *be = open_card(cramped_tuning(), 0);
    kiln_key *key = load_key(be, keys);
    const unsigned least_steps = count_steps(be, key);
    be->ops->key_free(be, key);
    be->ops->close(be);

    be = open_card(cramped_tuning(), limit_that_just_fits(keys, least_steps));
    key = load_key(be, keys);
    intruder late = {.be = be, .keys = make_keys(500, 1)};
    late.batch = toy_batch_make(late.keys->circuit, 1, 1);
    toy_batch batch = toy_batch_make(keys->circuit, 1, 2);
    toy_proofs proofs;
    kiln_progress progress = {load_once, &late};
    EXPECT_OK(kiln_prove(be, proofs.bytes, nullptr, key, &batch.batch, &progress, &err));
    assert_true(count_steps(be, key) > least_steps);
    expect_cpu_proofs(be, late.key, late.keys, &late.batch);

    be->ops->key_free(be, late.key);
    be->ops->key_free(be, key);
    be->ops->close(be);
    toy_batch_release(&late.batch);
    toy_batch_release(&batch);
    toy_keys_free(late.keys);
    toy_keys_free(keys);
}
