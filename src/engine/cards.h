#pragma once

#include <stdint.h>

typedef struct {
    uint32_t n_cards;
    uint64_t total_bytes, free_bytes; /* of the card that was asked about */
} kiln_card_facts;

/* Initialises CUDA, so it is not for the daemon itself. What it cannot find out is 0: opening the
 * back end says why. */
kiln_card_facts kiln_cards_survey(int device);

typedef struct {
    int driver_cuda; /* the newest CUDA that the driver runs, as 13000 for 13.0 */
    int capability;  /* the card's, as 86 for 8.6 */
} kiln_card_versions;

/* Likewise. */
kiln_card_versions kiln_cards_versions(int device);
