//! One connection, from its first request to its end.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use bytes::Bytes;
use futures_util::TryFutureExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpStream;
use tokio::sync::watch;
use tower::ServiceExt;

use super::app::App;
use super::socket::{Phase, Progress, Socket};
use super::{stack, unparsed};

/// Time for a request that is already on its way to arrive, before an idle connection closes.
pub(super) const LAST_CALL: Duration = Duration::from_millis(250);

/// What the listener asks of all its connections.
#[derive(Clone, Copy)]
pub(super) enum Order {
    /// A new connection is waiting for room.
    CloseIfIdle,
    /// The service is shutting down.
    Finish,
}

pub(super) struct Connection {
    pub app: Arc<App>,
    pub router: Router,
    pub client_timeout: Duration,
    pub orders: watch::Receiver<Order>,
}

impl Connection {
    pub async fn serve(mut self, stream: TcpStream) {
        let progress = Progress::new();
        let socket = Socket::new(stream, self.client_timeout, &progress);
        let Some((socket, unread)) = self.answer_requests(socket, &progress).await else { return };
        let has_refused = progress.state().has_refused;
        if socket.has_unparsed_request {
            socket.close_after(&unparsed::refuse(&self.app, &unread)).await.ok();
        } else if has_refused {
            socket.close_after(b"").await.ok();
        }
    }

    /// Gives back the socket, and what hyper has received and not used, unless the client was sent away as idle.
    async fn answer_requests<'a>(&mut self, socket: Socket<'a>, progress: &Progress) -> Option<(Socket<'a>, Bytes)> {
        let stack = stack::around(self.router.clone(), &self.app);
        let service = hyper::service::service_fn(move |request: http::Request<Incoming>| {
            progress.state().phase = Phase::Working;
            stack.clone().oneshot(request).inspect_ok(|response| {
                let mut state = progress.state();
                state.phase = Phase::Sending;
                state.has_refused = response.status().as_u16() >= 400;
            })
        });
        let mut connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(self.client_timeout)
            .max_buf_size(unparsed::LONGEST_HEAD)
            .serve_connection(TokioIo::new(socket), service);
        loop {
            tokio::select! {
                biased;
                _ = &mut connection => break,
                Ok(()) = self.orders.changed() => {}
            }
            let is_idle = matches!(progress.state().phase, Phase::Idle(since) if since.elapsed() >= LAST_CALL);
            // An idle client is sending nothing that it would be worth waiting for.
            if is_idle {
                progress.state().has_refused = false;
            }
            match *self.orders.borrow_and_update() {
                Order::CloseIfIdle if is_idle => return None,
                Order::CloseIfIdle => {}
                Order::Finish => Pin::new(&mut connection).graceful_shutdown(),
            }
        }
        let parts = connection.into_parts();
        Some((parts.io.into_inner(), parts.read_buf))
    }
}
