/* An item is accepted whole or not at all, and one that is refused keeps what it held. So one refusal can cause
 * another, and the names are dealt out in rounds until one passes with no new refusal. Nearly always that is the first
 * or second, and each is linear in the number of claims. */
#include "api/verdicts.h"

#include <string.h>

#include "base/crypto.h"
#include "base/map.h"
#include "base/text.h"

typedef enum { CLAIM_CATEGORY, CLAIM_KEY, CLAIM_RECORD } ClaimKind;

typedef struct Contender Contender;

/* One contested name. Only a record can have several occupants, all with one digest; two of them are remembered. */
typedef struct {
    ClaimKind kind;
    const char *name, *digest;
    Contender *first, *second, *writer;
} Seat;

/* One item's interest in a seat: it wants the name, or its status says that it holds it. */
typedef struct {
    Seat *seat;
    const char *digest; /* "" unless a record */
    size_t index;       /* wanted: of the method or record in the spec */
    bool still_wanted;  /* held: the spec asks for it alike */
    bool written;       /* held */
} Stake;

typedef ARRAY(Stake) Stakes;

struct Contender {
    const BillingItem *item;
    Verdict *verdict;
    Stakes wanted, held;
    bool barred; /* invalid, or wants what another keeps */
    bool accepted;
};

typedef struct {
    Arena *arena;
    Map seats[CLAIM_RECORD + 1];
    ARRAY(Contender) contenders; /* oldest first */
} Contest;

static void contest_done(Contest *contest)
{
    for (size_t kind = 0; kind < COUNT_OF(contest->seats); kind++)
        map_done_values(&contest->seats[kind]);
    ARRAY_FOREACH (contender, &contest->contenders) {
        array_done(&contender->wanted);
        array_done(&contender->held);
    }
    array_done(&contest->contenders);
}

static Stake *add_stake(Contest *contest, Stakes *stakes, ClaimKind kind, const char *name, const char *digest)
{
    Seat *seat = map_value(&contest->seats[kind], name, sizeof *seat);
    *seat = (Seat){.kind = kind, .name = name};
    Stake *stake = ARRAY_PUSH(stakes);
    *stake = (Stake){.seat = seat, .digest = digest};
    return stake;
}

static const char *expr_digest(const char *expr, Arena *arena)
{
    AUTO(buffer_done) Buffer trimmed = {0};
    buffer_add(&trimmed, expr);
    buffer_trim(&trimmed);
    return arena_strdup(arena, digest_of(trimmed.data, trimmed.length).text);
}

static void list_wanted(Contest *contest, Contender *contender)
{
    const BillingItem *item = contender->item;
    Stakes *wanted = &contender->wanted;
    for (size_t i = 0; i < item->methods.count; i++) {
        if (!item->methods.items[i].enabled)
            continue;
        if (!wanted->count)
            add_stake(contest, wanted, CLAIM_CATEGORY, item->category, "");
        add_stake(contest, wanted, CLAIM_KEY, item->methods.items[i].key, "")->index = i;
    }
    for (size_t i = 0; i < item->records.count; i++) {
        const Pair *record = &item->records.items[i];
        add_stake(contest, wanted, CLAIM_RECORD, record->name, expr_digest(record->value, contest->arena))->index = i;
    }
}

static bool wants_alike(const Contender *contender, const Stake *stake)
{
    ARRAY_FOREACH (wanted, &contender->wanted)
        if (wanted->seat == stake->seat)
            return text_equal(wanted->digest, stake->digest);
    return false;
}

static void list_held(Contest *contest, Contender *contender)
{
    const Claims *claims = &contender->item->held;
    Stakes *held = &contender->held;
    if (!text_empty(claims->category))
        add_stake(contest, held, CLAIM_CATEGORY, claims->category, "");
    ARRAY_FOREACH (key, &claims->keys)
        add_stake(contest, held, CLAIM_KEY, *key, "");
    ARRAY_FOREACH (record, &claims->records)
        add_stake(contest, held, CLAIM_RECORD, record->name, record->digest)->written = record->written;
    ARRAY_FOREACH (stake, held)
        stake->still_wanted = wants_alike(contender, stake);
}

static void clear_seats(Contest *contest)
{
    for (size_t kind = 0; kind < COUNT_OF(contest->seats); kind++) {
        MAP_FOREACH (entry, &contest->seats[kind]) {
            Seat *seat = entry->value;
            seat->first = seat->second = NULL;
        }
    }
}

