//! Model downloads, from a mock of the hub on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::json;

use crate::support::TestProject;

const FILES: [&str; 5] =
    ["config.json", "modules.json", "1_Pooling/config.json", "tokenizer.json", "model.safetensors"];

/// A file of a BERT model with two words, two dimensions and no layers.
fn create_model_file(file: &str) -> Vec<u8> {
    let json = match file {
        "config.json" => json!({
            "model_type": "bert", "hidden_act": "gelu", "hidden_size": 2, "intermediate_size": 2, "layer_norm_eps": 1e-5,
            "max_position_embeddings": 8, "num_attention_heads": 1, "num_hidden_layers": 0, "pad_token_id": 0,
        }),
        "modules.json" => json!([{"path": "", "type": "sentence_transformers.models.Transformer"}]),
        "1_Pooling/config.json" => json!({"pooling_mode_mean_tokens": true}),
        "tokenizer.json" => json!({
            "version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"},
            "model": {"type": "WordLevel", "vocab": {"[UNK]": 0, "tea": 1}, "unk_token": "[UNK]"},
        }),
        _ => return create_weights(),
    };
    json.to_string().into_bytes()
}

fn create_weights() -> Vec<u8> {
    let tensors: [(&str, &[usize], &[f32]); 5] = [
        ("word_embeddings.weight", &[2, 2], &[0.0, 1.0, 1.0, 0.0]),
        ("token_type_embeddings.weight", &[1, 2], &[0.0; 2]),
        ("position_embeddings.weight", &[8, 2], &[0.0; 16]),
        ("LayerNorm.weight", &[2], &[1.0; 2]),
        ("LayerNorm.bias", &[2], &[0.5; 2]),
    ];
    let (mut header, mut data) = (json!({}), Vec::new());
    for (name, shape, values) in tensors {
        let start = data.len();
        data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        header[format!("embeddings.{name}")] =
            json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
    }
    let header = header.to_string();
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat()
}

/// Serves the private repository `team/new`, to which `team/old` redirects.
struct MockHub {
    endpoint: String,
    /// The file for which a proxy's page is returned with status 200.
    intercepted_file: Arc<Mutex<&'static str>>,
    project: TestProject,
}

impl MockHub {
    fn new(model: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let intercepted_file = Arc::new(Mutex::new(""));
        let intercepted = intercepted_file.clone();
        thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let head: Vec<_> =
                    BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
                let path = head[0].split(' ').nth(1).unwrap();
                let (status, body) = match path.strip_prefix("/team/new/resolve/main/") {
                    None => (format!("307 Redirect\r\nLocation: {}", path.replace("/old/", "/new/")), Vec::new()),
                    Some(_) if !head.iter().any(|line| line.ends_with("Bearer test-token")) => {
                        ("401 Unauthorized".into(), Vec::new())
                    }
                    Some(file) if file == *intercepted.lock().unwrap() => {
                        ("200 OK".into(), b"<html>Sign in</html>".to_vec())
                    }
                    Some(file) => ("200 OK".into(), create_model_file(file)),
                };
                let head = format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
                stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
            }
        });
        let project = TestProject::with_skills(&[("tea", "Brew the tea.")]);
        project.write_file("sklink.toml", format!("[search]\nmodel = '{model}'\n"));
        Self { endpoint, intercepted_file, project }
    }

    /// The stdout of a search, or its stderr if it fails.
    fn run_search(&self, is_offline: bool) -> Result<String, String> {
        let mut command = self.project.create_command(&["search", "tea"]);
        command.env("HF_ENDPOINT", &self.endpoint).env("HF_TOKEN", "test-token").env("NO_PROXY", "127.0.0.1");
        command
            .env("HF_HUB_OFFLINE", is_offline.to_string())
            .env("SKLINK_CACHE_DIR", self.project.resolve_path("cache"));
        let output = command.output().unwrap();
        if output.status.success() {
            Ok(String::from_utf8_lossy_owned(output.stdout))
        } else {
            Err(String::from_utf8_lossy_owned(output.stderr))
        }
    }
}

#[test]
fn token_follows_a_redirect_on_the_same_host() {
    assert!(MockHub::new("team/old").run_search(false).unwrap().starts_with("tea:"));
}

#[test]
fn invalid_download_is_not_cached() {
    let hub = MockHub::new("team/new");
    for file in FILES {
        let path = hub.project.resolve_path(&format!("cache/models/team/new/main/{file}"));
        let _ = std::fs::remove_file(&path);
        *hub.intercepted_file.lock().unwrap() = file;
        let error = hub.run_search(false).unwrap_err();
        assert!(error.contains(file) && error.contains("proxy") && !path.exists(), "{error}");
    }
    *hub.intercepted_file.lock().unwrap() = "";
    hub.run_search(false).unwrap();
}

#[test]
fn corrupt_cached_file_is_replaced() {
    let hub = MockHub::new("team/new");
    let expected = hub.run_search(false).unwrap();
    for file in FILES {
        hub.project.write_file(&format!("cache/models/team/new/main/{file}"), "<html>");
        assert!(hub.run_search(true).unwrap_err().contains(&format!("cached {file}")));
        assert_eq!(hub.run_search(false).unwrap(), expected);
    }
    assert_eq!(hub.run_search(true).unwrap(), expected);
}
