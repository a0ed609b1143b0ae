//! Drift detection on small projects with real git histories.

mod copies;
mod executions;
mod fixture;
mod passages;
mod similarity;
mod targets;
mod tokens;
mod vetoes;
