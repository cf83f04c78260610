#include "slark/render/decision.h"

#include "api/conditions.h"
#include "base/testing.h"
#include "base/text.h"

static const BillingItem VALID = {.name = "card"}, BROKEN = {.name = "card", .problem = {"spec", "spec: wrong"}};
static const BillingItem TOLERANT = {.name = "card", .rules_optional = true};
static const char *keys[] = {"key"};
static RecordClaim written[] = {{"record", "digest", true}}, shared[] = {{"record", "digest", false}};

static const Verdict ACCEPTED = {&VALID, {0}, true, {"Card", {keys, 1, 0}, {written, 1, 0}}};
static const Verdict SHARING = {&VALID, {0}, true, {"Card", {keys, 1, 0}, {shared, 1, 0}}};
static const Verdict OPTIONAL = {&TOLERANT, {0}, true, {"Card", {keys, 1, 0}, {written, 1, 0}}};
static const Verdict NO_RULES = {&VALID, {0}, true, {"Card", {keys, 1, 0}, {0}}};
static const Verdict NO_METHODS = {&VALID, {0}, true, {"", {0}, {written, 1, 0}}};
static const Verdict INVALID = {&BROKEN, {0}, false, {"Card", {keys, 1, 0}, {0}}};
static const Verdict REFUSED_EDIT = {&VALID, {"spec", "held"}, false, {"Card", {keys, 1, 0}, {0}}};
static const Verdict REFUSED_NEWCOMER = {&VALID, {"spec", "held"}, false, {"", {0}, {0}}};

/* '.' is clear, '-' another role's, 'r' has a rival, 'd' a duplicate, 'c' no CRD and 'f' is forbidden. */
static Site site_of(char code)
{
    return (Site){
        .managed = code != '-',
        .unreadable.reason = code == 'c'   ? REASON_MISSING_CRD
                             : code == 'f' ? REASON_FORBIDDEN
                                           : NULL,
        .rival = code == 'r' || code == 'd' ? "rival" : NULL,
        .duplicate = code == 'd',
    };
}

TEST(decisions)
{
    /* Sites and actions (Leave, Write, Remove) are in the order rule, collection, display. */
    static const struct {
        const Verdict *verdict;
        const char *sites, *actions, *reason;
        bool stalled;
    } cases[] = {
        {&ACCEPTED, "...", "WWW", NULL, false},
        {&ACCEPTED, "..-", "WWL", NULL, false},
        {&ACCEPTED, "---", "LLL", NULL, false},
        {&SHARING, "...", "RWW", NULL, false},
        {&NO_METHODS, "...", "WRR", NULL, false},
        {&ACCEPTED, "..r", "WLL", REASON_CONFLICT, true},
        {&ACCEPTED, "r..", "LLL", REASON_CONFLICT, true},
        {&ACCEPTED, ".d.", "WRL", REASON_CONFLICT, true},
        {&ACCEPTED, "c..", "LWW", REASON_MISSING_CRD, false},
        {&SHARING, "c..", "LWW", REASON_MISSING_CRD, false},
        {&NO_RULES, "c..", "LWW", NULL, false},
        {&OPTIONAL, "c..", "LWW", NULL, false},
        {&OPTIONAL, "...", "WWW", NULL, false},
        {&OPTIONAL, "f..", "LWW", REASON_FORBIDDEN, false},
        {&ACCEPTED, "..f", "WLL", REASON_FORBIDDEN, false},
        {&INVALID, "...", "LLL", REASON_INVALID_SPEC, true},
        {&REFUSED_EDIT, "...", "LLL", REASON_CONFLICT, true},
        {&REFUSED_NEWCOMER, "...", "RRR", REASON_CONFLICT, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *codes = cases[i].sites;
        Decision decision =
            decide_item(cases[i].verdict, (Site[]){site_of(codes[0]), site_of(codes[1]), site_of(codes[2])});
        char actions[] = {"LWR"[decision.actions[0]], "LWR"[decision.actions[1]], "LWR"[decision.actions[2]], '\0'};
        if (!text_equal(actions, cases[i].actions) || !text_equal(decision.obstacle.reason, cases[i].reason) ||
            decision.stalled != cases[i].stalled)
            fail_msg("case %zu: %s, %s", i, actions, text_or(decision.obstacle.reason, "ready"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(decisions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
