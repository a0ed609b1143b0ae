//! Creates the ranker that a project's `[search]` table configures.

use std::sync::{Arc, PoisonError, RwLock};

use sklink_project::Project;

use crate::progress::ProgressCallback;
use crate::rank::Ranker;

/// The progress callback. It outlives a model, which a configuration change may replace.
#[derive(Clone, Default)]
pub(crate) struct Reporter(Arc<RwLock<Option<ProgressCallback>>>);

impl Reporter {
    pub(crate) fn set_callback(&self, report: ProgressCallback) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = Some(report);
    }

    pub(crate) fn create_ranker(&self, project: &Project) -> Ranker {
        if project.config().search.is_semantic() { self.create_semantic_ranker(project) } else { Ranker::default() }
    }

    #[cfg(feature = "embeddings")]
    fn create_semantic_ranker(&self, project: &Project) -> Ranker {
        use crate::model::{DEFAULT_MODEL, Model};

        let name = project.config().search.model.as_deref().unwrap_or(DEFAULT_MODEL);
        let reporter = self.0.clone();
        Ranker::semantic(Model::named(name, project.root().as_std_path()).on_progress(move |step| {
            reporter.read().unwrap_or_else(PoisonError::into_inner).iter().for_each(|report| report(step));
        }))
    }

    #[cfg(not(feature = "embeddings"))]
    fn create_semantic_ranker(&self, _: &Project) -> Ranker {
        struct Absent;
        impl crate::rank::Embedder for Absent {
            fn embed_documents(&self, _: &[&str]) -> Result<Vec<Vec<f32>>, Box<dyn std::error::Error + Send + Sync>> {
                Err("sklink.toml asks for semantic search, which needs the `embeddings` feature of sklink-runtime"
                    .into())
            }
        }
        Ranker::semantic(Absent)
    }
}
