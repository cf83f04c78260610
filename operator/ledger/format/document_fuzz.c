/* The input is a stored document. What is read of it must be stored again without loss, as a correction does that. */
#include "base/fuzzing.h"
#include "ledger/format/recipe.h"
#include "ledger/format/terms.h"

static void check_terms(const char *text, Arena *arena)
{
    Terms terms;
    Error error;
    if (!succeeded(terms_decode(text, arena, &terms, &error), &error))
        return;
    const char *stored = terms_encode(&terms, arena);
    REQUIRE(terms_decode(stored, arena, &terms, &error) == 0);
    REQUIRE(!text_is_utf8(text) || text_equal(terms_encode(&terms, arena), stored));
}

static void check_recipe(const char *text, Arena *arena)
{
    Recipe recipe;
    Error error;
    if (!succeeded(recipe_decode(text, arena, &recipe, &error), &error))
        return;
    const char *stored = recipe_encode(&recipe, arena);
    REQUIRE(recipe_decode(stored, arena, &recipe, &error) == 0);
    REQUIRE(!text_is_utf8(text) || text_equal(recipe_encode(&recipe, arena), stored));
}

static void fuzz(char *text, size_t length)
{
    (void)length;
    AUTO(arena_done) Arena arena = {0};
    check_terms(text, &arena);
    check_recipe(text, &arena);
}
