/* A template's matrices are transposed once, and then serve a few copies at a time. Segments go
 * from last to first, so that a variable's uses through imports are known when its turn comes. */
#include "groth16/qap.h"

#include "base/parallel.h"
#include "base/util.h"
#include "r1cs/density.h"

#include <pthread.h>
#include <stdlib.h>

#define LAGRANGE_GRAIN 2048 /* rows that share an inversion */
#define COLUMN_GRAIN 1024
#define LONG_COLUMN 65536 /* terms beyond which threads share a column, as the constant's is */

typedef struct {
    uint32_t row, coeff;
} entry;

/* The entries of wire w are entries[starts[w]] up to entries[starts[w + 1]]. */
typedef struct {
    uint32_t *starts;
    entry *entries;
} columns;

typedef struct {
    const kiln_circuit *circuit;
    kiln_fr tau, root_inverse, z_over_n;
    const kiln_fr *given[3]; /* by matrix and row; if B has none, the Lagrange polynomials serve */
    size_t max_run;
    kiln_qap_sink *sink;
    void *context;

    /* What the segments done so far have added to the inputs and to imported private variables. */
    kiln_density imported;
    kiln_fr *carried[3]; /* [input], then [n_inputs + rank among the imported] */

    /* The work in hand: a few copies of a segment. */
    const kiln_segment *segment;
    columns transposed[3];
    size_t first_row;
    kiln_fr *lagrange; /* [row - first_row] */

    /* A run: item i is wires[(first_item + i) % n_wires], and copies follow each other. */
    const kiln_wire *wires;
    size_t n_wires, first_item;
    kiln_fr *run[3];
} evaluator;

static kiln_status no_memory(kiln_err *err)
{
    return kiln_fail(err, KILN_ENOMEM, "no memory to evaluate the circuit's polynomials");
}

/* Row i's polynomial at tau is (tau^n - 1) / n, divided by tau / root^i - 1. */
static void lagrange_range(void *context, size_t begin, size_t end)
{
    const evaluator *e = context;
    kiln_fr divisors[LAGRANGE_GRAIN], product = KILN_FR_ONE;
    kiln_fr ratio = kiln_fr_mul(e->tau, kiln_fr_pow(e->root_inverse, e->first_row + begin));
    for (size_t i = begin; i < end; i++) {
        e->lagrange[i] = product;
        blst_fr_sub(&divisors[i - begin], &ratio, &KILN_FR_ONE);
        blst_fr_mul(&product, &product, &divisors[i - begin]);
        blst_fr_mul(&ratio, &ratio, &e->root_inverse);
    }
    kiln_fr quotient = kiln_fr_mul(e->z_over_n, kiln_fr_inv(product));
    for (size_t i = end; i-- > begin;) {
        blst_fr_mul(&e->lagrange[i], &e->lagrange[i], &quotient);
        blst_fr_mul(&quotient, &quotient, &divisors[i - begin]);
    }
}

static void compute_lagrange(evaluator *e, kiln_fr *out, size_t first_row, size_t n)
{
    e->lagrange = out;
    e->first_row = first_row;
    if (!e->given[KILN_B]) kiln_parallel_for(n, LAGRANGE_GRAIN, lagrange_range, e);
}

/* A counting sort by wire, into arrays whose `starts` is zeroed and has two spare places. */
static void transpose(void *context, size_t m, size_t)
{
    const evaluator *e = context;
    const kiln_segment *s = e->segment;
    const kiln_matrix *matrix = &s->matrix[m];
    uint32_t *starts = e->transposed[m].starts;
    for (size_t t = 0; t < matrix->starts[s->n_rows]; t++) starts[matrix->terms[t].wire + 2]++;
    for (size_t w = 2; w < kiln_segment_wires(s) + 2; w++) starts[w] += starts[w - 1];
    for (uint32_t row = 0; row < s->n_rows; row++) {
        for (size_t t = matrix->starts[row]; t < matrix->starts[row + 1]; t++) {
            kiln_term term = matrix->terms[t];
            e->transposed[m].entries[starts[term.wire + 1]++] = (entry){row, term.coeff};
        }
    }
}

typedef struct {
    const entry *entries;
    const kiln_fr *coeffs, *lagrange;
    kiln_fr sum;
    pthread_mutex_t *lock;
} dot_product;

static kiln_fr dot(const dot_product *d, size_t begin, size_t end)
{
    kiln_fr sum = KILN_FR_ZERO, product;
    for (const entry *t = d->entries + begin; t < d->entries + end; t++) {
        const kiln_fr *term = &d->lagrange[t->row];
        if (t->coeff != 0) {
            blst_fr_mul(&product, term, &d->coeffs[t->coeff]);
            term = &product;
        }
        blst_fr_add(&sum, &sum, term);
    }
    return sum;
}

