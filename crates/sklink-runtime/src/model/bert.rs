//! The BERT encoder, which XLM-RoBERTa shares. candle-transformers has it too, among a hundred
//! other networks that every build would compile.

use std::collections::HashMap;

use candle_core::{DType, Device, Module, Result, Tensor, bail};
use candle_nn::{LayerNorm, Linear, VarBuilder, layer_norm, linear, ops};
use serde::Deserialize;

const WORD_EMBEDDINGS_TENSOR: &str = "embeddings.word_embeddings.weight";

#[derive(Deserialize)]
pub(super) struct Config {
    model_type: String,
    hidden_act: String,
    hidden_size: usize,
    intermediate_size: usize,
    layer_norm_eps: f64,
    max_position_embeddings: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    pad_token_id: usize,
    position_embedding_type: Option<String>,
}

impl Config {
    pub(super) fn new(json: serde_json::Value) -> std::result::Result<Self, String> {
        let kind = json["model_type"].as_str().unwrap_or("unknown");
        if !["bert", "roberta", "xlm-roberta"].contains(&kind) {
            return Err(format!("its architecture is `{kind}`; bert, roberta and xlm-roberta are supported"));
        }
        let config: Self = serde_json::from_value(json).map_err(|error| error.to_string())?;
        if config.hidden_act != "gelu" || config.position_embedding_type.as_ref().is_some_and(|kind| kind != "absolute")
        {
            return Err("only gelu activations and absolute positions are supported".into());
        }
        if config.num_attention_heads == 0 || config.get_max_tokens() < 8 {
            return Err("`num_attention_heads` or `max_position_embeddings` is too small".into());
        }
        Ok(config)
    }

    pub(super) fn get_max_tokens(&self) -> usize {
        self.max_position_embeddings.saturating_sub(self.get_first_position())
    }

    fn get_first_position(&self) -> usize {
        if self.model_type == "bert" { 0 } else { self.pad_token_id.saturating_add(1) }
    }
}

pub(super) struct Bert {
    /// The word embeddings, which are most of the weights and stay in their stored precision.
    words: Tensor,
    /// The sum of the position and token type embeddings.
    positions: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Bert {
    pub(super) fn new(config: &Config, mut tensors: HashMap<String, Tensor>) -> Result<Self> {
        let Some(words) = tensors.remove(WORD_EMBEDDINGS_TENSOR) else {
            bail!("it has no tensor `{WORD_EMBEDDINGS_TENSOR}`")
        };
        let weights = VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu);
        let embeddings = weights.pp("embeddings");
        let token_type = embeddings.get_unchecked("token_type_embeddings.weight")?.get(0)?;
        let positions = embeddings.get_unchecked("position_embeddings.weight")?.narrow(
            0,
            config.get_first_position(),
            config.get_max_tokens(),
        )?;
        Ok(Self {
            words,
            positions: positions.broadcast_add(&token_type)?,
            norm: layer_norm(config.hidden_size, config.layer_norm_eps, embeddings.pp("LayerNorm"))?,
            layers: (0..config.num_hidden_layers)
                .map(|index| Layer::new(config, weights.pp("encoder.layer").pp(index)))
                .collect::<Result<_>>()?,
        })
    }

    /// One row for each token.
    pub(super) fn encode_tokens(&self, tokens: &[u32]) -> Result<Tensor> {
        let words = self.words.index_select(&Tensor::new(tokens, &Device::Cpu)?, 0)?.to_dtype(DType::F32)?;
        let input = self.norm.forward(&(words + self.positions.narrow(0, 0, tokens.len())?)?)?;
        self.layers.iter().try_fold(input, |state, layer| layer.transform_hidden_state(&state))
    }
}

struct Layer {
    head_count: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    intermediate: Linear,
    output: Linear,
    output_norm: LayerNorm,
}

impl Layer {
    fn new(config: &Config, weights: VarBuilder<'_>) -> Result<Self> {
        let (size, intermediate_size) = (config.hidden_size, config.intermediate_size);
        let square = |name| linear(size, size, weights.pp(name));
        let norm = |name| layer_norm(size, config.layer_norm_eps, weights.pp(name));
        Ok(Self {
            head_count: config.num_attention_heads,
            query: square("attention.self.query")?,
            key: square("attention.self.key")?,
            value: square("attention.self.value")?,
            attention_output: square("attention.output.dense")?,
            attention_norm: norm("attention.output.LayerNorm")?,
            intermediate: linear(size, intermediate_size, weights.pp("intermediate.dense"))?,
            output: linear(intermediate_size, size, weights.pp("output.dense"))?,
            output_norm: norm("output.LayerNorm")?,
        })
    }

    fn transform_hidden_state(&self, input: &Tensor) -> Result<Tensor> {
        let (tokens, size) = input.dims2()?;
        let head_size = size / self.head_count;
        let by_head = |projection: &Linear| {
            projection.forward(input)?.reshape((tokens, self.head_count, head_size))?.transpose(0, 1)?.contiguous()
        };
        let scores = (by_head(&self.query)?.matmul(&by_head(&self.key)?.t()?)? / (head_size as f64).sqrt())?;
        let attended =
            ops::softmax_last_dim(&scores)?.matmul(&by_head(&self.value)?)?.transpose(0, 1)?.reshape((tokens, size))?;
        let state = self.attention_norm.forward(&(self.attention_output.forward(&attended)? + input)?)?;
        self.output_norm.forward(&(self.output.forward(&self.intermediate.forward(&state)?.gelu_erf()?)? + state)?)
    }
}
