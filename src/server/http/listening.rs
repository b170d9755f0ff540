//! Taking connections, until a signal asks the server to stop.

use std::net::{SocketAddr, TcpListener};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::extract::ConnectInfo;
use futures_util::TryFutureExt;
use futures_util::future::select_all;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::TcpStream;
use tokio::runtime::Runtime;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::connections::{Connection, Connections};
use super::shares::Shares;
use super::{body, routes};
use crate::app::App;
use crate::limits::{LARGEST_HEADERS, LONGEST_SILENCE, LONGEST_STOP, MOST_CONNECTIONS, TIME_FOR_HEADERS};
use crate::log;

/// Its socket, and the database's files while it is answered.
const FILES_FOR_A_CONNECTION: u64 = 4;
const A_MOMENT: Duration = Duration::from_millis(10);

/// Marks a request that came when every connection was busy.
#[derive(Clone)]
pub struct OneTooMany;

/// From the moment that it is made, a signal stops the server cleanly.
pub struct Listening {
    listener: tokio::net::TcpListener,
    signals: Vec<Signal>,
    runtime: Runtime,
}

/// Raises the limit of open files as far as it goes, and leaves half of it to grading and git.
fn most_connections() -> usize {
    let allowed = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: allowed.maximum, ..allowed });
    let files = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    let most = MOST_CONNECTIONS.min((files / 2 / FILES_FOR_A_CONNECTION) as usize);
    if most < MOST_CONNECTIONS {
        log::note(format_args!(
            "only {files} files may be open (ulimit -Hn), which allows {most} connections"
        ));
    }
    most
}

/// As under `nohup`.
fn ignores_hangups() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored =
        status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_some_and(|signals| signals & 1 != 0)
}

impl Listening {
    pub fn new(listener: TcpListener) -> Result<Self> {
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        let runtime =
            runtime.worker_threads(2).max_blocking_threads(2 * MOST_CONNECTIONS).enable_all().build()?;
        let _within = runtime.enter();
        let hangup = (!ignores_hangups()).then(SignalKind::hangup);
        let kinds = [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hangup);
        let signals = kinds.map(signal).collect::<Result<_, _>>()?;
        // A whole class may connect in one instant.
        rustix::net::listen(&listener, MOST_CONNECTIONS as i32)?;
        listener.set_nonblocking(true)?;
        Ok(Self { listener: tokio::net::TcpListener::from_std(listener)?, signals, runtime })
    }

    pub fn address(&self) -> Result<SocketAddr> {
        Ok(self.listener.local_addr()?)
    }

    /// Returns after a signal, once the requests under way are answered.
    pub fn run(self, app: &App) {
        let Self { listener, mut signals, runtime } = self;
        let most = most_connections();
        let (connections, shares) = (Connections::new(most), Arc::new(Shares::new(most)));
        let router = routes::router(app, &shares);
        runtime.block_on(async {
            let mut signalled = select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv())));
            loop {
                let accepted = tokio::select! {
                    accepted = listener.accept() => accepted,
                    _ = &mut signalled => break,
                };
                match accepted {
                    Ok((stream, peer)) => {
                        let connection = connections.add();
                        tokio::spawn(serve(stream, peer, connection, router.clone(), app.stopping.clone()));
                    }
                    // The machine is out of files, or the client has gone already.
                    Err(_) => sleep(A_MOMENT).await,
                }
            }
            drop(listener);
            log::note("stopping");
            app.stopping.cancel();
            let answered = async {
                while !(connections.is_empty() && shares.is_idle()) {
                    sleep(A_MOMENT).await;
                }
            };
            let _ = timeout(LONGEST_STOP, answered).await;
        });
        runtime.shutdown_timeout(Duration::from_secs(1));
    }
}

async fn serve(
    mut stream: TcpStream,
    peer: SocketAddr,
    connection: Connection,
    router: Router,
    stopping: CancellationToken,
) {
    let _ = stream.set_nodelay(true);
    // For a client that stops reading its answer.
    let _ = rustix::net::sockopt::set_tcp_user_timeout(&stream, 4 * LONGEST_SILENCE.as_millis() as u32);
    let whole = async {
        answer_requests(&mut stream, peer, &connection, router, &stopping).await;
        // Closing with a refused upload unread would reset the connection, and its sender would never see why.
        let mut nowhere = tokio::io::sink();
        let rest = timeout(LONGEST_SILENCE, tokio::io::copy(&mut stream, &mut nowhere));
        stopping.run_until_cancelled(rest).await
    };
    connection.closing.run_until_cancelled(whole).await;
}

async fn answer_requests(
    stream: &mut TcpStream,
    peer: SocketAddr,
    connection: &Connection,
    router: Router,
    stopping: &CancellationToken,
) {
    let router = TowerToHyperService::new(router);
    let service = service_fn(|mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        if connection.is_one_too_many {
            request.extensions_mut().insert(OneTooMany);
        }
        let busy = connection.busy();
        router.call(request).map_ok(|response| body::holding(response, busy))
    });
    let mut settings = http1::Builder::new();
    settings.timer(TokioTimer::new()).header_read_timeout(TIME_FOR_HEADERS);
    settings.max_buf_size(LARGEST_HEADERS).keep_alive(!connection.is_one_too_many);
    let served = {
        let mut served = pin!(settings.serve_connection(TokioIo::new(&mut *stream), service));
        match stopping.run_until_cancelled(served.as_mut()).await {
            Some(served) => served,
            None => {
                served.as_mut().graceful_shutdown();
                served.await
            }
        }
    };
    if served.is_err() {
        let _ = tokio::io::AsyncWriteExt::shutdown(stream).await;
    }
}
