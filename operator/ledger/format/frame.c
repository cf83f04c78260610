#include "ledger/format/frame.h"

#include <zstd.h>

#include "base/invariant.h"

enum {
    LARGEST_TEXT = 256 * 1024 * 1024, /* more than the longest line, whose texts all came in one reply */
    LEVEL = 1,
};

void frame_pack(Framer *framer, const Buffer *text, Buffer *out)
{
    if (!framer->compressor) {
        if (!(framer->compressor = ZSTD_createCCtx()))
            alloc_failed();
        ZSTD_CCtx_setParameter(framer->compressor, ZSTD_c_compressionLevel, LEVEL);
        ZSTD_CCtx_setParameter(framer->compressor, ZSTD_c_checksumFlag, 1);
    }
    const size_t start = out->length, room = ZSTD_compressBound(text->length);
    const size_t size = ZSTD_compress2(framer->compressor, buffer_extend(out, room), room, text->data, text->length);
    INVARIANT(!ZSTD_isError(size));
    buffer_truncate(out, start + size);
}

const char *frame_unpack(Framer *framer, const char *frame, size_t length, Buffer *out)
{
    if (!framer->decompressor && !(framer->decompressor = ZSTD_createDCtx()))
        alloc_failed();
    const unsigned long long size = ZSTD_getFrameContentSize(frame, length);
    if (size > LARGEST_TEXT)
        return "a frame has no size";
    const size_t start = out->length;
    const size_t result = ZSTD_decompressDCtx(framer->decompressor, buffer_extend(out, size), size, frame, length);
    if (!ZSTD_isError(result))
        return NULL;
    buffer_truncate(out, start);
    return ZSTD_getErrorName(result);
}

void framer_done(Framer *framer)
{
    ZSTD_freeCCtx(TAKE(framer->compressor));
    ZSTD_freeDCtx(TAKE(framer->decompressor));
}
