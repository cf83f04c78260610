/* The namespaces of each biller's own cluster, deleted ones included. */
#pragma once

#include "ledger/ledger.h"

/* The project that a namespace has, or had when it was deleted; "" for none. */
const char *ledger_project(Ledger *ledger, const char *biller, const char *namespace, Arena *arena);
void ledger_save_project(Ledger *ledger, const char *biller, const char *namespace, const char *project);
