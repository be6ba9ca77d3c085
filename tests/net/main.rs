//! `gas-net`, over the in-memory network and over loopback UDP.

mod authority;
mod bandwidth;
mod chaos;
mod damage;
mod inputs_only;
mod processes;
mod scenarios;
mod soak;
mod udp;
