use sklink_runtime::{Loaded, Request, Runtime, Skill};

pub(crate) fn build_runtime(skills: impl IntoIterator<Item = Skill>) -> Runtime {
    skills.into_iter().fold(Runtime::builder(), |builder, skill| builder.skill(skill)).build().unwrap()
}

pub(crate) fn create_skill(name: &str, body: &str) -> Skill {
    Skill::new(name, format!("Does {name}.")).body(body)
}

pub(crate) fn create_catalog(name: &str, description: &str, axis: &str) -> Skill {
    Skill::catalog(name, description).field("axis", [axis]).body(format!("BODY-OF-{name}."))
}

pub(crate) fn format_link(fields: &str) -> String {
    format!("```link\n{fields}\n```\n\n")
}

pub(crate) fn format_document(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Does {name}.\n---\n\n{body}\n")
}

pub(crate) fn load_content(runtime: &Runtime, name: &str) -> String {
    runtime.load(name, &Request::default()).unwrap().content
}

pub(crate) fn create_intent_request(text: &str) -> Request {
    Request { intent: Some(text.into()), ..Request::default() }
}

pub(crate) fn create_pinned_request<T: ToString>(pins: &[T]) -> Request {
    Request { pins: pins.iter().map(T::to_string).collect(), ..Request::default() }
}

pub(crate) fn get_sorted_pins(loaded: &Loaded) -> Vec<&str> {
    let mut pins: Vec<_> = loaded.pins.iter().map(String::as_str).collect();
    pins.sort_unstable();
    pins
}

#[track_caller]
pub(crate) fn assert_contains(text: impl ToString, substrings: &[&str]) {
    let text = text.to_string();
    for substring in substrings {
        assert!(text.contains(substring), "`{substring}` is not in:\n{text}");
    }
}
