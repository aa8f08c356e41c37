/* What a daemon and a worker say to each other.
 *
 * Both are the same program, so a message is a struct, sent as one packet of a unix socket. A
 * statement travels as a sealed memory file, so no message is large and none waits behind one.
 * Each batch, and each load of a key, has an id that the daemon never uses again. */
#pragma once

#include "engine/proving.h"
#include "engine/stage.h"

/* The daemon's first message. */
typedef struct {
    kiln_config config; /* its pointers mean nothing here */
    int device;
    uint32_t n_sharing; /* workers on that card, this one included */
    uint32_t n_threads;
    bool must_probe;          /* it replaces a worker that was taken out */
    uint64_t cpu_limit_bytes; /* on the CPU back end's resident points */
} kiln_setup;

/* The worker's. It goes no further unless `status` is KILN_OK. */
typedef struct {
    kiln_status status;
    kiln_err err;
    char name[128];
    bool is_card;
    kiln_card_facts card;
} kiln_greeting;

typedef enum {
    KILN_ORDER_LOAD,   /* a key: answered by KILN_REPORT_LOADED unless it is unloaded first */
    KILN_ORDER_PIN,    /* a loaded key */
    KILN_ORDER_UNLOAD, /* a key that has no batches, whatever its state */
    KILN_ORDER_PROVE,  /* a batch of a loaded key: always answered by KILN_REPORT_DONE */
    KILN_ORDER_CANCEL, /* a batch, which may have ended */
    KILN_ORDER_RAISE,  /* the priority of either, which may have ended */
    KILN_ORDER_PING    /* answered by KILN_REPORT_PULSE */
} kiln_order_type;

typedef struct {
    kiln_order_type type;
    uint64_t id;
    kiln_rank rank;     /* LOAD, PROVE and RAISE */
    uint32_t circuit;   /* LOAD: an index into kiln_circuit_types */
    uint64_t pin_bytes; /* PIN */

    /* PROVE, which comes with the statement's file. */
    uint64_t key_id;
    kiln_statement statement; /* its pointers mean nothing here */
    kiln_range range;
} kiln_order;

typedef enum {
    KILN_REPORT_LOADED,
    KILN_REPORT_RESIZED, /* a key's sizes have changed */
    KILN_REPORT_PINNED,  /* or they are final, after KILN_ORDER_PIN */
    KILN_REPORT_VRAM,
    KILN_REPORT_PULSE,
    KILN_REPORT_WITNESS_BEGUN,
    KILN_REPORT_WITNESS_ENDED,
    /* The card has turned to `partition` of a batch, and has finished those before it. One past the
     * last partition, or an id of 0, means that it has turned away from batches. */
    KILN_REPORT_CARD,
    KILN_REPORT_DONE
} kiln_report_type;

typedef struct {
    uint64_t resident_bytes, streamed_bytes, pinned_bytes;
} kiln_key_sizes;

typedef struct {
    kiln_report_type type;
    uint64_t id;
    double at_s;
    kiln_status status; /* KILN_EDEVICE means that the worker is of no more use */
    union {
        struct {
            kiln_key_sizes sizes;
            kiln_key_costs costs; /* LOADED */
        };
        uint64_t vram_free_bytes;
        bool has_stalled; /* PULSE: the back end is at work, and no further than at the last one */
        uint32_t partition; /* within the batch */
        struct {
            kiln_stage_times times;
            uint8_t proofs[KILN_MAX_PARTITIONS * KILN_PROOF_BYTES];
        };
    };
    kiln_err err; /* last, so that only its text need be sent */
} kiln_report;

/* Sends a message, and with it `file` unless that is -1. False if the other end is gone, or if the
 * socket is full and `wait` is false. */
bool kiln_link_send(int socket, const void *message, size_t size, int file, bool wait);

/* Waits for a message of at most that size. False at the end of the stream. The caller closes
 * *file, which is -1 if none came. `file` may be null where none is expected. */
bool kiln_link_receive(int socket, void *message, size_t size, int *file);

/* Moves a statement's arrays into a new file, which the caller closes. The statement keeps its
 * public inputs, and can still verify a proof. */
[[nodiscard]] kiln_status kiln_statement_export(kiln_statement *statement, int *file,
                                                kiln_err *err);

/* Points a copy of that statement at a mapping of the file, and takes the mapping down again. */
[[nodiscard]] kiln_status kiln_statement_map(kiln_statement *statement, int file, kiln_err *err);
void kiln_statement_unmap(kiln_statement *statement); /* harmless after a failure */

/* What an exported statement takes: the file, and its own inputs. */
uint64_t kiln_statement_exported_bytes(const kiln_statement *statement);
