//! Why an ability cannot start, in words.

use std::borrow::Cow;

use gas_core::{Library, Obstacle, Refusal};

/// With no figures, so that it holds for as long as the reason does.
pub fn refusal_in_brief(library: &Library, refusal: Refusal) -> Cow<'static, str> {
    Cow::Owned(match refusal {
        Refusal::Cooldown { .. } => return "on cooldown".into(),
        Refusal::NetSecurity => return "not the player's to start".into(),
        Refusal::AlreadyActive => return "already running".into(),
        Refusal::Cost { pool, .. } => format!("short of {}", library.name(pool)),
        Refusal::BlockedTag(tag) => format!("blocked by the tag {}", library.name(tag)),
        Refusal::MissingTag(tag) => format!("needs the tag {}", library.name(tag)),
        Refusal::BlockedByAbility(ability) => format!("blocked by the ability {}", library.name(ability)),
        Refusal::BlockedByEffect(effect) => format!("blocked by the effect {}", library.name(effect)),
        other => other.to_string(),
    })
}

pub fn obstacle_in_words(library: &Library, Obstacle { refusal, clears_in, .. }: Obstacle) -> String {
    let figure = match (refusal, clears_in) {
        (Refusal::Cost { missing, .. }, _) => format!(" by {missing}"),
        (_, Some(seconds)) => format!(" for {seconds} s more"),
        _ => String::new(),
    };
    format!("{}{figure}", refusal_in_brief(library, refusal))
}
