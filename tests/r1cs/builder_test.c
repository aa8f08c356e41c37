#include "r1cs/builder.h"
#include "r1cs/toy.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

static kiln_builder *begin(void)
{
    kiln_builder *b;
    kiln_err err;
    assert_int_equal(kiln_builder_open(&b, &err), KILN_OK);
    kiln_builder_segment(b, 1, KILN_FR_BYTES);
    return b;
}

static kiln_circuit *finish(kiln_builder *b)
{
    kiln_circuit *c;
    kiln_err err;
    assert_int_equal(kiln_builder_finish(b, &c, &err), KILN_OK);
    return c;
}

/* The coefficient of `wire` in row 0, which must have one term on it. */
static void expect_term(const kiln_circuit *c, int matrix, kiln_wire wire, int coeff)
{
    kiln_fr size = kiln_fr_from_u64((uint64_t)abs(coeff));
    const kiln_matrix *m = &c->segments[0].matrix[matrix];
    unsigned n_found = 0;
    for (uint32_t i = 0; i < m->starts[1]; i++) {
        if (m->terms[i].wire != wire) continue;
        assert_true(
            kiln_fr_equal(c->coeffs[m->terms[i].coeff], coeff < 0 ? kiln_fr_neg(size) : size));
        n_found++;
    }
    assert_int_equal(n_found, 1);
}

static void rows_are_merged_and_lose_their_zeros(void **)
{
    kiln_builder *b = begin();
    kiln_wire x = kiln_new_field(b), y = kiln_new_field(b), bit = kiln_new_bits(b, 1);
    uint32_t five = kiln_coeff(b, kiln_fr_from_u64(5));
    kiln_term many[100];
    for (unsigned i = 0; i < KILN_COUNT(many); i++) many[i] = i % 2 ? KILN_PLUS(x) : KILN_MINUS(y);
    kiln_row(b, KILN_LC(KILN_PLUS(x), KILN_TIMES(y, five), KILN_MINUS(x), KILN_PLUS(y)),
             KILN_LC(KILN_TIMES(KILN_NOT(bit), five), KILN_PLUS(KILN_TRUE), KILN_PLUS(KILN_FALSE),
                     KILN_TIMES(x, kiln_coeff(b, KILN_FR_ZERO))),
             (kiln_lc){many, KILN_COUNT(many)});
    kiln_circuit *c = finish(b);

    const kiln_matrix *m = c->segments[0].matrix;
    assert_int_equal(m[KILN_A].starts[1], 1);
    expect_term(c, KILN_A, y, 6);
    assert_int_equal(m[KILN_B].starts[1], 2);
    expect_term(c, KILN_B, KILN_WIRE_ONE, 6);
    expect_term(c, KILN_B, bit, -5);
    assert_int_equal(m[KILN_C].starts[1], 2);
    expect_term(c, KILN_C, x, 50);
    expect_term(c, KILN_C, y, -50);
    kiln_circuit_free(c);
}

static void coefficients_are_stored_once(void **)
{
    enum { N = 5000 };
    kiln_builder *b = begin();
    uint32_t indices[N];
    for (unsigned i = 0; i < N; i++) indices[i] = kiln_coeff(b, kiln_fr_from_u64(i));
    for (unsigned i = 0; i < N; i++)
        assert_int_equal(kiln_coeff(b, kiln_fr_from_u64(i)), indices[i]);
    assert_int_equal(indices[0], KILN_COEFF_ZERO);
    assert_int_equal(indices[1], 0);
    assert_int_equal(indices[4096], KILN_COEFF_POWER(12));
    assert_int_equal(kiln_coeff(b, kiln_fr_neg(kiln_fr_from_u64(8))), KILN_COEFF_MINUS_POWER(3));
    kiln_circuit *c = finish(b);
    for (unsigned i = 0; i < N; i++)
        assert_true(kiln_fr_equal(c->coeffs[indices[i]], kiln_fr_from_u64(i)));
    kiln_circuit_free(c);
}

