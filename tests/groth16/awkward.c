#include "groth16/awkward.h"

#include "groth16/expect.h"
#include "r1cs/seeded.h"

static kiln_fr random_scalar(uint64_t *seed)
{
    uint64_t wide[8];
    for (size_t i = 0; i < 8; i++) wide[i] = seeded_u64(seed);
    blst_scalar reduced;
    blst_scalar_from_le_bytes(&reduced, (const uint8_t *)wide, sizeof wide);
    kiln_fr out;
    blst_fr_from_scalar(&out, &reduced);
    return out;
}

static kiln_fr edge_scalar(size_t i)
{
    kiln_fr edge = kiln_fr_pow(kiln_fr_from_u64(2), KILN_FR_BITS - 1 - i / 4 % KILN_FR_BITS);
    if (i & 1) edge = kiln_fr_sub(edge, KILN_FR_ONE);
    return i & 2 ? kiln_fr_neg(edge) : edge;
}

kiln_fr *awkward_scalars(scalar_case which, size_t n, uint64_t seed)
{
    const kiln_fr constants[N_SCALAR_CASES] = {[SCALARS_ONE] = KILN_FR_ONE,
                                               [SCALARS_EQUAL] = random_scalar(&seed),
                                               [SCALARS_MINUS_ONE] = kiln_fr_neg(KILN_FR_ONE)};
    kiln_fr *scalars = must_allocate(n, sizeof *scalars);
    for (size_t i = 0; i < n; i++)
        scalars[i] = which == SCALARS_RANDOM  ? random_scalar(&seed)
                     : which == SCALARS_EDGES ? edge_scalar(i)
                                              : constants[which];
    return scalars;
}

typedef struct {
    kiln_fr log;
    kiln_point point;
} known_point;

static known_point known(kiln_group group, kiln_fr log)
{
    return (known_point){log, plain_multiple(group, log)};
}

static void step(kiln_group group, known_point *sum, const known_point *by)
{
    sum->log = kiln_fr_add(sum->log, by->log);
    kiln_point_add(group, &sum->point, &by->point);
}

awkward_bases awkward_bases_make(kiln_group group, base_case which, size_t n, uint64_t seed)
{
    size_t size = kiln_affine_bytes(group);
    awkward_bases bases = {group, n, must_allocate(n, size), must_allocate(n, sizeof(kiln_fr))};
    kiln_fr unit = random_scalar(&seed), twice = kiln_fr_add(unit, unit);
    const known_point few[] = {known(group, unit), known(group, kiln_fr_neg(unit)),
                               known(group, twice), known(group, kiln_fr_neg(twice)),
                               known(group, KILN_FR_ZERO)};
    known_point walks[2] = {known(group, random_scalar(&seed))};
    walks[1] = known(group, kiln_fr_neg(walks[0].log));
    for (size_t i = 0; which != BASES_IDENTITY && i < n; i++) {
        const known_point *next = &few[which == BASES_MIXED ? seeded_u64(&seed) % 5 : 0];
        if (which == BASES_DISTINCT || which == BASES_CANCELLING) {
            size_t side = which == BASES_CANCELLING ? i % 2 : 0;
            step(group, &walks[side], &few[side]);
            next = &walks[side];
        }
        kiln_affine affine = kiln_point_to_affine(group, &next->point);
        memcpy((uint8_t *)bases.points + i * size, &affine, size);
        bases.logs[i] = next->log;
    }
    return bases;
}

void awkward_bases_release(awkward_bases *bases)
{
    free(bases->points);
    free(bases->logs);
}

kiln_point plain_multiple(kiln_group group, kiln_fr scalar)
{
    uint8_t bytes[KILN_FR_BYTES];
    kiln_fr_to_bytes(bytes, scalar);
    kiln_point out = {};
    if (group == KILN_G1)
        blst_p1_mult(&out.g1, blst_p1_generator(), bytes, KILN_FR_BITS);
    else
        blst_p2_mult(&out.g2, blst_p2_generator(), bytes, KILN_FR_BITS);
    return out;
}

kiln_point plain_msm(const awkward_bases *bases, const kiln_fr *scalars)
{
    kiln_fr log = KILN_FR_ZERO;
    for (size_t i = 0; i < bases->n; i++)
        log = kiln_fr_add(log, kiln_fr_mul(scalars[i], bases->logs[i]));
    return plain_multiple(bases->group, log);
}

kiln_fr plain_evaluate(const kiln_fr *coefficients, size_t n, kiln_fr x)
{
    kiln_fr value = KILN_FR_ZERO;
    while (n-- > 0) value = kiln_fr_add(kiln_fr_mul(value, x), coefficients[n]);
    return value;
}

bool plain_equal(kiln_group group, const void *jacobian, const kiln_point *point)
{
    return group == KILN_G1 ? blst_p1_is_equal(jacobian, &point->g1)
                            : blst_p2_is_equal(jacobian, &point->g2);
}
