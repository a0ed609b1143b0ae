//! What one conversation has activated and found.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// The active skills with their pins, and the tools found by search.
///
/// Store it with the conversation's messages through serde. It does not depend on those messages, so compacting
/// them hides no tool and loses no pick.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversation {
    version: Version,
    #[serde(default)]
    pub(super) skills: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    pub(super) found_tools: BTreeSet<String>,
}

impl Conversation {
    /// The names of the active skills.
    pub fn active(&self) -> impl Iterator<Item = &str> {
        self.skills.keys().map(String::as_str)
    }

    /// The pins that load an active skill as it was last loaded.
    pub fn pins(&self, skill: &str) -> Option<&[String]> {
        self.skills.get(skill).map(Vec::as_slice)
    }

    /// Hides the skill's tools and forgets its pins. Returns whether it was active.
    pub fn deactivate(&mut self, skill: &str) -> bool {
        self.skills.remove(skill).is_some()
    }

    /// Hides the tools that search found, until they are found again.
    pub fn forget_found_tools(&mut self) {
        self.found_tools.clear();
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
struct Version;

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        1
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        if version == u32::from(Self) {
            Ok(Self)
        } else {
            Err(format!("conversation state of version {version} needs a newer sklink-runtime"))
        }
    }
}
