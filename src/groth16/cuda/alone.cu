/* The MSM, the transforms and the multipliers on their own, for tests and benchmarks. */
#include "groth16/cuda/card.cuh"

static kiln_status end_timed(Device *dev, double *seconds, kiln_err *err)
{
    *seconds = 0;
    kiln_status st = device_end_step(dev, seconds, nullptr, err);
    device_wait(dev);
    return st == KILN_OK ? device_status(dev, err) : st;
}

kiln_status card_msm(kiln_backend *be, void *out, double *seconds, kiln_group group,
                     const void *bases, const kiln_fr *scalars, size_t n, kiln_err *err)
{
    Card *card = card_enter(be);
    Device *dev = &card->dev;
    const size_t point_bytes = kiln_affine_bytes(group);
    const size_t chunk = kiln_min(kiln_max(n, 1), (size_t)1 << dev->tuning.lg_chunk);
    const Windows windows = msm_windows(group, n, 1);
    if (affine_pays(dev, group, chunk * windows.count)) card_calibrate(card);
    Fr *card_scalars;
    uint8_t *card_bases;
    Buckets buckets;
    Entries entries;
    KILN_TRY(device_carve(dev, &dev->workspace, err, [&](Carver *memory) {
        card_scalars = memory->take<Fr>(n);
        card_bases = memory->take<uint8_t>(n * point_bytes);
        buckets = buckets_carve(memory, group, windows.n_sets(), windows.lg_set,
                                affine_pays(dev, group, chunk * windows.count));
        entries = entries_carve(dev, memory, (uint32_t)chunk * windows.count, buckets);
    }));
    upload_memory(dev, &card->up, card_scalars, scalars, n * sizeof(Fr));
    upload_memory(dev, &card->up, card_bases, bases, n * point_bytes);

    void *reduced = card->reduced;
    scale_scalars(dev, card_scalars, n, Fr{{1}}); /* out of Montgomery form */
    buckets_clear(dev, buckets);
    for (size_t first = 0; first < n; first += chunk) {
        const auto n_now = (uint32_t)kiln_min(chunk, n - first);
        SortedList list =
            msm_list(dev, buckets, windows, entries, card_scalars + first, n_now, n_now);
        buckets_add(dev, buckets, list, card_bases + first * point_bytes);
    }
    buckets_reduce(dev, reduced, buckets);
    KILN_TRY(end_timed(dev, seconds, err));
    msm_finish(out, group, windows, reduced);
    return KILN_OK;
}

kiln_status card_ntt(kiln_backend *be, kiln_fr *values, double *seconds, unsigned lg_n,
                     bool inverse, kiln_err *err)
{
    Card *card = card_enter(be);
    Device *dev = &card->dev;
    KILN_TRY(ntt_check_size(lg_n, err));
    size_t n = (size_t)1 << lg_n;
    Fr *x;
    KILN_TRY(
        device_carve(dev, &dev->workspace, err, [&](Carver *memory) { x = memory->take<Fr>(n); }));
    upload_memory(dev, &card->up, x, values, n * sizeof(Fr));
    if (inverse) {
        ntt_inverse(dev, card->roots, x, nullptr, lg_n);
        scale_scalars(dev, x, n, fr_on_card(kiln_fr_inv(kiln_fr_from_u64(n))));
    }
    ntt_bit_reverse(dev, x, lg_n);
    if (!inverse) ntt_forward(dev, card->roots, x, lg_n);
    KILN_TRY(end_timed(dev, seconds, err));
    device_copy(dev, values, x, n * sizeof(Fr));
    device_wait(dev);
    return device_status(dev, err);
}

template <typename F> __global__ void products_kernel(F *out, unsigned n_pairs, size_t n)
{
    FOR_EACH (i, n) {
        F a = F::one(), b = -a;
        a.v[0] ^= (uint32_t)i;
        _Pragma("unroll 1") for (unsigned pair = 0; pair < n_pairs; pair++)
        {
            a = a * b;
            b = a * b;
        }
        out[i] = b;
    }
}

/* The first run loads the kernel and wakes the card. */
template <typename F> static kiln_status product_rate(Device *dev, double *rate, kiln_err *err)
{
    constexpr unsigned N_PAIRS = 500;
    const size_t n = (size_t)dev->n_sms * 60 * BLOCK_THREADS;
    F *out;
    double seconds = 0;
    KILN_TRY(
        device_carve(dev, &dev->workspace, err, [&](Carver *memory) { out = memory->take<F>(n); }));
    for (int run = 0; run < 2; run++) {
        launch(dev, products_kernel<F>, n, out, N_PAIRS, n);
        KILN_TRY(end_timed(dev, &seconds, err));
    }
    *rate = 2.0 * N_PAIRS * (double)n / seconds;
    return KILN_OK;
}

kiln_status card_product_rates(kiln_backend *be, double *fq, double *fr, kiln_err *err)
{
    Device *dev = &card_enter(be)->dev;
    KILN_TRY(product_rate<Fq>(dev, fq, err));
    return product_rate<Fr>(dev, fr, err);
}
