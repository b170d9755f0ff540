//! One run, from start to the last descendant's end.
//!
//! Output and the program's exit wake the supervisor at once. Only the limits that need
//! measuring wait for a tick, so no interval delays a short run.

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use super::job::{End, Limits, Usage};
use super::partner::{Connection, Partner};
use super::screen::Camera;
use super::service::{Delays, has_bytes_in_transit};
use super::spawn;
use super::state::State;
use super::traffic::Traffic;
use super::tree::Process;
use super::wire::{self, Failure, Reply, Request};

const BETWEEN_DISK_CHECKS: Duration = Duration::from_millis(40);
/// A run that waited for a CPU this many times its wall limit is given up.
const STARVATION_FACTOR: u32 = 20;

/// A shorter burst of processes is let pass, since it would be seen on some runs and not on others.
const LONGEST_BURST: Duration = Duration::from_millis(250);
/// How long the rest of a run may outlive its first process.
const LONGEST_AFTERMATH: Duration = Duration::from_millis(200);
/// How long a service that is no longer needed may sleep while bytes are on their way to it or from it.
const LONGEST_DRAINING: Duration = Duration::from_secs(2);
const SHORTEST_QUIET: Duration = Duration::from_millis(5);
const TERMINAL_BUFFER: u64 = 4096;

/// A service that is no longer needed: what it had used and printed by then.
#[derive(Clone, Copy)]
struct Draining {
    cpu: Duration,
    idle: Duration,
    printed: u64,
    quiet_since: Option<Instant>,
}

pub struct Watch<'a> {
    traffic: Traffic<'a>,
    limits: Limits,
    started: Instant,
    last_disk_check: Instant,
    sampled: Usage,
    /// What a plain start would have added, if it was forked from a warm process.
    spared: Usage,
    has_waited_for_disk: bool,
    was_over_memory: bool,
    /// Its input is a nameless file too, and is no use of the disk.
    input_size: u64,
    last_tick: Instant,
    /// For how long none of its threads was ready to run.
    idle: Duration,
    /// For how long its partner kept it waiting, which is no time of its own.
    kept_waiting: Duration,
    /// Its own time when it was first seen over the limit on processes, while it still is.
    crowded_since: Option<Duration>,
    /// Its own time when its first process ended.
    leader_ended_at: Option<Duration>,
    delays: Option<Delays>,
    /// For a service: the CPU time that it has once it is ready.
    cpu_when_ready: Duration,
    draining: Option<Draining>,
    camera: Option<Camera>,
}

impl<'a> Watch<'a> {
    pub fn start(
        state: &'a mut State,
        request: &Request,
        folder: &'a Path,
        Connection { partner, streams, pipes, delays }: Connection,
    ) -> Result<Self, Failure> {
        let terminal = match &partner {
            Partner::Typist(typist) => Some(typist.path.as_path()),
            Partner::Client(duty) => Some(duty.terminal.as_path()),
            _ => None,
        };
        let cpu = request.readiness.as_ref().map_or(request.limits.cpu, |readiness| readiness.most_cpu);
        let ruleset =
            state.confinement.prepare(&request.access, [folder, &state.place.temporary.path], terminal)?;
        let camera = request.screen.map(Camera::open).transpose()?;
        let started = Instant::now();
        let forked = request.warm.as_ref().and_then(|_| state.fork_warm(request, folder, &streams, ruleset));
        let has_filter = state.confinement.has_filter;
        let (leader, spared) = match forked {
            Some(forked) => (forked.pid, forked.start),
            None => {
                (spawn::start(request, folder, &state.place, streams, ruleset, has_filter)?, Usage::default())
            }
        };
        state.tree.follow(leader);
        Ok(Self {
            traffic: Traffic::new(state, folder, partner, pipes, request.limits.output),
            limits: Limits { cpu: cpu.saturating_sub(spared.cpu), ..request.limits },
            started,
            last_disk_check: started,
            sampled: Usage::default(),
            spared,
            has_waited_for_disk: false,
            was_over_memory: false,
            input_size: request.stdin_length,
            last_tick: started,
            idle: Duration::ZERO,
            kept_waiting: Duration::ZERO,
            crowded_since: None,
            leader_ended_at: None,
            delays,
            cpu_when_ready: request.limits.cpu,
            draining: None,
            camera,
        })
    }

