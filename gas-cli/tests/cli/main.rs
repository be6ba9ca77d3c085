//! The `gas` binary, run as a designer runs it.

mod command;
mod coverage;
mod explain;
mod folder;
mod help;
mod lsp;
mod net;
mod report;
mod sheets;
mod sim;
mod table;
mod tutorial;
mod warnings;
mod watch;
