//! A relay and its peers, as a game uses them.

mod cheats;
mod clocks;
mod delivery;
mod desyncs;
mod garbage;
mod harness;
mod hosted;
mod known_faults;
mod life;
mod presentation;
mod presets;