static void dot_range(void *context, size_t begin, size_t end)
{
    dot_product *d = context;
    kiln_fr part = dot(d, begin, end);
    pthread_mutex_lock(d->lock);
    d->sum = kiln_fr_add(d->sum, part);
    pthread_mutex_unlock(d->lock);
}

static kiln_fr evaluate_column(const evaluator *e, int m, kiln_wire wire, const kiln_fr *lagrange)
{
    const columns *c = &e->transposed[m];
    size_t n = c->starts[wire + 1] - c->starts[wire];
    dot_product d = {.entries = c->entries + c->starts[wire],
                     .coeffs = e->circuit->coeffs,
                     .lagrange = lagrange};
    if (n <= LONG_COLUMN) return dot(&d, 0, n);
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    d.lock = &lock;
    kiln_parallel_for(n, LONG_COLUMN, dot_range, &d);
    return d.sum;
}

static void evaluate_items(void *context, size_t begin, size_t end)
{
    const evaluator *e = context;
    for (size_t i = begin; i < end; i++) {
        size_t item = e->first_item + i;
        const size_t row = item / e->n_wires * e->segment->n_rows;
        for (int m = KILN_A; m <= KILN_C; m++) {
            const kiln_fr *weights = e->given[m] ? e->given[m] + e->first_row : e->lagrange;
            e->run[m][i] = e->given[KILN_B] && !e->given[m]
                               ? KILN_FR_ZERO
                               : evaluate_column(e, m, e->wires[item % e->n_wires], weights + row);
        }
    }
}

/* Evaluates the next run of `wires` in `n_copies` copies, and returns its length: 0 at the end. */
static size_t evaluate_run(evaluator *e, const kiln_wire *wires, size_t n_wires, size_t n_copies,
                           size_t first_item)
{
    size_t n = kiln_min(n_wires * n_copies - first_item, e->max_run);
    e->wires = wires;
    e->n_wires = n_wires;
    e->first_item = first_item;
    /* The few wires that are not private variables can have very long columns. */
    size_t grain = kiln_min(COLUMN_GRAIN, n / (16 * (size_t)kiln_parallel_threads()) + 1);
    kiln_parallel_for(n, grain, evaluate_items, e);
    return n;
}

static size_t carried_index(const evaluator *e, kiln_var var)
{
    if (!(var & KILN_VAR_AUX)) return var;
    return e->circuit->n_inputs + kiln_density_rank(&e->imported, var & ~KILN_VAR_AUX);
}

/* Adds the values of `wires` to what is carried. Item i of the copies in hand is the variable
 * vars[i], or without `vars`, first_var + i * var_step. */
static void carry(evaluator *e, const kiln_wire *wires, size_t n_wires, size_t n_copies,
                  const kiln_var *vars, kiln_var first_var, kiln_var var_step)
{
    for (size_t first = 0, n; (n = evaluate_run(e, wires, n_wires, n_copies, first)); first += n) {
        for (size_t i = 0; i < n; i++) {
            kiln_var var = vars ? vars[first + i] : first_var + (kiln_var)(first + i) * var_step;
            size_t at = carried_index(e, var);
            for (int m = KILN_A; m <= KILN_C; m++)
                blst_fr_add(&e->carried[m][at], &e->carried[m][at], &e->run[m][i]);
        }
    }
}

/* Adds what was carried to the run of the private variables [first, first + n). */
static void collect(const evaluator *e, uint32_t first, size_t n)
{
    size_t at = carried_index(e, KILN_VAR_AUX | first);
    size_t end = carried_index(e, KILN_VAR_AUX | (first + (uint32_t)n));
    for (uint32_t i = 0; at < end; i++) {
        if (!kiln_density_has(&e->imported, first + i)) continue;
        for (int m = KILN_A; m <= KILN_C; m++)
            blst_fr_add(&e->run[m][i], &e->run[m][i], &e->carried[m][at]);
        at++;
    }
}

static kiln_status evaluate_copies(evaluator *e, kiln_fr *lagrange, uint32_t copy,
                                   uint32_t n_copies, kiln_err *err)
{
    static const kiln_wire one = KILN_WIRE_ONE;
    const kiln_segment *s = e->segment;
    compute_lagrange(e, lagrange, s->first_row + (size_t)copy * s->n_rows,
                     (size_t)n_copies * s->n_rows);
    carry(e, &one, 1, n_copies, nullptr, 0, 0);
    carry(e, s->input_wires, s->n_inputs, n_copies, nullptr, s->first_input + copy * s->n_inputs,
          1);
    if (s->n_imports > 0)
        carry(e, s->import_wires, s->n_imports, n_copies, s->imports + (size_t)copy * s->n_imports,
              0, 0);
    for (size_t done = 0, n; (n = evaluate_run(e, s->aux_wires, s->n_aux, n_copies, done));
         done += n) {
        uint32_t first = s->first_aux + copy * s->n_aux + (uint32_t)done;
        collect(e, first, n);
        KILN_TRY(e->sink(e->context, KILN_VAR_AUX | first, n, e->run, err));
    }
    return KILN_OK;
}

