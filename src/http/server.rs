//! The listener: room for new connections, and a shutdown that loses no accepted request.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::Router;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::time::{sleep, timeout};

use super::app::App;
use super::auth::Tokens;
use super::connection::{Connection, LAST_CALL, Order};
use super::routes;
use crate::resolve::Resolver;

/// How often idle connections are asked to close, while a new one waits.
const ASKING_INTERVAL: Duration = Duration::from_millis(100);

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
    slots: Arc<Semaphore>,
    /// Each open connection holds a receiver.
    orders: watch::Sender<Order>,
    /// Accepted, and still without a slot.
    waiting: Option<TcpStream>,
}

/// Serves until SIGTERM or SIGINT, and then until the requests under way are answered.
pub(crate) async fn serve(listening: Listening, resolver: Resolver, tokens: Tokens) -> io::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let listener = bind(listening.address)?;
    let longest_request = resolver.budget().limits.request_timeout + listening.client_timeout;
    let app = Arc::new(App::new(resolver, tokens, listening.address.ip().is_loopback()));
    let mut connections = Connections::new(&app, listening);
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
        () = connections.accept_from(&listener) => {}
    }
    connections.take_backlog(listener, listening.max_connections)?;
    if connections.orders.receiver_count() > 0 {
        sleep(LAST_CALL).await;
    }
    connections.orders.send_replace(Order::Finish);
    timeout(longest_request, connections.orders.closed()).await.ok();
    Ok(())
}

fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(4096)
}

impl Connections {
    fn new(app: &Arc<App>, listening: Listening) -> Self {
        Self {
            app: Arc::clone(app),
            router: routes::router(app),
            client_timeout: listening.client_timeout,
            slots: Arc::new(Semaphore::new(listening.max_connections.min(Semaphore::MAX_PERMITS))),
            orders: watch::Sender::new(Order::CloseIfIdle),
            waiting: None,
        }
    }

    async fn accept_from(&mut self, listener: &TcpListener) {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => {
                    self.waiting = Some(stream);
                    let slot = self.slot().await;
                    self.start_waiting(slot);
                }
                // Most likely there are no file descriptors left, until a connection closes.
                Err(error) => {
                    tracing::warn!(%error, "a connection could not be accepted");
                    self.make_room();
                    sleep(ASKING_INTERVAL).await;
                }
            }
        }
    }

    async fn slot(&self) -> Option<OwnedSemaphorePermit> {
        let mut patience = Duration::ZERO;
        loop {
            if let Ok(slot) = timeout(patience, Arc::clone(&self.slots).acquire_owned()).await {
                self.app.is_crowded.store(false, Ordering::Relaxed);
                return slot.ok();
            }
            self.make_room();
            patience = ASKING_INTERVAL;
        }
    }

    /// Idle connections close, and busy ones do after their next reply.
    fn make_room(&self) {
        self.app.is_crowded.store(true, Ordering::Relaxed);
        self.orders.send_replace(Order::CloseIfIdle);
    }

    /// The kernel has completed these connections, and closing the listener would reset them.
    fn take_backlog(&mut self, listener: TcpListener, most: usize) -> io::Result<()> {
        self.start_waiting(None);
        let listener = listener.into_std()?;
        for (stream, _) in std::iter::from_fn(|| listener.accept().ok()).take(most) {
            stream.set_nonblocking(true)?;
            self.start(TcpStream::from_std(stream)?, None);
        }
        Ok(())
    }

    fn start_waiting(&mut self, slot: Option<OwnedSemaphorePermit>) {
        if let Some(stream) = self.waiting.take() {
            self.start(stream, slot);
        }
    }

    fn start(&self, stream: TcpStream, slot: Option<OwnedSemaphorePermit>) {
        let connection = Connection {
            app: Arc::clone(&self.app),
            router: self.router.clone(),
            client_timeout: self.client_timeout,
            orders: self.orders.subscribe(),
        };
        tokio::spawn(async move {
            connection.serve(stream).await;
            drop(slot);
        });
    }
}
