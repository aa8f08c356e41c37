/* Each write has a thread of its own: on the shared pool, waiting for a disk would idle a core. */
#include "base/writer.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>

#define N_PIECES 4

typedef struct {
    const kiln_output *file;
    uint8_t *buffer;
    size_t size;
    uint64_t offset;
    bool running;
    pthread_t thread;
    kiln_status status;
    kiln_err err;
} piece;

struct kiln_writer {
    piece pieces[N_PIECES];
    size_t next;
};

static void *write_piece(void *context)
{
    piece *p = context;
    p->status = kiln_output_write_at(p->file, p->buffer, p->size, p->offset, &p->err);
    /* A hint to start the disk now, and not when the file is committed. */
    sync_file_range(p->file->fd, (off_t)p->offset, (off_t)p->size, SYNC_FILE_RANGE_WRITE);
    return nullptr;
}

static void await(piece *p)
{
    if (p->running) pthread_join(p->thread, nullptr);
    p->running = false;
}

static kiln_status outcome(piece *p, kiln_err *err)
{
    await(p);
    if (p->status != KILN_OK) *err = p->err;
    return p->status;
}

kiln_status kiln_writer_new(kiln_writer **out, const kiln_output *file, size_t piece_bytes,
                            kiln_err *err)
{
    kiln_writer *writer = *out = calloc(1, sizeof *writer);
    bool allocated = writer;
    for (size_t i = 0; allocated && i < N_PIECES; i++) {
        writer->pieces[i].file = file;
        writer->pieces[i].buffer = malloc(piece_bytes);
        allocated = writer->pieces[i].buffer;
    }
    if (allocated) return KILN_OK;
    kiln_writer_free(writer);
    *out = nullptr;
    return kiln_fail(err, KILN_ENOMEM, "no memory to write %s", file->path);
}

void kiln_writer_free(kiln_writer *writer)
{
    if (!writer) return;
    for (size_t i = 0; i < N_PIECES; i++) {
        await(&writer->pieces[i]);
        free(writer->pieces[i].buffer);
    }
    free(writer);
}

kiln_status kiln_writer_take(kiln_writer *writer, uint8_t **buffer, kiln_err *err)
{
    *buffer = writer->pieces[writer->next].buffer;
    return outcome(&writer->pieces[writer->next], err);
}

void kiln_writer_submit(kiln_writer *writer, size_t size, uint64_t offset)
{
    piece *p = &writer->pieces[writer->next];
    writer->next = (writer->next + 1) % N_PIECES;
    p->size = size;
    p->offset = offset;
    p->running = pthread_create(&p->thread, nullptr, write_piece, p) == 0;
    if (!p->running) write_piece(p);
}

kiln_status kiln_writer_finish(kiln_writer *writer, kiln_err *err)
{
    for (size_t i = 0; i < N_PIECES; i++) KILN_TRY(outcome(&writer->pieces[i], err));
    return KILN_OK;
}
