#pragma once

#include "ledger/database.h"
#include "ledger/ledger.h"

struct Ledger {
    Database database;
    char *name; /* its location, without any password */
};
