//! One connection, from its first request to its end.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpStream;
use tokio::sync::watch;

use super::socket::{Phase, Progress, Socket};
use super::{App, gate};

/// The most that a connection buffers, and so the longest request line and headers.
const BUFFER_BYTES: usize = 128 << 10;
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
        let mut socket = Socket::new(stream, self.client_timeout, &progress);
        self.answer_requests(&mut socket, &progress).await;
        let has_refused = progress.state().has_refused;
        if let Some(status) = socket.unparsed {
            socket.close_after(&gate::refuse_unparsed(&self.app, status)).await.ok();
        } else if has_refused {
            socket.close_after(b"").await.ok();
        }
    }

    async fn answer_requests(&mut self, socket: &mut Socket<'_>, progress: &Progress) {
        let app = &self.app;
        let router = &self.router;
        let service = hyper::service::service_fn(|request: http::Request<Incoming>| {
            progress.state().phase = Phase::Working;
            async move {
                let response = gate::handle(app, router.clone(), request.map(Body::new)).await;
                let mut state = progress.state();
                state.phase = Phase::Sending;
                state.has_refused = response.status().as_u16() >= 400;
                Ok::<_, Infallible>(response)
            }
        });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(self.client_timeout)
            .max_buf_size(BUFFER_BYTES)
            .serve_connection(TokioIo::new(socket), service);
        let mut connection = pin!(connection);
        loop {
            tokio::select! {
                biased;
                _ = &mut connection => return,
                Ok(()) = self.orders.changed() => {}
            }
            let mut state = progress.state();
            let is_idle = matches!(state.phase, Phase::Idle(since) if since.elapsed() >= LAST_CALL);
            // An idle client is sending nothing that it would be worth waiting for.
            state.has_refused &= !is_idle;
            match *self.orders.borrow_and_update() {
                Order::CloseIfIdle if is_idle => return,
                Order::CloseIfIdle => {}
                Order::Finish => connection.as_mut().graceful_shutdown(),
            }
        }
    }
}
