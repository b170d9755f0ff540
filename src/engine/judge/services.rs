//! A failure, told in terms of the run's services: what the student's server did, and whether the teacher's lasted.

use std::net::Ipv4Addr;

use itertools::Itertools;

use super::ending;
use crate::course::{CaseSettings, Exit, Service};
use crate::program::{Program, has_failed, time_to_start};
use base::finding::{Cause, Doubt, Finding, Panel, Verdict};
use base::text::{self, format_duration};
use sandbox::{End, Outcome};
use syntax::Language;

const LINES_SHOWN: usize = 12;

/// What went wrong with the first service that failed.
pub fn failure(settings: &CaseSettings, outcome: &Outcome, language: &Language) -> Option<Finding> {
    let (service, own) =
        settings.services().iter().zip(&outcome.services).find(|(_, own)| has_failed(own))?;
    let port = service.port.to_string();
    if !service.is_students() {
        let reason = say!("service.teachers-ended", port = port);
        let mut finding = Finding::new(Cause::Rejected, reason);
        finding.evidence().teacher_note = Some(own.complaint());
        let doubt =
            Doubt::too_low("service-ended", say!("service.ended-question"), say!("service.ended-reason"));
        return Some(Finding { doubt: Some(doubt.into()), ..finding });
    }
    let ending = ending::judge(own, &CaseSettings { exit: Exit::default(), ..settings.clone() }, language);
    let (context, mut finding) = match ending {
        Some(ending) if own.listening.was_ready => (say!("service.stopped"), ending),
        Some(ending) if ending.verdict != Verdict::Timeout => {
            (say!("service.stopped-early", port = port), ending)
        }
        _ => return Some(not_listening(service, own, settings)),
    };
    finding.message = context.then(finding.message);
    Some(finding)
}

fn not_listening(service: &Service, own: &Outcome, settings: &CaseSettings) -> Finding {
    let (port, (most_cpu, most_idle)) = (service.port.to_string(), time_to_start(service, &settings.limits));
    let ports = own.listening.addresses.iter().map(|address| address.port()).sorted().dedup().collect_vec();
    let message = match (own.end, &service.ready) {
        (_, Some(words)) if ports.contains(&service.port) => {
            say!("service.not-ready", words = text::visible(words))
        }
        _ if ports.contains(&service.port.swap_bytes()) => {
            say!("service.byte-order", port = port, other = service.port.swap_bytes().to_string())
        }
        _ if !ports.is_empty() => {
            say!("service.other-port", port = port, other = ports.iter().take(4).join(", "))
        }
        (End::Exited(_), _) => say!("service.ended-early", port = port),
        (End::CpuLimit, _) => say!("service.busy", port = port, limit = format_duration(most_cpu)),
        _ => say!("service.never-listened", port = port, limit = format_duration(most_idle)),
    };
    Finding::new(Cause::NotListening, message)
}

/// Puts first what lies behind the failure of a run that has services. What was expected and what came stay.
pub fn explain(finding: &mut Finding, settings: &CaseSettings, outcome: &Outcome, program: &Program) {
    let language = &program.served.as_deref().unwrap_or(program).language;
    let behind = failure(settings, outcome, language).or_else(|| of_client(settings, outcome, program));
    match behind {
        Some(Finding { doubt: Some(doubt), message, evidence, .. }) => {
            finding.add_sentence(message);
            finding.doubt = Some(doubt);
            finding.evidence().teacher_note = evidence.and_then(|evidence| evidence.teacher_note);
        }
        Some(Finding { verdict, cause, message, .. }) => {
            (finding.verdict, finding.cause, finding.message) = (verdict, cause, message);
        }
        None if outcome.end == End::WallLimit => {
            let is_busy = |own: &Outcome| own.usage.cpu > settings.limits.wall / 2;
            let mut services = settings.services().iter().zip(&outcome.services);
            if services.any(|(service, own)| service.is_postgresql() && is_busy(own)) {
                finding.message = say!("service.slow-query", limit = format_duration(settings.limits.wall));
            }
        }
        None => {}
    }
    for (service, own) in settings.services().iter().zip(&outcome.services).filter(|own| own.0.is_students())
    {
        let hosts =
            own.listening.addresses.iter().filter(|own| own.port() == service.port).map(|own| own.ip());
        let hosts = hosts.collect_vec();
        if let [host] = hosts[..]
            && !host.is_unspecified()
            && host != Ipv4Addr::LOCALHOST
        {
            finding.add_sentence(say!("service.other-address", address = host.to_string()));
        }
        if !own.stdout.is_empty() && !service.is_stdout_compared {
            let text = text::both_ends(&String::from_utf8_lossy(own.stdout.trim_ascii_end()), LINES_SHOWN);
            finding.evidence().panels.push(Panel { title: say!("service.printed"), text });
        }
    }
}

/// It was the teacher's client that ended badly, and not the student's program.
fn of_client(settings: &CaseSettings, outcome: &Outcome, program: &Program) -> Option<Finding> {
    if !settings.is_teachers_client() {
        return None;
    }
    Some(match outcome.end {
        End::WallLimit => Finding::new(
            Cause::WallTime,
            say!("service.no-answer", limit = format_duration(settings.limits.wall)),
        ),
        // A suite's status only sums up its tests.
        End::Exited(status) if !settings.exit.accepts(status) && program.served.is_none() => {
            Finding::new(Cause::Rejected, say!("service.client-failed", status = status))
        }
        _ => return None,
    })
}
