//! Any [`Hub`](crate::Hub) and its [`Spoke`](crate::Spoke)s, over authenticated and encrypted UDP. It needs the feature
//! `udp`.
//!
//! The game's backend shares a [`Key`] with the server, and gives each player whom it has logged in a [`Token`].
//!
//! ```no_run
//! # fn frame(mut server: impl gas_net::Hub, mut client: impl gas_net::Spoke) -> std::io::Result<()> {
//! use std::net::UdpSocket;
//! use std::time::Instant;
//!
//! use gas_net::udp::{ClientSocket, Key, ServerSocket, Token};
//! use gas_net::{HubTransport, PlayerId, SpokeTransport};
//!
//! let (key, began) = (Key::generate(), Instant::now());
//! let bound = UdpSocket::bind("127.0.0.1:0")?;
//! let address = bound.local_addr()?;
//! let mut server_socket = ServerSocket::new(bound, address, &key)?;
//! let mut client_socket = ClientSocket::connect(Token::issue(&key, PlayerId(1), address))?;
//!
//! // Each frame, on the server:
//! let now = began.elapsed();
//! server_socket.receive(now, &mut server);
//! server.update(now);
//! server_socket.send(&mut server);
//!
//! // And on the client, with its inputs made before `send`:
//! client_socket.receive(now, &mut client);
//! client.update(now);
//! client_socket.send(&mut client);
//! # Ok(()) }
//! ```

#![expect(clippy::disallowed_types, reason = "this module alone has sockets, and the wall clock that dates tokens")]

mod client;
mod connection;
mod datagram;
mod line;
mod server;
mod sieve;
mod token;

pub use client::{ClientSocket, Status};
pub use server::ServerSocket;
pub use token::{Key, Token};
