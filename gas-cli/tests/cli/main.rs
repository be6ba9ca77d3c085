//! The `gas` binary, run as a designer runs it.

mod command;
mod coverage;
mod destinations;
mod explain;
mod folder;
mod help;
mod limits;
mod lsp;
mod manual;
mod net;
mod report;
mod sheets;
mod sim;
mod table;
mod warnings;
mod watch;
