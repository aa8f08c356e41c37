#include "waterfall/draw.h"

#include "base/util.h"
#include "waterfall/layout.h"

#include <math.h>
#include <string.h>

enum { LEFT = 230, PLOT = 950, WIDTH = LEFT + PLOT + 20, LABEL_CHARS = 30 };
enum { LEGEND = 40, HEAD = 50, CARD = 28, MARGIN = 8, STRIPE = 5, MIN_BAND = 14, MAX_STRIPES = 16 };
enum { MAX_BARS = 20000 }; /* in a panel's job rows */

static const char style[] =
    "text{font:12px sans-serif;fill:#57504a}.title{font-size:15px;font-weight:bold;fill:#221f1c}"
    ".id{font:11px monospace}.grid{fill:#e6e1db}.band{fill:#000;opacity:.03}.card{fill:#e8702a}"
    ".witness{fill:#4a8fd9}.queued{fill:#cfc8c0}.idle0{fill:#8d857d}.idle1{fill:#1f4f86}"
    ".idle2{fill:#a12a7a}";

typedef struct {
    FILE *file;
    const kiln_wf_analysis *analysis;
    const kiln_wf_run *run;
    kiln_wf_rows rows;
    unsigned n_stripes[KILN_WF_MAX_ROWS]; /* one for each partition */
    unsigned tops[KILN_WF_MAX_ROWS + 1];  /* of the job rows, then their bottom */
    bool more;                            /* some jobs have no row */
} panel;

static void put_escaped(FILE *file, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&\"", *text))
            fprintf(file, "&#%d;", *text);
        else
            putc(*text, file);
    }
}

static unsigned stripe_of(const kiln_wf_span *s, unsigned n_stripes)
{
    return s->partition < 0 ? 0 : (unsigned)s->partition % n_stripes;
}

static panel lay_out(FILE *file, const kiln_wf_analysis *a)
{
    const kiln_wf_run *run = a->run;
    panel p = {
        .file = file, .analysis = a, .run = run, .rows = kiln_wf_rows_of(run, KILN_WF_MAX_ROWS)};
    for (const kiln_wf_span *s = run->spans; s < run->spans + run->n_spans; s++) {
        size_t row = kiln_wf_row_of(&p.rows, s->job);
        if (row == p.rows.count)
            p.more = true;
        else if (!s->on_card || p.n_stripes[row] == 0)
            p.n_stripes[row] = kiln_max(p.n_stripes[row], stripe_of(s, MAX_STRIPES) + 1);
    }
    p.tops[0] = HEAD + CARD * (unsigned)a->n_cards + MARGIN;
    for (size_t i = 0; i < p.rows.count; i++)
        p.tops[i + 1] = p.tops[i] + MARGIN + kiln_max(MIN_BAND, (uint64_t)STRIPE * p.n_stripes[i]);
    return p;
}

static unsigned height_of(const panel *p)
{
    return p->tops[p->rows.count] + (p->more ? 36 : 16);
}

static double x_of(const panel *p, int64_t at_ms)
{
    return LEFT + kiln_wf_position(p->run, at_ms, PLOT);
}

/* Leaves the element open in a title, which end_bar() ends. */
static void begin_bar(const panel *p, const char *class, int64_t begin_ms, int64_t end_ms, double y,
                      double height)
{
    double x = x_of(p, begin_ms);
    fprintf(p->file,
            "<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"><title>%s",
            class, x, y, fmax(0.5, x_of(p, end_ms) - x), height,
            kiln_wf_time(end_ms - begin_ms).text);
}

static void end_bar(const panel *p, const char *what, const kiln_wf_span *s)
{
    fprintf(p->file, " %s", what);
    if (s) {
        putc(' ', p->file);
        put_escaped(p->file, p->run->jobs[s->job]);
        if (s->partition >= 0) fprintf(p->file, " partition %d", s->partition);
    }
    fputs("</title></rect>\n", p->file);
}

static void draw_axis(const panel *p)
{
    kiln_wf_ticks ticks = kiln_wf_ticks_of(p->run, 14);
    for (int64_t ms = ticks.first_ms; ms <= p->run->end_ms; ms += ticks.step_ms)
        fprintf(p->file,
                "<rect class=\"grid\" x=\"%.1f\" y=\"%d\" width=\"1\" height=\"%u\"/>"
                "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%.12g s</text>\n",
                x_of(p, ms), HEAD - 4, p->tops[p->rows.count] - HEAD + 4, x_of(p, ms), HEAD - 8,
                (double)ms / 1000);
}

