/* Where everything lies in a card's memory during a batch. With no memory, a plan only measures. */
#pragma once

#include "groth16/cuda/card.cuh"

/* In CardKey.kept. */
struct KeptPlan {
    Fr *inputs;    /* [partition * (n_inputs - 1) + i] */
    uint8_t *data; /* for the witness programs, if the card runs them */
    size_t bytes;
};

/* Also lays out `lanes`, one for each segment and holding no copies yet, unless that is null. */
KeptPlan plan_kept(const Device *dev, const CardKey *key, CardLanes *lanes, uint8_t *base,
                   uint32_t n_partitions);

/* The sums over one of the L, A and B keys. */
struct VariablePass {
    kiln_query query;
    Windows windows;
    Buckets patterns; /* bit variables, by their values in the batch's partitions */
    Buckets tails;    /* field variables: an MSM for each partition */
    Buckets repeats;  /* the points of copies that are all alike, by their place in the template */
    uint8_t *merged;  /* those sums again, affine */
    Entries entries;
};

/* In the workspace. The passes and the quotient come one after another, so they share it. */
struct Plan {
    uint8_t *chunks[2]; /* streamed slabs take turns in these */
    VariablePass passes[3];
    Fr *x, *y;       /* the domain, twice; y is free by the time of the H MSM */
    Windows windows; /* for that MSM */
    Buckets buckets;
    Entries entries;
    size_t bytes;
};

Plan plan_workspace(const Device *dev, const CardKey *key, uint8_t *base, uint32_t n_partitions);
