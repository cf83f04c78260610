#include "kube/microtime.h"

#include <stdio.h>

TimeText kube_micro_time(int64_t microseconds)
{
    TimeText time;
    (void)snprintf(time.text, sizeof time.text, "%.19s.%06dZ", timestamp_format(microseconds / 1000000).text,
                   (int)(microseconds % 1000000));
    return time;
}
