//! How a player proves who they are.

use std::fmt;
use std::net::SocketAddr;
use std::time::{Duration, SystemTime};

use renetcode2::ConnectToken;

use crate::transport::PlayerId;

/// It never changes, so that a player with another version gets in far enough to be told so.
pub(super) const PROTOCOL_ID: u64 = u64::from_be_bytes(*b"gas-net\0");
/// One for all tokens, since a server tells from a token's expiry whether it was made for an earlier process.
pub(super) const LIFETIME_SECONDS: u16 = 30;
/// A connection ends after this much silence.
const TIMEOUT_SECONDS: i32 = 10;

pub(super) fn wall_clock() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// The secret that a server shares with whoever issues its tokens. Whoever has it can be any player.
#[derive(Clone)]
pub struct Key([u8; 32]);

impl Key {
    pub(super) const NO_SECRET: Self = Self([0; 32]);

    /// A new one, from the operating system's randomness.
    pub fn generate() -> Self {
        Self(renetcode2::generate_random_bytes())
    }

    /// The bytes must be random.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// For [`Key::from_bytes`].
    pub fn to_bytes(&self) -> [u8; 32] {
        self.0
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Key").finish_non_exhaustive()
    }
}

/// Leave for one player to connect to one server, once, within 30 seconds. It holds the connection's own keys, so send
/// it to the player over something private, such as HTTPS.
pub struct Token(pub(super) Box<ConnectToken>);

impl Token {
    /// `server` is the public address of a [`ServerSocket`](super::ServerSocket) that already exists, on a machine
    /// whose clock agrees with this one's.
    pub fn issue(key: &Key, player: PlayerId, server: SocketAddr) -> Self {
        let (now, lifetime) = (wall_clock(), LIFETIME_SECONDS.into());
        let token = ConnectToken::generate(
            now,
            PROTOCOL_ID,
            lifetime,
            player.0,
            TIMEOUT_SECONDS,
            0,
            vec![server],
            None,
            &key.0,
        );
        Self(Box::new(token.expect("one address fits in a token")))
    }

    /// `None` if the bytes are not a token. Only the server can tell whether it is genuine.
    pub fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        let token = ConnectToken::read(&mut bytes).ok()?;
        let is_sound = matches!(token.server_addresses, [Some(_), None, ..])
            && token.create_timestamp <= token.expire_timestamp
            && token.timeout_seconds > 0;
        (is_sound && bytes.is_empty()).then(|| Self(Box::new(token)))
    }

    /// For [`Token::from_bytes`].
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.0.write(&mut bytes).expect("a token can be written to memory");
        bytes
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Token").field("player", &self.0.client_id).finish_non_exhaustive()
    }
}