static void imports_name_their_variables_and_count_toward_densities(void **)
{
    kiln_builder *b = begin();
    kiln_wire head = kiln_new_field(b); /* private variable 0 */
    kiln_builder_segment(b, 3, 0);
    kiln_wire bit = kiln_new_bits(b, 1); /* 1, 3, 5 */
    kiln_wire field = kiln_new_field(b); /* 2, 4, 6 */
    kiln_wire input = kiln_new_input(b); /* public inputs 1, 2, 3 */
    kiln_builder_segment(b, 3, 0);
    kiln_wire x = kiln_import(b, (kiln_source[]){{1, 2, bit}, {1, 0, bit}, {1, 2, bit}});
    kiln_wire y = kiln_import(b, (kiln_source[]){{1, 1, input}, {0, 0, head}, {1, 1, field}});
    kiln_row(b, KILN_LC_OF(x), KILN_LC_OF(y), KILN_LC_ZERO);
    kiln_circuit *c = finish(b);

    const kiln_var aux = KILN_VAR_AUX,
                   expected[] = {aux | 5, 2, aux | 1, aux | 0, aux | 5, aux | 4};
    assert_memory_equal(c->segments[2].imports, expected, sizeof expected);
    assert_int_equal(c->n_inputs, 4);
    assert_int_equal(c->n_aux, 7);
    assert_int_equal(c->n_rows, 3);
    assert_int_equal(c->a_aux.bits[0], 1 << 1 | 1 << 5);
    assert_int_equal(c->b_aux.bits[0], 1 << 0 | 1 << 4);
    assert_int_equal(c->b_inputs.bits[0], 1 << 2);
    kiln_circuit_free(c);
}

/* Compares a density with a walk over every row of every copy. `kind` is KILN_VAR_AUX or 0. */
static void expect_density(const kiln_circuit *c, const kiln_density *d, int matrix, kiln_var kind)
{
    uint32_t n = kind ? c->n_aux : c->n_inputs, rank = 0;
    bool *occurs = test_calloc(n, sizeof *occurs);
    for (const kiln_segment *s = c->segments; s < c->segments + c->n_segments; s++) {
        kiln_var *vars = test_calloc(kiln_segment_wires(s), sizeof *vars);
        for (uint32_t copy = 0; copy < s->n_copies; copy++) {
            kiln_segment_vars(s, vars, copy);
            for (uint32_t i = 0; i < s->matrix[matrix].starts[s->n_rows]; i++) {
                kiln_var var = vars[s->matrix[matrix].terms[i].wire];
                if ((var & KILN_VAR_AUX) == kind) occurs[var - kind] = true;
            }
        }
        test_free(vars);
    }
    for (uint32_t i = 0; i < n; rank += occurs[i++]) {
        assert_int_equal(kiln_density_has(d, i), occurs[i]);
        assert_int_equal(kiln_density_rank(d, i), rank);
    }
    assert_int_equal(kiln_density_rank(d, n), rank);
    assert_int_equal(d->count, rank);
    assert_true(rank > 0 && rank < n);
    test_free(occurs);
}

static void densities_match_the_rows(void **)
{
    for (uint32_t n_rows = 50; n_rows < 1500; n_rows += 13) {
        kiln_circuit *c = toy_circuit(n_rows);
        expect_density(c, &c->a_aux, KILN_A, KILN_VAR_AUX);
        expect_density(c, &c->b_aux, KILN_B, KILN_VAR_AUX);
        expect_density(c, &c->b_inputs, KILN_B, 0);
        kiln_circuit_free(c);
    }
}

static size_t mapped_bytes(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(line, sizeof line, file)) abort();
    fclose(file);
    return strtoul(line, nullptr, 10) * (size_t)getpagesize();
}

static void lack_of_memory_is_reported_at_the_end(void **)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip(); /* the sanitizers' allocators cannot work under a limit */
#endif
    struct rlimit old;
    assert_int_equal(getrlimit(RLIMIT_AS, &old), 0);
    for (size_t spare = 1 << 16; spare <= 1 << 23; spare *= 2) {
        kiln_builder *b = begin();
        assert_int_equal(
            setrlimit(RLIMIT_AS, &(struct rlimit){mapped_bytes() + spare, old.rlim_max}), 0);
        kiln_wire x = kiln_new_field(b);
        for (unsigned i = 0; i < 300000; i++) {
            kiln_lc lc = KILN_LC(KILN_TIMES(x, kiln_coeff(b, kiln_fr_from_u64(i))), KILN_PLUS(x));
            kiln_op_dot(b, KILN_REGISTER(0), lc);
            kiln_op_check(b, KILN_REGISTER(0), x, "label");
            kiln_row(b, lc, KILN_LC_OF(KILN_NOT(kiln_new_bits(b, 1))), lc);
        }
        kiln_builder_segment(b, 2, 0);
        kiln_import_shared(b, 0, x);
        kiln_circuit *c;
        kiln_err err;
        kiln_status st = kiln_builder_finish(b, &c, &err);
        assert_int_equal(setrlimit(RLIMIT_AS, &old), 0);
        assert_int_equal(st, KILN_ENOMEM);
        assert_null(c);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_merged_and_lose_their_zeros),
        cmocka_unit_test(coefficients_are_stored_once),
        cmocka_unit_test(imports_name_their_variables_and_count_toward_densities),
        cmocka_unit_test(densities_match_the_rows),
        cmocka_unit_test(lack_of_memory_is_reported_at_the_end),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
