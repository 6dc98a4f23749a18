//! A client's socket, which knows whether its connection is between requests.
//!
//! hyper may write to it only in answer to a request that reached the service. Its own reply to one that it cannot
//! parse has no body, and there is no hook for another. So that write fails, and the connection sends a problem.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::TcpStream;
use tokio_io_timeout::TimeoutStream;

/// How long a refused client may go on sending before its connection is reset.
const LINGER: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub(super) enum Phase {
    /// No whole request line and headers have come since then.
    Idle(Instant),
    Working,
    Sending,
}

/// What a connection's socket and its handler share.
pub(super) struct Progress(Mutex<State>);

pub(super) struct State {
    pub phase: Phase,
    /// The last reply was an error, so the client may still be sending.
    pub has_refused: bool,
}

impl Progress {
    pub fn new() -> Self {
        Self(Mutex::new(State { phase: Phase::Idle(Instant::now()), has_refused: false }))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Socket<'a> {
    stream: Pin<Box<TimeoutStream<TcpStream>>>,
    progress: &'a Progress,
    /// hyper has tried to refuse a request that it could not parse.
    pub has_unparsed_request: bool,
}

impl<'a> Socket<'a> {
    pub fn new(stream: TcpStream, write_timeout: Duration, progress: &'a Progress) -> Self {
        stream.set_nodelay(true).ok();
        let mut stream = TimeoutStream::new(stream);
        stream.set_write_timeout(Some(write_timeout));
        Self { stream: Box::pin(stream), progress, has_unparsed_request: false }
    }

    /// Closing with unread input resets the connection, and the client would lose the reply. So it is read first.
    pub async fn close_after(mut self, last_reply: &[u8]) -> io::Result<()> {
        self.stream.write_all(last_reply).await?;
        self.stream.shutdown().await.ok();
        tokio::time::timeout(LINGER, tokio::io::copy(&mut self.stream, &mut tokio::io::sink())).await??;
        Ok(())
    }
}

impl AsyncRead for Socket<'_> {
    fn poll_read(mut self: Pin<&mut Self>, task: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        self.stream.as_mut().poll_read(task, buffer)
    }
}

impl AsyncWrite for Socket<'_> {
    fn poll_write(self: Pin<&mut Self>, task: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(task, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        task: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        if let Phase::Idle(_) = self.progress.state().phase {
            self.has_unparsed_request = true;
            return Poll::Ready(Err(io::Error::other("there is no request to answer")));
        }
        self.stream.as_mut().poll_write_vectored(task, slices)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    /// Every body is in one piece, so once hyper has emptied its buffer, the reply is out.
    fn poll_flush(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.stream.as_mut().poll_flush(task))?;
        let mut state = self.progress.state();
        if let Phase::Sending = state.phase {
            state.phase = Phase::Idle(Instant::now());
        }
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.stream.as_mut().poll_shutdown(task)
    }
}
