//! Repaired front matter is strict YAML with the same fields as the original.
#![no_main]

use sklink_fuzz::{assert_within, to_crlf};
use sklink_syntax::FrontMatter;
use sklink_syntax::yaml::{self, Value};

const NAME: &str = "the-name";

/// A number and the same digits in quotes are one text to sklink.
fn get_fields_except_name(fields: &Value) -> Vec<(&str, Value)> {
    let as_text = |value: &Value| value.as_text().map_or_else(|| value.clone(), |text| Value::Text(text.to_owned()));
    fields
        .as_entries()
        .iter()
        .filter(|(key, _)| key != "name")
        .map(|(key, value)| (key.as_str(), as_text(value)))
        .collect()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let parsed = FrontMatter::parse_file(text);
    if let Some(windows) = to_crlf(text) {
        let fields = FrontMatter::parse_file(&windows).ok().map(|front| front.fields);
        assert_eq!(
            fields.as_ref(),
            parsed.as_ref().ok().map(|front| &front.fields),
            "the result depends on line endings"
        );
    }
    let front = match parsed {
        Ok(front) => front,
        Err(error) => return assert_within(text, &error.range),
    };
    front.repairs.iter().for_each(|repair| assert_within(text, &repair.range));
    assert_within(text, &front.get_key_range("description"));

    let portable = front.to_portable(text, NAME);
    let again = FrontMatter::parse_file(&portable).unwrap_or_else(|error| panic!("{portable:?} is invalid: {error:?}"));
    assert_eq!(again.repairs, [], "{portable:?} still needs repair");
    assert_eq!(again.fields.get_field("name").and_then(Value::as_text), Some(NAME), "{portable:?}");
    assert_eq!(get_fields_except_name(&again.fields), get_fields_except_name(&front.fields), "{portable:?}");
    assert_eq!(again.to_portable(&portable, NAME), portable[..again.get_end_offset()]);

    let between_fences = portable[..again.get_end_offset()].trim_end().strip_suffix("---").expect("a closing line");
    assert_eq!(
        yaml::parse_document(&between_fences[3..]).as_ref(),
        Ok(&again.fields),
        "{portable:?} is not strict YAML"
    );
});
