//! A tool's executor and its reply.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::spec::ToolSpec;
use crate::{Error, Resource};

/// Whatever an executor or a provider fails with. The model is shown its text.
pub type ToolError = Box<dyn std::error::Error + Send + Sync>;

type Executor = dyn Fn(&Value) -> Result<String, ToolError> + Send + Sync;

/// A [`ToolSpec`] and its executor.
#[derive(Clone)]
pub struct Tool {
    spec: ToolSpec,
    executor: Arc<Executor>,
}

impl Tool {
    /// `executor` is given an object that holds every required parameter. It checks their types itself.
    pub fn new(spec: ToolSpec, executor: impl Fn(&Value) -> Result<String, ToolError> + Send + Sync + 'static) -> Self {
        Self { spec, executor: Arc::new(executor) }
    }

    pub fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    /// `arguments` is an object, or a string that holds one as JSON.
    pub fn call(&self, arguments: &Value) -> Result<String, Error> {
        let arguments = super::arguments::parse_argument_object(&self.spec, arguments)?;
        (self.executor)(&Value::Object(arguments)).map_err(|error| match error.downcast::<Error>() {
            Ok(runtime_error) => *runtime_error,
            Err(other) => Error::ToolFailed(format!("`{}` failed: {other}", self.spec.name)),
        })
    }

    pub(super) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.executor, &other.executor)
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tool").field("spec", &self.spec).finish_non_exhaustive()
    }
}

/// The result of a call.
#[derive(Clone, Debug)]
pub struct Reply {
    /// What the model reads.
    pub text: String,
    /// A resource that is not text, such as a reference sheet, for clients that can attach it.
    pub attachment: Option<Resource>,
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self { text, attachment: None }
    }
}
