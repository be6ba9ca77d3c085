//! The `gas` binary, run as a designer runs it.

mod command;
mod folder;
mod lsp;
mod net;
