/* Which charges a Budget counts, and where it may block. Pure. */
#pragma once

#include "api/budget.h"
#include "billing/attribute/history.h"
#include "ledger/changes.h"
#include "report/query.h"

/* The zero value is empty. */
typedef struct {
    ReportQuery query; /* only its conditions, among which is the model */
    HourRange period;
    const char *currency;
    const char *tenant; /* the one namespace, of the operator's own cluster, that it is confined to; or NULL */
    Resident resident;  /* of that namespace */
    Problem problem;    /* if there is one, nothing else may be used */
} Cover;

/* `tenant` is the Budget's namespace, or NULL if that is the operator's. Without a model, only the columns are
 * checked. The cover refers to no argument. */
Cover cover_make(const Budget *budget, const CostModel *model, const Resident *tenant, int64_t now);
/* Text that is equal for covers of the same charges. */
void cover_spell(const Cover *cover, Buffer *out);
/* Does it cover this namespace of this cluster by its name or its project? */
bool cover_names(const Cover *cover, const char *cluster, const char *namespace, const Resident *resident);
/* Appends the first value of `where` that can match nothing, which is most likely a slip. */
void cover_remark(const Cover *cover, const CostModel *model, const Strings *clusters, Buffer *out);
void cover_done(Cover *cover);
