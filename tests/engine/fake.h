/* A real engine and real workers on fake arithmetic, cards and time. The workers are threads, or
 * processes if the options say so. A process has one fake world at a time.
 *
 * A request's payload is its vanilla_proof, or else the first of its vanilla_proofs. It begins with
 * a script of words, and whatever follows the first newline only makes it a different payload:
 *
 *     name=a          what holds, faults and the trace call it; at most 31 bytes
 *     partitions=10   1 by default
 *     circuit=ID      by default the kind's 2 KiB circuit
 *     delay_ms=5      real time on the card, for each batch
 *     fail=decode     or witness: KILN_EINPUT; card: KILN_ENOMEM; proof: a wrong proof is made;
 *                     device: KILN_EDEVICE; crash: the worker's process is killed
 *     times=1         a device fault happens only that often, if the workers are threads
 *
 * An empty payload is KILN_EINPUT. */
#pragma once

#include "engine/options.h"

extern const kiln_proving fake_proving;

/* Resets the world. The options give one worker, on card 0, and a budget of 1 TiB. */
kiln_engine_options fake_options(void);

/* Lets go of all holds, then stops the engine. */
void fake_stop(kiln_engine *engine);

/* The one proof that a payload has: KILN_PROOF_BYTES for each partition. */
void fake_proof(uint8_t *out, kiln_bytes payload, uint32_t n_partitions);

/* The clock is the real one plus all of these. */
void fake_advance_clock(double seconds);

/* Change it only between fake_options() and the engine's start. */
extern struct fake_world {
    uint32_t n_cards;                   /* 1 */
    uint64_t vram_bytes;                /* 80 GiB */
    uint64_t circuit_bytes;             /* 1 MiB, of every key */
    uint64_t partition_witness_bytes;   /* 1 MiB */
    uint64_t resident_bytes;            /* 1 GiB, of every key */
    uint64_t streamed_bytes;            /* 0 */
    bool only_small_circuits_interrupt; /* can_start refuses all but WinningPoSt and loads */
    bool card_computes_witness;
    bool disk_is_busy; /* every look finds that more has been read */
} fake_world;

/* Where work can be watched, held and failed. */
typedef enum {
    /* By the script's name. */
    FAKE_DECODE,
    FAKE_WITNESS,
    FAKE_PREFETCH, /* can only be watched */
    FAKE_CARD,
    FAKE_FINISH,
    FAKE_VERIFY,
    /* By the circuit's id. */
    FAKE_READ_VK,
    FAKE_OPEN,
    FAKE_LOAD,
    FAKE_PIN,
    FAKE_FREE, /* can only be watched */
    /* By "cpu" or "card". */
    FAKE_START,
    /* By the card's number. */
    FAKE_PROBE,
    FAKE_SUM, /* takes no steps while it is held */
    /* By "". */
    FAKE_PULSE /* can only be watched */
} fake_stage;

/* Work of that name stays in the stage until it is let go. On the card it goes on taking steps, so
 * it can be interrupted or cancelled. */
void fake_hold(fake_stage stage, const char *name);
void fake_let_go(fake_stage stage, const char *name);

/* The next `times` that work of that name leaves the stage, it does so with `status`. */
void fake_fault(fake_stage stage, const char *name, kiln_status status, unsigned times);

/* How often work of that name, or of any if it is null, has entered the stage. The trace holds the
 * latest few thousand entries. */
unsigned fake_count(fake_stage stage, const char *name);

/* Waits for that count to reach `n`. It aborts after a minute. */
void fake_await(fake_stage stage, const char *name, unsigned n);

/* The names that have entered the stage, in order, such as "a b a". With `detailed`, each has its
 * number after a colon: partitions for a batch, and MiB for a pin or for a start's memory limit.
 * Valid until the next call. */
const char *fake_trace(fake_stage stage, bool detailed);

/* For the fake's own files: enters a stage, stays while held, and gives any fault. */
kiln_status fake_pass(fake_stage stage, const char *name, uint64_t number,
                      const kiln_progress *progress, kiln_err *err);
double fake_clock_s(void);
