#pragma once

#include "base/error.h"

#define API_GROUP "cost.slark.io"
#define API_VERSION API_GROUP "/v1alpha1"

/* Why a spec, or a part of one, cannot work. The strings belong to the resource. The zero value is no problem. */
typedef struct {
    const char *field;   /* spec.methods[0].usage.step */
    const char *message; /* starts with the field; NULL if there is no problem */
} Problem;