static void occupy(Contender *contender, const Stake *stake)
{
    Seat *seat = stake->seat;
    if (!seat->first) {
        seat->first = contender;
        seat->digest = stake->digest;
    } else if (!seat->second && seat->first != contender) {
        seat->second = contender;
    }
}

/* The other item that is in the way of a stake, or NULL. */
static Contender *rival(const Contender *contender, const Stake *stake)
{
    const Seat *seat = stake->seat;
    if (!seat->first || (seat->kind == CLAIM_RECORD && text_equal(seat->digest, stake->digest)))
        return NULL;
    return seat->first == contender ? seat->second : seat->first;
}

static Contender *first_rival(const Contender *contender, const Stakes *stakes)
{
    ARRAY_FOREACH (stake, stakes)
        if (rival(contender, stake))
            return rival(contender, stake);
    return NULL;
}

/* Statuses are written one by one, so two may show the same name. It stays with the oldest that still wants it. */
static void drop_stale_holdings(Contest *contest, bool still_wanted)
{
    ARRAY_FOREACH (contender, &contest->contenders) {
        size_t kept = 0;
        ARRAY_FOREACH (stake, &contender->held) {
            if (stake->still_wanted == still_wanted && rival(contender, stake))
                continue;
            if (stake->still_wanted == still_wanted)
                occupy(contender, stake);
            contender->held.items[kept++] = *stake;
        }
        contender->held.count = kept;
    }
}

/* Seats what no outcome of this round can take from its holder. */
static void seat_holders(Contest *contest)
{
    clear_seats(contest);
    ARRAY_FOREACH (contender, &contest->contenders)
        ARRAY_FOREACH (stake, &contender->held)
            if (stake->still_wanted || contender->barred)
                occupy(contender, stake);
}

static bool bar_trespassers(Contest *contest)
{
    bool any = false;
    ARRAY_FOREACH (contender, &contest->contenders)
        if (!contender->barred && first_rival(contender, &contender->wanted))
            any = contender->barred = true;
    return any;
}

static void seat_by_age(Contest *contest)
{
    ARRAY_FOREACH (contender, &contest->contenders) {
        contender->accepted = !contender->barred && !first_rival(contender, &contender->wanted);
        ARRAY_FOREACH (stake, &contender->wanted)
            if (contender->accepted)
                occupy(contender, stake);
    }
}

/* An item that has just lost keeps what it meant to give up, so whoever took that over cannot have it. */
static bool bar_an_heir(Contest *contest)
{
    ARRAY_FOREACH (contender, &contest->contenders) {
        Contender *heir = contender->accepted ? NULL : first_rival(contender, &contender->held);
        if (heir)
            return heir->barred = true;
    }
    return false;
}

/* False if the round has to be played again. */
static bool play_round(Contest *contest)
{
    seat_holders(contest);
    if (bar_trespassers(contest))
        return false;
    seat_by_age(contest);
    return !bar_an_heir(contest);
}

static const Stakes *granted(const Contender *contender)
{
    return contender->accepted ? &contender->wanted : &contender->held;
}

/* Seats the outcome, and accepts an item whose obstacle went away in a later round. False if there is none. */
static bool readmit_one(Contest *contest)
{
    clear_seats(contest);
    ARRAY_FOREACH (contender, &contest->contenders)
        ARRAY_FOREACH (stake, granted(contender))
            occupy(contender, stake);
    ARRAY_FOREACH (contender, &contest->contenders)
        if (!contender->accepted && !contender->item->problem.message && !first_rival(contender, &contender->wanted))
            return contender->accepted = true;
    return false;
}

static void offer_writer(Contender *contender, const Stake *stake)
{
    if (!stake->seat->writer)
        stake->seat->writer = contender;
}

static bool was_writer(const Contender *contender, const Seat *seat)
{
    ARRAY_FOREACH (stake, &contender->held)
        if (stake->seat == seat)
            return stake->written;
    return false;
}

/* The present writer; else the oldest accepted item, since only its rules are rendered anew; else the oldest. */
static void choose_writers(Contest *contest)
{
    ARRAY_FOREACH (contender, &contest->contenders)
        ARRAY_FOREACH (stake, granted(contender))
            if (was_writer(contender, stake->seat))
                offer_writer(contender, stake);
    ARRAY_FOREACH (contender, &contest->contenders)
        ARRAY_FOREACH (stake, granted(contender))
            if (contender->accepted)
                offer_writer(contender, stake);
    ARRAY_FOREACH (contender, &contest->contenders)
        ARRAY_FOREACH (stake, granted(contender))
            offer_writer(contender, stake);
}

