//! The listener: connections, slow clients, and a shutdown that loses no accepted request.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutStream;

use super::{App, Tokens, gate};
use crate::resolve::Resolver;

/// The most that a connection buffers, and so the longest request line and headers.
const BUFFER_BYTES: usize = 128 << 10;
/// Time for a request that is already on its way to arrive, before idle connections close.
const LAST_CALL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub(crate) struct Listening {
    pub address: SocketAddr,
    pub max_connections: usize,
    /// For a request's headers, an idle connection, and a client that stops reading.
    pub client_timeout: Duration,
    /// How long `/readyz` fails before the listener closes, so that a load balancer can notice.
    pub shutdown_delay: Duration,
}

struct Connections {
    app: Arc<App>,
    router: Router,
    client_timeout: Duration,
    graceful: GracefulShutdown,
}

/// Serves until SIGTERM or SIGINT, and then until the requests under way are answered.
pub(crate) async fn serve(listening: Listening, resolver: Resolver, tokens: Tokens) -> io::Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let listener = bind(listening.address)?;
    let longest_request = resolver.budget().limits.request_timeout + listening.client_timeout;
    let app = Arc::new(App::new(resolver, tokens, listening.address.ip().is_loopback()));
    let (router, client_timeout) = (super::router(&app), listening.client_timeout);
    let connections = Connections { app: Arc::clone(&app), router, client_timeout, graceful: GracefulShutdown::new() };
    tracing::info!("listening on http://{}", listener.local_addr()?);

    let stop = async {
        let delay = tokio::select! {
            _ = terminate.recv() => listening.shutdown_delay,
            _ = interrupt.recv() => Duration::ZERO,
        };
        app.draining.store(true, Ordering::Relaxed);
        tracing::info!("shutting down");
        sleep(delay).await;
    };
    tokio::select! {
        () = stop => {}
        () = connections.accept_from(&listener, listening.max_connections) => {}
    }
    // The kernel has completed these connections, and closing the listener would reset them.
    let backlog = listener.into_std()?;
    for stream in std::iter::from_fn(|| backlog.accept().ok()).take(listening.max_connections) {
        stream.0.set_nonblocking(true)?;
        connections.spawn(TcpStream::from_std(stream.0)?, None);
    }
    drop(backlog);
    if connections.graceful.count() > 0 {
        sleep(LAST_CALL).await;
    }
    timeout(longest_request, connections.graceful.shutdown()).await.ok();
    Ok(())
}

fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(4096)
}

impl Connections {
    async fn accept_from(&self, listener: &TcpListener, max_connections: usize) {
        let slots = Arc::new(Semaphore::new(max_connections.min(Semaphore::MAX_PERMITS)));
        loop {
            let slot = Arc::clone(&slots).acquire_owned().await.ok();
            match listener.accept().await {
                Ok((stream, _)) => self.spawn(stream, slot),
                // Most likely there are no file descriptors left, until a connection closes.
                Err(error) => {
                    tracing::warn!(%error, "a connection could not be accepted");
                    sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }

    fn spawn(&self, stream: TcpStream, slot: Option<OwnedSemaphorePermit>) {
        stream.set_nodelay(true).ok();
        let mut stream = TimeoutStream::new(stream);
        stream.set_write_timeout(Some(self.client_timeout));
        let (app, router) = (Arc::clone(&self.app), self.router.clone());
        let service = hyper::service::service_fn(move |request: http::Request<hyper::body::Incoming>| {
            let (app, router) = (Arc::clone(&app), router.clone());
            async move { Ok::<_, Infallible>(gate::handle(&app, router, request.map(axum::body::Body::new)).await) }
        });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(self.client_timeout)
            .max_buf_size(BUFFER_BYTES)
            .serve_connection(TokioIo::new(Box::pin(stream)), service);
        let watched = self.graceful.watch(connection);
        tokio::spawn(async move {
            watched.await.ok();
            drop(slot);
        });
    }
}