    pub fn finish(mut self) -> io::Result<(End, Usage)> {
        let end = self.wait();
        let wall = self.started.elapsed();
        let (reaped, left_running) = self.traffic.state.tree.kill_and_reap();
        let end = end?;
        self.traffic.finish(end == End::Exited(0))?;
        let cpu_to_draw = self.camera.as_ref().and_then(Camera::cpu_to_draw);
        self.send_shot()?;
        let peak = reaped.memory.max(self.sampled.memory).max(self.spared.memory);
        let usage = Usage {
            cpu: cpu_to_draw.unwrap_or(reaped.cpu.max(self.sampled.cpu)),
            wall,
            memory: peak.max(self.traffic.state.place.shared_memory()),
        };
        // A limit passed between two ticks counts as if a tick had seen it.
        let end = match end {
            _ if !matches!(end, End::Exited(_) | End::Signalled(_) | End::WallLimit | End::Dismissed) => end,
            _ if usage.memory > self.limits.memory => End::MemoryLimit,
            _ if self.traffic.is_over_limit() => End::OutputLimit,
            _ if left_running > self.limits.processes => End::ProcessLimit,
            _ if usage.cpu > self.limits.cpu => End::CpuLimit,
            End::Signalled(libc::SIGXFSZ) => End::DiskLimit,
            _ => end,
        };
        if end == End::WallLimit && !self.has_waited_for_disk && usage.cpu < self.limits.wall / 4 {
            wire::send(&mut self.traffic.state.replies, &Reply::OnlySlept, &[])?;
        }
        Ok((end, Usage { cpu: usage.cpu + self.spared.cpu, ..usage }))
    }

    fn wait(&mut self) -> io::Result<End> {
        let mut next_tick = self.started + self.traffic.state.tree.sampling_interval();
        loop {
            let patience = next_tick.saturating_duration_since(Instant::now());
            if let Some(end) = self.traffic.step(patience, self.sampled.cpu)? {
                return Ok(end);
            }
            let leader_end = self.traffic.state.tree.leader_end();
            if let Some(end) = leader_end.filter(|_| !self.awaits_children()) {
                return Ok(end);
            }
            if self.traffic.is_over_limit() {
                return Ok(End::OutputLimit);
            }
            if let Some(end) = self.dismissal()? {
                return Ok(end);
            }
            if Instant::now() >= next_tick {
                let measured = self.measure();
                if leader_end.is_none() && self.has_finished_drawing(measured)? {
                    return Ok(End::Exited(0));
                }
                match (measured, leader_end) {
                    (Some(End::WallLimit | End::Starved), Some(end)) | (Some(end), _) => return Ok(end),
                    (None, _) => {}
                }
                next_tick = Instant::now() + self.traffic.state.tree.sampling_interval();
            }
        }
    }

    /// `measured` is the limit that it has just passed, if any.
    fn has_finished_drawing(&mut self, measured: Option<End>) -> io::Result<bool> {
        let is_time_up = matches!(measured, Some(End::CpuLimit | End::WallLimit));
        let Some(camera) = self.camera.as_mut().filter(|_| measured.is_none() || is_time_up) else {
            return Ok(false);
        };
        let delayed = self.delays.as_mut().map_or(Duration::ZERO, Delays::total);
        camera.is_done(self.idle.saturating_sub(delayed) + self.sampled.cpu, self.sampled.cpu, is_time_up)
    }

    fn send_shot(&mut self) -> io::Result<()> {
        let Some(mut shot) = self.camera.take().map(Camera::finish).transpose()?.flatten() else {
            return Ok(());
        };
        let pixels = std::mem::take(&mut shot.pixels);
        wire::send(&mut self.traffic.state.replies, &Reply::Shot(shot, pixels.len()), &pixels)
    }

    /// A child that no one waits for may still have something to print, as it would to a terminal.
    fn awaits_children(&mut self) -> bool {
        // A service may go on in the background.
        if self.traffic.is_service() && self.traffic.state.tree.leader_end() == Some(End::Exited(0)) {
            return self.traffic.state.tree.has_survivors();
        }
        let own_time = self.idle + self.sampled.cpu;
        let has_time = own_time - *self.leader_ended_at.get_or_insert(own_time) < LONGEST_AFTERMATH;
        has_time && self.traffic.is_open() && self.traffic.state.tree.has_survivors()
    }

    /// A service that is no longer needed first finishes what it is doing, which may be to say why it crashed.
    fn dismissal(&mut self) -> io::Result<Option<End>> {
        if self.traffic.duty().is_none_or(|duty| duty.dismissal().is_some()) {
            return Ok(None);
        }
        // That is our choice, so it must not be what takes the service past its limit.
        let (cpu, idle, printed) = (self.sampled.cpu, self.idle, self.traffic.printed_in_all());
        let mut draining = self.draining.unwrap_or_else(|| {
            self.limits.cpu += LONGEST_AFTERMATH * 2;
            Draining { cpu, idle, printed, quiet_since: None }
        });
        // It sleeps while its terminal is full, which is our doing too.
        if printed - draining.printed >= TERMINAL_BUFFER {
            (draining.idle, draining.printed) = (idle, printed);
        }
        let has_output = self.traffic.takes_output()?;
        let tree = &self.traffic.state.tree;
        let is_at_work = has_output
            || has_bytes_in_transit()
            || tree.has_runnable_thread(&tree.members(self.limits.threads()));
        draining.quiet_since = (!is_at_work).then(|| draining.quiet_since.unwrap_or_else(Instant::now));
        self.draining = Some(draining);
        // One look may fall between two steps of its work.
        let is_done = draining.quiet_since.is_some_and(|since| since.elapsed() >= SHORTEST_QUIET);
        if !is_done && cpu - draining.cpu < LONGEST_AFTERMATH && idle - draining.idle < LONGEST_DRAINING {
            return Ok(None);
        }
        self.traffic.state.tree.reap();
        Ok(Some(self.traffic.state.tree.leader_end().unwrap_or(End::Dismissed)))
    }

