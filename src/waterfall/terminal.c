#include "waterfall/draw.h"

#include "waterfall/layout.h"

#include <assert.h>
#include <math.h>

enum { LABEL_COLUMNS = 24, N_ROWS = 30 };

/* In a job's row, a later mark covers an earlier one. */
typedef enum { BLANK, QUEUED, WITNESS, PARTLY, ON_CARD } mark;

typedef struct {
    FILE *file;
    const kiln_wf_run *run;
    unsigned width;
    bool colour;
} canvas;

typedef uint8_t row[KILN_WF_MAX_COLUMNS];

static void print_mark(const canvas *c, mark m)
{
    static const char *const colours[] = {"", "2", "34", "31", "33"};
    char sign = " .=+#"[m];
    if (c->colour && m != BLANK)
        fprintf(c->file, "\x1b[%sm%c\x1b[m", colours[m], sign);
    else
        putc(sign, c->file);
}

static void print_row(const canvas *c, const char *label, const row marks)
{
    fprintf(c->file, "%-*s |", LABEL_COLUMNS - 2, kiln_wf_label(label, LABEL_COLUMNS - 2).text);
    for (unsigned x = 0; x < c->width; x++) print_mark(c, marks[x]);
    fputs("|\n", c->file);
}

static void paint(const canvas *c, row marks, int64_t begin_ms, int64_t end_ms, mark m)
{
    unsigned x = (unsigned)fmin(kiln_wf_position(c->run, begin_ms, c->width), c->width - 1);
    unsigned end = (unsigned)ceil(kiln_wf_position(c->run, end_ms, c->width));
    do {
        if (marks[x] < m) marks[x] = (uint8_t)m;
    } while (++x < end);
}

/* Adds, `sign` times, the part of each column that the time covers. */
static void shade(const canvas *c, double *shares, int64_t begin_ms, int64_t end_ms, int sign)
{
    double from = kiln_wf_position(c->run, begin_ms, c->width),
           to = kiln_wf_position(c->run, end_ms, c->width);
    for (unsigned x = (unsigned)from; x < to; x++)
        shares[x] += sign * (fmin(to, x + 1) - fmax(from, x));
}

static void print_card(const canvas *c, const kiln_wf_card *card)
{
    double busy[KILN_WF_MAX_COLUMNS] = {};
    shade(c, busy, card->spans->begin_ms, card->spans->begin_ms + card->window_ms, 1);
    for (size_t i = 0; i < card->n_gaps; i++)
        shade(c, busy, card->gaps[i].begin_ms, card->gaps[i].end_ms, -1);
    row marks = {};
    for (unsigned x = 0; x < c->width; x++)
        marks[x] = busy[x] >= 0.9 ? ON_CARD : busy[x] > 1e-6 ? PARTLY : BLANK;
    char label[16];
    snprintf(label, sizeof label, "card %u", card->number);
    print_row(c, label, marks);
}

static void print_jobs(const canvas *c)
{
    const kiln_wf_run *run = c->run;
    kiln_wf_rows rows = kiln_wf_rows_of(run, N_ROWS);
    row marks[N_ROWS] = {};
    bool more = false;
    for (const kiln_wf_span *s = run->spans; s < run->spans + run->n_spans; s++) {
        size_t y = kiln_wf_row_of(&rows, s->job);
        more |= y == rows.count;
        if (y == rows.count) continue;
        if (s->ready_ms >= 0) paint(c, marks[y], s->ready_ms, s->begin_ms, QUEUED);
        paint(c, marks[y], s->begin_ms, s->end_ms, s->on_card ? ON_CARD : WITNESS);
    }
    for (size_t y = 0; y < rows.count; y++) print_row(c, run->jobs[rows.jobs[y]], marks[y]);
    if (more) fputs("(later jobs have no row; --from and --to choose a time)\n", c->file);
}

static void print_axis(const canvas *c)
{
    kiln_wf_ticks ticks = kiln_wf_ticks_of(c->run, c->width / 8);
    int column = fprintf(c->file, "seconds");
    for (int64_t ms = ticks.first_ms; ms <= c->run->end_ms; ms += ticks.step_ms) {
        int x = (int)kiln_wf_position(c->run, ms, c->width);
        if (LABEL_COLUMNS + x <= column || x + 5 > (int)c->width) continue;
        column += fprintf(c->file, "%*s%.12g", LABEL_COLUMNS + x - column, "", (double)ms / 1000);
    }
    fputs("\n", c->file);
}

static void print_legend(const canvas *c)
{
    static const char *const meanings[] = {
        [QUEUED] = "queued", "witness", "partly busy", "on a card"};
    fprintf(c->file, "%*s", LABEL_COLUMNS, "");
    for (mark m = QUEUED; m <= ON_CARD; m++) {
        print_mark(c, m);
        fprintf(c->file, " %s%s", meanings[m], m == ON_CARD ? "\n" : "  ");
    }
}

void kiln_wf_draw_terminal(FILE *file, const kiln_wf_analysis *a, unsigned columns, bool colour)
{
    assert(columns >= KILN_WF_MIN_COLUMNS && columns <= KILN_WF_MAX_COLUMNS);
    canvas c = {file, a->run, columns - LABEL_COLUMNS - 1, colour};
    fprintf(file, "Run %zu, from %s to %s", a->run->number, kiln_wf_time(a->run->begin_ms).text,
            kiln_wf_time(a->run->end_ms).text);
    if (a->run->n_unfinished)
        fprintf(file, "; unfinished spans left out: %zu", a->run->n_unfinished);
    fputs("\n\n", file);
    print_axis(&c);
    for (size_t i = 0; i < a->n_cards; i++) print_card(&c, &a->cards[i]);
    print_jobs(&c);
    print_legend(&c);
}
