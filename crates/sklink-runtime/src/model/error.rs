//! The error type of model loading and inference.

pub(super) type ModelError = Box<dyn std::error::Error + Send + Sync>;
