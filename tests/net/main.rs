//! `gas-net`, over the in-memory network and over loopback UDP.

mod bandwidth;
mod processes;
mod authority;
mod scenarios;
mod udp;
