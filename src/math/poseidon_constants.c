/* Derives Poseidon's keys and matrices, then rearranges them so that partial rounds are cheap. */
#include "math/poseidon.h"

#include "base/util.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#define WIDTH KILN_POSEIDON_MAX_WIDTH
#define EDGE KILN_POSEIDON_EDGE_ROUNDS

typedef struct {
    kiln_fr at[WIDTH][WIDTH];
} matrix;

typedef struct {
    kiln_poseidon_constants constants;
    matrix mds;
    matrix entry; /* of the last full round before the partial ones */
    atomic_bool ready;
} instance;

/* The Grain shift register: 80 bits, the oldest in bit 0. */
typedef unsigned __int128 grain;

static void grain_feed(grain *g, unsigned value, unsigned n_bits)
{
    while (n_bits--) *g = *g >> 1 | (grain)(value >> n_bits & 1) << 79;
}

static unsigned grain_clock(grain *g)
{
    uint64_t s = (uint64_t)*g;
    unsigned bit = (s ^ s >> 13 ^ s >> 23 ^ s >> 38 ^ s >> 51 ^ s >> 62) & 1;
    grain_feed(g, bit, 1);
    return bit;
}

static grain grain_seed(unsigned width, unsigned n_partial)
{
    grain g = 0;
    grain_feed(&g, 1, 2); /* a prime field */
    grain_feed(&g, 1, 4); /* Filecoin's code for the fifth power */
    grain_feed(&g, KILN_FR_BITS, 12);
    grain_feed(&g, width, 12);
    grain_feed(&g, 2 * EDGE, 10);
    grain_feed(&g, n_partial, 10);
    grain_feed(&g, ~0U, 30);
    for (unsigned i = 0; i < 160; i++) grain_clock(&g);
    return g;
}

/* Bits come in pairs, and the first says whether the second counts. Numbers come high bit first,
 * and those outside the field are skipped. */
static kiln_fr grain_element(grain *g)
{
    for (;;) {
        uint8_t bytes[KILN_FR_BYTES] = {};
        for (unsigned left = KILN_FR_BITS; left > 0;) {
            unsigned counts = grain_clock(g), bit = grain_clock(g);
            if (!counts) continue;
            left--;
            bytes[left / 8] |= bit << left % 8;
        }
        kiln_fr element;
        if (kiln_fr_from_bytes(&element, bytes)) return element;
    }
}

static matrix identity(void)
{
    matrix m = {};
    for (unsigned i = 0; i < WIDTH; i++) m.at[i][i] = KILN_FR_ONE;
    return m;
}

static matrix multiply(const matrix *a, const matrix *b, unsigned n)
{
    matrix m = {};
    for (unsigned i = 0; i < n; i++)
        for (unsigned j = 0; j < n; j++)
            for (unsigned k = 0; k < n; k++)
                m.at[i][j] = kiln_fr_add(m.at[i][j], kiln_fr_mul(a->at[i][k], b->at[k][j]));
    return m;
}

/* Gauss-Jordan elimination. No minor of a Cauchy matrix is zero, so no pivot is. */
static matrix invert(matrix m, unsigned n)
{
    matrix inverse = identity();
    for (unsigned p = 0; p < n; p++) {
        kiln_fr scale = kiln_fr_inv(m.at[p][p]);
        for (unsigned j = 0; j < n; j++) {
            m.at[p][j] = kiln_fr_mul(m.at[p][j], scale);
            inverse.at[p][j] = kiln_fr_mul(inverse.at[p][j], scale);
        }
        for (unsigned i = 0; i < n; i++) {
            if (i == p) continue;
            kiln_fr factor = m.at[i][p];
            for (unsigned j = 0; j < n; j++) {
                m.at[i][j] = kiln_fr_sub(m.at[i][j], kiln_fr_mul(factor, m.at[p][j]));
                inverse.at[i][j] =
                    kiln_fr_sub(inverse.at[i][j], kiln_fr_mul(factor, inverse.at[p][j]));
            }
        }
    }
    return inverse;
}

