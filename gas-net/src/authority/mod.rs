//! Server authority with prediction.

mod client;
mod delta;
mod server;
mod wire;

pub use client::Client;
pub use server::{Server, ServerConfig};
