//! One run, from start to the last descendant's end.
//!
//! Output and the program's exit wake the supervisor at once. Only the limits that need
//! measuring wait for a tick, so no interval delays a short run.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, PipeReader, Read};
use std::os::fd::AsFd;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::confine::Confinement;
use super::job::{End, Limits, Usage};
use super::place::Place;
use super::signals::told_to_stop;
use super::spawn::{self, Streams};
use super::tree::Tree;
use super::wire::{self, Fault, Reply, Request};

const TICKS_PER_DISK_CHECK: u32 = 4;
/// A run that waited for a CPU this many times its wall limit is given up.
const STARVATION_FACTOR: u32 = 20;

/// A shorter burst of processes is let pass, since it would be seen on some runs and not on others.
const LONGEST_BURST: Duration = Duration::from_millis(250);
/// How long the rest of a run may outlive its first process.
const LONGEST_AFTERMATH: Duration = Duration::from_millis(200);

/// What a supervisor keeps from one run to the next.
pub struct Post {
    pub requests: BufReader<File>,
    pub replies: BufWriter<File>,
    pub wake_ups: PipeReader,
    pub confinement: Confinement,
    pub tree: Tree,
    pub place: Place,
}

pub struct Watch<'a> {
    post: &'a mut Post,
    limits: Limits,
    folder: &'a Path,
    /// Stdout, stderr and the log, until each is closed.
    pipes: [Option<PipeReader>; 3],
    printed: [u64; 3],
    started: Instant,
    ticks: u32,
    sampled: Usage,
    was_over_memory: bool,
    /// Its input is a file with no name too.
    input_size: u64,
    last_tick: Instant,
    /// For how long none of its threads was ready to run.
    idle: Duration,
    /// Its own time when it was first seen over the limit on processes, while it still is.
    crowded_since: Option<Duration>,
    /// In its own time too.
    leader_ended_at: Option<Duration>,
}

impl<'a> Watch<'a> {
    pub fn start(
        post: &'a mut Post,
        request: &Request,
        folder: &'a Path,
        stdin: File,
    ) -> Result<Self, Fault> {
        let ruleset = post.confinement.prepare(&request.access, [folder, &post.place.temporary.path])?;
        let ((out_reader, stdout), (err_reader, stderr)) = (io::pipe()?, io::pipe()?);
        let (log_reader, log) = request.has_log.then(io::pipe).transpose()?.unzip();
        let (streams, started) = (Streams { stdin, stdout, stderr, log }, Instant::now());
        let leader =
            spawn::start(request, folder, &post.place, streams, (ruleset, post.confinement.has_filter))?;
        post.tree.follow(leader);
        Ok(Self {
            post,
            limits: request.limits,
            folder,
            pipes: [Some(out_reader), Some(err_reader), log_reader],
            printed: [0; 3],
            started,
            ticks: 0,
            sampled: Usage::default(),
            was_over_memory: false,
            input_size: request.stdin_length,
            last_tick: started,
            idle: Duration::ZERO,
            crowded_since: None,
            leader_ended_at: None,
        })
    }

    pub fn finish(mut self) -> io::Result<(End, Usage)> {
        let end = self.wait();
        let wall = self.started.elapsed();
        let (reaped, left_running) = self.post.tree.kill_and_reap();
        let end = end?;
        while self.pipes.iter().any(Option::is_some) && !self.over_output() && self.pump(Duration::ZERO)? {}
        let usage = Usage {
            cpu: reaped.cpu.max(self.sampled.cpu),
            wall,
            memory: reaped.memory.max(self.sampled.memory).max(self.post.place.shared_memory()),
        };
        // A limit passed between two ticks counts as if a tick had seen it.
        let end = match end {
            End::Exited(_) | End::Signalled(_) | End::WallLimit => match () {
                _ if usage.memory > self.limits.memory => End::MemoryLimit,
                _ if self.over_output() => End::OutputLimit,
                _ if left_running > self.limits.processes => End::ProcessLimit,
                _ if usage.cpu > self.limits.cpu => End::CpuLimit,
                _ if end == End::Signalled(libc::SIGXFSZ) => End::DiskLimit,
                _ => end,
            },
            _ => end,
        };
        Ok((end, usage))
    }

    fn over_output(&self) -> bool {
        self.printed.iter().any(|&printed| printed > self.limits.output)
    }

