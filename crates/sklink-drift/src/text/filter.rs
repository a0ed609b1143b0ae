//! A Bloom filter, which lets a lookup skip most files and shards.

const BITS_PER_KEY: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BloomFilter(Box<[u64]>);

impl BloomFilter {
    pub(crate) fn with_capacity(key_count: usize) -> Self {
        Self(vec![0; (key_count * BITS_PER_KEY).div_ceil(64).max(1)].into())
    }

    pub(crate) fn insert_key(&mut self, key: u32) {
        let (block, mask) = self.locate_key(key);
        self.0[block] |= mask;
    }

    /// Returns false only if `key` was never inserted.
    pub(crate) fn may_contain(&self, key: u32) -> bool {
        let (block, mask) = self.locate_key(key);
        self.0[block] & mask == mask
    }

    /// All bits of a key are in one block, so a lookup reads memory once.
    fn locate_key(&self, key: u32) -> (usize, u64) {
        let hash = u64::from(key).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let block = ((hash >> 32) * self.0.len() as u64) >> 32;
        (block as usize, 1 << (hash >> 26 & 63) | 1 << (hash >> 20 & 63) | 1 << (hash >> 14 & 63))
    }
}
