/* What the namespaces of each biller's own cluster were, and when. Deleted ones stay. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "ledger/ledger.h"

/* A time in which a namespace had one UID, one project and the same labels. */
typedef struct {
    int64_t since;   /* 0 if it is from a ledger that kept no history */
    int64_t ended;   /* 0 while it holds */
    const char *uid; /* "" if it is from such a ledger, and the namespace has not been seen since */
    bool carried;    /* the cluster has been rebuilt, and the next namespace of this name continues this one */
    const char *project_label, *project;
    /* A JSON object by the keys of dimensions' sources: every label, and each annotation that a dimension read at the
     * time, even an absent one. Empty if it is from a ledger that kept none. */
    const char *labels;
} NamespaceSpan;

/* Of one name, oldest first. */
typedef ARRAY(NamespaceSpan) NamespaceHistory;

/* The zero value is empty. */
typedef struct {
    Arena arena;
    Map by_name;
} NamespaceHistories;

/* Reads the histories of the names that are the map's keys. */
NamespaceHistories ledger_namespace_histories(Ledger *ledger, const char *biller, const Map *names);
/* Never NULL: a name without a history gets an empty one. */
NamespaceHistory *namespace_history(NamespaceHistories *histories, const char *name);
void namespace_histories_done(NamespaceHistories *histories);

/* Adds, as keys, the names whose last span has not ended. */
void ledger_lasting_namespaces(Ledger *ledger, const char *biller, Map *names);
/* Replaces the stored histories of the names that are the map's keys. */
void ledger_save_namespaces(Ledger *ledger, const char *biller, const Map *names, NamespaceHistories *histories);
/* Marks every span that has not ended as carried. */
void ledger_carry_namespaces(Ledger *ledger, const char *biller);