static Problem describe_conflict(const Stake *stake, const BillingItem *other, Arena *arena)
{
    static const char *const nouns[] = {"category", "item", "record"};
    ClaimKind kind = stake->seat->kind;
    const char *field = kind == CLAIM_CATEGORY ? "spec.category"
                        : kind == CLAIM_KEY    ? arena_printf(arena, "spec.methods[%zu].item", stake->index)
                                               : arena_printf(arena, "spec.rules.records[%zu].expr", stake->index);
    return (Problem){field,
                     arena_printf(arena, "%s: %s \"%s\" is held by BillingItem %s%s", field, nouns[kind],
                                  stake->seat->name, other->name, kind == CLAIM_RECORD ? " with another expr" : "")};
}

/* A record that both items want to change alike is only an effect, so any other obstacle is named first. */
static Problem find_conflict(const Contender *contender, Arena *arena)
{
    Problem effect = {0};
    ARRAY_FOREACH (stake, &contender->wanted) {
        const Contender *other = rival(contender, stake);
        if (other && (stake->seat->kind != CLAIM_RECORD || !wants_alike(other, stake)))
            return describe_conflict(stake, other->item, arena);
        if (other && !effect.message)
            effect = describe_conflict(stake, other->item, arena);
    }
    return effect;
}

static Claims claims_of(const Contender *contender, Arena *arena)
{
    const Stakes *stakes = granted(contender);
    Claims claims = {
        .category = "",
        .keys.items = arena_alloc(arena, stakes->count, sizeof *claims.keys.items),
        .records.items = arena_alloc(arena, stakes->count, sizeof *claims.records.items),
    };
    ARRAY_FOREACH (stake, stakes) {
        const Seat *seat = stake->seat;
        if (seat->kind == CLAIM_CATEGORY)
            claims.category = seat->name;
        else if (seat->kind == CLAIM_KEY)
            claims.keys.items[claims.keys.count++] = seat->name;
        else
            claims.records.items[claims.records.count++] =
                (RecordClaim){seat->name, stake->digest, seat->writer == contender};
    }
    return claims;
}

static int compare_ages(const void *left, const void *right)
{
    const BillingItem *a = ((const Contender *)left)->item, *b = ((const Contender *)right)->item;
    return a->created != b->created ? (a->created > b->created) - (a->created < b->created) : strcmp(a->name, b->name);
}

static void enter(Contest *contest, const BillingItem *item, Verdict *verdict)
{
    Contender *contender = ARRAY_PUSH(&contest->contenders);
    *contender = (Contender){.item = item, .verdict = verdict, .barred = item->problem.message != NULL};
    if (!contender->barred)
        list_wanted(contest, contender);
    list_held(contest, contender);
}

Verdicts claims_resolve(const BillingItems *items)
{
    Verdicts result = {.verdicts.count = items->count};
    result.verdicts.items = arena_alloc(&result.arena, items->count, sizeof(Verdict));
    AUTO(contest_done) Contest contest = {.arena = &result.arena};
    for (size_t i = 0; i < items->count; i++)
        enter(&contest, items->items[i], &result.verdicts.items[i]);
    ARRAY_SORT(&contest.contenders, compare_ages);

    drop_stale_holdings(&contest, true);
    drop_stale_holdings(&contest, false);
    while (!play_round(&contest))
        continue;
    while (readmit_one(&contest))
        continue;
    choose_writers(&contest);

    ARRAY_FOREACH (contender, &contest.contenders)
        *contender->verdict = (Verdict){
            .item = contender->item,
            .conflict = find_conflict(contender, &result.arena),
            .accepted = contender->accepted,
            .claims = claims_of(contender, &result.arena),
        };
    return result;
}

const Verdict *verdicts_find(const Verdicts *verdicts, const char *name)
{
    ARRAY_FOREACH (verdict, &verdicts->verdicts)
        if (text_equal(verdict->item->name, name))
            return verdict;
    return NULL;
}

void verdicts_done(Verdicts *verdicts)
{
    arena_done(&verdicts->arena);
    *verdicts = (Verdicts){0};
}
