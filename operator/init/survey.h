/* Looks at what Prometheus holds of one cluster. */
#pragma once

#include "health/probes/probe.h"
#include "init/catalog.h"
#include "init/scan.h"

/* Fills in the site. The scanner and the probe are limited to its series. It fails if it cannot tell what there is to
 * bill; whatever else cannot be asked becomes one of the site's doubts. */
int survey_site(Scanner *scanner, Probe *probe, const Catalog *catalog, Site *site, Error *error);
