//! A server and its clients, as a game uses them.

mod budget;
mod cheats;
mod garbage;
mod harness;
mod known_faults;
mod lobby;
mod movement;
mod network;
mod policies;
mod prediction;
mod reload;
mod timing;
