/* A fake engine that stands still, with its status server on a loopback port. All ids are hostile.
 *
 * One PoRep has completed and one has failed. A WindowPoSt is on the card, and two PoReps wait. */
#pragma once

#include "rpc/http.h"

typedef struct {
    kiln_engine *engine;
    kiln_http *http;
} scene;

/* Aborts if it cannot. */
scene scene_start(void);
void scene_stop(scene s);