/* Gaps too narrow to draw are saved up, so the card's row has as much idle colour as it should. */
static void draw_card(const panel *p, const kiln_wf_card *card, unsigned y)
{
    static const char *const classes[] = {"idle0", "idle1", "idle2"};
    fprintf(p->file, "<text x=\"16\" y=\"%u\">card %u, %.1f%% busy</text>\n", y + 16, card->number,
            100 * kiln_wf_share(card->busy_ms, card->window_ms));
    begin_bar(p, "card", card->spans->begin_ms, card->spans->begin_ms + card->window_ms, y,
              CARD - 4);
    end_bar(p, "from the card's first work to its last", nullptr);
    int64_t saved_ms = 0;
    for (const kiln_wf_gap *gap = card->gaps; gap < card->gaps + card->n_gaps; gap++) {
        int64_t own_ms = gap->end_ms - gap->begin_ms;
        bool wide = kiln_wf_position(p->run, p->run->begin_ms + own_ms, PLOT) >= 0.5;
        if (!wide) saved_ms += own_ms;
        if (!wide && kiln_wf_position(p->run, p->run->begin_ms + saved_ms, PLOT) < 0.5) continue;
        begin_bar(p, classes[gap->cause], gap->end_ms - (wide ? own_ms : saved_ms), gap->end_ms, y,
                  CARD - 4);
        fprintf(p->file, " idle: %s,", wide ? kiln_wf_cause_name(gap->cause) : "short gaps");
        end_bar(p, "then", gap->next);
        if (!wide) saved_ms = 0;
    }
}

static void draw_label(const panel *p, size_t row)
{
    if (row % 2 == 0)
        fprintf(p->file, "<rect class=\"band\" x=\"8\" y=\"%u\" width=\"%d\" height=\"%u\"/>",
                p->tops[row], WIDTH - 16, p->tops[row + 1] - p->tops[row]);
    fprintf(p->file, "<text class=\"id\" x=\"16\" y=\"%u\">",
            (p->tops[row] + p->tops[row + 1]) / 2 + 4);
    put_escaped(p->file, kiln_wf_label(p->run->jobs[p->rows.jobs[row]], LABEL_CHARS).text);
    fputs("</text>\n", p->file);
}

static void draw_span(const panel *p, const kiln_wf_span *s, size_t row)
{
    double pitch = (double)(p->tops[row + 1] - p->tops[row] - MARGIN) / p->n_stripes[row];
    double y = p->tops[row] + MARGIN / 2.0 + pitch * stripe_of(s, p->n_stripes[row]);
    if (s->ready_ms >= 0 && s->ready_ms < s->begin_ms) {
        begin_bar(p, "queued", s->ready_ms, s->begin_ms, y + pitch / 2 - 1.5, 2);
        end_bar(p, "queued:", s);
    }
    begin_bar(p, s->on_card ? "card" : "witness", s->begin_ms, s->end_ms, y, pitch - 1);
    end_bar(p, s->on_card ? "on a card:" : "witness:", s);
}

static void draw_panel(const panel *p)
{
    const kiln_wf_analysis *a = p->analysis;
    fprintf(p->file, "<text class=\"title\" x=\"16\" y=\"20\">Run %zu", p->run->number);
    if (a->verdict != KILN_WF_UNDECIDED)
        fprintf(p->file, ": %s, %.1f%% busy%s", kiln_wf_verdict_name(a->verdict),
                100 * a->busy_share, a->n_kernels ? " by CUDA events" : "");
    fputs("</text>\n", p->file);
    draw_axis(p);
    for (unsigned i = 0; i < a->n_cards; i++) draw_card(p, &a->cards[i], HEAD + CARD * i);
    for (size_t row = 0; row < p->rows.count; row++) draw_label(p, row);
    size_t n_bars = 0;
    for (const kiln_wf_span *s = p->run->spans; s < p->run->spans + p->run->n_spans; s++) {
        size_t row = kiln_wf_row_of(&p->rows, s->job);
        if (row < p->rows.count && n_bars++ < MAX_BARS) draw_span(p, s, row);
    }
    if (p->more || n_bars > MAX_BARS)
        fprintf(p->file,
                "<text x=\"16\" y=\"%u\">Not every job is drawn; --from and --to choose a "
                "time.</text>\n",
                p->tops[p->rows.count] + 14);
}

static void draw_legend(FILE *file)
{
    static const char *const keys[][2] = {{"witness", "witness"},     {"queued", "queued"},
                                          {"card", "on a card"},      {"idle0", "idle: no work"},
                                          {"idle1", "idle: witness"}, {"idle2", "idle: hand-over"}};
    for (size_t i = 0; i < KILN_COUNT(keys); i++)
        fprintf(file,
                "<rect class=\"%s\" x=\"%zu\" y=\"14\" width=\"14\" height=\"12\"/><text x=\"%zu\" "
                "y=\"24\">%s</text>\n",
                keys[i][0], LEFT + 130 * i, LEFT + 130 * i + 20, keys[i][1]);
}

void kiln_wf_draw_svg(FILE *file, const kiln_wf_analysis *analyses, size_t n)
{
    size_t height = LEGEND, y = LEGEND;
    for (size_t i = 0; i < n; i++) {
        panel p = lay_out(file, &analyses[i]);
        height += height_of(&p);
    }
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" viewBox=\"0 0 "
            "%d %zu\">\n"
            "<style>%s</style>\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
            WIDTH, height, WIDTH, height, style);
    draw_legend(file);
    for (size_t i = 0; i < n; i++) {
        panel p = lay_out(file, &analyses[i]);
        fprintf(file, "<g transform=\"translate(0 %zu)\">\n", y);
        draw_panel(&p);
        fputs("</g>\n", file);
        y += height_of(&p);
    }
    fputs("</svg>\n", file);
}
