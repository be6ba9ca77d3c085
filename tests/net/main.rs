//! `gas-net`, over the in-memory network and over loopback UDP.

mod authority;
mod bandwidth;
mod chaos;
mod damage;
mod harness;
mod inputs_only;
mod limits;
mod loopback;
mod processes;
mod scenarios;
mod soak;
mod udp;
