/* A method's price labels, and whether a price's overrides match anything that is in use now. */
#pragma once

#include "health/doctor/census.h"

/* Both take a reading that is Found, and put their messages in its probe's arena. `tariff` is NULL without a price. */
Finding labels_check(const Reading *reading, const Tariff *tariff);
Finding overrides_check(const Inventory *inventory, ListingCache *listings, const Reading *reading, const Price *price);
