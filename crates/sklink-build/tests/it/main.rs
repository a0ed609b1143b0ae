mod check;
mod failed_reads;
mod invalidation;
mod layout_switch;
mod recovery;
mod support;
