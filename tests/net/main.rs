//! `gas-net`, over the in-memory network.

mod authority;
mod scenarios;
