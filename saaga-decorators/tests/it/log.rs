use rusqlite::Connection;
use saaga_decorators::{CallLog, LogEntry, LogQuery, LogReader};
use serde_json::{Value, json};

use crate::Server;

#[tokio::test]
async fn a_row_holds_the_arguments_as_text_and_the_start_of_the_result() {
    let server = Server::new();
    let hostile = "'); DROP TABLE tool_logs; --";
    server.call("act", json!({ "text": hostile })).await.unwrap();
    server.call("act", json!({ "text": "é".repeat(100_000) })).await.unwrap();
    server.call("no_such_tool", json!({})).await.unwrap_err();
    let rows = server.rows();
    let arguments = |row: &LogEntry| serde_json::from_str::<Value>(&row.input_args).unwrap();
    assert_eq!(arguments(&rows[0]), json!({ "text": hostile }));
    assert_eq!(arguments(&rows[1])["truncated"], true);
    assert!(rows[1].input_args.len() < 17_000);
    assert_eq!(rows[1].output_summary.as_ref().unwrap().chars().count(), 500);
    assert_eq!((rows[2].tool_name.as_str(), rows[2].status.as_str()), ("no_such_tool", "error"));
}

#[tokio::test]
async fn the_file_is_versioned_private_and_in_write_ahead_mode() {
    let server = Server::new();
    server.call("act", json!({ "text": "a" })).await.unwrap();
    server.log.flush();
    let path = server.folder.path().join("logs.db");
    let sql = "SELECT * FROM pragma_journal_mode, pragma_user_version";
    let settings = Connection::open(&path).unwrap().query_row(sql, [], |row| <(String, i64)>::try_from(row));
    assert_eq!(settings.unwrap(), ("wal".to_owned(), 1));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&path.metadata().unwrap().permissions()) & 0o777, 0o600);
}

#[tokio::test]
async fn the_next_server_prunes_rows_older_than_thirty_days() {
    let server = Server::new();
    let earlier = CallLog::open(server.folder.path());
    earlier.record(LogEntry::default());
    for days in [31, 29] {
        let time = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * days);
        earlier.record(LogEntry { timestamp: time.to_string(), tool_name: days.to_string(), ..LogEntry::default() });
    }
    earlier.flush();
    server.call("act", json!({ "text": "a" })).await.unwrap();
    assert_eq!(Vec::from_iter(server.rows().into_iter().map(|row| row.tool_name)), ["29", "act"]);
}

#[tokio::test]
async fn a_log_from_a_newer_release_is_left_alone() {
    let server = Server::new();
    let path = server.folder.path().join("logs.db");
    Connection::open(&path).unwrap().execute_batch("PRAGMA user_version = 2").unwrap();
    let before = std::fs::read(&path).unwrap();
    server.call("act", json!({ "text": "a" })).await.unwrap();
    server.log.flush();
    assert_eq!(std::fs::read(&path).unwrap(), before);
    let refusal = LogReader::new(server.folder.path()).stats(&LogQuery::default()).unwrap_err();
    assert!(refusal.message().contains("newer saaga"), "{refusal}");
}
