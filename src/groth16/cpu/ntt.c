/* Each level splits every block, a polynomial modulo x^m - t^2, into its remainders modulo
 * x^(m/2) - t and x^(m/2) + t. So a block has one twiddle t, and block k's is the same at every
 * level: the root of unity to the power of k's reversed bits. The values end in bit-reversed order.
 *
 * A pass does several levels on one tile at a time, and a tile fits in a core's cache. */
#include "groth16/cpu/ntt.h"

#include "base/parallel.h"
#include "base/util.h"

#include <stdlib.h>

#define LG_TILE 12       /* elements: 128 KiB */
#define STRIDED_LEVELS 6 /* in a pass whose tiles are scattered, so that their rows stay long */
#define GRAIN ((size_t)1 << 14)

typedef struct {
    kiln_fr *out;
    const kiln_fr *in;
    kiln_fr factor, ratio;
} scaling;

static void scale_range(void *context, size_t begin, size_t end)
{
    const scaling *s = context;
    bool constant = kiln_fr_equal(s->ratio, KILN_FR_ONE);
    kiln_fr factor = kiln_fr_mul(s->factor, kiln_fr_pow(s->ratio, begin));
    for (size_t i = begin; i < end; i++) {
        blst_fr_mul(&s->out[i], &s->in[i], &factor);
        if (!constant) blst_fr_mul(&factor, &factor, &s->ratio);
    }
}

/* out[i] = in[i] * factor * ratio^i */
static void scale(kiln_fr *out, const kiln_fr *in, size_t n, kiln_fr factor, kiln_fr ratio)
{
    kiln_parallel_for(n, GRAIN, scale_range, &(scaling){out, in, factor, ratio});
}

kiln_status kiln_cpu_ntt_init(kiln_cpu_ntt *ntt, unsigned lg_n, kiln_err *err)
{
    kiln_fr *twiddles = malloc(kiln_div_up((size_t)1 << lg_n, 2) * sizeof *twiddles);
    *ntt = (kiln_cpu_ntt){lg_n, twiddles};
    if (!twiddles) return kiln_fail(err, KILN_ENOMEM, "no memory to transform 2^%u values", lg_n);
    twiddles[0] = KILN_FR_ONE;
    for (unsigned lg_known = 0; lg_known + 1 < lg_n; lg_known++) {
        size_t known = (size_t)1 << lg_known;
        scale(twiddles + known, twiddles, known, kiln_fr_root_of_unity(lg_known + 2), KILN_FR_ONE);
    }
    return KILN_OK;
}

void kiln_cpu_ntt_release(kiln_cpu_ntt *ntt)
{
    free(ntt->twiddles);
    ntt->twiddles = nullptr;
}

/* At the start of a pass, each block is a matrix of 2^levels rows of `stride` elements. The pass
 * combines only elements of one column, and a tile is `width` adjacent columns. */
typedef struct {
    const kiln_fr *twiddles;
    kiln_fr *values;
    unsigned levels;
    size_t stride, width;
} pass;

static void transform_tile(void *context, size_t tile, size_t)
{
    const pass *p = context;
    size_t block = tile * p->width / p->stride, column = tile * p->width % p->stride;
    for (unsigned level = 0; level < p->levels; level++) {
        size_t half = p->stride << (p->levels - level - 1);
        for (size_t k = block << level; k < (block + 1) << level; k++) {
            kiln_fr *low = p->values + 2 * half * k + column;
            for (size_t row = 0; row < half; row += p->stride)
                for (size_t i = row; i < row + p->width; i++)
                    blst_fr_ct_bfly(low + i, low + half + i, &p->twiddles[k]);
        }
    }
}

typedef struct {
    kiln_fr *values;
    unsigned lg_n;
} permutation;

static void swap(kiln_fr *a, kiln_fr *b)
{
    kiln_fr held = *a;
    *a = *b;
    *b = held;
}

static size_t reverse_bits(uint64_t i, unsigned bits)
{
    i = __builtin_bswap64(i);
    i = (i & 0x0f0f0f0f0f0f0f0f) << 4 | (i >> 4 & 0x0f0f0f0f0f0f0f0f);
    i = (i & 0x3333333333333333) << 2 | (i >> 2 & 0x3333333333333333);
    i = (i & 0x5555555555555555) << 1 | (i >> 1 & 0x5555555555555555);
    return bits == 0 ? 0 : i >> (64 - bits);
}

static void reverse_index_bits(void *context, size_t begin, size_t end)
{
    const permutation *p = context;
    for (size_t i = begin; i < end; i++) {
        size_t j = reverse_bits(i, p->lg_n);
        if (i < j) swap(&p->values[i], &p->values[j]);
    }
}

static void negate_indices(void *context, size_t begin, size_t end)
{
    const permutation *p = context;
    for (size_t i = kiln_max(begin, 1); i < end; i++)
        swap(&p->values[i], &p->values[((size_t)1 << p->lg_n) - i]);
}

void kiln_cpu_ntt_forward(const kiln_cpu_ntt *ntt, kiln_fr *values)
{
    size_t n = (size_t)1 << ntt->lg_n;
    for (unsigned left = ntt->lg_n; left > 0;) {
        unsigned levels = left <= LG_TILE ? left : kiln_min(left - LG_TILE, STRIDED_LEVELS);
        left -= levels;
        pass p = {ntt->twiddles, values, levels, .stride = (size_t)1 << left,
                  .width = (size_t)1 << kiln_min(left, LG_TILE - levels)};
        kiln_parallel_for((n >> levels) / p.width, 1, transform_tile, &p);
    }
    kiln_parallel_for(n, GRAIN, reverse_index_bits, &(permutation){values, ntt->lg_n});
}

/* Evaluating at the inverse powers of the root is evaluating at its powers in the other order. */
void kiln_cpu_ntt_inverse(const kiln_cpu_ntt *ntt, kiln_fr *values, kiln_fr factor, kiln_fr ratio)
{
    size_t n = (size_t)1 << ntt->lg_n;
    kiln_cpu_ntt_forward(ntt, values);
    kiln_parallel_for(n / 2, GRAIN, negate_indices, &(permutation){values, ntt->lg_n});
    scale(values, values, n, kiln_fr_mul(factor, kiln_fr_inv(kiln_fr_from_u64(n))), ratio);
}
