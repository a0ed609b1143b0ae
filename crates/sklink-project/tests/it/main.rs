//! Tests of a whole project in memory.

mod coverage;
mod installers;
mod memory;
mod read_failures;
mod root_search;
mod scan;
