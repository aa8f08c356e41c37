/* kiln bench kernels: times the MSMs and the transforms alone, and checks every result. */
#include "cli/cli.h"

#include "base/parallel.h"
#include "base/util.h"

#include <math.h>
#include <openssl/rand.h>
#include <stdlib.h>

#define GRAIN (1 << 14)
#define GENERATED_AT_ONCE (1 << 22)
#define MAX_RUNS 99

typedef struct {
    kiln_optional lg_n;
    uint32_t runs;
} arguments;

static const kiln_option OPTIONS[] = {
    {KILN_OPTION("lg", "N", kiln_parse_optional, arguments, lg_n,
                 "time 2^N elements (default: 16, 18 and 20, and on a card 22 and 24)")},
    {KILN_OPTION("runs", "N", kiln_parse_count, arguments, runs,
                 "give the median of N runs (default 3)")},
    {},
};

typedef struct {
    kiln_backend *be;
    uint32_t runs;
    double fq_rate, fr_rate; /* products a second, or 0 if the back end cannot say */
    unsigned lg_n;
    size_t n;
    kiln_fr *scalars, *others; /* random; the bases' logarithms, or a transform's values */
    kiln_group group;
    uint8_t *bases;
    kiln_fr point;    /* where to evaluate the scalars as a polynomial */
    kiln_fr *partial; /* a sum for each range of GRAIN elements */
} bench;

static void draw_range(void *values, size_t begin, size_t end)
{
    kiln_fr *x = values;
    if (RAND_bytes((uint8_t *)(x + begin), (int)((end - begin) * sizeof *x)) != 1) abort();
    /* Any number below 2^254 is some element's Montgomery form, and the elements are uniform. */
    for (size_t i = begin; i < end; i++) x[i].l[3] >>= 2;
}

static void decode_range(void *context, size_t begin, size_t end)
{
    const bench *b = context;
    for (size_t i = begin; i < end; i++) {
        uint8_t *point = b->bases + i * kiln_affine_bytes(b->group);
        (void)kiln_affine_decode(b->group, point, point); /* a bad point makes the sum wrong */
    }
}

static void dot_range(void *context, size_t begin, size_t end)
{
    const bench *b = context;
    kiln_fr sum = KILN_FR_ZERO;
    for (size_t i = begin; i < end; i++)
        sum = kiln_fr_add(sum, kiln_fr_mul(b->scalars[i], b->others[i]));
    b->partial[begin / GRAIN] = sum;
}

static void evaluate_range(void *context, size_t begin, size_t end)
{
    const bench *b = context;
    kiln_fr sum = KILN_FR_ZERO;
    for (size_t i = end; i-- > begin;) sum = kiln_fr_add(kiln_fr_mul(sum, b->point), b->scalars[i]);
    b->partial[begin / GRAIN] = kiln_fr_mul(sum, kiln_fr_pow(b->point, begin));
}

static kiln_fr sum_of_ranges(bench *b, kiln_range_fn *fn)
{
    kiln_parallel_for(b->n, GRAIN, fn, b);
    kiln_fr sum = KILN_FR_ZERO;
    for (size_t i = 0; i < kiln_div_up(b->n, GRAIN); i++) sum = kiln_fr_add(sum, b->partial[i]);
    return sum;
}

/* The time of the products alone, at six for each affine addition with the best width of window.
 * One in G2 is three of G1's. */
static double msm_ceiling_s(const bench *b)
{
    double least = INFINITY;
    for (unsigned bits = 1; bits < 32; bits++)
        least = fmin(least, (double)KILN_FR_BITS / bits * ((double)b->n + ldexp(1, (int)bits)));
    return least * (b->group == KILN_G1 ? 6 : 18) / b->fq_rate;
}

static kiln_status report(const bench *b, const char *name, double *seconds, double ceiling_s,
                          bool right, kiln_err *err)
{
    if (!right)
        return kiln_fail(err, KILN_EDEVICE, "%s of 2^%u elements gave a wrong result", name,
                         b->lg_n);
    kiln_cli_sort_times(seconds, b->runs);
    double median = seconds[b->runs / 2];
    printf("%-12s 2^%-3u %11.3f ms %9.1f M/s", name, b->lg_n, median * 1e3,
           (double)b->n / median * 1e-6);
    if (b->fq_rate > 0) printf(" %4.0f%% of the ceiling", 100 * ceiling_s / median);
    putchar('\n');
    fflush(stdout);
    return KILN_OK;
}

