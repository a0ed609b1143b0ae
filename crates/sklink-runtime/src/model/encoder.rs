//! Text to vector: a model's tokenizer, network and pooling, read from its files.

use std::fs;
use std::path::Path;

use candle_core::Device;
use serde::Deserialize;
use tokenizers::{EncodeOptions, Tokenizer, TruncationParams};
use xxhash_rust::xxh3::xxh3_64;

use super::bert::{Bert, Config};
use super::error::ModelError;
use super::hub::Repository;

/// Descriptions state their topic early, and inference time grows with the token count.
const MAX_TOKENS: usize = 128;

#[derive(Deserialize)]
struct Module {
    path: String,
    #[serde(rename = "type")]
    kind: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pooling {
    pooling_mode: String,
    pooling_mode_cls_token: bool,
    pooling_mode_mean_tokens: bool,
}

pub(super) struct Encoder {
    tokenizer: Tokenizer,
    options: EncodeOptions,
    network: Bert,
    first_token_only: bool,
    /// A hash of the files that determine a vector.
    pub(super) fingerprint: u64,
}

impl Encoder {
    /// Reads the small files first, so that an unsupported model is rejected before its weights are downloaded.
    pub(super) fn load_model(files: &ModelFiles<'_>) -> Result<Self, ModelError> {
        let (config, config_hash) =
            files.load_file("config.json", |json| Ok(Config::new(serde_json::from_slice(json)?)?))?;
        files.load_file("modules.json", validate_modules)?;
        let (first_token_only, pooling_hash) = files.load_file("1_Pooling/config.json", uses_first_token_pooling)?;
        let (tokenizer, network) = std::thread::scope(|scope| {
            let tokenizer = scope.spawn(|| files.load_file("tokenizer.json", |json| tokenizers::from_bytes(json)));
            let network = files.load_file("model.safetensors", |weights| {
                Ok(Bert::new(&config, candle_core::safetensors::load_buffer(weights, &Device::Cpu)?)?)
            });
            (tokenizer.join().unwrap_or_else(|_| Err("tokenizer.json is malformed".into())), network)
        });
        let ((tokenizer, tokenizer_hash), (network, weights_hash)) = (tokenizer?, network?);
        let fingerprint =
            xxh3_64([config_hash, pooling_hash, tokenizer_hash, weights_hash].map(u64::to_le_bytes).as_flattened());
        let mut truncation = TruncationParams::default();
        truncation.max_length = MAX_TOKENS.min(config.get_max_tokens());
        let options = EncodeOptions::default().without_padding().with_truncation(truncation);
        Ok(Self { tokenizer, options, network, first_token_only, fingerprint })
    }

    pub(super) fn embed_text(&self, text: &str) -> Result<Vec<f32>, ModelError> {
        // The tokenizer would read all of a long text before it drops the rest.
        let text = &text[..text.floor_char_boundary(MAX_TOKENS * 64)];
        let encodings = self.tokenizer.encode(text, &self.options).wait()?;
        let tokens =
            self.network.encode_tokens(encodings.first().ok_or("the tokenizer returned no encoding")?.ids())?;
        Ok(if self.first_token_only { tokens.get(0) } else { tokens.mean(0) }?.to_vec1()?)
    }
}

fn validate_modules(json: &[u8]) -> Result<(), ModelError> {
    for module in serde_json::from_slice::<Vec<Module>>(json)? {
        if !matches!(
            (module.kind.rsplit('.').next(), &*module.path),
            (Some("Transformer"), "") | (Some("Pooling"), "1_Pooling") | (Some("Normalize"), _)
        ) {
            return Err(format!("the module `{}` is not supported", module.kind).into());
        }
    }
    Ok(())
}

fn uses_first_token_pooling(json: &[u8]) -> Result<bool, ModelError> {
    let pooling: Pooling = serde_json::from_slice(json)?;
    let uses_first_token = pooling.pooling_mode_cls_token || pooling.pooling_mode == "cls";
    if uses_first_token == (pooling.pooling_mode_mean_tokens || pooling.pooling_mode == "mean") {
        return Err("the model must pool either by the first token or by the mean".into());
    }
    Ok(uses_first_token)
}

pub(super) enum ModelFiles<'a> {
    Directory(&'a Path),
    Hub(Repository<'a>),
}

impl ModelFiles<'_> {
    /// The result of `parse` on `file`, and the file's hash.
    fn load_file<T>(&self, file: &str, parse: impl Fn(&[u8]) -> Result<T, ModelError>) -> Result<(T, u64), ModelError> {
        let parse_path = |path: &Path| -> Result<_, ModelError> {
            let bytes = fs::read(path).map_err(|error| format!("{file}: {error}"))?;
            Ok((parse(&bytes).map_err(|error| format!("{file}: {error}"))?, xxh3_64(&bytes)))
        };
        match self {
            Self::Directory(directory) => parse_path(&directory.join(file)),
            Self::Hub(repository) => repository.fetch_file(file, parse_path),
        }
    }
}