    /// In place of the limit on time by the clock, which a service has only until it is ready.
    fn measure_service(&mut self, members: &[Process]) -> Option<End> {
        let (elapsed, waited) =
            (self.started.elapsed(), self.traffic.state.tree.longest_wait_for_cpu(members));
        let waited = waited.max(elapsed.saturating_sub(self.idle + self.sampled.cpu));
        let duty = self.traffic.duty()?;
        let (most_cpu, most_idle) = (duty.readiness.most_cpu, duty.readiness.most_idle);
        if duty.listening.was_ready {
            duty.tell_delay(waited);
        } else if duty.becomes_ready(waited) {
            self.limits.cpu = self.sampled.cpu + self.cpu_when_ready;
        } else if self.idle > most_idle {
            return Some(End::WallLimit);
        } else if elapsed > (most_cpu + most_idle) * STARVATION_FACTOR {
            return Some(End::Starved);
        }
        None
    }

    fn measure(&mut self) -> Option<End> {
        let interval = std::mem::replace(&mut self.last_tick, Instant::now()).elapsed();
        let mut sample = self.traffic.state.tree.sample(&self.limits, self.sampled.memory, interval);
        let is_kept_waiting = self.traffic.is_kept_waiting();
        let (tree, place, limits) = (&self.traffic.state.tree, &self.traffic.state.place, &self.limits);
        sample.memory = sample.memory.max(place.shared_memory());
        self.has_waited_for_disk |= sample.members.iter().any(|process| process.waits_for_disk);
        if is_kept_waiting {
            self.kept_waiting += interval;
        } else if sample.cpu <= self.sampled.cpu && !tree.has_runnable_thread(&sample.members) {
            self.idle += interval;
        }
        self.sampled.cpu = self.sampled.cpu.max(sample.cpu);
        // What the run would have taken on a machine of its own, at most.
        let own_time = self.idle + self.sampled.cpu;
        let is_crowded = sample.members.len() > limits.processes as usize;
        self.crowded_since = is_crowded.then(|| self.crowded_since.unwrap_or(own_time));
        if self.crowded_since.is_some_and(|since| own_time - since > LONGEST_BURST)
            || sample.threads > limits.threads()
        {
            return Some(End::ProcessLimit);
        }
        // Between vfork and exec, two processes show the same memory. That is over by the next tick.
        let over_memory = sample.memory > limits.memory;
        let confirmed =
            std::mem::replace(&mut self.was_over_memory, over_memory) || sample.members.len() == 1;
        if !over_memory || confirmed {
            self.sampled.memory = self.sampled.memory.max(sample.memory);
        }
        if self.sampled.memory > limits.memory {
            return Some(End::MemoryLimit);
        }
        if sample.cpu > limits.cpu {
            return Some(End::CpuLimit);
        }
        // A larger allowance takes longer both to fill and to measure.
        let checks_skipped = (limits.disk >> 28).clamp(1, 50) as u32;
        if self.last_disk_check.elapsed() >= BETWEEN_DISK_CHECKS * checks_skipped {
            let nameless = tree.nameless_file_size(&sample.members).saturating_sub(self.input_size);
            if place.disk_used(self.traffic.folder, limits.disk) + nameless > limits.disk {
                return Some(End::DiskLimit);
            }
            self.last_disk_check = Instant::now();
        }
        if self.traffic.is_deadlocked(own_time > limits.wall) {
            return Some(End::Deadlock);
        }
        if self.traffic.is_service() {
            return self.measure_service(&sample.members);
        }
        let elapsed = self.started.elapsed().saturating_sub(self.kept_waiting);
        let delayed = self.delays.as_mut().map_or(Duration::ZERO, Delays::total);
        // Time spent waiting for a CPU is the machine's, not the program's.
        if own_time > limits.wall + delayed
            && elapsed.saturating_sub(tree.longest_wait_for_cpu(&sample.members)) > limits.wall
        {
            return Some(End::WallLimit);
        }
        (elapsed > limits.wall * STARVATION_FACTOR).then_some(End::Starved)
    }
}
