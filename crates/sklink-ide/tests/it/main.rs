//! The editor features, without a protocol.

mod completion;
mod navigation;
mod rename;
mod session;
mod support;
mod values_and_lists;
