#pragma once

/* The Makefile reads it from here, for the image, the chart and the tarball. */
#define VERSION "0.1.0"