/* The bases are known multiples of the generator, so the sum is one too. */
static kiln_status time_msm(bench *b, kiln_group group, kiln_err *err)
{
    const kiln_backend_ops *ops = b->be->ops;
    size_t size = kiln_affine_bytes(group);
    b->group = group;
    for (size_t i = 0; i < b->n; i += GENERATED_AT_ONCE)
        KILN_TRY(ops->multiply_generator(b->be, b->bases + i * size, group, b->others + i,
                                         kiln_min(GENERATED_AT_ONCE, b->n - i), err));
    kiln_parallel_for(b->n, GRAIN, decode_range, b);

    kiln_point want = kiln_point_generator(group), got;
    kiln_point_multiply(group, &want, sum_of_ranges(b, dot_range), KILN_FR_BITS);

    double seconds[MAX_RUNS];
    bool right = true;
    for (uint32_t run = 0; run < b->runs; run++) {
        KILN_TRY(ops->msm(b->be, &got, &seconds[run], group, b->bases, b->scalars, b->n, err));
        right &= group == KILN_G1 ? blst_p1_is_equal(&got.g1, &want.g1)
                                  : blst_p2_is_equal(&got.g2, &want.g2);
    }
    return report(b, group == KILN_G1 ? "G1 MSM" : "G2 MSM", seconds, msm_ceiling_s(b), right, err);
}

/* One value is checked by Horner's rule, and the inverse must give every coefficient back. */
static kiln_status time_ntt(bench *b, kiln_err *err)
{
    size_t place = b->others[0].l[0] % b->n;
    b->point = kiln_fr_pow(kiln_fr_root_of_unity(b->lg_n), place);
    kiln_fr value = sum_of_ranges(b, evaluate_range);
    memcpy(b->others, b->scalars, b->n * sizeof(kiln_fr));
    double forward[MAX_RUNS], inverse[MAX_RUNS];
    bool right = true;
    for (uint32_t run = 0; run < b->runs; run++) {
        KILN_TRY(b->be->ops->ntt(b->be, b->others, &forward[run], b->lg_n, false, err));
        right &= kiln_fr_equal(b->others[place], value);
        KILN_TRY(b->be->ops->ntt(b->be, b->others, &inverse[run], b->lg_n, true, err));
    }
    const double ceiling_s = (double)b->n * b->lg_n / 2 / b->fr_rate;
    KILN_TRY(report(b, "NTT", forward, ceiling_s, right, err));
    right = memcmp(b->others, b->scalars, b->n * sizeof(kiln_fr)) == 0;
    return report(b, "inverse NTT", inverse, ceiling_s, right, err);
}

static kiln_status time_size(bench b, unsigned lg_n, kiln_err *err)
{
    /* No circuit has more than about 2^25 points in G2. */
    bool with_g2 = lg_n <= 25;
    b.lg_n = lg_n;
    b.n = (size_t)1 << lg_n;
    b.scalars = malloc(b.n * sizeof(kiln_fr));
    b.others = malloc(b.n * sizeof(kiln_fr));
    b.bases = malloc(b.n * kiln_affine_bytes(with_g2 ? KILN_G2 : KILN_G1));
    b.partial = malloc(kiln_div_up(b.n, GRAIN) * sizeof(kiln_fr));
    kiln_status st = KILN_OK;
    if (!b.scalars || !b.others || !b.bases || !b.partial) {
        st = kiln_fail(err, KILN_ENOMEM, "no memory for 2^%u points and scalars", lg_n);
        goto done;
    }
    kiln_parallel_for(b.n, GRAIN, draw_range, b.scalars);
    kiln_parallel_for(b.n, GRAIN, draw_range, b.others);
    st = time_msm(&b, KILN_G1, err);
    if (st == KILN_OK && with_g2) st = time_msm(&b, KILN_G2, err);
    if (st == KILN_OK) st = time_ntt(&b, err);
done:
    free(b.scalars);
    free(b.others);
    free(b.bases);
    free(b.partial);
    return st;
}

int kiln_cmd_bench_kernels(int argc, char **argv)
{
    arguments args = {.runs = 3};
    kiln_backend_args backend = {};
    const kiln_usage usage = {
        "bench kernels",
        "[OPTIONS]",
        "Times multi-scalar multiplications and transforms on fresh random inputs, and\n"
        "checks each result. Copies to and from a card are not timed.",
        {{OPTIONS, &args}, {kiln_backend_arg_options, &backend}},
    };
    kiln_cli_parse(&usage, argc, argv);
    if (args.lg_n.value > 27) kiln_cli_usage_error(usage.command, "--lg is at most 27");
    if (args.runs > MAX_RUNS) kiln_cli_usage_error(usage.command, "--runs is at most %d", MAX_RUNS);

    kiln_err err;
    kiln_backend *be;
    kiln_status st = kiln_cli_backend_open(&be, &backend, &err);
    if (st != KILN_OK) return kiln_cli_finish(st, &err);
    bench b = {.be = be, .runs = args.runs};
    if (be->ops->product_rates) st = be->ops->product_rates(be, &b.fq_rate, &b.fr_rate, &err);
    fputs(be->name, stdout);
    if (b.fq_rate > 0)
        printf(": %.1f G products/s in Fq, %.1f in Fr", b.fq_rate / 1e9, b.fr_rate / 1e9);
    putchar('\n');
    unsigned first = 16, last = be->is_card ? 24 : 20;
    if (args.lg_n.given) first = last = (unsigned)args.lg_n.value;
    for (unsigned lg_n = first; lg_n <= last && st == KILN_OK; lg_n += 2)
        st = time_size(b, lg_n, &err);
    be->ops->close(be);
    return kiln_cli_finish(st, &err);
}
