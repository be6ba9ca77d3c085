//! The plugin in an app with no window, on assets in memory.

mod entities;
mod events;
mod game;
mod loading;
mod network;
