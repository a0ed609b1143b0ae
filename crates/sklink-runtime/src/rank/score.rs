//! The result of ranking one text.

/// How well one text fits a request.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    /// Higher is better. Values compare only within one ranking.
    pub value: f32,
    /// Whether the request is about this text at all, whatever the other texts scored.
    pub relevant: bool,
}
