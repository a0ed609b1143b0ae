//! A sentence-embedding model that runs in the process (feature `embeddings`).

mod bert;
mod encoder;
mod error;
mod hub;
mod vectors;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use etcetera::BaseStrategy;
use rayon::prelude::*;

use crate::Progress;
use crate::progress::ProgressCallback;
use crate::rank::Embedder;
use encoder::{Encoder, ModelFiles};
use error::ModelError;
pub use hub::DEFAULT_MODEL;
use vectors::VectorCache;

enum Origin {
    Hub(String),
    Directory(PathBuf),
}

/// A BERT or XLM-RoBERTa model in the sentence-transformers layout, with safetensors weights.
///
/// Nothing is downloaded or read until the first ranking. Vectors are cached on disk by model and text.
///
/// ```
/// use sklink_runtime::model::{DEFAULT_MODEL, Model};
/// use sklink_runtime::rank::Ranker;
///
/// let ranker = Ranker::semantic(Model::from_hub(DEFAULT_MODEL));
/// ```
pub struct Model {
    origin: Origin,
    cache: Option<PathBuf>,
    progress: ProgressCallback,
    loaded: Mutex<Option<Arc<Encoder>>>,
}

impl Model {
    /// A model on Hugging Face: `owner/name`, or `owner/name@revision`. `HF_ENDPOINT`, `HF_TOKEN` and `HF_HUB_OFFLINE` apply.
    pub fn from_hub(id: impl Into<String>) -> Self {
        Self::new(Origin::Hub(id.into()))
    }

    pub fn from_folder(directory: impl Into<PathBuf>) -> Self {
        Self::new(Origin::Directory(directory.into()))
    }

    /// A directory, relative to `root`, if there is one or `name` can only be a path. Otherwise a Hugging Face id.
    pub fn named(name: &str, root: &Path) -> Self {
        let directory = root.join(name);
        if directory.is_dir() || name.starts_with('.') || Path::new(name).is_absolute() {
            Self::from_folder(directory)
        } else {
            Self::from_hub(name)
        }
    }

    fn new(origin: Origin) -> Self {
        let configured =
            std::env::var_os("SKLINK_CACHE_DIR").filter(|directory| !directory.is_empty()).map(PathBuf::from);
        let cache = configured.or_else(|| Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("sklink")));
        Self { origin, cache, progress: Box::new(|_| {}), loaded: Mutex::new(None) }
    }

    /// Where downloads and vectors are kept. The default is `SKLINK_CACHE_DIR`, else `sklink` in the user's cache directory.
    pub fn cache_in(mut self, directory: impl Into<PathBuf>) -> Self {
        self.cache = Some(directory.into());
        self
    }

    pub fn on_progress(mut self, report: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        self.progress = Box::new(report);
        self
    }

    /// A failure is not cached, so a server recovers from a network error.
    fn get_or_load_encoder(&self) -> Result<Arc<Encoder>, ModelError> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(encoder) = &*loaded {
            return Ok(encoder.clone());
        }
        let encoder = match &self.origin {
            Origin::Directory(directory) => Encoder::load_model(&ModelFiles::Directory(directory))
                .map_err(|error| format!("cannot load the model in {}: {error}", directory.display())),
            Origin::Hub(id) => {
                self.download_model(id).map_err(|error| format!("cannot load the model `{id}`: {error}"))
            }
        }?;
        Ok(loaded.insert(Arc::new(encoder)).clone())
    }

    fn download_model(&self, id: &str) -> Result<Encoder, ModelError> {
        let cache = self.cache.as_ref().ok_or("there is no home directory to keep it in; set SKLINK_CACHE_DIR")?;
        let repository = hub::Repository::new(id, &cache.join("models"), &self.progress)?;
        Encoder::load_model(&ModelFiles::Hub(repository))
    }
}

impl Embedder for Model {
    fn embed_documents(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, ModelError> {
        let encoder = self.get_or_load_encoder()?;
        let cache =
            self.cache.as_ref().map(|directory| VectorCache::new(&directory.join("vectors"), encoder.fingerprint));
        let cached: Vec<_> = texts.par_iter().map(|text| cache.as_ref()?.get_vector(text)).collect();
        let total = cached.iter().filter(|vector| vector.is_none()).count() as u64;
        // Reports are made under the lock, so that they come in order.
        let done = Mutex::new(0);
        let embed = |text: &str| {
            let vector = encoder.embed_text(text)?;
            if let Some(cache) = &cache {
                cache.store_vector(text, &vector);
            }
            let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
            *done += 1;
            (self.progress)(Progress::Embedding { done: *done, total });
            Ok(vector)
        };
        cached.into_par_iter().zip(texts).map(|(vector, text)| vector.map_or_else(|| embed(text), Ok)).collect()
    }

    /// Requests are never written to the cache.
    fn embed_request(&self, text: &str) -> Result<Vec<f32>, ModelError> {
        self.get_or_load_encoder()?.embed_text(text)
    }
}
