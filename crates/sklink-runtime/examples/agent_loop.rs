//! An agent loop against a scripted model: `cargo run -p sklink-runtime --example agent_loop`.
//!
//! To use a real model, replace `ScriptedModel::generate_turn` with a call to its client.

use serde_json::{Value, json};
use sklink_runtime::tools::{Conversation, Tool, ToolSpec, Toolbox};
use sklink_runtime::{Runtime, embed};

enum Turn {
    Call(&'static str, Value),
    Answer(&'static str),
}

struct ScriptedModel(std::vec::IntoIter<Turn>);

impl ScriptedModel {
    fn generate_turn(&mut self, _messages: &[String], tools: &[ToolSpec]) -> Turn {
        println!("(offered: {})", tools.iter().map(|tool| &*tool.name).collect::<Vec<_>>().join(", "));
        self.0.next().unwrap_or(Turn::Answer("I have nothing to add."))
    }
}

/// Runs the model until it answers.
fn run_conversation(
    toolbox: &Toolbox,
    conversation: &mut Conversation,
    request: &str,
    script: Vec<Turn>,
) -> Result<(), sklink_runtime::Error> {
    println!("user: {request}");
    let mut model = ScriptedModel(script.into_iter());
    let mut messages = vec![toolbox.instructions(), request.to_owned()];
    loop {
        match model.generate_turn(&messages, &toolbox.specs(conversation)?) {
            Turn::Answer(text) => {
                println!("model: {text}\n");
                return Ok(());
            }
            Turn::Call(name, arguments) => {
                // Errors are returned to the model as tool results, so that it can correct the call.
                let result = toolbox
                    .call(conversation, name, &arguments)
                    .map_or_else(|error| format!("error: {error}"), |reply| reply.text);
                println!("model calls {name} {arguments}\n  | {}", result.replace('\n', "\n  | "));
                messages.push(result);
            }
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let runtime = Runtime::builder().embedded(embed!("$CARGO_MANIFEST_DIR/examples/studio")).build()?;
    let spec = ToolSpec::new("render_image", "Renders a prompt.").required("prompt", json!({"type": "string"}));
    let render = Tool::new(spec, |arguments| Ok(format!("Rendered {} to picture.png", arguments["prompt"])));
    let toolbox = Toolbox::builder(runtime).scoped_tool("illustrate", render).build()?;
    println!("system: {}", toolbox.instructions());

    let mut conversation = Conversation::default();
    let request = "Draw a cat in a street at night.";
    let script = vec![
        Turn::Call("activate_skill", json!({"skill_name": "illustration"})),
        Turn::Call("activate_skill", json!({"skill_name": "illustrate", "intent": request})),
        Turn::Call("render_image", json!({"prompt": "a cat, magenta and cyan rim light"})),
        Turn::Answer("Here is the cat."),
    ];
    run_conversation(&toolbox, &mut conversation, request, script)?;

    // The messages are discarded, as after compaction or a restart. The saved state restores the same picks.
    let saved = serde_json::to_string(&conversation)?;
    println!("saved: {saved}\n");
    let script = vec![
        Turn::Call("activate_skill", json!({"skill_name": "illustrate"})),
        Turn::Call("render_image", json!({"prompt": "a dog, magenta and cyan rim light"})),
        Turn::Call("deactivate_skill", json!({"skill_name": "illustrate"})),
        Turn::Answer("Here is the dog, in the same light."),
    ];
    Ok(run_conversation(&toolbox, &mut serde_json::from_str(&saved)?, "Now a dog.", script)?)
}
