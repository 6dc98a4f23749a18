//! A closed-loop HTTP/1.1 load, light enough that the server is what it measures.

use std::cell::Cell;
use std::time::{Duration, Instant};

use memchr::memmem::find;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

const CONNECTIONS: usize = 16;
const DURATION: Duration = Duration::from_millis(1500);

/// In a body, this becomes a number that no earlier request had.
pub const COUNTER: u64 = 1_000_000_000_000;

thread_local!(static NEXT: Cell<u64> = const { Cell::new(COUNTER) });

pub struct Load {
    address: String,
    request: Vec<u8>,
    counters: Vec<usize>,
}

impl Load {
    pub fn get(url: &str, path: &str) -> Self {
        Self::new(url, format!("GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n"))
    }

    pub fn post(url: &str, path: &str, content_type: &str, body: &str) -> Self {
        let headers = format!("Host: localhost\r\nContent-Type: {content_type}\r\nContent-Length: {}", body.len());
        Self::new(url, format!("POST {path} HTTP/1.1\r\n{headers}\r\n\r\n{body}"))
    }

    fn new(url: &str, request: String) -> Self {
        let counters = request.match_indices(&COUNTER.to_string()).map(|(at, _)| at).collect();
        Self { address: url.trim_start_matches("http://").to_owned(), request: request.into(), counters }
    }

    /// Replies per second. `check` gets each connection's last body, with the number that it was asked for.
    pub async fn rate(&self, check: &dyn Fn(&[u8], u64)) -> f64 {
        let started = Instant::now();
        let connections = futures_util::future::join_all((0..CONNECTIONS).map(|_| self.connection(started))).await;
        let rate =
            connections.iter().map(|(replies, ..)| replies).sum::<u32>() as f64 / started.elapsed().as_secs_f64();
        connections.iter().for_each(|(_, body, number)| check(body, *number));
        rate
    }

    async fn connection(&self, started: Instant) -> (u32, Vec<u8>, u64) {
        let mut stream = TcpStream::connect(&self.address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let mut request = self.request.clone();
        let mut reply = Vec::with_capacity(1 << 20);
        let mut replies = 0;
        loop {
            let number = NEXT.replace(NEXT.get() + 1);
            let digits = number.to_string();
            self.counters.iter().for_each(|&at| request[at..at + digits.len()].copy_from_slice(digits.as_bytes()));
            stream.write_all(&request).await.unwrap();
            let body_start = read_reply(&mut stream, &mut reply).await;
            replies += 1;
            if started.elapsed() >= DURATION {
                return (replies, reply.split_off(body_start), number);
            }
        }
    }
}

async fn read_reply(stream: &mut TcpStream, reply: &mut Vec<u8>) -> usize {
    reply.clear();
    loop {
        assert!(stream.read_buf(reply).await.unwrap() > 0, "the server closed the connection");
        let Some(head_end) = find(reply, b"\r\n\r\n") else { continue };
        let head = str::from_utf8(&reply[..head_end]).unwrap().to_ascii_lowercase();
        assert!(head.starts_with("http/1.1 200"), "{head}");
        let length: usize =
            head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap();
        if reply.len() >= head_end + 4 + length {
            return head_end + 4;
        }
    }
}
