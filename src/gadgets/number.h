/* Gadgets on single field elements. */
#pragma once

#include "gadgets/bits.h"

/* The most bits that spell a field element whatever their values. */
#define KILN_PACK_BITS (KILN_FR_BITS - 1)

/* A private variable with a value from the data. Enforces nothing, and costs no row. */
kiln_wire kiln_number_load(kiln_builder *b, size_t offset_bytes);

/* n of them, from consecutive 32-byte words. */
void kiln_numbers_load(kiln_builder *b, kiln_wire *out, size_t offset_bytes, unsigned n);

/* Adds a public input, and enforces that it equals x. One row. */
void kiln_number_expose(kiln_builder *b, kiln_wire x);

/* Loads a number and exposes it. Returns the private variable. */
kiln_wire kiln_number_load_public(kiln_builder *b, size_t offset_bytes);

/* Enforces x = y, and has the witness program fail with `label` unless it is so. With a null
 * label the caller records that check, at the point where it should be reported. One row. */
void kiln_number_equal(kiln_builder *b, kiln_wire x, kiln_wire y, const char *label);

/* A new private variable, enforced to equal `lc`. One row. */
kiln_wire kiln_number_of(kiln_builder *b, kiln_lc lc);

/* A new private variable, enforced to be x * y. Either may be a bit. One row. */
kiln_wire kiln_number_multiply(kiln_builder *b, kiln_wire x, kiln_wire y);

/* One of two numbers. Assumes that x is a bit. One row. */
kiln_wire kiln_number_pick(kiln_builder *b, kiln_bit x, kiln_wire if_set, kiln_wire if_clear);

/* The one of 2^lg_n items whose position `index` spells, low bit first. Assumes that those are
 * bits. Overwrites `items`. 2^lg_n - 1 rows. */
kiln_wire kiln_number_select(kiln_builder *b, kiln_wire *items, const kiln_bit *index,
                             unsigned lg_n);

/* Enforces that n bits spell x, low bit first, modulo the field's order. Assumes that they are
 * bits. `label` is as in kiln_number_equal(). One row. */
void kiln_number_equal_bits(kiln_builder *b, kiln_wire x, const kiln_bit *bits, unsigned n,
                            const char *label);

/* Enforces that `bits` are bits that spell x, low bit first, modulo the field's order. As in
 * Filecoin's circuits, they need not spell the least such number. 256 rows. */
void kiln_number_unpack(kiln_builder *b, kiln_bit bits[KILN_FR_BITS], kiln_wire x);

/* A new private variable, enforced to be the number that n bits spell, low bit first. Assumes that
 * they are bits, and that n is at most KILN_PACK_BITS. One row. */
kiln_wire kiln_number_pack(kiln_builder *b, const kiln_bit *bits, unsigned n);

/* The same as a public input, for bits that were loaded from the low end of the 32-byte index at
 * `offset_bytes`. The witness program fails if the index has more than n bits. */
void kiln_number_expose_index(kiln_builder *b, const kiln_bit *bits, unsigned n,
                              size_t offset_bytes);
