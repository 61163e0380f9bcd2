use serde_json::json;

use crate::Server;

#[tokio::test]
async fn an_error_becomes_the_saaga_object() {
    let expected = json!({
        "Status": "Exception",
        "Message": "No such thing. Ask for another.",
        "ExceptionType": "NotFound",
        "Traceback": "looking it up\nNotFound: No such thing. Ask for another.",
    });
    assert_eq!(Server::new().call("act", json!({ "text": "refuse" })).await, Err(expected));
}

#[tokio::test]
async fn a_panic_is_shown_in_general_and_logged_in_detail() {
    for text in ["panic", "panic aside"] {
        let server = Server::new();
        let error = server.call("act", json!({ "text": text })).await.unwrap_err();
        let row = server.rows().remove(0);
        assert_eq!((row.status.as_str(), row.error_message.as_deref()), ("error", Some("Panic: a secret")));
        assert_eq!(error["ExceptionType"], "Internal");
        assert!(error["Message"].as_str().unwrap().contains(&row.correlation_id));
        assert!(!error.to_string().contains("secret"), "{error}");
        assert!(server.call("act", json!({ "text": "go on" })).await.is_ok());
    }
}
