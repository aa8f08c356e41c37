//! The `--vanilla` file: a JSON array of base64 entries, or else one raw entry.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;

/// One sector of a PoSt or one partition of an update, in bincode.
pub type Entry = Vec<u8>;

pub fn read(path: &Path) -> Result<Vec<Entry>> {
    let read = || from_bytes(fs::read(path)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn from_bytes(bytes: Vec<u8>) -> Result<Vec<Entry>> {
    let Ok(texts) = serde_json::from_slice::<Vec<String>>(&bytes) else {
        return Ok(vec![bytes]);
    };
    let decode = |text| Ok(BASE64_STANDARD.decode(text)?);
    texts.iter().map(decode).collect()
}

pub fn to_json(entries: &[Entry]) -> Result<Vec<u8>> {
    let texts: Vec<_> = entries.iter().map(|e| BASE64_STANDARD.encode(e)).collect();
    Ok(serde_json::to_vec(&texts)?)
}

/// Like the reference, ignores whatever follows the value.
pub fn decode<T: DeserializeOwned>(entries: &[Entry], index: usize) -> Result<T> {
    bincode::deserialize(&entries[index]).with_context(|| format!("entry {index}"))
}

pub fn decode_all<T: DeserializeOwned>(entries: &[Entry]) -> Result<Vec<T>> {
    (0..entries.len()).map(|i| decode(entries, i)).collect()
}
