//! What the assets say of the functions, steps and tasks that the game provides.

use super::Pc;
use crate::formula::Type;
use crate::id::ExtensionIx;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ExtensionKind {
    #[default]
    Function,
    Step,
    Task,
}

impl ExtensionKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Step => "step",
            Self::Task => "task",
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct ExtensionDef {
    pub kind: ExtensionKind,
    pub params: Vec<Type>,
    pub returns: Option<Type>,
}

/// One use of a step or a task. Its locals, from `first`, are its arguments; a task's go on with its result and serial.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExtensionUse {
    pub extension: ExtensionIx,
    pub first: u32,
}

/// The steps after this stand in for it, up to `over`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExtensionStep {
    pub call: ExtensionUse,
    pub over: Pc,
}
