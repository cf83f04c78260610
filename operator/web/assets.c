#include "web/assets.h"

#include <string.h>

#include "base/text.h"

#define SCRIPT "text/javascript"
/* The Makefile passes its own CHART_JS. This is where Debian's libjs-chart.js has it. */
#ifndef CHART_JS
#define CHART_JS "/usr/share/javascript/chart.js/chart.min.js"
#endif

/* Each file's name in C, its name in operator/web/dashboard, and its type. */
// clang-format off
#define ASSETS(each)                                           \
    each(data_api_js, "data/api.js", SCRIPT)                   \
    each(data_calendar_js, "data/calendar.js", SCRIPT)         \
    each(data_catalog_js, "data/catalog.js", SCRIPT)           \
    each(data_decimal_js, "data/decimal.js", SCRIPT)           \
    each(data_groups_js, "data/groups.js", SCRIPT)             \
    each(data_paging_js, "data/paging.js", SCRIPT)             \
    each(data_pivot_js, "data/pivot.js", SCRIPT)               \
    each(data_reading_js, "data/reading.js", SCRIPT)           \
    each(data_session_js, "data/session.js", SCRIPT)           \
    each(data_watchdog_js, "data/watchdog.js", SCRIPT)         \
    each(frame_js, "frame.js", SCRIPT)                         \
    each(icon_svg, "icon.svg", "image/svg+xml")                \
    each(index_html, "index.html", "text/html")                \
    each(main_js, "main.js", SCRIPT)                           \
    each(parts_chart_js, "parts/chart.js", SCRIPT)             \
    each(parts_closing_js, "parts/closing.js", SCRIPT)         \
    each(parts_controls_js, "parts/controls.js", SCRIPT)       \
    each(parts_dom_js, "parts/dom.js", SCRIPT)                 \
    each(parts_download_js, "parts/download.js", SCRIPT)       \
    each(parts_explanation_js, "parts/explanation.js", SCRIPT) \
    each(parts_fields_js, "parts/fields.js", SCRIPT)           \
    each(parts_figures_js, "parts/figures.js", SCRIPT)         \
    each(parts_filters_js, "parts/filters.js", SCRIPT)         \
    each(parts_notices_js, "parts/notices.js", SCRIPT)         \
    each(parts_plot_js, "parts/plot.js", SCRIPT)               \
    each(parts_standing_js, "parts/standing.js", SCRIPT)       \
    each(parts_table_js, "parts/table.js", SCRIPT)             \
    each(parts_trend_js, "parts/trend.js", SCRIPT)             \
    each(phrases_js, "phrases.js", SCRIPT)                     \
    each(style_css, "style.css", "text/css")                   \
    each(view_js, "view.js", SCRIPT)                           \
    each(views_breakdown_js, "views/breakdown.js", SCRIPT)     \
    each(views_budgets_js, "views/budgets.js", SCRIPT)         \
    each(views_details_js, "views/details.js", SCRIPT)         \
    each(views_idle_js, "views/idle.js", SCRIPT)               \
    each(views_invoices_js, "views/invoices.js", SCRIPT)       \
    each(views_overview_js, "views/overview.js", SCRIPT)       \
    each(views_statistics_js, "views/statistics.js", SCRIPT)   \
    each(words_js, "words.js", SCRIPT)
// clang-format on

/* The assembler includes the file, so the build needs no generator. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a declared name and string literals
#define INCLUDE(symbol, path)                                                                 \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"" path "\"\n.byte 0\n.popsection"); \
    extern const char symbol[] __attribute__((visibility("hidden")));
#define EMBED(symbol, file, type) INCLUDE(symbol, "operator/web/dashboard/" file)
#define ENTRY(symbol, file, type) {"/" file, type "; charset=utf-8", symbol},
// NOLINTEND(bugprone-macro-parentheses)

ASSETS(EMBED)
INCLUDE(chart_min_js, CHART_JS)

static const struct {
    const char *path, *type, *text;
} FILES[] = {ASSETS(ENTRY) ENTRY(chart_min_js, "chart.min.js", SCRIPT)};

bool assets_serve(const char *path, WebReply *reply)
{
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        if (!text_equal(text_equal(path, "/") ? "/index.html" : path, FILES[i].path))
            continue;
        web_reply_begin(reply, 200, FILES[i].type);
        web_reply_header(reply, "content-security-policy",
                         "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'");
        web_reply_header(reply, "referrer-policy", "no-referrer");
        web_reply_add(reply, FILES[i].text, strlen(FILES[i].text));
        return true;
    }
    return false;
}
