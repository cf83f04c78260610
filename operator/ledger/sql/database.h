/* SQL on either back end, for the ledger's own files only. Statements use `?` for their arguments.
 *
 * Errors stick: after the first, every statement does nothing and gives no rows, and database_end() rolls back and
 * reports it. So a transaction reads as a plain sequence, with one check at its end. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/decimal.h"
#include "base/pairs.h"

typedef struct {
    enum { VALUE_END, VALUE_INTEGER, VALUE_TEXT, VALUE_BYTES } type;
    int64_t integer; /* of bytes, their number */
    const char *text;
} Value;

#define INTEGER(number) ((Value){.type = VALUE_INTEGER, .integer = (number)})
#define TEXT(string) ((Value){.type = VALUE_TEXT, .text = (string)})
#define BYTES(buffer) ((Value){VALUE_BYTES, (int64_t)(buffer).length, (buffer).data})
/* Decimals are stored as their digits: SQLite has no exact type, and 64 bits are too few. */
#define DECIMAL(number) TEXT(((DecimalText[]){decimal_format(number)})->text)
#define ARGUMENTS(...) ((const Value[]){__VA_ARGS__, {0}})

typedef enum { DATABASE_READ, DATABASE_WRITE } DatabaseAccess;

/* What a back end provides. A failing function fills `error`, which does not name the database. */
typedef struct {
    /* Appends what messages call the location: never a password. */
    int (*describe)(const char *location, Buffer *out, Error *error);
    void *(*open)(const char *location, DatabaseAccess access, Error *error);
    void (*close)(void *connection);
    /* The text of the arguments must last until the result is finished. */
    void *(*run)(void *connection, const char *sql, const Value *arguments, Error *error);
    /* The same for a result of any size. No other statement may run until it is finished. */
    void *(*stream)(void *connection, const char *sql, const Value *arguments, Error *error);
    /* Optional. Holds a statement back until the next that is run, which then has its failure; NULL forgets them. */
    int (*defer)(void *connection, const char *sql, const Value *arguments, Error *error);
    /* 1 at a row, 0 at the end, or -1. */
    int (*next)(void *result, Error *error);
    int (*columns)(void *result);
    const char *(*text)(void *result, int column);
    int64_t (*integer)(void *result, int column);
    /* As text, or as bytes if it is of that type. */
    Value (*value)(void *result, int column);
    void (*finish)(void *result);
    /* Optional. Frees what it keeps for speed. */
    void (*rest)(void *connection);
    /* Optional. The bytes that it holds, and how many more would fit. */
    bool (*space)(void *connection, int64_t *used, int64_t *room);
    /* Has the thing that was opened been deleted or swapped for another? */
    bool (*replaced)(void *connection);

    /* A reader sees one snapshot. Writers take turns, so reading before writing is safe. */
    const char *begin[2];
    const char *insert;       /* the verb of a batch, whose failure ends the transaction anyway */
    const char *table_exists; /* a row if the table ? does */
    const char *check[2]; /* a row if the storage itself is damaged: a quick check and a thorough one; may be NULL */
    Pairs spellings;      /* words of the schema, and what this back end has in their place */
} Driver;

typedef struct {
    const Driver *driver;
    void *connection;
    Buffer prelude; /* a WITH clause that goes before each SELECT, to present an older schema as the latest */
    bool deferring; /* the last statement has been held back */
    Error error;
} Database;

typedef struct {
    Database *database;
    void *result;
    int column; /* the next to be read */
} Rows;

extern const Driver SQLITE_DRIVER, POSTGRESQL_DRIVER;

void database_begin(Database *database, DatabaseAccess access);
/* Commits, or rolls back and gives the first error. */
int database_end(Database *database, Error *error);
bool database_failed(const Database *database);
/* Fails the transaction for a reason of the caller's, unless it has failed already. */
void database_fail(Database *database, const Error *error);

/* `arguments` may be NULL. A failure may show only at the next query, or at the end. */
void database_execute(Database *database, const char *sql, const Value *arguments);
/* The first column of the first row; 0 if there is none. */
int64_t database_integer(Database *database, const char *sql, const Value *arguments);
/* The text of the arguments must last as long as the rows. */
Rows database_query(Database *database, const char *sql, const Value *arguments);
/* For many rows, in flat memory. No other statement may run until rows_done(). */
Rows database_stream(Database *database, const char *sql, const Value *arguments);

bool rows_next(Rows *rows);
bool rows_has_column(const Rows *rows);
/* Each reads the row's next column. NULL is "" or 0. The text lasts until the next row. */
const char *rows_text(Rows *rows);
int64_t rows_integer(Rows *rows);
Decimal rows_decimal(Rows *rows);
Value rows_value(Rows *rows);
/* As rows_text(), but it lasts as long as the arena. */
const char *rows_copy(Rows *rows, Arena *arena);
void rows_done(Rows *rows);

/* Inserts many rows with few statements, which matters when each is a round trip. */
typedef struct {
    Database *database;
    const char *table;  /* with its columns: "names (id, name)" */
    const char *suffix; /* optional: "ON CONFLICT ..." */
    Buffer sql;
    Arena arena;
    ARRAY(Value) values;
    size_t rows, spelled_rows; /* in `values`, and in `sql` */
} Batch;

enum { BATCH_VALUES = 960, BATCH_BYTES = 1024 * 1024 };

void batch_add(Batch *batch, const Value *row);
/* Sends the rows that are left. */
void batch_done(Batch *batch);
