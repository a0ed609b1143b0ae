mod git;
mod listing;
#[cfg(feature = "watch")]
mod live;
mod manual_only;
mod pick_properties;
mod pick_rules;
mod picks;
mod ranking;
#[cfg(all(feature = "shell", unix))]
mod shell;
mod siblings;
mod sources;
mod support;
mod targets;
mod tools;
mod values;
