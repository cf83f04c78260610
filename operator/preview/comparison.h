/* What was billed beside what would have been, by project, namespace and currency. Pure. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "meter/usage.h"

typedef enum { SIDE_BILLED, SIDE_PREVIEW, SIDES } Side;

typedef struct {
    const char *project, *namespace, *currency;
    Decimal amounts[SIDES];
} Share;

typedef ARRAY(Share) Shares;

/* The zero value is empty. */
typedef struct {
    Arena arena;
    Map shares, totals;
    Map warnings; /* only the keys count, so each is said once */
    Buffer key;
} Comparison;

int comparison_add(Comparison *comparison, Side side, const Account *account, const char *currency, Decimal amount,
                   Error *error);
void comparison_warn(Comparison *comparison, const char *format, ...) PRINTF(2, 3);
/* The values of `shares` or of `totals`, in order. The caller calls array_done(). */
Shares shares_sorted(const Map *shares);
void comparison_done(Comparison *comparison);
