//! The selections and variables fixed by a request.

use std::collections::{BTreeMap, BTreeSet};

use sklink_syntax::name::to_nfc;

use super::BlockChoice;
use super::link_diagnostic::LinkDiagnostic;
use crate::Code;

/// Encodes an empty selection, since an empty pin list means that no selection was made.
const EMPTY_SELECTION_PIN: &str = "-";
/// Keeps the menus of optional blocks when other catalogs were selected as the only candidates.
const KEEP_MENUS_PIN: &str = "+";

#[derive(Clone, Debug, Default)]
pub(super) struct Pins {
    pub(super) names: BTreeSet<String>,
    pub(super) vars: BTreeMap<String, String>,
    /// The selection is final, so an optional block without a pin is empty.
    pub(super) is_final: bool,
    /// The names to assign before the others.
    pub(super) prioritized: Vec<String>,
}

impl Pins {
    pub(super) fn parse_list(pin_list: &[String]) -> Result<Self, LinkDiagnostic> {
        let mut pins = Self::default();
        for pin in pin_list.iter().filter(|pin| *pin != KEEP_MENUS_PIN) {
            match pin.split_once('=') {
                Some((key, value)) if key.is_empty() || value.contains(['\n', '\r']) => {
                    return Err(LinkDiagnostic::new(Code::BadPin, format!("{pin:?} is not a `key=value` on one line")));
                }
                Some((key, value)) => drop(pins.vars.insert(key.to_owned(), value.to_owned())),
                None if pin == EMPTY_SELECTION_PIN => pins.is_final = true,
                None => {
                    pins.names.insert(to_nfc(pin).into_owned());
                    pins.is_final = true;
                }
            }
        }
        pins.is_final &= !pin_list.iter().any(|pin| pin == KEEP_MENUS_PIN);
        Ok(pins)
    }

    /// Returns the pin list that reproduces a result with the `picked` catalogs.
    pub(super) fn to_list(&self, picked: BTreeSet<String>, choices: &[BlockChoice]) -> Vec<String> {
        let nothing =
            (self.is_final && picked.is_empty() && !choices.is_empty()).then(|| EMPTY_SELECTION_PIN.to_owned());
        let is_open = choices.iter().any(|choice| choice.pick.optional && choice.iter_menu_items().next().is_some());
        let open = (is_open && !picked.is_empty()).then(|| KEEP_MENUS_PIN.to_owned());
        let vars = self.vars.iter().map(|(key, value)| format!("{key}={value}"));
        nothing.into_iter().chain(picked).chain(open).chain(vars).collect()
    }
}
