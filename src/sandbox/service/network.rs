//! The grader's side: supervisors that share one private network, and take a job and its services through a run.

use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use crate::client::{Client, Trouble};
use crate::job::{Job, Outcome};

/// It serves one run at a time, and nothing of a run is left in it.
pub struct Network {
    /// The one that made the network. It runs the job itself.
    pub host: Client,
    /// One for each service.
    pub guests: Vec<Client>,
}

impl Network {
    /// Starts each service once the one before it is ready, and then the job. `pipes` are those of a joined run.
    pub fn run(
        &mut self,
        job: &Job,
        mut pipes: Vec<OwnedFd>,
        secrets: &[PathBuf],
    ) -> Result<Outcome, Trouble> {
        let Self { host, guests } = self;
        std::thread::scope(|scope| {
            let ((dismissal, dismisser), (delays, delays_told)) = (io::pipe()?, io::pipe()?);
            let (mut running, mut are_ready) = (Vec::new(), true);
            for (service, guest) in job.services.iter().zip(guests) {
                let (mut ready, ready_told) = io::pipe()?;
                let own =
                    vec![dismissal.try_clone()?.into(), ready_told.into(), delays_told.try_clone()?.into()];
                running.push(scope.spawn(move || guest.run(service, own, secrets)));
                are_ready = ready.read_exact(&mut [0]).is_ok();
                if !are_ready {
                    break;
                }
            }
            if !job.services.is_empty() {
                pipes.push(delays.into());
            }
            let own = if are_ready { host.run(job, pipes, secrets) } else { Ok(Outcome::not_begun(job)) };
            drop(dismisser);
            let ended = running.into_iter().map(|thread| thread.join());
            let ended = ended.map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            gather(ended.chain([own]).collect())
        })
    }

    pub fn into_supervisors(self) -> impl Iterator<Item = Client> {
        self.guests.into_iter().chain([self.host])
    }
}

/// The job's own result is the last. A broken supervisor matters most, since it must not be used again.
fn gather(mut results: Vec<Result<Outcome, Trouble>>) -> Result<Outcome, Trouble> {
    results.sort_by_key(|result| !matches!(result, Err(Trouble::OfSupervisor(_))));
    let mut services = results.into_iter().collect::<Result<Vec<_>, _>>()?;
    let own = services.remove(services.len() - 1);
    Ok(Outcome { services, ..own })
}
