/* What an hour has beside its usage: the capacity that nobody held, and how much was really used. Each is measured like
 * usage, with a recipe of its own, and then joined to it. Pure. */
#pragma once

#include "billing/meter/tally.h"

/* A resource for each value of capacity.by, with its price labels. */
Recipe capacity_recipe(const Recipe *recipe);
/* Adds an idle resource for each of `capacity` that the fills leave some of. Its quantity and theirs add up to that of
 * the capacity exactly, as each is rounded in lines. */
int usage_add_idle(Usage *usage, const Fills *fills, const Usage *capacity, const char *by, int64_t divisor,
                   Error *error);

/* The resources of the usage query, with the points of meter.used. */
Recipe used_recipe(const Recipe *recipe);
void usage_add_readings(Usage *usage, const Usage *used);