static void transform(kiln_fr *vector, const matrix *m, unsigned n)
{
    kiln_fr old[WIDTH];
    memcpy(old, vector, n * sizeof *old);
    for (unsigned i = 0; i < n; i++) vector[i] = kiln_fr_dot(m->at[i], old, n);
}

/* A partial round's matrix is a sparse one times one that leaves element 0 alone. That second
 * factor commutes with the S-box, so it joins the round before, and so on back to a full round.
 * With H the MDS matrix less its first row and column, the k-th partial round from the end is left
 * with the first row times H^-k, and H^(k-1) times the first column. H is symmetric. */
static void derive_matrices(instance *in)
{
    kiln_poseidon_constants *c = &in->constants;
    matrix inner = identity();
    for (unsigned i = 0; i < c->width; i++)
        for (unsigned j = 0; j < c->width; j++) {
            in->mds.at[i][j] = kiln_fr_inv(kiln_fr_from_u64(i + j + c->width));
            if (i > 0 && j > 0) inner.at[i][j] = in->mds.at[i][j];
        }
    matrix inner_inverse = invert(inner, c->width);

    in->entry = in->mds;
    const kiln_fr *row = in->mds.at[0];
    for (unsigned k = c->n_rounds - EDGE; k-- > EDGE;) {
        kiln_poseidon_round *r = &c->rounds[k];
        memcpy(r->row, row, sizeof r->row);
        transform(r->row, &inner_inverse, c->width);
        row = r->row;
        for (unsigned i = 0; i < c->width; i++) r->column[i] = in->entry.at[i][0];
        in->entry = multiply(&inner, &in->entry, c->width);
    }

    const matrix *mds = &in->mds, *entry = &in->entry;
    for (unsigned k = 0; k < EDGE; k++) {
        c->rounds[k].matrix = (k == EDGE - 1 ? entry : mds)->at;
        c->rounds[c->n_rounds - 1 - k].matrix = mds->at;
    }
}

/* The plain permutation adds keys before each round's S-boxes. Each set moves back through the
 * matrix of the round before. A partial round keeps element 0's part and passes on the rest. */
static void derive_keys(instance *in)
{
    kiln_poseidon_constants *c = &in->constants;
    grain g = grain_seed(c->width, c->n_rounds - 2 * EDGE);
    for (unsigned i = 0; i < c->width; i++) c->start[i] = grain_element(&g);
    for (unsigned k = 0; k + 1 < c->n_rounds; k++)
        for (unsigned i = 0; i < c->width; i++) c->rounds[k].keys[i] = grain_element(&g);

    matrix inverse = invert(in->mds, c->width);
    kiln_fr passed[WIDTH] = {};
    for (unsigned k = c->n_rounds; k-- > 0;) {
        kiln_poseidon_round *r = &c->rounds[k];
        for (unsigned i = 0; i < c->width; i++) r->keys[i] = kiln_fr_add(r->keys[i], passed[i]);
        transform(r->keys, &inverse, c->width);
        for (unsigned i = 1; i < c->width; i++) {
            passed[i] = r->matrix ? KILN_FR_ZERO : r->keys[i];
            r->keys[i] = kiln_fr_sub(r->keys[i], passed[i]);
        }
    }
}

static void derive(instance *in, unsigned arity, unsigned n_partial)
{
    kiln_poseidon_constants *c = &in->constants;
    c->width = arity + 1;
    c->n_rounds = 2 * EDGE + n_partial;
    derive_matrices(in);
    derive_keys(in);
}

const kiln_poseidon_constants *kiln_poseidon_constants_of(unsigned arity)
{
    static const struct {
        unsigned arity, n_partial;
    } sizes[] = {{2, 55}, {4, 56}, {8, 57}, {11, 57}};
    static instance instances[KILN_COUNT(sizes)];
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    size_t i = 0;
    while (i < KILN_COUNT(sizes) && sizes[i].arity != arity) i++;
    assert(i < KILN_COUNT(sizes));
    instance *in = &instances[i];
    if (!in->ready) {
        pthread_mutex_lock(&lock);
        if (!in->ready) derive(in, arity, sizes[i].n_partial);
        in->ready = true;
        pthread_mutex_unlock(&lock);
    }
    return &in->constants;
}
