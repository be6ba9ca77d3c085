//! The `gas` binary, run as a designer runs it.

mod command;
mod explain;
mod folder;
mod net;
mod report;
