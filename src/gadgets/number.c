#include "gadgets/number.h"

#include <assert.h>

kiln_wire kiln_number_load(kiln_builder *b, size_t offset_bytes)
{
    kiln_wire x = kiln_new_field(b);
    kiln_op_load(b, x, offset_bytes);
    return x;
}

void kiln_numbers_load(kiln_builder *b, kiln_wire *out, size_t offset_bytes, unsigned n)
{
    for (size_t i = 0; i < n; i++) out[i] = kiln_number_load(b, offset_bytes + i * KILN_FR_BYTES);
}

void kiln_number_expose(kiln_builder *b, kiln_wire x)
{
    kiln_wire input = kiln_new_input(b);
    kiln_op_dot(b, input, KILN_LC_OF(x));
    kiln_number_equal(b, input, x, nullptr);
}

kiln_wire kiln_number_load_public(kiln_builder *b, size_t offset_bytes)
{
    kiln_wire x = kiln_number_load(b, offset_bytes);
    kiln_number_expose(b, x);
    return x;
}

void kiln_number_equal(kiln_builder *b, kiln_wire x, kiln_wire y, const char *label)
{
    if (label) kiln_op_check(b, x, y, label);
    kiln_row(b, KILN_LC_OF(x), KILN_LC_ONE, KILN_LC_OF(y));
}

kiln_wire kiln_number_of(kiln_builder *b, kiln_lc lc)
{
    kiln_wire out = kiln_new_field(b);
    kiln_op_dot(b, out, lc);
    kiln_row(b, lc, KILN_LC_ONE, KILN_LC_OF(out));
    return out;
}

kiln_wire kiln_number_multiply(kiln_builder *b, kiln_wire x, kiln_wire y)
{
    kiln_wire out = kiln_new_field(b);
    kiln_op_multiply(b, out, x, y, KILN_ZERO);
    kiln_row(b, KILN_LC_OF(x), KILN_LC_OF(y), KILN_LC_OF(out));
    return out;
}

kiln_wire kiln_number_pick(kiln_builder *b, kiln_bit x, kiln_wire if_set, kiln_wire if_clear)
{
    kiln_wire out = kiln_new_field(b);
    kiln_op_select(b, out, x, if_set, if_clear);
    kiln_row(b, KILN_LC(KILN_PLUS(if_clear), KILN_MINUS(if_set)), KILN_LC_OF(x),
             KILN_LC(KILN_PLUS(if_clear), KILN_MINUS(out)));
    return out;
}

/* Each bit, from the top, keeps one half of what is left. */
kiln_wire kiln_number_select(kiln_builder *b, kiln_wire *items, const kiln_bit *index,
                             unsigned lg_n)
{
    for (unsigned k = lg_n; k-- > 0;)
        for (unsigned i = 0, half = 1U << k; i < half; i++)
            items[i] = kiln_number_pick(b, index[k], items[half + i], items[i]);
    return items[0];
}

void kiln_number_equal_bits(kiln_builder *b, kiln_wire x, const kiln_bit *bits, unsigned n,
                            const char *label)
{
    assert(n <= KILN_FR_BITS);
    kiln_term terms[KILN_FR_BITS];
    kiln_lc spelled = kiln_bits_lc(terms, bits, n, 0);
    if (label) {
        kiln_op_dot(b, KILN_REGISTER(0), spelled);
        kiln_op_check(b, x, KILN_REGISTER(0), label);
    }
    kiln_row(b, spelled, KILN_LC_ONE, KILN_LC_OF(x));
}

void kiln_number_unpack(kiln_builder *b, kiln_bit bits[KILN_FR_BITS], kiln_wire x)
{
    kiln_bits_new(b, bits, KILN_FR_BITS);
    kiln_op_unpack(b, bits[0], x);
    kiln_term terms[KILN_FR_BITS + 1];
    kiln_bits_lc(terms, bits, KILN_FR_BITS, 0);
    terms[KILN_FR_BITS] = KILN_MINUS(x);
    kiln_row(b, KILN_LC_ZERO, KILN_LC_ZERO, (kiln_lc){terms, KILN_COUNT(terms)});
}

static kiln_wire pack_into(kiln_builder *b, kiln_wire out, const kiln_bit *bits, unsigned n)
{
    assert(n <= KILN_PACK_BITS);
    kiln_op_pack(b, out, bits, n);
    kiln_number_equal_bits(b, out, bits, n, nullptr);
    return out;
}

kiln_wire kiln_number_pack(kiln_builder *b, const kiln_bit *bits, unsigned n)
{
    return pack_into(b, kiln_new_field(b), bits, n);
}

void kiln_number_expose_index(kiln_builder *b, const kiln_bit *bits, unsigned n,
                              size_t offset_bytes)
{
    kiln_wire input = pack_into(b, kiln_new_input(b), bits, n);
    kiln_op_load(b, KILN_REGISTER(0), offset_bytes);
    kiln_op_check(b, input, KILN_REGISTER(0), "a node's index is out of range");
}
