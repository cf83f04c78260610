/* The API's MicroTime, of Leases and Events. */
#pragma once

#include "base/timestamp.h"

/* 2026-12-03T14:00:00.000250Z: the server takes exactly six decimals. */
TimeText kube_micro_time(int64_t microseconds);
