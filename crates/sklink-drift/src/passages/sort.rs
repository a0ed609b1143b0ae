//! Sorts millions of hashes, which is most of the cost of building an index.

use rayon::prelude::*;

const BUCKET_BITS: u32 = 10;
/// Fewer items fit in the processor's cache.
const MIN_BUCKETED_ITEMS: usize = 1 << 17;

/// Sorts `items`, whose order must be that of `get_hash` first. Its highest bits should be uniformly distributed.
pub(super) fn sort_by_hash<T: Copy + Ord + Send>(mut items: Vec<T>, get_hash: impl Fn(&T) -> u64) -> Vec<T> {
    if items.len() < MIN_BUCKETED_ITEMS {
        items.sort_unstable();
        return items;
    }
    let get_bucket = |item: &T| (get_hash(item) >> (u64::BITS - BUCKET_BITS)) as usize;
    let mut sizes = [0; 1 << BUCKET_BITS];
    items.iter().for_each(|item| sizes[get_bucket(item)] += 1);
    let mut total = 0;
    let mut next_slots = sizes.map(|size| {
        total += size;
        total - size
    });
    let mut sorted = items.clone();
    for item in items {
        let slot = &mut next_slots[get_bucket(&item)];
        sorted[*slot] = item;
        *slot += 1;
    }
    let mut rest = sorted.as_mut_slice();
    let buckets: Vec<_> = sizes.iter().filter_map(|&size| rest.split_off_mut(..size)).collect();
    buckets.into_par_iter().for_each(<[T]>::sort_unstable);
    sorted
}
