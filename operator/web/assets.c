#include "web/assets.h"

#include <string.h>

#include "base/text.h"

/* Each file's name in C, its name in operator/web/dashboard, and its type. */
// clang-format off
#define ASSETS(each)                                          \
    each(api_js, "api.js", "text/javascript")                 \
    each(calendar_js, "calendar.js", "text/javascript")       \
    each(chart_js, "chart.js", "text/javascript")             \
    each(controls_js, "controls.js", "text/javascript")       \
    each(decimal_js, "decimal.js", "text/javascript")         \
    each(details_js, "details.js", "text/javascript")         \
    each(dom_js, "dom.js", "text/javascript")                 \
    each(explanation_js, "explanation.js", "text/javascript") \
    each(figures_js, "figures.js", "text/javascript")         \
    each(filters_js, "filters.js", "text/javascript")         \
    each(icon_svg, "icon.svg", "image/svg+xml")               \
    each(index_html, "index.html", "text/html")               \
    each(load_js, "load.js", "text/javascript")               \
    each(main_js, "main.js", "text/javascript")               \
    each(notices_js, "notices.js", "text/javascript")         \
    each(pivot_js, "pivot.js", "text/javascript")             \
    each(statistics_js, "statistics.js", "text/javascript")   \
    each(style_css, "style.css", "text/css")                  \
    each(view_js, "view.js", "text/javascript")               \
    each(words_js, "words.js", "text/javascript")
// clang-format on

/* The assembler includes the file, so the build needs no generator. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a declared name and string literals
#define EMBED(symbol, file, type)                                                                       \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"operator/web/dashboard/" file "\"\n.byte 0\n" \
            ".popsection");                                                                             \
    extern const char symbol[] __attribute__((visibility("hidden")));
#define ENTRY(symbol, file, type) {"/" file, type "; charset=utf-8", symbol},
// NOLINTEND(bugprone-macro-parentheses)

ASSETS(EMBED)

static const struct {
    const char *path, *type, *text;
} FILES[] = {ASSETS(ENTRY)};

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