    fn wait(&mut self) -> io::Result<End> {
        let tick = self.post.tree.sampling_interval();
        let mut next_tick = self.started + tick;
        loop {
            self.pump(next_tick.saturating_duration_since(Instant::now()))?;
            let leader_end = self.post.tree.leader_end();
            if let Some(end) = leader_end.filter(|_| !self.awaits_children()) {
                return Ok(end);
            }
            if self.over_output() {
                return Ok(End::OutputLimit);
            }
            if Instant::now() >= next_tick {
                match (self.measure(), leader_end) {
                    (Some(End::WallLimit | End::Starved), Some(end)) | (Some(end), _) => return Ok(end),
                    (None, _) => {}
                }
                next_tick = Instant::now() + tick;
            }
        }
    }

    /// A child that no one waits for may still have something to print, as it would to a terminal.
    fn awaits_children(&mut self) -> bool {
        let own_time = self.idle + self.sampled.cpu;
        let has_time = own_time - *self.leader_ended_at.get_or_insert(own_time) < LONGEST_AFTERMATH;
        has_time && self.pipes.iter().any(Option::is_some) && self.post.tree.has_survivors()
    }

    /// Handles whatever happens within `patience`, and says whether that was output.
    fn pump(&mut self, patience: Duration) -> io::Result<bool> {
        let post = &mut *self.post;
        let sources = [
            self.pipes[0].as_ref().map(AsFd::as_fd),
            self.pipes[1].as_ref().map(AsFd::as_fd),
            self.pipes[2].as_ref().map(AsFd::as_fd),
            Some(post.wake_ups.as_fd()),
            post.confinement.listener(),
            Some(post.requests.get_ref().as_fd()),
        ];
        let mut polled: Vec<_> =
            sources.iter().flatten().map(|source| PollFd::new(source, PollFlags::IN)).collect();
        match poll(&mut polled, Some(&Timespec::try_from(patience).map_err(io::Error::other)?)) {
            Err(rustix::io::Errno::INTR) => return Ok(true),
            other => other?,
        };
        let mut events = polled.iter().map(|polled| !polled.revents().is_empty());
        let [stdout, stderr, log, woken, asked, grader_gone] =
            sources.map(|source| source.is_some() && events.next() == Some(true));
        if grader_gone || told_to_stop() {
            return Err(io::Error::other("the run was interrupted"));
        }
        if woken {
            let _ = post.wake_ups.read(&mut [0; 1024]);
            post.tree.reap();
        }
        if asked {
            post.confinement.answer(self.folder, &post.place.temporary, &post.tree);
        }
        for stream in [stdout.then_some(0), stderr.then_some(1), log.then_some(2)].into_iter().flatten() {
            self.forward(stream)?;
        }
        Ok(stdout || stderr || log)
    }

    fn forward(&mut self, stream: usize) -> io::Result<()> {
        let Some(pipe) = &self.pipes[stream] else { return Ok(()) };
        // Left untouched until filled: every page that the supervisor dirties makes its forks dearer.
        let mut chunk = [std::mem::MaybeUninit::uninit(); 64 << 10];
        let (bytes, _) = rustix::io::read(pipe, &mut chunk)?;
        if bytes.is_empty() {
            self.pipes[stream] = None;
            return Ok(());
        }
        let room = self.limits.output.saturating_sub(self.printed[stream]);
        self.printed[stream] += bytes.len() as u64;
        let kept = &bytes[..room.min(bytes.len() as u64) as usize];
        let reply = [Reply::Stdout, Reply::Stderr, Reply::Log][stream](kept.len());
        wire::send(&mut self.post.replies, &reply, kept)
    }

    fn measure(&mut self) -> Option<End> {
        let interval = std::mem::replace(&mut self.last_tick, Instant::now()).elapsed();
        let mut sample = self.post.tree.sample(self.limits.threads(), self.sampled.memory, interval);
        let (tree, place, limits) = (&self.post.tree, &self.post.place, &self.limits);
        sample.memory = sample.memory.max(place.shared_memory());
        self.ticks += 1;
        if sample.cpu <= self.sampled.cpu && !tree.has_runnable_thread(&sample.members) {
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
        if self.ticks.is_multiple_of(TICKS_PER_DISK_CHECK)
            && place.disk_used(self.folder, limits.disk)
                + tree.nameless_file_size(&sample.members).saturating_sub(self.input_size)
                > limits.disk
        {
            return Some(End::DiskLimit);
        }
        let elapsed = self.started.elapsed();
        // Time spent waiting for a CPU is the machine's, not the program's.
        if own_time > limits.wall
            && elapsed.saturating_sub(tree.longest_wait_for_cpu(&sample.members)) > limits.wall
        {
            return Some(End::WallLimit);
        }
        (elapsed > limits.wall * STARVATION_FACTOR).then_some(End::Starved)
    }
}
