//! Events that wait for the host.

use std::collections::VecDeque;

use crate::limits::UNPOLLED_EVENTS;

#[derive(Debug)]
pub(crate) struct Mailbox<T>(VecDeque<T>);

impl<T> Default for Mailbox<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> Mailbox<T> {
    pub fn post(&mut self, event: T) {
        if self.0.len() == UNPOLLED_EVENTS {
            self.0.pop_front();
        }
        self.0.push_back(event);
    }

    pub fn poll(&mut self) -> Option<T> {
        self.0.pop_front()
    }
}
