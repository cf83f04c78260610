/* Walks each item from its exporter to slark's console, and says of each link whether it holds. */
#pragma once

#include <stdio.h>

#include "kube/client.h"
#include "runtime/settings.h"

/* Prints as it goes. `only` is an item's name, or NULL for all. Returns the number of broken links, or -1. */
int doctor_run(const Settings *settings, KubeClient *client, const char *only, FILE *out, Error *error);
