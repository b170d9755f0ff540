//! Taking connections.

use std::net::{SocketAddr, TcpListener};

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};

use crate::app::App;
use crate::limits::MOST_CONNECTIONS;

/// Until a signal asks it to stop.
pub fn listen(app: &App, listener: TcpListener) -> Result<()> {
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime =
        runtime.worker_threads(2).max_blocking_threads(MOST_CONNECTIONS + 64).enable_all().build()?;
    listener.set_nonblocking(true)?;
    let served = runtime.block_on(async {
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let service = super::routes::router(app).into_make_service_with_connect_info::<SocketAddr>();
        tokio::select! {
            served = axum::serve(tokio::net::TcpListener::from_std(listener)?, service) => served,
            _ = interrupt.recv() => Ok(()),
            _ = terminate.recv() => Ok(()),
        }
    });
    runtime.shutdown_background();
    Ok(served?)
}
