//! A transport that finishes its work before it reports the end of input.

use std::collections::HashSet;

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;

/// Holds back the end of input until every tool call is answered or cancelled.
///
/// rmcp allows five seconds after the end, and would then drop a render, and the save queued behind it.
pub(super) struct Draining<T> {
    inner: T,
    unanswered: HashSet<RequestId>,
    input_ended: bool,
}

impl<T> Draining<T> {
    pub(super) fn new(inner: T) -> Self {
        Self { inner, unanswered: HashSet::new(), input_ended: false }
    }

    fn note_received(&mut self, message: &ClientJsonRpcMessage) {
        match message {
            JsonRpcMessage::Request(request) if matches!(request.request, ClientRequest::CallToolRequest(_)) => {
                self.unanswered.insert(request.id.clone());
            }
            JsonRpcMessage::Notification(message) => {
                if let ClientNotification::CancelledNotification(cancelled) = &message.notification {
                    self.settle(cancelled.params.request_id.as_ref());
                }
            }
            _ => {}
        }
    }

    fn settle(&mut self, id: Option<&RequestId>) {
        if let Some(id) = id {
            self.unanswered.remove(id);
        }
    }
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Draining<T> {
    type Error = T::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        match &message {
            JsonRpcMessage::Response(response) => self.settle(Some(&response.id)),
            JsonRpcMessage::Error(error) => self.settle(error.id.as_ref()),
            _ => {}
        }
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        if !self.input_ended {
            if let Some(message) = self.inner.receive().await {
                self.note_received(&message);
                return Some(message);
            }
            self.input_ended = true;
        }
        if self.unanswered.is_empty() {
            return None;
        }
        // rmcp drops this future to send a reply, and then asks again.
        std::future::pending().await
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.inner.close().await
    }
}
