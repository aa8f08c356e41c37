/* Short scalars get an MSM of their own, with few windows. A long scalar that equals the long one
 * before it costs one addition: their bases are added first. */
#include "math/sparse_msm.h"

#include "base/parallel.h"
#include "math/msm.h"

#include <stdlib.h>

#define SHORT_BITS 32
#define FEW_TERMS 3 /* which cost less one by one than in an MSM */

typedef struct {
    kiln_group group;
    unsigned bits; /* that any of the scalars has */
    size_t n;
    uint8_t *bases;
    kiln_fr *scalars;
    kiln_point sum;
    kiln_status status;
    kiln_err err;
} terms;

enum { SHORT, LONG, N_LISTS };

static bool open_terms(terms *t, kiln_group group, unsigned bits, size_t capacity)
{
    *t = (terms){.group = group,
                 .bits = bits,
                 .bases = malloc(capacity * kiln_affine_bytes(group)),
                 .scalars = malloc(capacity * sizeof *t->scalars)};
    return t->bases && t->scalars;
}

static void append(terms *t, const void *base, kiln_fr scalar)
{
    size_t size = kiln_affine_bytes(t->group);
    memcpy(t->bases + t->n * size, base, size);
    t->scalars[t->n++] = scalar;
}

static bool is_short(kiln_fr scalar)
{
    uint64_t limbs[4];
    blst_uint64_from_fr(limbs, &scalar);
    return (limbs[0] >> SHORT_BITS | limbs[1] | limbs[2] | limbs[3]) == 0;
}

/* Makes one term of each run of equal scalars. */
static void merge_runs(terms *t)
{
    size_t n = t->n;
    t->n = 0;
    for (size_t first = 0, end; first < n; first = end) {
        kiln_affine base;
        memcpy(&base, kiln_affine_at(t->group, t->bases, first), kiln_affine_bytes(t->group));
        kiln_point sum = {};
        for (end = first + 1; end < n && kiln_fr_equal(t->scalars[end], t->scalars[first]); end++)
            kiln_point_add_affine(t->group, &sum, kiln_affine_at(t->group, t->bases, end));
        if (end > first + 1) {
            kiln_point_add_affine(t->group, &sum, &base);
            base = kiln_point_to_affine(t->group, &sum);
        }
        append(t, &base, t->scalars[first]);
    }
}

static void sum_one_by_one(terms *t)
{
    for (size_t i = 0; i < t->n; i++) {
        kiln_point product = {};
        kiln_point_add_affine(t->group, &product, kiln_affine_at(t->group, t->bases, i));
        kiln_point_multiply(t->group, &product, t->scalars[i], t->bits);
        kiln_point_add(t->group, &t->sum, &product);
    }
}

static void sum_list(void *lists, size_t index, size_t)
{
    terms *t = (terms *)lists + index;
    if (index == LONG) merge_runs(t);
    if (t->n <= FEW_TERMS)
        sum_one_by_one(t);
    else
        t->status =
            kiln_msm_sum_short(t->group, &t->sum, t->bases, t->scalars, t->bits, t->n, &t->err);
}

static kiln_status sum_lists(terms *lists, kiln_point *sum, const void *bases,
                             const kiln_fr *scalars, size_t n, kiln_err *err)
{
    kiln_group group = lists->group;
    for (size_t i = 0; i < n; i++)
        append(&lists[is_short(scalars[i]) ? SHORT : LONG], kiln_affine_at(group, bases, i),
               scalars[i]);
    kiln_parallel_for(N_LISTS, 1, sum_list, lists);
    for (const terms *t = lists; t < lists + N_LISTS; t++) {
        if (t->status != KILN_OK) return kiln_fail(err, t->status, "%s", t->err.message);
        kiln_point_add(group, sum, &t->sum);
    }
    return KILN_OK;
}

kiln_status kiln_sparse_msm_sum(kiln_group group, kiln_point *sum, const void *bases,
                                const kiln_fr *scalars, size_t n, kiln_err *err)
{
    if (n == 0) return KILN_OK;
    terms lists[N_LISTS];
    bool has_memory = open_terms(&lists[SHORT], group, SHORT_BITS, n);
    has_memory &= open_terms(&lists[LONG], group, KILN_FR_BITS, n);
    kiln_status st = has_memory ? sum_lists(lists, sum, bases, scalars, n, err)
                                : kiln_fail(err, KILN_ENOMEM, "no memory to sum %zu points", n);
    for (terms *t = lists; t < lists + N_LISTS; t++) {
        free(t->bases);
        free(t->scalars);
    }
    return st;
}