static kiln_status evaluate_segment(evaluator *e, const kiln_segment *s, kiln_err *err)
{
    /* As many copies at a time as make one run. */
    size_t fitting = e->max_run / kiln_max(kiln_max(s->n_rows, s->n_aux), 1);
    uint32_t stride = (uint32_t)kiln_max(kiln_min(fitting, s->n_copies), 1);
    kiln_fr *lagrange = malloc(((size_t)stride * s->n_rows + 1) * sizeof *lagrange);
    bool allocated = lagrange;
    for (int m = KILN_A; m <= KILN_C; m++) {
        columns *c = &e->transposed[m];
        c->starts = calloc(kiln_segment_wires(s) + 2, sizeof *c->starts);
        c->entries = malloc(((size_t)s->matrix[m].starts[s->n_rows] + 1) * sizeof *c->entries);
        allocated = allocated && c->starts && c->entries;
    }
    e->segment = s;
    kiln_status st = allocated ? KILN_OK : no_memory(err);
    if (st == KILN_OK) kiln_parallel_for(KILN_COUNT(e->transposed), 1, transpose, e);
    for (uint32_t copy = 0; st == KILN_OK && copy < s->n_copies; copy += stride)
        st =
            evaluate_copies(e, lagrange, copy, (uint32_t)kiln_min(stride, s->n_copies - copy), err);
    for (int m = KILN_A; m <= KILN_C; m++) {
        free(e->transposed[m].starts);
        free(e->transposed[m].entries);
    }
    free(lagrange);
    return st;
}

static bool find_imported(kiln_density *imported, const kiln_circuit *circuit)
{
    if (!kiln_density_open(imported, circuit->n_aux)) return false;
    for (uint32_t k = 0; k < circuit->n_segments; k++) {
        const kiln_segment *s = &circuit->segments[k];
        for (size_t i = 0; i < (size_t)s->n_copies * s->n_imports; i++) {
            uint32_t aux = s->imports[i] & ~KILN_VAR_AUX;
            if (s->imports[i] & KILN_VAR_AUX) imported->bits[aux / 64] |= UINT64_C(1) << aux % 64;
        }
    }
    kiln_density_count_ranks(imported, circuit->n_aux);
    return true;
}

static kiln_status evaluate(evaluator *e, kiln_err *err)
{
    const kiln_circuit *circuit = e->circuit;
    if (!find_imported(&e->imported, circuit)) return no_memory(err);
    for (int m = KILN_A; m <= KILN_C; m++) {
        e->carried[m] = calloc((size_t)circuit->n_inputs + e->imported.count, sizeof(kiln_fr));
        e->run[m] = malloc(e->max_run * sizeof(kiln_fr));
        if (!e->carried[m] || !e->run[m]) return no_memory(err);
    }
    /* The prover's rows put each input into A. */
    compute_lagrange(e, e->carried[KILN_A], circuit->n_rows, circuit->n_inputs);
    for (uint32_t k = circuit->n_segments; k-- > 0;)
        KILN_TRY(evaluate_segment(e, &circuit->segments[k], err));
    return e->sink(e->context, 0, circuit->n_inputs, e->carried, err);
}

static kiln_status evaluate_and_release(evaluator *e, kiln_err *err)
{
    kiln_status st = evaluate(e, err);
    for (int m = KILN_A; m <= KILN_C; m++) {
        free(e->carried[m]);
        free(e->run[m]);
    }
    free(e->imported.bits);
    free(e->imported.ranks);
    return st;
}

kiln_status kiln_qap_evaluate(const kiln_circuit *circuit, unsigned lg_domain, kiln_fr tau,
                              size_t max_run, kiln_qap_sink *sink, void *context, kiln_err *err)
{
    uint64_t n = UINT64_C(1) << lg_domain;
    evaluator e = {.circuit = circuit,
                   .tau = tau,
                   .root_inverse = kiln_fr_inv(kiln_fr_root_of_unity(lg_domain)),
                   .z_over_n = kiln_fr_mul(kiln_fr_sub(kiln_fr_pow(tau, n), KILN_FR_ONE),
                                           kiln_fr_inv(kiln_fr_from_u64(n))),
                   .max_run = max_run,
                   .sink = sink,
                   .context = context};
    return evaluate_and_release(&e, err);
}

kiln_status kiln_qap_weigh(const kiln_circuit *circuit, const kiln_fr *b, const kiln_fr *c,
                           size_t max_run, kiln_qap_sink *sink, void *context, kiln_err *err)
{
    evaluator e = {.circuit = circuit,
                   .given = {nullptr, b, c},
                   .max_run = max_run,
                   .sink = sink,
                   .context = context};
    return evaluate_and_release(&e, err);
}
