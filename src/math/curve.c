#include "math/curve.h"

#define COMPRESSED_FLAG 0x80

bool kiln_affine_decode(kiln_group group, void *out, const uint8_t *bytes)
{
    /* blst would take a compressed point here, and ignore the second half of the bytes. */
    if (bytes[0] & COMPRESSED_FLAG) return false;
    kiln_affine point;
    BLST_ERROR result = group == KILN_G1 ? blst_p1_deserialize(&point.g1, bytes)
                                         : blst_p2_deserialize(&point.g2, bytes);
    if (result != BLST_SUCCESS) return false;
    memcpy(out, &point, kiln_affine_bytes(group));
    return true;
}

void kiln_affine_encode(kiln_group group, uint8_t *bytes, const void *affine)
{
    if (group == KILN_G1)
        blst_p1_affine_serialize(bytes, affine);
    else
        blst_p2_affine_serialize(bytes, affine);
}

bool kiln_affine_is_identity(kiln_group group, const void *affine)
{
    return group == KILN_G1 ? blst_p1_affine_is_inf(affine) : blst_p2_affine_is_inf(affine);
}

bool kiln_affine_has_prime_order(kiln_group group, const void *affine)
{
    if (kiln_affine_is_identity(group, affine)) return false;
    return group == KILN_G1 ? blst_p1_affine_in_g1(affine) : blst_p2_affine_in_g2(affine);
}

kiln_point kiln_point_generator(kiln_group group)
{
    if (group == KILN_G1) return (kiln_point){.g1 = *blst_p1_generator()};
    return (kiln_point){.g2 = *blst_p2_generator()};
}

kiln_affine kiln_point_to_affine(kiln_group group, const kiln_point *point)
{
    kiln_affine out = {};
    if (group == KILN_G1)
        blst_p1_to_affine(&out.g1, &point->g1);
    else
        blst_p2_to_affine(&out.g2, &point->g2);
    return out;
}

void kiln_point_add(kiln_group group, kiln_point *sum, const kiln_point *point)
{
    if (group == KILN_G1)
        blst_p1_add_or_double(&sum->g1, &sum->g1, &point->g1);
    else
        blst_p2_add_or_double(&sum->g2, &sum->g2, &point->g2);
}

void kiln_point_add_affine(kiln_group group, kiln_point *sum, const void *affine)
{
    if (group == KILN_G1)
        blst_p1_add_or_double_affine(&sum->g1, &sum->g1, affine);
    else
        blst_p2_add_or_double_affine(&sum->g2, &sum->g2, affine);
}

void kiln_point_shift(kiln_group group, kiln_point *point, unsigned bits)
{
    for (unsigned i = 0; i < bits; i++) {
        if (group == KILN_G1)
            blst_p1_double(&point->g1, &point->g1);
        else
            blst_p2_double(&point->g2, &point->g2);
    }
}

void kiln_point_multiply(kiln_group group, kiln_point *point, kiln_fr scalar, unsigned bits)
{
    uint8_t bytes[KILN_FR_BYTES];
    kiln_fr_to_bytes(bytes, scalar);
    if (group == KILN_G1)
        blst_p1_mult(&point->g1, &point->g1, bytes, bits);
    else
        blst_p2_mult(&point->g2, &point->g2, bytes, bits);
}
