#include "groth16/cuda/roots.cuh"

constexpr uint32_t N_ROUNDS = 8 << LG_RADIX, N_PASS = 1 << 2 * LG_RADIX;

Roots roots_carve(Carver *memory)
{
    auto twiddles = [&] {
        return Twiddles{memory->take<Fr>(N_ROUNDS), memory->take<Fr>(N_PASS),
                        memory->take<Fr>(N_PASS)};
    };
    return {memory->take<Fr>(1 << LG_LOW), memory->take<Fr>(1 << (LG_ORDER - LG_LOW)), twiddles(),
            twiddles(), memory->take<ByteTable<FrModulus>>(N_EIGHTH_FACTORS)};
}

/* out[i] = base^i for i < n. */
__global__ static void powers_kernel(Fr *out, Fr base, uint32_t n)
{
    FOR_EACH (i, n) {
        Fr power = Fr::one(), square = base;
        for (size_t e = i; e; e >>= 1, square = sqr(square))
            if (e & 1) power = power * square;
        out[i] = power;
    }
}

/* out[i] = out[i % 2^lg_done] * base^(i - i % 2^lg_done), where `step` holds those powers. */
__global__ static void extend_kernel(Fr *out, const Fr *step, unsigned lg_done, uint32_t n)
{
    FOR_EACH (i, n)
        if (i >> lg_done) out[i] = out[i % (1U << lg_done)] * step[i >> lg_done];
}

/* `sign` is 1 or -1. */
__global__ static void twiddles_kernel(Twiddles out, Roots roots, uint32_t sign)
{
    FOR_EACH (i, N_PASS) {
        const uint32_t high = (uint32_t)i >> LG_RADIX, low = low_bits((uint32_t)i, LG_RADIX);
        const uint32_t e = sign * high * reversed(low, LG_RADIX);
        out.coarse[i] = root_power(roots, e, 2 * LG_RADIX);
        out.fine[i] = root_power(roots, e, 3 * LG_RADIX);
        unsigned level = 0;
        while (low >> (level + 1)) level++;
        if (i < N_ROUNDS)
            out.rounds[i] =
                root_power(roots, sign * low_bits(low, level) * reversed(high, 3), level + 3);
    }
}

static void fill_eighths(Device *dev, ByteTable<FrModulus> *out)
{
    const kiln_fr w = kiln_fr_root_of_unity(3), w2 = kiln_fr_mul(w, w), w3 = kiln_fr_mul(w2, w);
    const kiln_fr half = kiln_fr_inv(kiln_fr_from_u64(2));
    const kiln_fr factors[N_EIGHTH_FACTORS] = {w2, kiln_fr_mul(kiln_fr_sub(w, w3), half),
                                               kiln_fr_mul(kiln_fr_add(w, w3), half)};
    for (kiln_fr factor : factors) {
        /* apply_table() divides by 2^32, and a table takes its factor out of Montgomery form. */
        factor = kiln_fr_mul(factor, kiln_fr_from_u64(UINT64_C(1) << 32));
        const ByteTable<FrModulus> table(fr_on_card(factor).v, Fr::N);
        device_copy(dev, out++, &table, sizeof table);
        device_wait(dev);
    }
}

void roots_fill(Device *dev, const Roots &roots)
{
    auto powers = [&](Fr *out, unsigned lg_order, uint32_t n) {
        launch(dev, powers_kernel, n, out, fr_on_card(kiln_fr_root_of_unity(lg_order)), n);
    };
    constexpr unsigned lg_high = LG_ORDER - LG_LOW, lg_fine = lg_high - LG_LOW;
    powers(roots.low, LG_LOW, 1 << LG_LOW); /* for now, the steps of `high` */
    powers(roots.high, lg_high, 1 << lg_fine);
    launch(dev, extend_kernel, 1 << lg_high, roots.high, roots.low, lg_fine, 1U << lg_high);
    powers(roots.low, LG_ORDER, 1 << LG_LOW);
    launch(dev, twiddles_kernel, N_PASS, roots.forward, roots, 1U);
    launch(dev, twiddles_kernel, N_PASS, roots.inverse, roots, -1U);
    fill_eighths(dev, roots.eighths);
}
