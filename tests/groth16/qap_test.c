#include "base/util.h"
#include "groth16/expect.h"
#include "groth16/params.h"
#include "groth16/qap.h"
#include "r1cs/toy.h"

typedef struct {
    const kiln_circuit *circuit;
    unsigned lg_domain;
    kiln_fr tau;
    kiln_fr (*expected)[3]; /* the inputs, then the private variables */
    bool *seen;
    size_t n_seen;
} comparison;

static size_t position(const comparison *c, kiln_var var)
{
    return var & KILN_VAR_AUX ? c->circuit->n_inputs + (var & ~KILN_VAR_AUX) : var;
}

/* x (tau^n - 1) / n (tau - x), where x is the row's point of the domain. */
static kiln_fr lagrange(const comparison *c, uint32_t row)
{
    uint64_t n = UINT64_C(1) << c->lg_domain;
    kiln_fr x = kiln_fr_pow(kiln_fr_root_of_unity(c->lg_domain), row);
    kiln_fr above = kiln_fr_mul(x, kiln_fr_sub(kiln_fr_pow(c->tau, n), KILN_FR_ONE));
    return kiln_fr_mul(above,
                       kiln_fr_inv(kiln_fr_mul(kiln_fr_from_u64(n), kiln_fr_sub(c->tau, x))));
}

static void add_copy(comparison *c, const kiln_segment *s, uint32_t copy)
{
    kiln_var *vars = must_allocate(kiln_segment_wires(s), sizeof *vars);
    kiln_segment_vars(s, vars, copy);
    for (uint32_t row = 0; row < s->n_rows; row++) {
        kiln_fr weight = lagrange(c, s->first_row + copy * s->n_rows + row);
        for (int m = KILN_A; m <= KILN_C; m++) {
            for (uint32_t t = s->matrix[m].starts[row]; t < s->matrix[m].starts[row + 1]; t++) {
                kiln_term term = s->matrix[m].terms[t];
                kiln_fr *sum = &c->expected[position(c, vars[term.wire])][m];
                *sum = kiln_fr_add(*sum, kiln_fr_mul(weight, c->circuit->coeffs[term.coeff]));
            }
        }
    }
    free(vars);
}

static kiln_status compare(void *context, kiln_var first, size_t n, kiln_fr *const values[3],
                           kiln_err *err)
{
    comparison *c = context;
    for (size_t i = 0, at = position(c, first); i < n; i++, at++) {
        assert_false(c->seen[at]);
        c->seen[at] = true;
        c->n_seen++;
        for (int m = KILN_A; m <= KILN_C; m++)
            if (!kiln_fr_equal(values[m][i], c->expected[at][m]))
                return kiln_fail(err, KILN_EPARAMS, "variable %zu differs in matrix %d", at, m);
    }
    return KILN_OK;
}

static void runs_of_any_length_match_a_sum_by_rows(void **)
{
    static const size_t max_runs[] = {1, 7, 100, 1000, 100000};
    kiln_circuit *circuit = toy_circuit(3000);
    size_t n_variables = (size_t)circuit->n_inputs + circuit->n_aux;
    comparison c = {.circuit = circuit,
                    .lg_domain = kiln_params_layout_of(circuit).lg_domain,
                    .tau = kiln_fr_from_u64(123456789),
                    .expected = must_allocate(n_variables, sizeof *c.expected),
                    .seen = must_allocate(n_variables, sizeof *c.seen)};
    for (uint32_t i = 0; i < circuit->n_inputs; i++)
        c.expected[i][KILN_A] = lagrange(&c, circuit->n_rows + i);
    for (uint32_t k = 0; k < circuit->n_segments; k++)
        for (uint32_t copy = 0; copy < circuit->segments[k].n_copies; copy++)
            add_copy(&c, &circuit->segments[k], copy);

    for (size_t i = 0; i < KILN_COUNT(max_runs); i++) {
        c.n_seen = 0;
        memset(c.seen, 0, n_variables * sizeof *c.seen);
        EXPECT_OK(kiln_qap_evaluate(circuit, c.lg_domain, c.tau, max_runs[i], compare, &c, &err));
        assert_int_equal(c.n_seen, n_variables);
    }
    free(c.seen);
    free(c.expected);
    kiln_circuit_free(circuit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(runs_of_any_length_match_a_sum_by_rows)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
