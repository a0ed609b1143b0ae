mod conditions;
mod content_hash;
mod field_spans;
mod fuzz_regressions;
mod names;
mod tags;
mod values;
