use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;
use sklink_project::Config;

use crate::context::{Context, Status};
use crate::output;

/// Print the JSON Schema of sklink.toml
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink schema > sklink.schema.json    Then start sklink.toml with `#:schema ./sklink.schema.json`")]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run_command(self, _: &Context) -> anyhow::Result<Status> {
        let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
        let generator = settings.with_transform(RecursiveTransform(adapt_to_toml)).into_generator();
        let mut schema = generator.into_root_schema_for::<Config>().to_value();
        schema["title"] = Config::FILE.into();
        output::print_raw(format!("{schema:#}\n").as_bytes())?;
        Ok(Status::Success)
    }
}

/// TOML has no null. The Rust defaults and integer formats are removed too: descriptions give the effective defaults.
fn adapt_to_toml(schema: &mut Schema) {
    schema.remove("default");
    schema.remove("format");
    if let Some(types) = schema.get_mut("type")
        && let Value::Array(alternatives) = types
        && let [non_null, null] = alternatives.as_slice()
        && null == "null"
    {
        *types = non_null.clone();
    }
}
