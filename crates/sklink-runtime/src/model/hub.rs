//! Downloads a model's files from Hugging Face, once.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{env, fs};

use tempfile::NamedTempFile;
use ureq::config::RedirectAuthHeaders;
use ureq::tls::{RootCerts, TlsConfig};

use super::error::ModelError;
use crate::progress::{Progress, ProgressCallback};

/// The model that semantic ranking uses unless told otherwise: 223 MB, Apache-2.0, twelve languages.
pub const DEFAULT_MODEL: &str = "ibm-granite/granite-embedding-107m-multilingual";

/// The default model's revision is pinned, so that a release ranks identically on every machine.
const DEFAULT_REVISION: &str = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5";

pub(super) struct Repository<'a> {
    url: String,
    directory: PathBuf,
    /// Locked during a download, so that the reports of two files do not interleave.
    progress: Mutex<&'a ProgressCallback>,
}

impl<'a> Repository<'a> {
    pub(super) fn new(id: &str, models: &Path, progress: &'a ProgressCallback) -> Result<Self, ModelError> {
        let (name, revision) =
            id.split_once('@').unwrap_or((id, if id == DEFAULT_MODEL { DEFAULT_REVISION } else { "main" }));
        // These segments become part of a path and a URL.
        let is_valid_segment = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_alphanumeric())
                && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if !(name.split_once('/').is_some_and(|(owner, model)| is_valid_segment(owner) && is_valid_segment(model))
            && is_valid_segment(revision))
        {
            return Err(format!("it is neither a directory nor a Hugging Face id such as `{DEFAULT_MODEL}`").into());
        }
        let endpoint = env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.is_empty());
        let endpoint = endpoint.as_deref().unwrap_or("https://huggingface.co").trim_end_matches('/');
        Ok(Self {
            url: format!("{endpoint}/{name}/resolve/{revision}"),
            directory: models.join(name).join(revision),
            progress: Mutex::new(progress),
        })
    }

    /// Returns the result of `parse` on `file`. The cache keeps only files that parse.
    pub(super) fn fetch_file<T>(
        &self,
        file: &str,
        parse: impl Fn(&Path) -> Result<T, ModelError>,
    ) -> Result<T, ModelError> {
        let path = self.directory.join(file);
        let cached = path.is_file().then(|| parse(&path));
        if let Some(Ok(value)) = cached {
            return Ok(value);
        }
        if env::var("HF_HUB_OFFLINE")
            .is_ok_and(|value| ["1", "true", "yes", "on"].contains(&value.to_lowercase().as_str()))
        {
            let cause = cached
                .and_then(Result::err)
                .map_or(format!("{file} is not downloaded yet"), |error| format!("cached {error}"));
            return Err(format!("{cause}, and HF_HUB_OFFLINE is set").into());
        }
        let url = format!("{}/{file}", self.url);
        let download = self.download_file(&url, file, path.parent().unwrap_or(&self.directory)).map_err(|error| {
            let hint = match error.downcast_ref() {
                Some(ureq::Error::StatusCode(401 | 403 | 404)) => {
                    "check the id; it must be a sentence-transformers model, and a private one needs HF_TOKEN"
                }
                _ => "try again, or download the model elsewhere and name its directory",
            };
            format!("downloading {url} failed ({error}); {hint}")
        })?;
        let value = parse(download.path()).map_err(|error| {
            format!("{error}; check that {url} returns a supported model's file and not a proxy's page")
        })?;
        download.persist(path)?;
        Ok(value)
    }

    /// Downloads `url` to a temporary file in `directory`.
    fn download_file(&self, url: &str, file: &str, directory: &Path) -> Result<NamedTempFile, ModelError> {
        let callback = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        let progress = |done, total| callback(Progress::Downloading { file, done, total });
        let mut request = create_http_agent().get(url);
        if let Some(token) = env::var("HF_TOKEN").ok().filter(|token| !token.is_empty()) {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let body = request.call()?.into_body();
        let total = body.content_length();
        fs::create_dir_all(directory)?;
        let mut partial = NamedTempFile::new_in(directory)?;
        let (mut reader, mut buffer, mut done) = (body.into_reader(), vec![0; 1 << 16], 0);
        while let count @ 1.. = reader.read(&mut buffer)? {
            progress(done, total);
            partial.write_all(&buffer[..count])?;
            done += count as u64;
        }
        partial.as_file().sync_all()?;
        progress(done, Some(done));
        Ok(partial)
    }
}

#[allow(deprecated, reason = "the other provider is a large C library that every build would compile")]
fn create_http_agent() -> ureq::Agent {
    // Use the system's root certificates, so that a private certificate authority works.
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    ureq::Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("sklink/", env!("CARGO_PKG_VERSION")))
        // The hub redirects a renamed repository on its own host, and large files to a CDN, which must not get the token.
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_per_read(Some(Duration::from_secs(300)))
        .build()
        .into()
}
