#pragma once

#include "ledger/ledger.h"
#include "ledger/sql/database.h"

struct Ledger {
    Database database;
    Buffer name; /* its location, without any password */
};
