#include "chart.h"

#include "../native/system.h"

#include <stdlib.h>
#include <string.h>

enum {
    COLUMNS = 2,
    MARGIN = 12,
    PANEL_WIDTH = 430,
    LABEL_WIDTH = 140,
    LONGEST_BAR = 215,
    HEADING_HEIGHT = 42,
    ROW_HEIGHT = 21,
    BAR_HEIGHT = 14,
    PANEL_GAP = 20,
    FOOTER_HEIGHT = 16
};

/* There is no background. These mid-tones stand out from white and from near-black alike. */
#define INK "#757c85"
#define ACCENT "#2a7de1"

struct panel {
    const struct workload *workload;
    int count;
    const struct result *bars[MAX_RESULTS];
    int x, y;
};

static int compare_bars(const void *left, const void *right)
{
    double a = median(*(const struct result *const *)left);
    double b = median(*(const struct result *const *)right);
    return compare_doubles(&a, &b);
}

static void fill_panel(struct panel *panel, const struct results *results)
{
    for (const struct rival *rival = rivals; rival->name; rival++) {
        const struct result *best = best_result(results, panel->workload, rival->name);
        if (measured(best))
            panel->bars[panel->count++] = best;
    }
    qsort((void *)panel->bars, (size_t)panel->count, sizeof panel->bars[0], compare_bars);
}

static void draw_bar(FILE *out, const struct result *result, int y, double scale)
{
    const char *peer = result->entrant->peer;
    double length = median(result) * scale > 1 ? median(result) * scale : 1;
    const char *paint = "fill-opacity='0.6'";
    if (strcmp(peer, FLOOR) == 0)
        paint = "fill='none' stroke='" INK "'";
    if (strcmp(peer, OURS) == 0) {
        paint = "";
        fputs("<g fill='" ACCENT "' font-weight='bold'>", out);
    } else {
        fputs("<g>", out);
    }
    int baseline = y + BAR_HEIGHT - 2;
    fprintf(out, "<text x='%d' y='%d' text-anchor='end'>%s</text>", LABEL_WIDTH - 8, baseline,
            find_rival(peer)->title);
    fprintf(out, "<rect x='%d' y='%d' width='%.1f' height='%d' %s/>", LABEL_WIDTH, y, length,
            BAR_HEIGHT, paint);
    fprintf(out, "<text x='%.1f' y='%d'>%s</text></g>\n", LABEL_WIDTH + length + 6, baseline,
            figure(median(result)).text);
}

static void draw_panel(FILE *out, const struct panel *panel)
{
    const struct workload *workload = panel->workload;
    fprintf(out, "<g transform='translate(%d %d)'>\n", panel->x, panel->y);
    fprintf(out, "<text y='14' font-size='15' font-weight='bold'>%s</text>\n", workload->name);
    fprintf(out, "<text y='31' font-size='12'>%s, in %s</text>\n", workload->what, workload->unit);
    double scale = LONGEST_BAR / median(panel->bars[panel->count - 1]);
    for (int i = 0; i < panel->count; i++)
        draw_bar(out, panel->bars[i], HEADING_HEIGHT + i * ROW_HEIGHT, scale);
    fputs("</g>\n", out);
}

/* Returns the height that the panels take. */
static int lay_out(struct panel *panels, int count)
{
    int top = MARGIN;
    int bottom = MARGIN;
    for (int i = 0; i < count; i++) {
        if (i % COLUMNS == 0)
            top = bottom;
        panels[i].x = MARGIN + i % COLUMNS * PANEL_WIDTH;
        panels[i].y = top;
        int end = top + HEADING_HEIGHT + panels[i].count * ROW_HEIGHT + PANEL_GAP;
        if (end > bottom)
            bottom = end;
    }
    return bottom;
}

void draw_chart(FILE *out, const struct results *results)
{
    struct panel *panels = allocate(results->count + 1, sizeof *panels);
    int count = 0;
    for (const struct workload *workload = workloads; workload->name; workload++) {
        if (!is_headline(workload))
            continue;
        panels[count].workload = workload;
        fill_panel(&panels[count], results);
        count += panels[count].count > 0;
    }
    int width = 2 * MARGIN + COLUMNS * PANEL_WIDTH;
    int height = lay_out(panels, count) + FOOTER_HEIGHT;
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "role='img' font-family='sans-serif' font-size='13' fill='" INK "'>\n"
            "<title>The cost of a call in asyncgen and its peers</title>\n",
            width, height, width, height);
    for (int i = 0; i < count; i++)
        draw_panel(out, &panels[i]);
    fprintf(out,
            "<text x='%d' y='%d' font-size='12'>Medians; shorter is better. Each panel has its own "
            "scale. A floor is the bare mechanism, with no pool.</text>\n</svg>\n",
            MARGIN, height - MARGIN);
    free(panels);
}
