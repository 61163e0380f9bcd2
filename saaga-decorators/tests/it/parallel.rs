use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use crate::{Crowd, Server};

#[tokio::test]
async fn results_keep_their_order_and_a_failed_item_has_its_index() {
    let server = Server::new();
    let items = json!([{ "text": "slow", "pause": 30 }, { "text": "refuse" }, { "txt": 1 }, 7, { "text": "panic" }]);
    let reply = server.call("act_many", json!({ "kwargs_list": items })).await.unwrap();
    assert_eq!((&reply["results"][0], &reply["failed"]), (&json!({ "text": "slow" }), &json!(4)));
    for (index, kind) in (1..).zip(["NotFound", "InvalidArgument", "InvalidArgument", "Internal"]) {
        let item = &reply["results"][index];
        assert_eq!(json!([item["Status"], item["Index"], item["ExceptionType"]]), json!(["Exception", index, kind]));
    }
    let rows = server.rows();
    assert_eq!((rows.len(), rows[0].status.as_str()), (1, "success"));
    assert!(rows[0].traceback.as_ref().unwrap().contains("item 4: Internal: Panic: a secret"));
}

#[tokio::test]
async fn the_call_fails_only_if_every_item_did() {
    let list = json!({ "kwargs_list": [{ "text": "refuse" }, { "text": "refuse" }] });
    let error = Server::new().call("act_many", list).await.unwrap_err();
    assert_eq!(json!([error["Status"], error["failed"], error["results"][1]["Index"]]), json!(["Exception", 2, 1]));
}

#[tokio::test]
async fn items_run_side_by_side_within_a_bound() {
    let server = Server::new();
    let items = vec![json!({ "text": "a", "pause": 5 }); 40];
    server.call("act_many", json!({ "kwargs_list": items })).await.unwrap();
    assert_eq!(server.registry.services().get::<Crowd>().unwrap().most.load(Ordering::SeqCst), 8);
}

#[tokio::test]
async fn a_call_of_the_wrong_shape_is_told_the_right_one() {
    let server = Server::new();
    for (arguments, part) in [
        (json!({ "text": "a" }), r#"{"kwargs_list": [{"text": …, "pause": …}, …]}"#),
        (json!({ "kwargs_list": [] }), "at least one"),
        (json!({ "kwargs_list": vec![Value::Null; 1001] }), "the limit is 1000"),
    ] {
        let error = server.call("act_many", arguments).await.unwrap_err();
        assert!(error["Message"].as_str().unwrap().contains(part), "{error}");
    }
}
