//! Checks a catalog's bindings. The linker evaluates a binding only when it is active, which may be at run time.

use sklink_syntax::name::{format_name_list, suggest_names};

use super::context::Lint;
use crate::{Binding, Code, Kind, Target, find_target, get_link_attributes};

impl Lint<'_> {
    pub(super) fn check_bindings(&mut self) {
        for binding in &get_link_attributes(self.db, self.document).bindings {
            for (message, hint) in
                [self.check_binding_target(binding), self.check_binding_sheet(binding)].into_iter().flatten()
            {
                self.report_diagnostic(
                    self.create_key_diagnostic(Code::DeadBinding, "bindings", message).with_hints(hint),
                );
            }
        }
    }

    fn check_binding_target(&mut self, binding: &Binding) -> Option<(String, Option<String>)> {
        let (db, target_name) = (self.db, &binding.target_catalog);
        let Some(target) = self.tracker.resolve_document(target_name, Some(self.document)) else {
            return Some((
                format!("the binding's target `{target_name}` is not a catalog"),
                self.tracker.suggest_name(target_name),
            ));
        };
        if target.kind(db) != Kind::Catalog {
            return Some((format!("the binding's target `{target_name}` is a skill, not a catalog"), None));
        }
        let traits = self.tracker.get_link_attributes(target);
        let axis = binding.target_axis.as_ref().filter(|axis| !traits.broken && !traits.axes.contains(axis))?;
        let hint = suggest_names(axis, traits.axes.iter().map(String::as_str));
        Some((format!("the binding's target `{target_name}` has no axis `{axis}`"), hint))
    }

    fn check_binding_sheet(&self, binding: &Binding) -> Option<(String, Option<String>)> {
        let params = &get_link_attributes(self.db, self.document).params;
        let sheet =
            binding.expand_template(params.iter().filter_map(|(key, value)| Some((key.as_str(), value.as_deref()?))));
        let names = || self.document.resources(self.db).iter().map(|resource| resource.name.as_str());
        let placeholders: Vec<_> = sheet.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)).collect();
        if placeholders.is_empty() {
            let file_exists = matches!(find_target(self.db, self.document, "", &sheet), Some(Target::File(_)));
            return (!file_exists)
                .then(|| (format!("the binding's sheet `{sheet}` does not exist"), suggest_names(&sheet, names())));
        }
        // Requests supply the remaining parameters, so any file that matches the template is accepted.
        let (start, end) = (sheet.split('{').next()?.trim_start_matches("./"), sheet.rsplit('}').next()?);
        let message =
            format!("the binding's sheet `{sheet}` exists for no value of {}", format_name_list(placeholders));
        (!names().any(|name| name.starts_with(start) && name.ends_with(end))).then_some((message, None))
    }
}
