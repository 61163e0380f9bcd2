//! A plain MCP client that shares no code with the server.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

/// Silence for this long is a hang. A debug build takes over a minute to draw a long deck with photos.
const PATIENCE: Duration = Duration::from_secs(400);

/// A running server. Dropping it kills the process.
pub struct Client {
    child: Child,
    lines: Receiver<String>,
    last_id: u64,
    responses: HashMap<u64, Value>,
    /// Every notification read so far.
    pub notifications: Vec<Value>,
}

impl Client {
    /// Starts a server and sends nothing.
    pub fn start(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, lines, last_id: 0, responses: HashMap::new(), notifications: Vec::new() }
    }

    /// Does the handshake of protocol 2025-11-25.
    pub fn initialized(mut self) -> Self {
        self.initialize();
        self
    }

    /// Does the handshake and gives the server's answer.
    pub fn initialize(&mut self) -> Value {
        let client = json!({"name": "saaga-tests", "version": "0"});
        let result = self
            .request("initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}));
        self.notify("notifications/initialized", json!({}));
        result
    }

    /// Calls a tool.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let id = self.send_call(tool, arguments);
        self.reply(id)
    }

    /// Calls a tool that must succeed, and gives its JSON.
    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.call(tool, arguments.clone());
        assert!(!reply.is_error(), "{tool} {arguments} failed: {}", reply.text());
        reply.json()
    }

    /// Calls a tool that must fail, and gives the error object (`Message`, `ExceptionType`).
    #[track_caller]
    pub fn err(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.call(tool, arguments.clone());
        assert!(reply.is_error(), "{tool} {arguments} succeeded: {}", reply.text());
        reply.json()
    }

    /// The listed tools.
    pub fn tools(&mut self) -> Vec<Value> {
        serde_json::from_value(self.request("tools/list", json!({}))["tools"].take()).unwrap()
    }

    /// Sends a request that must succeed, and gives its result.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.result(id)
    }

    /// Sends a tool call without waiting, and gives the id for [`Client::reply`].
    pub fn send_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// Sends a request without waiting, and gives the id for [`Client::response`].
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send_line(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string());
        self.last_id
    }

    /// Sends a notification.
    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_line(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Sends any line.
    pub fn send_line(&mut self, line: &str) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// Waits for the reply to a tool call.
    #[track_caller]
    pub fn reply(&mut self, id: u64) -> Reply {
        Reply(self.result(id))
    }

    /// The reply to a tool call, unless the server is still at work after `time`.
    #[track_caller]
    pub fn reply_within(&mut self, id: u64, time: Duration) -> Option<Reply> {
        while !self.responses.contains_key(&id) {
            match self.lines.recv_timeout(time) {
                Err(RecvTimeoutError::Timeout) => return None,
                line => self.accept(line),
            }
        }
        Some(self.reply(id))
    }

    /// The reply to a tool call, if a server that has ended gave one.
    pub fn reply_if_any(&mut self, id: u64) -> Option<Reply> {
        // A kill may cut the last line short.
        for message in self.lines.iter().filter_map(|line| serde_json::from_str::<Value>(&line).ok()) {
            if let Some(id) = message["id"].as_u64() {
                self.responses.insert(id, message);
            }
        }
        self.responses.contains_key(&id).then(|| self.reply(id))
    }

    /// Calls a tool whose honest work may take long, such as a render of hours. It is then cancelled, and must stop.
    #[track_caller]
    pub fn call_or_cancel(&mut self, tool: &str, arguments: Value) -> Option<Reply> {
        let id = self.send_call(tool, arguments);
        let reply = self.reply_within(id, Duration::from_secs(3));
        if reply.is_none() {
            self.notify("notifications/cancelled", json!({"requestId": id}));
            let next = self.send_call("get_track_count", json!({}));
            assert!(self.reply_within(next, Duration::from_secs(120)).is_some(), "{tool} did not stop when cancelled");
        }
        reply
    }

    /// Waits for a whole JSON-RPC response, which may be an error.
    #[track_caller]
    pub fn response(&mut self, id: u64) -> Value {
        loop {
            if let Some(response) = self.responses.remove(&id) {
                return response;
            }
            self.read_message();
        }
    }

    /// Waits until there is a notification.
    #[track_caller]
    pub fn first_notification(&mut self) -> Value {
        while self.notifications.is_empty() {
            self.read_message();
        }
        self.notifications.remove(0)
    }

    /// The server's process id.
    pub fn process_id(&self) -> u32 {
        self.child.id()
    }

    /// Closes the server's input, as a host does, and asserts a clean exit. Replies can still be read afterwards.
    #[track_caller]
    pub fn finish(&mut self) {
        drop(self.child.stdin.take());
        let status = self.child.wait().unwrap();
        assert!(status.success(), "the server ended with {status}");
    }

    /// Kills the server, and keeps what it has said for [`Client::reply_if_any`].
    pub fn kill_and_listen(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }

    /// Kills the server at once.
    pub fn kill(self) {
        drop(self);
    }

    #[track_caller]
    fn result(&mut self, id: u64) -> Value {
        let mut response = self.response(id);
        assert!(response.get("error").is_none(), "protocol error: {response}");
        response["result"].take()
    }

    #[track_caller]
    fn read_message(&mut self) {
        self.accept(self.lines.recv_timeout(PATIENCE));
    }

    #[track_caller]
    fn accept(&mut self, line: Result<String, RecvTimeoutError>) {
        let line = match line {
            Ok(line) => line,
            Err(RecvTimeoutError::Timeout) => panic!("the server hangs"),
            Err(RecvTimeoutError::Disconnected) => panic!("the server ended without an answer"),
        };
        let message: Value = serde_json::from_str(&line).unwrap_or_else(|_| panic!("not protocol: {line}"));
        match message["id"].as_u64() {
            Some(id) => drop(self.responses.insert(id, message)),
            None => self.notifications.push(message),
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Both fail only when the process has already ended.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The result of `tools/call`, as sent.
#[derive(Debug)]
pub struct Reply(pub Value);

impl Reply {
    /// Whether the tool failed.
    pub fn is_error(&self) -> bool {
        self.0["isError"] == true
    }

    /// The text block.
    pub fn text(&self) -> &str {
        self.block("text").and_then(|block| block["text"].as_str()).unwrap_or_else(|| panic!("no text: {self:?}"))
    }

    /// The text block as JSON; plain text becomes a JSON string.
    pub fn json(&self) -> Value {
        serde_json::from_str(self.text()).unwrap_or_else(|_| self.text().into())
    }

    /// The first content block of a type, such as `image`.
    pub fn block(&self, kind: &str) -> Option<&Value> {
        self.0["content"].as_array()?.iter().find(|block| block["type"] == kind)
    }
}

/// The `name` of each tool, prompt or resource in a list.
pub fn names(listed: &[Value]) -> Vec<&str> {
    listed.iter().map(|entry| entry["name"].as_str().unwrap()).collect()
}
