/* A run of one result's lines as the ledger stores it: a zstd frame for each kind of cell, so that a reader unpacks
 * only those that it needs. Within a frame, each cell ends in a NUL. Pure. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "ledger/format/frame.h"

/* The ledger stores them in this order. */
typedef enum {
    CELL_RUNS, /* not of a line: by turns, an account and the number of its lines */
    CELL_NAME,
    CELL_POINTS,
    CELL_SUM,
    CELL_QUANTITY,
    CELL_AMOUNT,
    CELL_USED,
    CELL_DESCRIBED, /* not empty if the line has attributes, which follow */
    CELL_POD,
    CELL_DEVICE,
    CELL_NODE,
    CELL_WORKLOAD,
    CELL_LABELS,
    CELL_SOURCES,
    CELL_KINDS
} CellKind;

typedef struct {
    int64_t first_account, last_account, lines;
    Buffer body;
} PackedBlock;

/* The zero value is empty. */
typedef struct {
    Buffer cells[CELL_KINDS];
    PackedBlock block;
    int64_t run; /* the lines of the last account */
    size_t bytes;
    Framer framer;
} BlockWriter;

/* Accounts must come in rising order. A cell may be NULL. Returns whether the block is now full. */
bool block_writer_add(BlockWriter *writer, int64_t account, const char *const cells[CELL_KINDS]);
/* Hands the block to the caller, and begins the next. It must have a line. */
PackedBlock block_writer_take(BlockWriter *writer);
void block_writer_done(BlockWriter *writer);

/* A line passes if one of the cells is one of the values, or contains one of the parts. */
typedef struct {
    unsigned cells; /* a bit for each CellKind */
    Strings values;
    Strings parts; /* in lower case; that of the cell's ASCII letters is ignored */
} LineTest;

typedef ARRAY(LineTest) LineTests;

typedef struct {
    int64_t account;
    size_t first, end; /* lines */
} LineRun;

/* The zero value has no block. One reader saves work by serving many in turn. */
typedef struct {
    ARRAY(LineRun) runs;
    Error damage; /* what is wrong with the block, once that has been met; cells are then empty */

    /* Private. */
    const PackedBlock *block;
    struct {
        Buffer text;
        bool unpacked;
        size_t line, offset; /* of the cell that was last asked for */
    } columns[CELL_KINDS];
    Buffer folded, passed;
    Framer framer;
} BlockReader;

/* The block must last until the next is opened. */
void block_open(BlockReader *reader, const PackedBlock *block);
/* It lasts as long. Lines are quickest in rising order. */
const char *block_cell(BlockReader *reader, CellKind kind, size_t line);
/* A byte for each line, which is 1 if it passes all the tests. It lasts until the next call. */
const char *block_sift(BlockReader *reader, const LineTests *tests);
void block_reader_done(BlockReader *reader);
