/* Text as the ledger packs it: a zstd frame with its size and a checksum. Pure. */
#pragma once

#include "base/buffer.h"

/* What is kept from frame to frame, to save work. The zero value is ready. */
typedef struct {
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
} Framer;

/* Each appends to `out`. */
void frame_pack(Framer *framer, const Buffer *text, Buffer *out);
/* Returns NULL, or what is wrong with the frame; `out` is then as it was. */
const char *frame_unpack(Framer *framer, const char *frame, size_t length, Buffer *out);
void framer_done(Framer *framer);
