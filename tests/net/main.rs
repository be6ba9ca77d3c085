//! `gas-net`, over the in-memory network and over loopback UDP.

mod authority;
mod bandwidth;
mod processes;
mod scenarios;
mod udp;
