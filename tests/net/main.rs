//! `gas-net`, over the in-memory network.

mod scenarios;
