//! MCP as hosts speak it.

use saaga_tests::{Client, Reply, Sandbox};
use serde_json::{Value, json};

#[test]
fn the_handshake_names_the_server_and_teaches_in_under_two_kilobytes() {
    for options in [&[][..], &["--compact"]] {
        let info = Client::start(Sandbox::new().command(options)).initialize();
        assert_eq!(info["serverInfo"]["name"], "saaga");
        assert_eq!(info["protocolVersion"], "2025-11-25");
        let instructions = info["instructions"].as_str().unwrap();
        assert!((500..2048).contains(&instructions.len()), "{} bytes", instructions.len());
        assert_eq!(instructions.contains("find_tools"), !options.is_empty());
    }
}

#[test]
fn a_client_of_the_protocol_without_initialize_is_served() {
    let sandbox = Sandbox::new();
    let mut saaga = Client::start(sandbox.command(&["serve"]));
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let discovered = saaga.request("server/discover", json!({"_meta": meta}));
    assert!(discovered["instructions"].is_string());
    let reply = saaga.request("tools/call", json!({"name": "get_track_count", "_meta": meta}));
    assert_eq!(reply["structuredContent"]["count"], 0);
    assert_eq!(saaga.request("tools/list", json!({"_meta": meta}))["tools"], json!(sandbox.serve(&[]).tools()));
}

#[test]
fn a_result_is_sent_as_text_and_as_structure_and_an_error_as_text_only() {
    let sandbox = Sandbox::new();
    let mut saaga = sandbox.serve(&[]);
    let reply = saaga.call("get_track_count", json!({}));
    assert_eq!(reply.json(), reply.0["structuredContent"]);

    let reply = saaga.call("get_track_name", json!({"track_index": 7}));
    assert!(reply.is_error() && reply.0.get("structuredContent").is_none());
    let error = reply.json();
    assert_eq!(Vec::from_iter(error.as_object().unwrap().keys()), ["Status", "Message", "ExceptionType", "Traceback"]);
    assert_eq!((&error["Status"], &error["ExceptionType"]), (&json!("Exception"), &json!("NotFound")));
}

#[test]
fn an_unknown_tool_is_an_error_that_the_agent_can_read() {
    let error = Sandbox::new().serve(&[]).err("get_trak_count", json!({}));
    assert!(error["Message"].as_str().unwrap().contains("get_track_count"), "{error}");
}

#[test]
fn annotations_say_what_a_tool_does_to_the_work() {
    let tools = Sandbox::new().serve(&[]).tools();
    let hints = |name: &str| {
        let annotations = &tools.iter().find(|tool| tool["name"] == name).unwrap()["annotations"];
        json!([annotations["readOnlyHint"], annotations["destructiveHint"]])
    };
    assert_eq!(hints("get_track_count"), json!([true, null]));
    assert_eq!(hints("insert_track"), json!([false, false]));
    assert_eq!(hints("delete_track"), json!([false, true]));
}

#[test]
fn five_hundred_pipelined_pairs_run_in_order() {
    for compact in [false, true] {
        let sandbox = Sandbox::new();
        let mut saaga = sandbox.serve(if compact { &["--compact"] } else { &[] });
        let mut send = |tool: &str, arguments: Value| match compact {
            true => saaga.send_call("call_tool", json!({"name": tool, "arguments": arguments})),
            false => saaga.send_call(tool, arguments),
        };
        let mut sent = Vec::new();
        for number in 0..500 {
            sent.push(send("insert_track", json!({"index": 0})));
            sent.push(send("set_track_name", json!({"track_index": 0, "name": format!("take {number}")})));
        }
        assert!(sent.into_iter().all(|id| !saaga.reply(id).is_error()));
        for index in 0..500 {
            assert_eq!(
                saaga.ok("get_track_name", json!({"track_index": index}))["name"],
                format!("take {}", 499 - index)
            );
        }
    }
}

#[test]
fn calls_sent_before_the_end_of_input_are_finished_and_answered() {
    let sandbox = Sandbox::new();
    let mut saaga = sandbox.serve(&[]);
    saaga.send_call("insert_track", json!({"index": 0}));
    let save = saaga.send_call("save_project", json!({"filename": "last.rpp"}));
    saaga.finish();
    assert!(!saaga.reply(save).is_error());
    assert!(String::from_utf8(sandbox.read("last.rpp")).unwrap().contains("<TRACK"));
}

#[test]
fn input_that_ends_before_the_handshake_is_a_clean_exit() {
    let finished = Sandbox::new().cli(&[]).succeeded();
    assert_eq!((finished.stdout.as_str(), finished.stderr.as_str()), ("", ""));
}

#[test]
fn broken_and_oversized_messages_leave_the_server_serving() {
    let sandbox = Sandbox::new();
    let mut saaga = sandbox.serve(&["--log-level", "off"]);
    for line in ["", "not json", "{\"jsonrpc\":", &"[".repeat(100_000), "{\"hello\": 1}"] {
        saaga.send_line(line);
    }
    let oversized = saaga.send_call("set_track_name", json!({"track_index": 0, "name": "x".repeat(17 << 20)}));
    let refusal = saaga.response(oversized)["error"].take();
    assert!(refusal["code"] == -32600 && refusal["message"].as_str().unwrap().contains("16 MiB"), "{refusal}");
    // The official TypeScript client writes the id last.
    let arguments = json!({"notes": r#"}]"\, "#.repeat(3 << 20), "id": 7});
    let params = json!({"name": "set_project_notes", "arguments": arguments});
    saaga.send_line(&json!({"method": "tools/call", "params": params, "jsonrpc": "2.0", "id": 900}).to_string());
    assert_eq!(saaga.response(900)["error"], refusal);
    assert_eq!(saaga.ok("get_track_count", json!({}))["count"], 0);
}

#[test]
fn tracing_stays_out_of_standard_output() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["--log-level", "trace"]);
    command.stderr(std::fs::File::create(sandbox.path("stderr")).unwrap());
    let mut saaga = Client::start(command).initialized();
    // The client fails on any line that is not protocol.
    assert!(!Reply(saaga.request("tools/call", json!({"name": "get_track_count"}))).is_error());
    saaga.finish();
    assert!(!sandbox.read("stderr").is_empty());
}
