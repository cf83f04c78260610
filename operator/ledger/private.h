#pragma once

#include "ledger/database.h"
#include "ledger/ledger.h"

struct Ledger {
    Database database;
    Buffer name; /* its location, without any password */
};
