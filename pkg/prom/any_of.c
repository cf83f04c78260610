#include "prom/any_of.h"

#include <string.h>

#include "prom/pattern.h"
#include "prom/selectors.h"
#include "prom/token.h"

/* All that the quoted pattern matches, or none if they cannot be written as a few bare names. */
static Strings names_of(Token literal, Arena *arena)
{
    enum { LONGEST = 1024 };
    const char *pattern = token_unquoted(literal, arena);
    const PatternNames spelt = pattern_names(pattern, arena);
    bool few = !spelt.open && spelt.names.count <= ANY_OF_NAME_LIMIT && strlen(pattern) <= LONGEST;
    ARRAY_FOREACH (name, &spelt.names)
        few = few && selectors_of(*name, arena).count == 1;
    return few ? spelt.names : (Strings){0};
}

/* One any_of in the query. */
typedef struct {
    Token literal;
    const char *matchers; /* what is between its braces */
    const char *opening;  /* of the call around it, or "" */
    const char *closing;  /* its range and offset, and the end of that call */
    const char *end;
} Use;

static const char *skip_offset(const char *at)
{
    Token offset = token_scan(at), amount = token_scan(offset.end);
    amount = token_is_symbol(amount, "-") ? token_scan(amount.end) : amount;
    return token_is_word(offset, "offset") && amount.kind == TOKEN_NUMBER ? amount.end : at;
}

/* Returns what follows the name and its bracket if the token begins a call of that function, and otherwise NULL. */
static const char *enter_call(Token token, const char *function)
{
    Token bracket = token_scan(token.end);
    return token_is_word(token, function) && token_is_symbol(bracket, "(") ? bracket.end : NULL;
}

static int read_use(const char *argument, bool ranged, Arena *arena, Use *use, Error *error)
{
    *use = (Use){token_scan(argument), "", .opening = ranged ? "last_over_time(" : ""};
    Token last = token_scan(use->literal.end), next = token_scan(last.end);
    if (use->literal.kind != TOKEN_STRING || !token_is_symbol(last, ")"))
        return error_set(error, ERROR_INVALID, "any_of takes one pattern in quotes, as in any_of(\"a|b\"){pod!=\"\"}");
    if (token_is_symbol(next, "{")) {
        AUTO(array_done) Matchers matchers = {0};
        last = token_scan(matchers_scan(next.end, arena, &matchers));
        if (!token_is_symbol(last, "}"))
            return error_set(error, ERROR_INVALID, "any_of has something else than a matcher in its braces: %.40s",
                             last.start);
        AUTO(buffer_done) Buffer text = {0};
        ARRAY_FOREACH (matcher, &matchers) {
            buffer_separate(&text, ", ");
            buffer_add(&text, matcher->text);
        }
        use->matchers = arena_strdup(arena, buffer_text(&text));
        next = token_scan(last.end);
    }
    Token bracket = token_scan(token_scan(next.end).end);
    use->end = skip_offset(ranged ? bracket.end : last.end);
    Token closing = token_scan(use->end);
    if (token_is_symbol(next, "[") != ranged ||
        (ranged && !(token_is_symbol(bracket, "]") && token_is_symbol(closing, ")"))))
        return error_set(error, ERROR_INVALID, "any_of takes a range only as in last_over_time(any_of(\"a|b\")[5m])");
    use->end = ranged ? closing.end : use->end;
    use->closing = arena_strndup(arena, last.end, (size_t)(use->end - last.end));
    return 0;
}

static void write_use(const Use *use, bool after_group, Arena *arena, Buffer *out)
{
    const Strings names = names_of(use->literal, arena);
    const char *matchers = use->matchers;
    if (!names.count) {
        buffer_printf(out, "%s{__name__=~%s%s%s}%s", use->opening, token_text(use->literal, arena),
                      *matchers ? ", " : "", matchers, use->closing);
        return;
    }
    buffer_add(out, after_group ? "() (" : "(");
    for (size_t i = 0; i < names.count; i++)
        buffer_printf(out, "%s%s%s%s%s%s%s", i ? " or " : "", use->opening, names.items[i], *matchers ? "{" : "",
                      matchers, *matchers ? "}" : "", use->closing);
    buffer_add_char(out, ')');
}

int promql_spell_any_of(const char *query, Buffer *out, Error *error)
{
    Token previous = {0};
    for (Token token = token_scan(query); token.kind != TOKEN_END; previous = token, token = token_scan(token.end)) {
        const char *around = enter_call(token, "last_over_time");
        const char *argument = enter_call(around ? token_scan(around) : token, "any_of");
        if (!argument)
            continue;
        AUTO(arena_done) Arena arena = {0};
        Use use;
        if (read_use(argument, around, &arena, &use, error) < 0)
            return -1;
        buffer_append(out, query, (size_t)(token.start - query));
        write_use(&use, token_is_group(previous), &arena, out);
        query = token.end = use.end;
    }
    buffer_add(out, query);
    return 0;
}
