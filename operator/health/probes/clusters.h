/* Does a method read the series of several clusters, and take them all for one cluster's? */
#pragma once

#include "billing/meter/recipe.h"
#include "health/probes/finding.h"
#include "health/probes/probe.h"

/* SEVERITY_OK if a selector, a cluster mapper or the query itself picks one, or if that cannot be told. */
Finding clusters_check(Probe *probe, const Recipe *written, const Recipe *expanded);
