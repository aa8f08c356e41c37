/* Times both ways to add up a list on this card. Affine additions take fewer products but four
 * times the memory traffic, so they win only where memory is fast. */
#include "groth16/cuda/card.cuh"

#include <initializer_list>

constexpr uint32_t POINTS_PER_SM = 1 << 15;

/* The time of an addition does not depend on its points being on the curve. */
template <typename F> __global__ void noise_kernel(F *out, size_t n)
{
    FOR_EACH (i, n) {
        F value;
        uint64_t state = i;
        for (uint32_t &limb : value.v) {
            state = (state ^ state >> 29 ^ 1) * UINT64_C(0x9e3779b97f4a7c15);
            limb = (uint32_t)(state >> 32);
        }
        value.v[F::N - 1] %= F::modulus().v[F::N - 1];
        out[i] = value;
    }
}

/* A list that meets full buckets, as all but an MSM's first do. */
static kiln_status time_list(Device *dev, double *seconds, Block *block, bool affine, kiln_err *err)
{
    const uint32_t n = dev->n_sms * POINTS_PER_SM;
    const Windows windows = msm_windows(KILN_G1, n, 1);
    Fr *scalars;
    Fq *coordinates;
    Buckets buckets;
    Entries entries;
    KILN_TRY(device_carve(dev, block, err, [&](Carver *memory) {
        scalars = memory->take<Fr>(n);
        coordinates = memory->take<Fq>((size_t)2 * n);
        buckets = buckets_carve(memory, KILN_G1, windows.n_sets(), windows.lg_set, affine);
        entries = entries_carve(dev, memory, n * windows.count, buckets);
    }));
    launch(dev, noise_kernel<Fr>, n, scalars, (size_t)n);
    launch(dev, noise_kernel<Fq>, n, coordinates, (size_t)2 * n);
    buckets_clear(dev, buckets);
    for (double *timed : {static_cast<double *>(nullptr), seconds}) {
        buckets_add(dev, buckets, msm_list(dev, buckets, windows, entries, scalars, n, n),
                    coordinates);
        KILN_TRY(device_end_step(dev, timed, nullptr, err));
    }
    device_wait(dev);
    return device_status(dev, err);
}

void card_calibrate(Card *card)
{
    Device *dev = &card->dev;
    if (!dev->tuning.calibrates) return;
    dev->tuning.calibrates = false;
    double affine_s = 0, projective_s = 0;
    Block block = {};
    kiln_err err;
    /* A card with no room for the trial has none for affine additions either. */
    if (time_list(dev, &affine_s, &block, true, &err) != KILN_OK ||
        time_list(dev, &projective_s, &block, false, &err) != KILN_OK || projective_s < affine_s)
        dev->tuning.affine_entries = UINT32_MAX;
    device_free(dev, &block);
}
