//! What every request that gabarito makes has in common.

use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

/// It follows no redirect, and trusts the machine's certificate authorities, among which a university may have its own.
pub fn client_settings() -> ConfigBuilder<AgentScope> {
    Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .user_agent(concat!("gabarito/", env!("CARGO_PKG_VERSION")))
}
