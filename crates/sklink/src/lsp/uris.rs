//! Conversion between the client's URIs and the project's paths.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// All but the unreserved characters of RFC 3986, as VS Code encodes them.
const ENCODED_CHARACTERS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

pub(super) struct UriMap {
    /// In the client's encoding.
    root_uri: Uri,
    /// As the client names it, which may be through a symlink.
    root: Utf8PathBuf,
    /// The files that the client has opened under another URI than the one derived from `root_uri`.
    overrides: HashMap<String, Uri>,
}

impl UriMap {
    /// Returns `None` unless `root_uri` is a file URI.
    pub(super) fn new(root_uri: &Uri) -> Option<Self> {
        Some(Self { root: to_file_path(root_uri)?, root_uri: root_uri.clone(), overrides: HashMap::new() })
    }

    pub(super) fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// Returns the project-relative path, or `None` if `uri` is not a file URI.
    pub(super) fn to_path(&self, uri: &Uri) -> Option<String> {
        let (mut root, mut file) = (self.root.clone(), to_file_path(uri)?);
        if !file.starts_with(&root) {
            let canonicalize = |path: &Utf8Path| Utf8PathBuf::try_from(dunce::canonicalize(path).ok()?).ok();
            (root, file) = (canonicalize(&root)?, canonicalize(file.parent()?)?.join(file.file_name()?));
        }
        Some(pathdiff::diff_utf8_paths(file, root)?.iter().collect::<Vec<_>>().join("/"))
    }

    pub(super) fn to_uri(&self, path: &str) -> Uri {
        self.overrides.get(path).cloned().unwrap_or_else(|| self.derive_uri(path))
    }

    /// Makes `uri` the URI of `path` from now on, also after its buffer is closed.
    pub(super) fn set_uri(&mut self, path: &str, uri: &Uri) {
        if self.to_uri(path) != *uri {
            self.overrides.insert(path.to_owned(), uri.clone());
        }
    }

    fn derive_uri(&self, path: &str) -> Uri {
        // A path on another drive is absolute.
        Uri::from_file_path(path).unwrap_or_else(|()| {
            let mut uri = self.root_uri.clone();
            let root_path = self.root_uri.path().trim_suffix('/');
            uri.set_path(&format!("{root_path}/{}", utf8_percent_encode(path, ENCODED_CHARACTERS)));
            uri
        })
    }
}

fn to_file_path(uri: &Uri) -> Option<Utf8PathBuf> {
    uri.to_file_path().ok().filter(|_| uri.scheme() == "file")?.try_into().ok()
}
