#pragma once

#include "sdk/sql/database.h"

namespace koine::sdk {

// Times in this table are Unix milliseconds.
inline constexpr const char* sqlite_idempotency_table = R"(
  CREATE TABLE IF NOT EXISTS babelqueue_idempotency (
    message_id TEXT NOT NULL PRIMARY KEY,
    created_at INTEGER NOT NULL,
    expires_at INTEGER
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS babelqueue_idempotency_expires_at_idx
    ON babelqueue_idempotency (expires_at))";

#define KOINE_SQLITE_NOW "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)"

inline constexpr IdempotencyStatements sqlite_idempotency_statements{
    .seen =
        "SELECT 1 FROM babelqueue_idempotency "
        "WHERE message_id = $1 AND (expires_at IS NULL OR expires_at > " KOINE_SQLITE_NOW ")",
    .remember =
        "INSERT INTO babelqueue_idempotency (message_id, created_at, expires_at) "
        "VALUES ($1, " KOINE_SQLITE_NOW ", " KOINE_SQLITE_NOW
        " + nullif($2, '0')) "
        "ON CONFLICT (message_id) DO UPDATE "
        "SET created_at = excluded.created_at, expires_at = excluded.expires_at "
        "WHERE expires_at <= excluded.created_at",
    .forget = "DELETE FROM babelqueue_idempotency WHERE message_id = $1",
    .purge =
        "DELETE FROM babelqueue_idempotency WHERE message_id IN (SELECT message_id "
        "FROM babelqueue_idempotency WHERE expires_at <= " KOINE_SQLITE_NOW " LIMIT $1)",
};

#undef KOINE_SQLITE_NOW

inline constexpr const char* sqlite_outbox_table = R"(
  CREATE TABLE IF NOT EXISTS babelqueue_outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    queue TEXT NOT NULL,
    body TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'pending',
    attempts INTEGER NOT NULL DEFAULT 0,
    last_error TEXT,
    created_at TEXT NOT NULL,
    published_at TEXT,
    failed_at TEXT
  );
  CREATE INDEX IF NOT EXISTS idx_outbox_pending ON babelqueue_outbox (status, id))";

inline constexpr OutboxStatements sqlite_outbox_statements{
    .save =
        "INSERT INTO babelqueue_outbox (body, queue, created_at) VALUES ($1, $2, datetime('now'))",
    .fetch_unpublished =
        "SELECT id, queue, body, attempts FROM babelqueue_outbox "
        "WHERE status = 'pending' ORDER BY id LIMIT $1",
    .mark_published =
        "UPDATE babelqueue_outbox SET status = 'published', published_at = datetime('now') "
        "WHERE id IN (SELECT CAST(value AS INTEGER) FROM json_each($1))",
    .mark_failed =
        "UPDATE babelqueue_outbox "
        "SET attempts = attempts + 1, last_error = $2, failed_at = datetime('now') WHERE id = $1",
};

}  // namespace koine::sdk
